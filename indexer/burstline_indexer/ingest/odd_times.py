"""Times that would mislead a search: a few far from the rest, or a pile on a placeholder."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import pairwise

from burstline_indexer.core.text import counted, first_of
from burstline_indexer.core.times import DAY_MS, from_ms, shown_time
from burstline_indexer.dates.values import is_midnight
from burstline_indexer.ingest.journal import Journal, TimeCount

_MOST_STRAYS = 100  # Different times at each end, and never over a tenth of them.
_FEWEST_IN_A_PILE = 10
_MOST_PILES = 200  # So a pile holds at least this part of the articles.
_NEIGHBOURS, _OVER_NEIGHBOURS = 3, 10  # A real event also fills the times beside it.
_ODD_PILE_SHARE = 0.05  # Off midnight, a smaller pile is more likely one job's lines.
_LISTED = 3


def time_warnings(journal: Journal, zone: tzinfo) -> list[str]:
    times, articles = journal.count_times()
    if times < 2:
        return []
    edge = min(_MOST_STRAYS, (times + 5) // 10) + 1
    earliest, latest = journal.outermost_times(edge)
    least_gap_ms = max(latest[-1].time_ms - earliest[-1].time_ms, DAY_MS)
    strays = _beyond_a_gap(earliest, least_gap_ms) + _beyond_a_gap(latest, least_gap_ms)[::-1]
    crowded = journal.crowded_times(max(_FEWEST_IN_A_PILE, articles / _MOST_PILES))
    piles = [it for it in crowded if it in strays or _is_pile(it, journal, articles, zone)]
    warnings = []
    if piles:
        warnings.append(
            f"A pile of {_described(piles, zone)}. If that is a placeholder for an unknown date, "
            "it may pass for a burst: leave those rows out, or mend their dates."
        )
    if strays := [it for it in strays if it not in piles]:
        warnings.append(
            f"Far from the rest in time: {_described(strays, zone)}. "
            "Check for a typing error or a placeholder."
        )
    return warnings


def _beyond_a_gap(inward: Sequence[TimeCount], least_ms: int) -> list[TimeCount]:
    """Of times given from one end inward, those before the last gap that is so long."""
    gaps = (abs(one.time_ms - other.time_ms) for one, other in pairwise(inward))
    return list(inward[: max((n for n, gap in enumerate(gaps, 1) if gap > least_ms), default=0)])


def _is_pile(at: TimeCount, journal: Journal, articles: int, zone: tzinfo) -> bool:
    if at.articles < _ODD_PILE_SHARE * articles and not _date_of(at, zone):
        return False
    beside = journal.times_beside(at.time_ms, _NEIGHBOURS)
    return at.articles >= _OVER_NEIGHBOURS * max(it.articles for it in beside)


def _date_of(at: TimeCount, zone: tzinfo) -> str | None:
    """The date, if the time is a midnight in UTC or in the load's zone."""
    time = from_ms(at.time_ms)
    if is_midnight(time):
        return str(time.date())
    # The first and the last year cannot be moved to another zone.
    is_local_date = 1 < time.year < 9999 and is_midnight(time.astimezone(zone))
    return str(time.astimezone(zone).date()) if is_local_date else None


def _described(times: Sequence[TimeCount], zone: tzinfo) -> str:
    shown = [_date_of(at, zone) or shown_time(from_ms(at.time_ms)) for at in times]
    articles = counted(sum(it.articles for it in times), "article")
    return f"{articles} dated {first_of(shown, _LISTED)}"
