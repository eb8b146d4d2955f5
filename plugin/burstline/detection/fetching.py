"""Reads a query's hits one by one or, where that would be slow, in the engine's own buckets."""

from dataclasses import replace
from functools import partial

import numpy as np

from burstline.detection.buckets import EXACT_HITS, count_buckets
from burstline.detection.cosine import CosineHits
from burstline.detection.hit_set import HitSet
from burstline.detection.stream import Stream
from burstline.domain.options import Fetch, ModelOptions, Relevance
from burstline.model.arrays import Ints
from burstline.model.buckets import UNSCORED, BandCounts, BucketedHits
from burstline.model.grid import Granularity, granularity_of
from burstline.model.hits import Histogram, Hits, ScoredHits
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.threads import Pool

MOST_HITS_TO_PAGE = 200_000
# BM25 hardly tells 5 uses of a word from 50, and long documents differ in little else.
_LONG_CHARS, _MOST_LONG_HITS = 10_000, 1000


def read_hits(
    stream: Stream, query: Query, options: ModelOptions, known: Hits | None = None
) -> HitSet:
    """Of the options, only `READ_OPTIONS` matter. `known` has every hit, if those were read."""
    snapshot, span = stream.snapshot, stream.with_history
    counts = [
        int(np.diff(known.times_ms.searchsorted(np.array(part.span)))[0])
        if known
        else snapshot.count(query, part.span)
        for part in stream.parts
    ]
    count, relevance = sum(counts), options.scoring
    if options.relevance is None and _are_few_and_long(stream, query, count, options):
        relevance = Relevance.COSINE
    if relevance is Relevance.COSINE and (query.is_native or query.wanted_text):
        return _by_cosine(stream, query, counts, options)
    buckets_help = snapshot.layout.counts_by_score or query.is_everything
    too_many = options.fetch is Fetch.AUTO and count > MOST_HITS_TO_PAGE and buckets_help
    if count and (too_many or options.fetch is Fetch.BUCKETS):
        hits: ScoredHits = _in_buckets(stream, query, counts)
    else:
        hits = _scored(stream, query, known or snapshot.hits(query, span, count), count)
    return _hit_set(stream, query, hits, counts[-1], relevance)


def _in_buckets(stream: Stream, query: Query, counts: list[int]) -> BucketedHits:
    """Three passes of the engine need nothing from each other, and run side by side."""
    likely = _granularity(stream, np.zeros(0, np.int64))
    with Pool(2) as meanwhile:
        # Nearly every analysis wants the sample, and with it the volume.
        sample = meanwhile.submit(lambda: stream.sample)
        counted = meanwhile.submit(_histograms, stream, query, counts, likely)
        times_ms, scores = stream.snapshot.best_hits(query, [stream.with_history], EXACT_HITS)
        order = np.argsort(times_ms, kind="stable")
        best = _scored(stream, query, Hits(times_ms[order], scores[order]), sum(counts))
        every = counted.result()
        if best.granularity != likely:
            every = _histograms(stream, query, counts, best.granularity)
        hits = count_buckets(stream, query, best, every)
        sample.result()
    return hits


def count_hits(stream: Stream, query: Query, options: ModelOptions) -> HitSet:
    """A query's hits over time, with no scores."""
    counts = [stream.snapshot.count(query, part.span) for part in stream.parts]
    unread = _scored(stream, query, Hits(np.zeros(0, np.int64), np.zeros(0)), sum(counts))
    every = _histograms(stream, query, counts, unread.granularity)
    cells = stream.cells_of(every, unread.granularity)
    hits = BucketedHits(
        **vars(unread),
        width_ms=max(each.width_ms for each in every),
        bands=[UNSCORED],
        counts=BandCounts(cells.start, cells.end, cells.hits[None]),
    )
    return _hit_set(stream, query, hits, counts[-1], options.scoring)


def _histograms(
    stream: Stream, query: Query, counts: list[int], granularity: Granularity
) -> list[Histogram]:
    return [
        part.volume if query.is_everything else part.histogram(query, count, granularity)
        for part, count in zip(stream.parts, counts, strict=True)
    ]


def _hit_set(
    stream: Stream, query: Query, hits: ScoredHits, count: int, relevance: Relevance
) -> HitSet:
    best_in = partial(stream.snapshot.best_documents, query)
    listing = partial(stream.snapshot.listing, query, stream.span)
    return HitSet(stream, query, hits, count, relevance, best_in, listing)


def _are_few_and_long(stream: Stream, query: Query, count: int, options: ModelOptions) -> bool:
    has_words = query.wanted_text and not (query.is_native or query.has_prefix)
    has_terms = stream.snapshot.layout.stemmed and has_words
    if not has_terms or not 0 < count <= _MOST_LONG_HITS or options.fetch is Fetch.BUCKETS:
        return False
    return 2 * sum(len(item.text) > _LONG_CHARS for item in stream.sample) > len(stream.sample)


def _by_cosine(stream: Stream, query: Query, counts: list[int], options: ModelOptions) -> HitSet:
    if options.fetch is Fetch.BUCKETS:
        raise UsageError(
            "The cosine needs the terms of every hit, so it cannot be counted in buckets.",
            hint="Use `fetch=hits`, or `relevance=bm25`.",
        )
    is_default = options.scoring is not Relevance.COSINE
    span, count = stream.with_history, sum(counts)
    scored = CosineHits(stream.snapshot, query, span, count, scores_any_word=is_default)
    hits = _scored(stream, query, scored.hits, count)
    if options.paper and hits.top_score:  # The paper takes the cosine as it is.
        hits = replace(hits, top_score=1.0)
    listing = partial(scored.listing, stream.span)
    return HitSet(stream, query, hits, counts[-1], Relevance.COSINE, scored.best_in, listing)


def _granularity(stream: Stream, times_ms: Ints) -> Granularity:
    return granularity_of(np.concatenate([*(part.outermost_ms for part in stream.parts), times_ms]))


def _scored(stream: Stream, query: Query, exact: Hits, count: int) -> ScoredHits:
    granularity = _granularity(stream, exact.times_ms)
    last_cell_end = granularity.cell_end(stream.outermost_ms[-1:].astype(np.float64))
    start_ms, end_ms = stream.with_history
    return ScoredHits(
        exact=exact,
        count=count,
        top_score=float(exact.scores.max(initial=0)),
        granularity=granularity,
        span=(float(start_ms), float(max([end_ms, *last_cell_end]))),
        words=query.word_count,
        asked_from=stream.span.start_ms,
    )
