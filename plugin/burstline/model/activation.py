"""The paper's activation curve: the decoded state over wall time."""

import numpy as np

from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.cells import Cells, Observations


def state_steps(cells: Cells, seen: Observations, span_start: float) -> Floats:
    """When each observation begins."""
    empty = seen.first > seen.last
    starts = cells.start.take(seen.first, mode="clip")
    starts[empty] = np.where(seen.last[empty] < 0, span_start, cells.end[seen.last[empty]])
    return np.maximum.accumulate(starts)


def activation(steps: Floats, end: float, states: Ints, edges: Floats) -> Floats:
    """The mean state in each bucket, scaled so that the highest is 100."""
    times = np.append(steps, max(end, steps[-1]))
    integral = running_total(states * np.diff(times))
    means = np.diff(np.interp(edges, times, integral)) / np.diff(edges)
    return 100 * means / means.max() if means.max() > 0 else means
