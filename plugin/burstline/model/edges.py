"""Moves the edges of stories to where the rate most likely changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.model.background import Background
from burstline.model.clock import Clock
from burstline.model.ladder import Rung
from burstline.model.stories import Story


def sharpened(
    stories: Sequence[Story], rungs: Sequence[Rung], clock: Clock, reach: float
) -> list[Story]:
    """No edge moves further than `reach`."""
    background = Background(clock, [story.period for story in stories])
    return [_sharpened(story, rungs[story.rung], background, reach) for story in stories]


def _sharpened(story: Story, rung: Rung, background: Background, reach: float) -> Story:
    clock = background.clock
    usual = background.rate(rung)
    rate = rung.between(*story.period) / max(clock.between(*story.period), 1e-12)
    if rate <= usual:
        return story
    # Hits at this rate are equally likely inside the burst and outside it.
    break_even = (rate - usual) / np.log(rate / usual)
    starts = rung.cells.within(story.start - reach, min(story.start + reach, story.end)).start
    start = story.start
    if len(starts):
        start = float(starts[np.argmin(rung.before(starts) - break_even * clock.share(starts))])
    ends = rung.cells.within(max(story.end - reach, start), story.end + reach).end
    end = story.end
    if len(ends):
        end = float(ends[np.argmax(rung.before(ends) - break_even * clock.share(ends))])
    return replace(story, start=start, end=end)
