"""The methods to compare with: a histogram, a spike rule and Kleinberg's model as published."""

import numpy as np

from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.series import kleinberg
from burstline_indexer.core.times import DAY_MS

SPIKE_HEIGHT = 3
SPIKE_LOOKBACK = 7
SPIKE_LEAST_HITS = 5


def spikes(counts: Ints) -> Floats:
    """Each bucket's ratio to the mean of the few before it, or 0 where that is no spike.

    Give only buckets in which the index has documents, or every hole would end in a spike.
    """
    later = np.arange(1, len(counts))
    earliest = np.maximum(later - SPIKE_LOOKBACK, 0)
    totals = running_total(counts)
    ratios = np.zeros(len(counts))
    ratios[1:] = counts[1:] * (later - earliest) / np.maximum(totals[later] - totals[earliest], 1)
    return np.where((ratios >= SPIKE_HEIGHT) & (counts >= SPIKE_LEAST_HITS), ratios, 0.0)


def best_day(values: Floats | Ints, days_ms: Ints) -> Span | None:
    """The day of the highest value, unless all are 0."""
    if not values.any():
        return None
    start_ms = int(days_ms[values.argmax()])
    return Span(start_ms, start_ms + DAY_MS)


def classic_burst(times_ms: Ints) -> Span | None:
    """The interval of the highest level, and the longest of those, at beta 2 and gamma 1."""
    rows = kleinberg(times_ms, beta=2.0, gamma=1.0)
    level, start, end = max(rows, key=lambda row: (row[0], row[2] - row[1]), default=(1, 0, 0))
    return Span(start, end + 1) if level > 1 else None
