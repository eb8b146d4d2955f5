"""Relevance per time bucket, counted by the engine with no scripts.

A bucket needs only its hits and their sum of -ln(relevance). Histograms at a few score thresholds
sort the hits into bands, a sample gives each band's mean, and the very best hits are read exactly.
Each threshold is also a rung of the ladder.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.detection.stream import Stream, spread_slices
from burstline.engines.base import Histogram, Hits, Query, Span
from burstline.model.arrays import Floats, Ints
from burstline.model.cells import Cells
from burstline.model.grid import Granularity, round_width
from burstline.model.relevance import WEIGHT_POWER, relevance_of
from burstline.model.thresholds import Threshold
from burstline_indexer.core.threads import Pool

EXACT_HITS = 2000
_SAMPLE_SCORES = 1200
_SHARES_ABOVE_THRESHOLDS = (0.1, 0.5)
_FINER = 60
_MOST_FINER_BUCKETS = 20_000
_NO_TIMES, _NO_RELEVANCE = np.zeros(0, np.int64), np.zeros(0)


class ScoreBand(NamedTuple):
    """The hits from one threshold up to the next, with means over those not read exactly."""

    min_score: float
    neg_log_relevance: float
    weight: float
    squared_weight: float


class BandCounts(NamedTuple):
    starts_ms: Floats
    ends_ms: Floats
    at_least: Floats  # Row i counts the hits that reach band i.


@dataclass(frozen=True)
class BucketedHits:
    stream: Stream
    query: Query
    granularity: Granularity
    top_score: float
    exact: Hits  # The best hits.
    width_ms: int
    bands: list[ScoreBand]  # Highest first. The last has no threshold.
    counts: BandCounts

    def thresholds(
        self, gone_ms: Ints = _NO_TIMES, gone: Floats = _NO_RELEVANCE
    ) -> list[Threshold]:
        """One per band, without the exactly read hits that have these times and relevance."""
        relevance = relevance_of(self.exact.scores, self.top_score)
        exact = self._sums(self.exact.times_ms, -np.log(relevance))
        exact -= self._sums(gone_ms, -np.log(gone))
        means = np.array([[band.neg_log_relevance] for band in self.bands])
        neg_log_relevance = (exact + np.cumsum(self._in_bands() * means, axis=0)).clip(0)
        hits = self.counts.at_least - self._sums(gone_ms)
        floors = [band.min_score / (self.top_score or 1) for band in self.bands]
        return [
            Threshold(floor, Cells(*self.counts[:2], held, weak, held)[np.flatnonzero(held > 0)])
            for floor, held, weak in zip(floors, hits, neg_log_relevance, strict=True)
        ]

    def weighted(self, gone_ms: Ints, gone: Floats) -> Threshold:
        """All hits, each counting by its relevance."""
        weights = relevance_of(self.exact.scores, self.top_score) ** WEIGHT_POWER
        in_bands = self._in_bands()
        mass = np.array([band.weight for band in self.bands]) @ in_bands
        mass += self._sums(self.exact.times_ms, weights) - self._sums(gone_ms, gone**WEIGHT_POWER)
        squares = np.array([band.squared_weight for band in self.bands]) @ in_bands.sum(axis=1)
        squares += (weights**2).sum() - (gone ** (2 * WEIGHT_POWER)).sum()
        cells = self.thresholds(gone_ms, gone)[-1].cells
        mass = mass[np.searchsorted(self.counts.starts_ms, cells.start)].clip(0)
        return Threshold(0.0, replace(cells, mass=mass * mass.sum() / squares))

    def finer_around(self, edges_ms: Sequence[float]) -> "BucketedHits":
        """Count the bucket on either side of each edge again, in narrow ones."""
        width_ms, whole = self.width_ms, self.stream.span
        if width_ms <= self.granularity.cell_ms:
            return self
        near = {int(edge // width_ms + step) * width_ms for edge in edges_ms for step in (-1, 0)}
        recounted = np.isin(self.counts.starts_ms, list(near))
        spans = [whole.cut_to(ms, ms + width_ms) for ms in self.counts.starts_ms[recounted]]
        least_ms = width_ms / min(_FINER, _MOST_FINER_BUCKETS / len(near))
        fine_ms = round_width(least_ms) if least_ms > self.granularity.cell_ms else 1
        if not spans or width_ms % fine_ms:
            return self
        every = self.stream.snapshot.histogram(self.query, spans, fine_ms)
        if every.width_ms >= width_ms:
            return self
        fine = _count_bands(self.stream, self.query, self.granularity, spans, every, self.bands)
        columns = [
            np.concatenate((old[..., ~recounted], new), axis=-1)
            for old, new in zip(self.counts, fine, strict=True)
        ]
        order = np.argsort(columns[0])
        return replace(self, counts=BandCounts(*(column[..., order] for column in columns)))

    def _in_bands(self) -> Floats:
        """Each band's hits per bucket, without those read exactly."""
        above = self._sums(self.exact.times_ms)
        return np.diff(self.counts.at_least, axis=0, prepend=above[None]).clip(0)

    def _sums(self, times_ms: Ints, values: Floats | None = None) -> Floats:
        places = np.searchsorted(self.counts.starts_ms, times_ms, side="right") - 1
        return np.bincount(places, values, len(self.counts.starts_ms)).astype(np.float64)


