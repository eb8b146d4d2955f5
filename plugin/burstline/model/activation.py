"""The paper's activation curve: the decoded state over time."""

import numpy as np

from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.cells import Cells, Observations


def state_steps(cells: Cells, seen: Observations, span_start: float) -> Floats:
    """When each observation begins, and when the last one ends."""
    empty = seen.first > seen.last
    starts = cells.start.take(seen.first, mode="clip")
    starts[empty] = np.where(seen.last[empty] < 0, span_start, cells.end[seen.last[empty]])
    return np.maximum.accumulate(np.append(starts, cells.end[-1]))


def activation(steps: Floats, states: Ints, edges: Floats) -> Floats:
    """The mean state in each bucket, scaled so that the highest is 100.

    `steps` bounds the observations and `edges` the buckets, both as readings of the clock. So a
    bucket in which nothing was published is 0, whatever gap runs across it.
    """
    integral = running_total(states * np.diff(steps))
    lengths = np.diff(edges)
    # A few stray documents on a holiday must not outshine a real burst.
    lengths = np.maximum(lengths, np.median(lengths[lengths > 0]) / 2)
    means = np.diff(np.interp(edges, steps, integral)) / lengths
    return 100 * means / means.max() if means.max() > 0 else means
