"""The best 5, 7, 10... hits, and all of them. A small story shows only on a high rung."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from burstline.model.arrays import Floats, running_total
from burstline.model.cells import Cells, Grouping

_FIRST_SIZE = 5
_SMALL_STEPS_BELOW = 28  # Where one hit more or less decides a story.


@dataclass(frozen=True)
class Threshold:
    """Every hit whose relevance is at least `floor`."""

    min_relevance: float
    cells: Cells

    @cached_property
    def _totals(self) -> Floats:
        return running_total(self.cells.mass)

    @property
    def total(self) -> float:
        return float(self._totals[-1])

    @cached_property
    def relevance(self) -> float:
        """Of its typical hit: the geometric mean."""
        return float(np.exp(-self.cells.neg_log_relevance.sum() / self.cells.hits.sum()))

    def before(self, times: Floats) -> Floats:
        """How much of the rung lies in cells that start before each time."""
        return self._totals[np.searchsorted(self.cells.start, times)]

    def spread_before(self, times: Floats) -> Floats:
        """The same, with each cell spread evenly over its width."""
        cells = self.cells
        near = np.searchsorted(cells.end, times).clip(max=len(cells) - 1)
        part = (times - cells.start[near]) / (cells.end[near] - cells.start[near])
        return np.asarray(self._totals[near] + part.clip(0, 1) * cells.mass[near])

    def between(self, start: float, end: float) -> float:
        return float(np.diff(self.before(np.array([start, end])))[0])


def _cut_offs(relevance: Floats, hit_count: float) -> list[float]:
    """Falling floors under the best of `hit_count` hits. Equal hits are never parted."""
    ranked = np.sort(relevance)[::-1]
    floors: list[float] = []
    size = _FIRST_SIZE
    while size <= len(ranked):
        min_relevance = float(ranked[size - 1])
        held = int(np.searchsorted(-ranked, -min_relevance, side="right"))
        # A rung that is nearly the next one would only repeat its test.
        if held > 0.75 * hit_count or held == len(ranked):
            break
        floors.append(min_relevance)
        size = round(held * (1.4 if held < _SMALL_STEPS_BELOW else 2))
    return floors


def upper_thresholds(
    times: Floats, relevance: Floats, hit_count: float, grouping: Grouping
) -> list[Threshold]:
    """The rungs above the one of all hits, highest first, from the best hits in time order."""
    thresholds = []
    for min_relevance in reversed(_cut_offs(relevance, hit_count)):
        kept = relevance >= min_relevance
        times, relevance = times[kept], relevance[kept]
        thresholds.append(Threshold(min_relevance, grouping.cells(times, relevance)))
    return thresholds[::-1]
