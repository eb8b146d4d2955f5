"""Moves the edges of bursts to their maximum-likelihood change points."""

from dataclasses import replace

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import Background
from burstline.model.cells import Cells
from burstline.model.placing import Interval


def refined_edges(
    interval: Interval, coarse: Cells, background: Background, reach: float
) -> Interval:
    """The interval with each edge moved to its likeliest time, outward by at most `reach`.

    It moves inward only within its own cell of the `coarse` ones, in which it was found.
    """
    threshold, clock, usual = background.threshold, background.clock, background.rate
    rate = threshold.between(*interval.period) / max(clock.between(*interval.period), 1e-12)
    if rate <= usual:
        return interval
    # Hits at this rate are equally likely inside the burst and outside it.
    break_even = (rate - usual) / np.log(rate / usual)

    def excess(times: Floats) -> Floats:
        return np.asarray(threshold.before(times) - break_even * clock.share(times))

    start, end = interval.period
    own = coarse.within(start, end)
    if len(starts := threshold.cells.within(start - reach, own.end[0]).start):
        start = float(starts[excess(starts).argmin()])
    if len(ends := threshold.cells.within(max(own.start[-1], start), end + reach).end):
        end = float(ends[excess(ends).argmax()])
    return replace(interval, start=start, end=end)
