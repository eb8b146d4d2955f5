"""Names for the arrays that the model passes around."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def running_total(values: Floats | Ints) -> Floats:
    """Entry i is the sum of the first i values."""
    totals = np.zeros(len(values) + 1)
    values.cumsum(out=totals[1:])
    return totals


def chosen_of(columns: Iterable[NDArray[Any]], kept: Flags | Ints) -> list[NDArray[Any]]:
    """Indexing by a mask would search it again for each column."""
    places = kept.nonzero()[0] if kept.dtype == bool else kept
    return [column[places] for column in columns]


def median(values: Floats) -> float:
    """Of values with no NaN. On a few hundred, `np.median` takes ten times as long."""
    ranked, half = np.sort(values), len(values) // 2
    return float(ranked[half] + ranked[~half]) / 2


def group_starts(keys: Floats | Ints) -> Ints:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1]))[: len(keys)])
