"""Arithmetic on spans of time."""

from burstline.engines.base import Span
from burstline.result import Burst
from burstline.times import to_ms


def span_of(burst: Burst) -> Span:
    return Span(to_ms(burst.start), to_ms(burst.end) + 1)


def overlap(one: Span, other: Span) -> bool:
    return one.start_ms < other.end_ms and other.start_ms < one.end_ms


def hull(one: Span, other: Span) -> Span:
    return Span(min(one.start_ms, other.start_ms), max(one.end_ms, other.end_ms))
