"""Relevance thresholds: the best 5, 10, 20... hits, and all. Weak hits can hide a small burst."""

from dataclasses import dataclass

import numpy as np

from burstline.model.arrays import Floats, running_total
from burstline.model.cells import Cells, Grouping
from burstline.model.settings import Settings
from burstline_indexer.core.caching import cached_property


@dataclass(frozen=True)
class Threshold:
    """Every hit whose relevance is at least `min_relevance`."""

    min_relevance: float
    cells: Cells

    @cached_property
    def totals(self) -> Floats:
        """The hits, or their mass, before each cell and after the last."""
        return running_total(self.cells.mass)

    @cached_property
    def total(self) -> float:
        return float(self.totals[-1])

    @cached_property
    def relevance(self) -> float:
        """The geometric mean of its hits' relevance."""
        return float(np.exp(-self.cells.neg_log_relevance.sum() / self.cells.hits.sum()))

    def before(self, times: Floats) -> Floats:
        """The number of hits, or their mass, in cells that start before each time."""
        return self.totals[self.cells.start.searchsorted(times)]

    def spread_before(self, times: Floats) -> Floats:
        """The same, with each cell spread evenly over its width."""
        cells = self.cells
        near = np.minimum(cells.end.searchsorted(times), len(cells) - 1)
        starts = cells.start[near]
        part = (times - starts) / (cells.end[near] - starts)
        return np.asarray(self.totals[near] + part.clip(0, 1) * cells.mass[near])

    def between(self, start: float, end: float) -> float:
        earlier, later = self.before(np.array([start, end])).tolist()
        return float(later - earlier)


def cut_offs(relevance: Floats, hit_count: float, settings: Settings) -> list[float]:
    """Falling relevance cut-offs for the best of `hit_count` hits. None splits a tie."""
    ranked = np.sort(relevance)[::-1]
    found: list[float] = []
    size = settings.first_threshold
    while size <= len(ranked):
        min_relevance = float(ranked[size - 1])
        held = int(np.searchsorted(-ranked, -min_relevance, side="right"))
        # A threshold that holds nearly all hits would only repeat their test.
        if held > 0.75 * hit_count or held == len(ranked):
            break
        found.append(min_relevance)
        size = 2 * held
    return found


def upper_thresholds(
    times: Floats, relevance: Floats, hit_count: float, grouping: Grouping, settings: Settings
) -> list[Threshold]:
    """The thresholds above that of all hits, highest first, from the best hits in time order."""
    thresholds = []
    for min_relevance in reversed(cut_offs(relevance, hit_count, settings)):
        kept = relevance >= min_relevance
        times, relevance = times[kept], relevance[kept]
        thresholds.append(Threshold(min_relevance, grouping.cells(times, relevance)))
    return thresholds[::-1]
