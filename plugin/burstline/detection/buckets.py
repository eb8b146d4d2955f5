"""Has the engine count a query's hits by time and score, with histograms and no scripts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.detection.stream import Stream, spread_slices
from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints
from burstline.model.buckets import BandCounts, BucketedHits, ScoreBand
from burstline.model.grid import Granularity, round_width
from burstline.model.hits import Histogram, ScoredHits
from burstline.model.relevance import WEIGHT_POWER, relevance_of
from burstline.query.parse import Query
from burstline_indexer.core.threads import Pool

EXACT_HITS = 2000
_SAMPLE_SCORES = 1200
_SHARES_ABOVE_THRESHOLDS = (0.1, 0.5)
_FINER = 60
_MOST_FINER_BUCKETS = 20_000


def count_buckets(stream: Stream, query: Query, best: ScoredHits, every: Histogram) -> BucketedHits:
    """Add counts per score band to the `best` hits. `every` is the histogram of all hits."""
    starts_ms, counts, width_ms = every
    sample = best.exact.scores
    upper, exact_share = float(sample.min()), len(sample) / counts.sum()
    if exact_share < 1:
        slices = spread_slices(starts_ms, starts_ms + width_ms, counts, _SAMPLE_SCORES, stream.span)
        sample = stream.snapshot.best_hits(query, slices, 3 * _SAMPLE_SCORES).scores
    bands = []
    for min_score in [*_band_cut_offs(sample, upper, exact_share), 0.0]:
        members = sample[(sample >= min_score) & (sample <= upper)]
        relevance = relevance_of(members if len(members) else np.array([upper]), best.top_score)
        weights = relevance**WEIGHT_POWER
        means = -np.log(relevance).mean(), weights.mean(), (weights**2).mean()
        bands.append(ScoreBand(min_score, *means))
        upper = min_score
    at_least = _count_bands(stream, query, best.granularity, [stream.span], every, bands)
    return BucketedHits(**vars(best), width_ms=width_ms, bands=bands, counts=at_least)


def recount_around(
    stream: Stream, query: Query, hits: BucketedHits, edges_ms: Sequence[float]
) -> BucketedHits:
    """Count the bucket on either side of each edge again, in narrow ones."""
    width_ms, starts_ms = hits.width_ms, hits.counts.starts_ms
    near = {int(edge // width_ms + step) * width_ms for edge in edges_ms for step in (-1, 0)}
    recounted = np.isin(starts_ms, list(near))
    spans = [stream.span.cut_to(ms, ms + width_ms) for ms in starts_ms[recounted]]
    least_ms = width_ms / min(_FINER, _MOST_FINER_BUCKETS / len(near))
    fine_ms = round_width(least_ms) if least_ms > hits.granularity.cell_ms else 1
    if not spans or width_ms % fine_ms:
        return hits
    every = stream.snapshot.histogram(query, spans, fine_ms)
    if every.width_ms >= width_ms:
        return hits
    fine = _count_bands(stream, query, hits.granularity, spans, every, hits.bands)
    columns = [
        np.concatenate((old[..., ~recounted], new), axis=-1)
        for old, new in zip(hits.counts, fine, strict=True)
    ]
    order = np.argsort(columns[0])
    return replace(hits, counts=BandCounts(*(column[..., order] for column in columns)))


def _band_cut_offs(sample: Floats, cut: float, exact_share: float) -> list[float]:
    """Falling scores below `cut`. Each lies between two sampled scores, so it splits no tie."""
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
