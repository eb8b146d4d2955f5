"""Time rescaled by the baseline's traffic, so that a busy morning is no burst."""

from dataclasses import dataclass, field

import numpy as np

from burstline.model.arrays import Floats, running_total


@dataclass(frozen=True)
class Clock:
    """Maps wall time, piecewise linearly, to the share of normal traffic that has passed."""

    times: Floats
    shares: Floats
    # True where only each bucket's total is known, and not how it is spread inside the bucket.
    counted: bool = False
    # Moments inside long stretches with no documents at all. No burst reaches across one.
    holes: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def span(self) -> tuple[float, float]:
        return float(self.times[0]), float(self.times[-1])

    def share(self, times: Floats) -> Floats:
        return np.asarray(np.interp(times, self.times, self.shares))

    def time_at(self, shares: Floats) -> Floats:
        return np.asarray(np.interp(shares, self.shares, self.times))

    def between(self, start: float, end: float) -> float:
        return float(np.diff(self.share(np.array([start, end])))[0])

    def position(self, times: Floats) -> Floats:
        """`share` in units of time, so that the whole clock is as long as the span."""
        return self.share(times) * (self.span[1] - self.span[0])

    def covering(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """The shares between which all traffic of each period certainly lies."""
        if not self.counted:
            return self.share(starts), self.share(ends)
        before = np.searchsorted(self.times, starts, side="right") - 1
        after = np.searchsorted(self.times, ends)
        return self.shares.take(before, mode="clip"), self.shares.take(after, mode="clip")


def wall_clock(span: tuple[float, float]) -> Clock:
    return Clock(np.array(span, np.float64), np.array([0.0, 1.0]))


def traffic_clock(
    starts: Floats, ends: Floats, traffic: Floats, span: tuple[float, float], *, counted: bool
) -> Clock:
    """A clock that advances by `traffic` in each of these disjoint buckets, and rests between."""
    totals = running_total(traffic)
    times = np.concatenate(([span[0]], np.column_stack((starts, ends)).ravel(), [span[1]]))
    times, kept = np.unique(np.clip(times, *span), return_index=True)
    return Clock(times, np.repeat(totals / totals[-1], 2)[kept], counted)
