"""Has the engine count a query's hits by time and score, with histograms and no scripts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.detection.stream import Stream, spread_slices
from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints
from burstline.model.buckets import BandCounts, BucketedHits, ScoreBand
from burstline.model.grid import round_width
from burstline.model.hits import Histogram, ScoredHits
from burstline.model.relevance import WEIGHT_POWER, relevance_of
from burstline.query.parse import Query
from burstline_indexer.core.threads import Pool

EXACT_HITS = 2000
_SAMPLE_SCORES = 1200
_SHARES_ABOVE_THRESHOLDS = (0.1, 0.5)
_FINER = 60
_MOST_FINER_BUCKETS = 20_000


def count_buckets(
    stream: Stream, query: Query, best: ScoredHits, every: Sequence[Histogram]
) -> BucketedHits:
    """Add counts per score band to the `best` hits. `every` has all hits of each of the parts."""
    sample = best.exact.scores
    upper, exact_share = float(sample.min()), len(sample) / best.count
    cells = stream.cells_of(every, best.granularity)
    if exact_share < 1:
        slices = spread_slices(
            cells.start, cells.end, cells.hits, _SAMPLE_SCORES, stream.with_history
        )
        sample = stream.snapshot.best_hits(query, slices, 3 * _SAMPLE_SCORES).scores
    bands = []
    for min_score in [*_band_cut_offs(sample, upper, exact_share), 0.0]:
        members = sample[(sample >= min_score) & (sample <= upper)]
        relevance = relevance_of(members if len(members) else np.array([upper]), best.top_score)
        weights = relevance**WEIGHT_POWER
        means = -np.log(relevance).mean(), weights.mean(), (weights**2).mean()
        bands.append(ScoreBand(min_score, *means))
        upper = min_score
    at_least = [
        _count_bands(stream, query, [part.span], own, bands)
        for part, own in zip(stream.parts, every, strict=True)
    ]
    counts = BandCounts(cells.start, cells.end, np.concatenate(at_least, axis=1))
    width_ms = max(own.width_ms for own in every)
    return BucketedHits(**vars(best), width_ms=width_ms, bands=bands, counts=counts)


def recount_around(
    stream: Stream, query: Query, hits: BucketedHits, edges_ms: Sequence[float]
) -> BucketedHits:
    """Count the bucket on either side of each edge again, in narrow ones."""
    starts_ms, ends_ms, _ = hits.counts
    after = np.searchsorted(starts_ms, edges_ms)
    recounted = np.isin(np.arange(len(starts_ms)), [after - 1, after])
    recounted &= starts_ms >= stream.span.start_ms
    spans = list(map(stream.span.cut_to, starts_ms[recounted], ends_ms[recounted]))
    if not spans:
        return hits
    width_ms = int((ends_ms - starts_ms)[recounted].max())
    least_ms = width_ms / min(_FINER, _MOST_FINER_BUCKETS / len(spans))
    fine_ms = round_width(least_ms) if least_ms > hits.granularity.cell_ms else 1
    if width_ms % fine_ms:
        return hits
    every = stream.snapshot.histogram(query, spans, fine_ms)
    if every.width_ms >= width_ms:
        return hits
    cells = replace(stream, history=None).cells_of([every], hits.granularity)
    fine = cells.start, cells.end, _count_bands(stream, query, spans, every, hits.bands)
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
    spans: Sequence[Span],
    every: Histogram,
    bands: Sequence[ScoreBand],
) -> Floats:
    def counted(band: ScoreBand) -> Ints:
        if not band.min_score:
            return every.counts
        part = stream.snapshot.histogram(query, spans, every.width_ms, band.min_score)
        counts = np.zeros(len(every.counts), np.int64)
        counts[np.searchsorted(every.starts_ms, part.starts_ms)] = part.counts
        return counts

    with Pool(len(bands)) as pool:
        return np.array(list(pool.map(counted, bands)), np.float64)
