"""Arithmetic on spans of time."""

from burstline.domain.results import Burst
from burstline.domain.times import to_ms
from burstline.engines.base import Span


def span_of(burst: Burst) -> Span:
    return Span(to_ms(burst.start), to_ms(burst.end) + 1)


def overlap(one: Span, other: Span) -> bool:
    return one.start_ms < other.end_ms and other.start_ms < one.end_ms


def hull(one: Span, other: Span) -> Span:
    return Span(min(one.start_ms, other.start_ms), max(one.end_ms, other.end_ms))
