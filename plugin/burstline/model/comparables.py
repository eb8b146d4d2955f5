"""The same time on other days and in other weeks."""

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.clock import Period
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import HOUR_MS

CLOCK_CHANGES_MS = (HOUR_MS, -HOUR_MS)


def nearest_shifts(cycles: Floats, most: int) -> Floats:
    """For each cycle, shifts by up to `most` of them either way, the nearest first."""
    numbers = np.arange(1, most + 1)
    return np.asarray(np.column_stack((-numbers, numbers)).ravel() * cycles[:, None])


def ranked(values: Floats, used: Flags, place: Ints) -> Floats:
    """In each row, the used value at this place from the lowest, or 0 if none is used."""
    chosen = np.sort(np.where(used, values, np.inf))[np.arange(len(used)), place.clip(0)]
    return np.where(used.any(axis=1), chosen, 0.0)


def usual_hits(
    hits: Threshold, starts: Floats, ends: Floats, cycle_ms: float, within: Period, most: int
) -> tuple[Floats, Ints]:
    """For each period, the median of its hits in the nearest cycles, and how many those are."""
    shifts = nearest_shifts(np.ceil((ends - starts) / cycle_ms) * cycle_ms, most)
    starts, ends = starts[:, None] + shifts, ends[:, None] + shifts
    used = (within[0] <= starts) & (ends <= within[1])
    used &= used.cumsum(axis=1) <= most
    count = used.sum(axis=1)
    counts = hits.spread_before(ends) - hits.spread_before(starts)
    return ranked(counts, used, (count - 1) // 2), count
