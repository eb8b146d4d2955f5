"""Spans of time."""

from datetime import datetime
from typing import NamedTuple

from burstline_indexer.core.times import to_ms


class Span(NamedTuple):
    start_ms: int
    end_ms: int  # Exclusive.

    @classmethod
    def between(cls, first: datetime, last: datetime) -> "Span":
        """From one instant to another, both included."""
        return cls(to_ms(first), to_ms(last) + 1)

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def holds(self, time_ms: float) -> bool:
        return self.start_ms <= time_ms < self.end_ms

    def covers(self, other: "Span") -> bool:
        return self.start_ms <= other.start_ms and other.end_ms <= self.end_ms

    def overlaps(self, other: "Span") -> bool:
        return self.start_ms < other.end_ms and other.start_ms < self.end_ms

    def cut_to(self, start_ms: float, end_ms: float) -> "Span":
        return Span(max(int(start_ms), self.start_ms), min(int(end_ms), self.end_ms))

    def hull(self, other: "Span") -> "Span":
        return Span(min(self.start_ms, other.start_ms), max(self.end_ms, other.end_ms))


ALL_TIME = Span(-62_135_424_000_000, 253_402_128_000_000)  # What a datetime can hold, in any zone.
