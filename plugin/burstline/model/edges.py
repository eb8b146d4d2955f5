"""Moves the edges of bursts to their maximum-likelihood change points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import Background
from burstline.model.clock import Clock
from burstline.model.selection import Interval
from burstline.model.thresholds import Threshold


def refined_edges(
    intervals: Sequence[Interval], thresholds: Sequence[Threshold], clock: Clock, reach: float
) -> list[Interval]:
    """The intervals with each edge moved to its likeliest time, by at most `reach`."""
    background = Background(clock, [interval.period for interval in intervals])
    return [_refined(each, thresholds[each.threshold], background, reach) for each in intervals]


def _refined(
    interval: Interval, threshold: Threshold, background: Background, reach: float
) -> Interval:
    clock = background.clock
    usual = background.rate(threshold)
    rate = threshold.between(*interval.period) / max(clock.between(*interval.period), 1e-12)
    if rate <= usual:
        return interval
    # Hits at this rate are equally likely inside the burst and outside it.
    break_even = (rate - usual) / np.log(rate / usual)

    def excess(times: Floats) -> Floats:
        return np.asarray(threshold.before(times) - break_even * clock.share(times))

    start, end = interval.period
    if len(starts := threshold.cells.within(start - reach, min(start + reach, end)).start):
        start = float(starts[excess(starts).argmin()])
    if len(ends := threshold.cells.within(max(end - reach, start), end + reach).end):
        end = float(ends[excess(ends).argmax()])
    return replace(interval, start=start, end=end)
