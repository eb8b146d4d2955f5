"""Hits that the engine counted per bucket of time, in a few bands of score.

A bucket needs only its hits and their sum of -ln(relevance). A sample gives each band's mean, and
the very best hits are known exactly. Each band's lowest score is also a relevance threshold.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.domain.options import Fetch
from burstline.model.arrays import Floats
from burstline.model.cells import Cells
from burstline.model.hits import ScoredHits
from burstline.model.relevance import WEIGHT_POWER, effective_mass
from burstline.model.thresholds import Threshold
from burstline_indexer.core.caching import cached_property


class ScoreBand(NamedTuple):
    """The hits from one threshold up to the next, with means over those not read exactly."""

    min_score: float
    neg_log_relevance: float
    weight: float
    squared_weight: float


UNSCORED = ScoreBand(0.0, 0.0, 1.0, 1.0)


class BandCounts(NamedTuple):
    starts_ms: Floats
    ends_ms: Floats
    at_least: Floats  # Row i counts the hits that reach band i.


@dataclass(frozen=True, kw_only=True)
class BucketedHits(ScoredHits):
    """Hits known by their counts per bucket. `exact` holds only the best of them."""

    width_ms: int
    bands: list[ScoreBand]  # Highest first. The last has no threshold.
    counts: BandCounts

    @property
    def fetch(self) -> Fetch:
        return Fetch.BUCKETS

    @property
    def longest_cell_ms(self) -> float:
        return max(self.granularity.cell_ms, self.width_ms)

    @cached_property
    def cells(self) -> Cells:
        return self._lower_thresholds(())[-1].cells

    def _lower_thresholds(self, left_out: Sequence[int]) -> list[Threshold]:
        """One threshold for each band, highest first."""
        means = np.array([[band.neg_log_relevance] for band in self.bands])
        exact = self._sums(-np.log(self.relevance)) - self._sums(-np.log(self.relevance), left_out)
        neg_log_relevance = (exact + np.cumsum(self._in_bands() * means, axis=0)).clip(0)
        hits = self.counts.at_least - self._sums(np.ones(len(self.relevance)), left_out)
        thresholds = []
        for band, held, total in zip(self.bands, hits, neg_log_relevance, strict=True):
            cells = Cells(*self.counts[:2], held, total, held)[np.flatnonzero(held > 0)]
            thresholds.append(Threshold(band.min_score / (self.top_score or 1), cells))
        return thresholds

    def _weighted(self, left_out: Sequence[int]) -> Cells:
        weights, in_bands = self.relevance**WEIGHT_POWER, self._in_bands()
        mass = np.array([band.weight for band in self.bands]) @ in_bands
        mass += self._sums(weights) - self._sums(weights, left_out)
        squares = np.array([band.squared_weight for band in self.bands]) @ in_bands.sum(axis=1)
        squares += (weights**2).sum() - (weights[list(left_out)] ** 2).sum()
        cells = self._lower_thresholds(left_out)[-1].cells
        mass = mass[np.searchsorted(self.counts.starts_ms, cells.start)].clip(0)
        return replace(cells, mass=effective_mass(mass, squares))

    def _in_bands(self) -> Floats:
        """Each band's hits per bucket, without those known exactly."""
        above = self._sums(np.ones(len(self.relevance)))
        return np.diff(self.counts.at_least, axis=0, prepend=above[None]).clip(0)

    def _sums(self, values: Floats, only: Sequence[int] | None = None) -> Floats:
        """Sum one value per exact hit by bucket, over all of them or `only` these indices."""
        chosen = slice(None) if only is None else list(only)
        starts_ms = self.counts.starts_ms
        buckets = np.searchsorted(starts_ms, self.exact.times_ms[chosen], side="right") - 1
        return np.bincount(buckets, values[chosen], len(starts_ms)).astype(np.float64)
