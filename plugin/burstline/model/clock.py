"""Time rescaled by the baseline's traffic, so that a busy morning is no burst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstline.model.arrays import Floats, group_starts, running_total
from burstline_indexer.core.caching import cached_property

Period = tuple[float, float]  # The end is exclusive.


@dataclass(frozen=True)
class Clock:
    """Maps wall time, piecewise linearly, to the share of normal traffic that has passed."""

    times: Floats
    shares: Floats
    # True where only each bucket's total is known, and not how it is spread inside the bucket.
    counted: bool = False

    @cached_property
    def span(self) -> Period:
        return float(self.times[0]), float(self.times[-1])

    def share(self, times: Floats) -> Floats:
        return np.asarray(np.interp(times, self.times, self.shares))

    def time_at(self, shares: Floats) -> Floats:
        return np.asarray(np.interp(shares, self.shares, self.times))

    def between(self, start: float, end: float) -> float:
        earlier, later = self.share(np.array([start, end])).tolist()
        return float(later - earlier)

    def position(self, times: Floats) -> Floats:
        """`share` in units of time, so that the whole clock is as long as the span."""
        return self.share(times) * (self.span[1] - self.span[0])

    def coarsened(self, width: float) -> "Clock":
        """Running evenly through each stretch of this width."""
        floors = self.times // width * width
        times = np.unique(np.concatenate((floors, floors + width)).clip(*self.span))
        return Clock(times, self.share(times))

    def covering(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """The shares between which all traffic of each period certainly lies."""
        if not self.counted:
            return self.share(starts), self.share(ends)
        before = self.times.searchsorted(starts, side="right") - 1
        after = self.times.searchsorted(ends)
        return self.shares.take(before, mode="clip"), self.shares.take(after, mode="clip")


def wall_clock(span: Period) -> Clock:
    return Clock(np.array(span, np.float64), np.array([0.0, 1.0]))


def traffic_clock(
    starts: Floats, ends: Floats, traffic: Floats, span: Period, *, counted: bool
) -> Clock:
    """A clock that advances by `traffic` in each of these disjoint buckets, and rests between."""
    totals = running_total(traffic)
    times = np.concatenate(([span[0]], np.column_stack((starts, ends)).ravel(), [span[1]]))
    kept = group_starts(times.clip(*span, out=times))
    assert (np.diff(times) >= 0).all()
    return Clock(times[kept], np.repeat(totals / totals[-1], 2)[kept], counted)


def blend(clocks: Sequence[Clock], weights: Floats) -> Clock:
    times = np.unique(np.concatenate([clock.times for clock in clocks]))
    shares = weights @ np.array([clock.share(times) for clock in clocks])
    return Clock(times, shares, any(clock.counted for clock in clocks))


def overlap(one: Period, other: Period) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def union(periods: Sequence[Period]) -> Floats:
    """Sorted, disjoint rows of (from, to)."""
    merged: list[Period] = []
    for start, end in sorted(periods):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return np.array(merged, np.float64).reshape(-1, 2)


def lengths_of(periods: Floats) -> Floats:
    """Of rows of (from, to)."""
    return periods[:, 1] - periods[:, 0]


def total_length(periods: Floats) -> float:
    """Of a few such rows, which Python adds up sooner than numpy."""
    return float(sum([end - start for start, end in periods.tolist()]))


def without_cuts(values: Floats, cuts: Floats) -> Floats:
    """Positions on a line from which the sorted, disjoint (from, to) rows of `cuts` are removed."""
    if not len(cuts):
        return values
    removed = running_total(lengths_of(cuts)).repeat(2)[1:-1]
    return np.asarray(values - np.interp(values, cuts.ravel(), removed))
