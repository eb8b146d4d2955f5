"""The sentences that open the report of `detect`."""

from collections.abc import Sequence
from datetime import datetime

from burstline.domain.results import RECENT, Burst, BurstKind, Result, Status, words_text
from burstline.report.views import summary
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import figure, p_text
from burstline_indexer.core.text import counted, shortened

_FEWEST_HITS = 2  # One gap.
_VALUE_CHARS = 80


def detect_answer(result: Result, rows: Sequence[NumberedBurst[Burst]], now: datetime) -> str:
    """The answer to the question asked, in a sentence or two."""
    topic, sought = summary.subject(result), summary.sought(result)
    if result.hits < _FEWEST_HITS and not result.bursts:
        return f"Too little data to find a {sought} of {topic}: {counted(result.hits, 'hit')}."
    if result.bursts:
        return _findings(result, rows, now)
    topic += f" for any {result.by.field}" if result.by else ""
    if not rows:
        return f"No {sought} of {topic}: no period stands out."
    best = rows[0].burst
    return (
        f"No significant {sought} of {topic}. The strongest period, "
        f"{rows[0].times.during(best.start, best.end)}{_whose(best)}, "
        f"could be chance ({_p_clause(best)})."
    )


def _findings(result: Result, rows: Sequence[NumberedBurst[Burst]], now: datetime) -> str:
    topic, best = summary.subject(result), rows[0].burst
    stories = [row.burst for row in rows if not row.is_flare]
    whole = [burst for burst in stories if not burst.missing_words]
    ran = f"ran {rows[0].times.during(best.start, best.end)}{_whose(best)}"
    ran += f", with {_size(result, rows[0], now)}"
    kind = str(best.kind) if summary.is_tested(result) else "untested candidate"
    if best.missing_words:
        lacks = words_text(best.missing_words)
        answer = f"No {kind} of {topic} as a whole. One without {lacks} {ran}."
    elif len(whole) == 1:
        answer = f"One {kind} of {topic}: it {ran}."
    else:
        kinds = summary.kinds_of(whole) if summary.is_tested(result) else {kind: len(whole)}
        found = " and ".join(counted(count, name) for name, count in kinds.items())
        which = f", a {kind}," if len(kinds) > 1 else ""
        answer = f"{found} of {topic}{_spread(result, whole)}. The strongest{which} {ran}."
    if best.causes:
        verb = "What is missing is" if best.kind is BurstKind.DROP else "It points to"
        answer += f" {verb} {shortened(str(best.causes[0].leading), _VALUE_CHARS)}."
    if best.everything_rose:
        answer += " Everything rose at that time."
    if others := len(stories) - len(whole) - bool(best.missing_words):
        other = "other burst" if summary.is_tested(result) else "other untested candidate"
        answer += f" Part of the query has {counted(others, other)}."
    return answer


def _size(result: Result, row: NumberedBurst[Burst], now: datetime) -> str:
    burst = row.burst
    hits = counted(burst.hits, "strong hit" if burst.min_relevance else "hit")
    size = f"{hits} against {figure(burst.expected)} expected"
    if burst.status is not Status.ONGOING:
        return size
    if now - max(result.end, burst.end) > RECENT:
        return f"{size}, and was still going on {row.times.moment(result.end)}"
    return f"{size}, and is still going"


def _whose(burst: Burst) -> str:
    return f" in {shortened(str(burst.group), _VALUE_CHARS)}" if burst.group else ""


def _spread(result: Result, bursts: Sequence[Burst]) -> str:
    if not result.by:
        return ""
    groups = len({burst.group for burst in bursts})
    return f", for {groups:,} of {counted(result.by.values, 'value')} of {result.by.field}"


def _p_clause(burst: Burst) -> str:
    text = p_text(burst.p_value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"
