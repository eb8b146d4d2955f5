"""Moves the edges of stories to where the rate most likely changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.model.background import Background
from burstline.model.clock import Clock
from burstline.model.selection import Interval
from burstline.model.thresholds import Threshold


def sharpened(
    intervals: Sequence[Interval], thresholds: Sequence[Threshold], clock: Clock, reach: float
) -> list[Interval]:
    """No edge moves further than `reach`."""
    background = Background(clock, [interval.period for interval in intervals])
    return [
        _sharpened(interval, thresholds[interval.threshold], background, reach)
        for interval in intervals
    ]


def _sharpened(
    interval: Interval, threshold: Threshold, background: Background, reach: float
) -> Interval:
    clock = background.clock
    usual = background.rate(threshold)
    rate = threshold.between(*interval.period) / max(clock.between(*interval.period), 1e-12)
    if rate <= usual:
        return interval
    # Hits at this rate are equally likely inside the burst and outside it.
    break_even = (rate - usual) / np.log(rate / usual)
    starts = threshold.cells.within(
        interval.start - reach, min(interval.start + reach, interval.end)
    ).start
    start = interval.start
    if len(starts):
        start = float(
            starts[np.argmin(threshold.before(starts) - break_even * clock.share(starts))]
        )
    ends = threshold.cells.within(max(interval.end - reach, start), interval.end + reach).end
    end = interval.end
    if len(ends):
        end = float(ends[np.argmax(threshold.before(ends) - break_even * clock.share(ends))])
    return replace(interval, start=start, end=end)