def count_buckets(
    stream: Stream, query: Query, granularity: Granularity, best: Hits, every: Histogram
) -> BucketedHits:
    """From the best hits, oldest first, and the histogram of all of them."""
    top_score, cut = float(best.scores.max()), float(best.scores.min())
    starts_ms, counts, width_ms = every
    sample = best.scores
    if counts.sum() > len(best.scores):
        slices = spread_slices(starts_ms, starts_ms + width_ms, counts, _SAMPLE_SCORES, stream.span)
        sample = stream.snapshot.best_hits(query, slices, 3 * _SAMPLE_SCORES).scores
    bands = []
    upper = cut
    for min_score in [*_thresholds(sample, cut, len(best.scores) / counts.sum()), 0.0]:
        members = sample[(sample >= min_score) & (sample <= upper)]
        relevance = relevance_of(members if len(members) else np.array([upper]), top_score)
        weights = relevance**WEIGHT_POWER
        bands.append(
            ScoreBand(min_score, -np.log(relevance).mean(), weights.mean(), (weights**2).mean())
        )
        upper = min_score
    at_least = _count_bands(stream, query, granularity, [stream.span], every, bands)
    return BucketedHits(stream, query, granularity, top_score, best, width_ms, bands, at_least)


def _thresholds(sample: Floats, cut: float, exact_share: float) -> list[float]:
    """Falling scores that part the sample, each between two of its values so that no tie is cut."""
    values, counts = np.unique(sample, return_counts=True)
    above = 1 - np.cumsum(counts)[:-1] / len(sample)
    middles = (values[:-1] + values[1:]) / 2
    usable = (middles < cut) & (above > exact_share) & (np.diff(values) > 1e-5 * middles)
    above, middles = above[usable], middles[usable]
    if not len(middles):
        return []
    nearest = {int(abs(np.log(above / share)).argmin()) for share in _SHARES_ABOVE_THRESHOLDS}
    return sorted(middles[list(nearest)].tolist(), reverse=True)


def _count_bands(
    stream: Stream,
    query: Query,
    granularity: Granularity,
    spans: Sequence[Span],
    every: Histogram,
    bands: Sequence[ScoreBand],
) -> BandCounts:
    def counted(band: ScoreBand) -> Ints:
        if not band.min_score:
            return every.counts
        part = stream.snapshot.histogram(query, spans, every.width_ms, band.min_score)
        counts = np.zeros(len(every.counts), np.int64)
        counts[np.searchsorted(every.starts_ms, part.starts_ms)] = part.counts
        return counts

    with Pool(len(bands)) as pool:
        at_least = np.array(list(pool.map(counted, bands)), np.float64)
    starts_ms = every.starts_ms.astype(np.float64)
    return BandCounts(starts_ms, granularity.bucket_end(starts_ms, every.width_ms), at_least)
