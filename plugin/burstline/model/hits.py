"""The detector's input: the times and scores of a query's hits, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstline.domain.options import Fetch, Method
from burstline.model.arrays import Floats, Ints
from burstline.model.cells import Cells, Grouping
from burstline.model.clock import Period
from burstline.model.grid import Granularity
from burstline.model.relevance import WEIGHT_POWER, effective_mass, relevance_of
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold, upper_thresholds
from burstline_indexer.core.caching import cached_property

_CELLS_OF_A_SPAN = 5000


class Hits(NamedTuple):
    times_ms: Ints
    scores: Floats


class Histogram(NamedTuple):
    """Only buckets that hold something, oldest first. They start on multiples of the width."""

    starts_ms: Ints
    counts: Ints
    width_ms: int


@dataclass(frozen=True, kw_only=True)
class ScoredHits:
    """Every hit of a query. `BucketedHits` stands in where there are too many to read."""

    exact: Hits  # Oldest first.
    count: int
    top_score: float  # The score that is relevance 1.
    granularity: Granularity
    span: Period  # The time analysed, grown to hold the whole cell of its last document.
    words: int = 1  # In the query.
    asked_from: float = -np.inf  # What comes before is history, in which no burst is reported.
    most_hits_apart: float = 50_000  # Past this many, neighbouring hits share a cell,
    sharp_times_ms: tuple[float, ...] = ()  # except near these times.

    @property
    def asked(self) -> Period:
        return max(self.asked_from, self.span[0]), self.span[1]

    @property
    def fetch(self) -> Fetch:
        return Fetch.HITS

    @property
    def longest_cell_ms(self) -> float:
        """The longest that one of its cells can be."""
        is_many = self.count > self.most_hits_apart
        return max(self.granularity.cell_ms, self._grouping.longest if is_many else 0)

    @cached_property
    def relevance(self) -> Floats:
        return relevance_of(self.exact.scores, self.top_score)

    @cached_property
    def cells(self) -> Cells:
        """All hits, grouped into cells."""
        return self._grouping.cells(*self._kept(()))

    def thresholds(
        self, method: Method, left_out: Sequence[int], settings: Settings
    ) -> list[Threshold]:
        """The thresholds that a method tests, highest first, without these indices of `exact`."""
        if method is Method.WEIGHTED:
            return [self.weighted(left_out)]
        lower = self._lower_thresholds(left_out)
        if method is Method.KLEINBERG:
            return lower[-1:]
        upper = upper_thresholds(*self._kept(left_out), lower[0].total, self._grouping, settings)
        *upper, every = upper + lower
        least = settings.contrast * every.relevance
        return [*(each for each in upper if each.relevance >= least), every]

    def weighted(self, left_out: Sequence[int]) -> Threshold:
        """All hits, each counted by its relevance."""
        return Threshold(0.0, self._weighted(left_out))

    def _lower_thresholds(self, left_out: Sequence[int]) -> list[Threshold]:
        """The thresholds that take in more than the best hits. Here, only that of all hits."""
        cells = self._grouping.cells(*self._kept(left_out)) if left_out else self.cells
        return [Threshold(0.0, cells)]

    def _weighted(self, left_out: Sequence[int]) -> Cells:
        times_ms, relevance = self._kept(left_out)
        weights = relevance**WEIGHT_POWER
        mass = effective_mass(weights, (weights**2).sum())
        return self._grouping.cells(times_ms, relevance, mass)

    def _kept(self, left_out: Sequence[int]) -> tuple[Floats, Floats]:
        times_ms = self.exact.times_ms.astype(np.float64)
        if not left_out:
            return times_ms, self.relevance
        return np.delete(times_ms, left_out), np.delete(self.relevance, left_out)

    @property
    def _grouping(self) -> Grouping:
        longest_ms = (self.span[1] - self.span[0]) / _CELLS_OF_A_SPAN
        cell_end = self.granularity.cell_end
        return Grouping(cell_end, self.most_hits_apart, longest_ms, self.sharp_times_ms)
