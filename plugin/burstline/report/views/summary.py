"""What a result says, in sentences and rows that every output shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

from burstline.discovery.records import Discovery
from burstline.domain.filters import filters_text
from burstline.domain.options import Direction, Method
from burstline.domain.results import Burst, BurstKind, Result
from burstline.report.wording import TimeFormat
from burstline.term_bursts.records import TermBursts
from burstline_indexer.core.text import counted, shortened

INCOMPLETE = "Incomplete: some documents could not be read, so bursts may be missing or wrong."

READING_GUIDE = (
    "Expected is the number of hits that a period would hold with no burst, and lift is the hits "
    "divided by that. Where a burst is made of strong matches among many weak ones, both count "
    "only hits of the stated relevance, from 0 to 1. The score ranks bursts, and the "
    "p-value estimates how often a topic with no burst would score as high."
)
_CAUSE_GUIDE = (
    "A cause is a field's value that explains much of what a burst adds, or of what a drop lacks. "
    "Its usual share is that among the hits at other times. The values named with it mark much "
    "the same hits."
)
_PATTERN_GUIDE = "In a pattern, <*> stands for what varies. A new one fits no earlier line."
_SOUGHT = {Direction.UP: "burst", Direction.DOWN: "drop", Direction.BOTH: "burst or drop"}
METHODS: dict[str, str] = {
    Method.CORRECTED: "Kleinberg's burst model, in which a weak match counts as an older one.",
    Method.KLEINBERG: "Kleinberg's burst model, in which every match counts the same.",
    Method.WEIGHTED: "Kleinberg's burst model, with each match weighted by its relevance.",
}

_AnyBurst = TypeVar("_AnyBurst", bound=Burst, covariant=True)


@dataclass(frozen=True)
class NumberedBurst(Generic[_AnyBurst]):
    """A burst and the number it goes by: 2, or 2a for a flare inside it."""

    label: str
    burst: _AnyBurst
    times: TimeFormat
    is_flare: bool = False
    significant: bool = True


def time_format(result: Result | Discovery | TermBursts) -> TimeFormat:
    return TimeFormat(ZoneInfo(result.timezone), result.resolution)


def ranked(
    bursts: Sequence[_AnyBurst], times: Callable[[_AnyBurst], TimeFormat]
) -> list[NumberedBurst[_AnyBurst]]:
    """Numbered in the order given, each burst followed by its flares in time order."""
    ids = {burst.id for burst in bursts}
    children: dict[str | None, list[_AnyBurst]] = {}
    for burst in bursts:
        children.setdefault(burst.parent if burst.parent in ids else None, []).append(burst)

    def inside(parent: Burst) -> list[_AnyBurst]:
        return [found for child in children.get(parent.id, []) for found in (child, *inside(child))]

    rows = []
    for rank, burst in enumerate(children.get(None, []), start=1):
        rows.append(NumberedBurst(str(rank), burst, times(burst)))
        flares = sorted(inside(burst), key=lambda flare: flare.start)
        for number, flare in enumerate(flares):
            rows.append(NumberedBurst(f"{rank}{_letters(number)}", flare, times(flare), True))
    return rows


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)


def shown(result: Result) -> list[NumberedBurst[Burst]]:
    """The bursts or, failing those, the strongest candidate, which gets no number."""
    if result.strongest and not result.bursts:
        return [NumberedBurst("?", result.strongest, time_format(result), significant=False)]
    return significant(result)


def significant(result: Result) -> list[NumberedBurst[Burst]]:
    return ranked(result.bursts, lambda _: time_format(result))


def subject(result: Result) -> str:
    if result.query.strip():
        return f"“{shortened(result.query, 120)}”"
    return f"all documents in {result.index}" if result.index else "the counts"


def sought(*results: Result) -> str:
    """What was looked for: a burst, a drop or either."""
    directions = {result.parameters.direction for result in results}
    return _SOUGHT[directions.pop() if len(directions) == 1 else Direction.BOTH]


def heading(*results: Result) -> str:
    return " and ".join(f"{kind}s" for kind in sought(*results).split(" or ")).capitalize()


def kinds_of(bursts: Iterable[Burst]) -> dict[BurstKind, int]:
    """How many there are of each kind that occurs, bursts first."""
    return dict(sorted(Counter(burst.kind for burst in bursts).items()))


def evidence_guides(bursts: Sequence[Burst]) -> list[str]:
    guides = [_CAUSE_GUIDE] * any(burst.causes for burst in bursts)
    return guides + [_PATTERN_GUIDE] * any(burst.patterns for burst in bursts)


def is_tested(result: Result) -> bool:
    return result.parameters.alpha < 1


def scope(result: Result | Discovery | TermBursts, what: str, closing: str = "") -> str:
    """Which documents were looked at."""
    times = time_format(result)
    filters = f" ({filters_text(result.filters)})" if result.filters else ""
    span = f", {times.during(result.start, result.end)}" if result.start < result.end else ""
    zone = f" Times are in {times.zone_name}." if times.zone_name else ""
    return f"{what}{filters}{span}{closing}.{zone}"


def hits_scope(result: Result) -> str:
    hits = " in ".join(filter(None, [counted(result.hits, "hit"), result.index]))
    by = f", by {counted(result.by.values, 'value')} of {result.by.field}" if result.by else ""
    return scope(result, hits, by)


def subtitle(result: Result) -> str:
    return hits_scope(result) + ("" if result.complete else f" {INCOMPLETE}")


def cautions(complete: bool, notes: Iterable[str]) -> list[str]:
    return [*([] if complete else [INCOMPLETE]), *notes]


def significance_fact(alpha: float) -> tuple[str, str]:
    return "Significance test", f"Reported if p is at most {alpha:g}." if alpha < 1 else "None."
