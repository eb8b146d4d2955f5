"""The rules by which bursts are compared with labels. They serve burstline and its rivals alike."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from burstline.domain.results import Burst, Result
from burstline.domain.spans import Span
from burstline_indexer.core.times import DAY_MS, to_ms

_LEAST_IOU_TO_FIND = 0.2


def best_burst(result: Result) -> Burst | None:
    return next((burst for burst in result.bursts if burst.parent is None), None)


def days(first: date, last: date) -> Span:
    """UTC days, both included."""
    return Span(ms_of(first.isoformat()), ms_of(last.isoformat()) + DAY_MS)


def ms_of(text: str) -> int:
    """An ISO time, in UTC unless it names a zone."""
    return to_ms(datetime.fromisoformat(text))


def shared_ms(one: Span, other: Span) -> int:
    return max(0, one.cut_to(*other).length_ms)


def iou(one: Span, other: Span) -> float:
    """The time in both over the time in either."""
    both = shared_ms(one, other)
    return both / (one.length_ms + other.length_ms - both)


def day_iou(burst: Span | None, label: Span) -> float:
    """Each day that the burst touches counts whole. No burst scores 0."""
    if burst is None:
        return 0.0
    return iou(Span(burst.start_ms // DAY_MS * DAY_MS, -(-burst.end_ms // DAY_MS) * DAY_MS), label)


def windows_hit(bursts: Sequence[Span], windows: Iterable[Span]) -> list[Span]:
    return [window for window in windows if any(map(window.overlaps, bursts))]


def outside(bursts: Iterable[Span], windows: Sequence[Span]) -> list[Span]:
    return [burst for burst in bursts if not any(map(burst.overlaps, windows))]


def finding(bursts: Iterable[Burst], incident: Span) -> list[Burst]:
    """The bursts that are this planted incident.

    Its times are exact, so overlap is not enough: one burst over everything would find them all.
    """
    return [burst for burst in bursts if iou(burst.span, incident) >= _LEAST_IOU_TO_FIND]
