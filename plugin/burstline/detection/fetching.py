"""Reads a query's hits one by one or, where that would be slow, in the engine's own buckets."""

from dataclasses import replace
from functools import partial

import numpy as np

from burstline.detection.buckets import EXACT_HITS, count_buckets
from burstline.detection.cosine import CosineHits
from burstline.detection.hit_set import HitSet
from burstline.detection.stream import Stream
from burstline.domain.options import Fetch, ModelOptions, Relevance
from burstline.model.grid import granularity_of
from burstline.model.hits import Hits, ScoredHits
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.threads import Pool

MOST_HITS_TO_PAGE = 200_000


def read_hits(stream: Stream, query: Query, options: ModelOptions) -> HitSet:
    """Of the options, only `READ_OPTIONS` matter."""
    snapshot, span = stream.snapshot, stream.span
    count = snapshot.count(query, span)
    if options.scoring is Relevance.COSINE and not query.is_everything:
        return _by_cosine(stream, query, count, options)
    buckets_help = snapshot.layout.counts_by_score or query.is_everything
    too_many = options.fetch is Fetch.AUTO and count > MOST_HITS_TO_PAGE and buckets_help
    if count and (too_many or options.fetch is Fetch.BUCKETS):
        with Pool(1) as meanwhile:
            # Nearly every analysis wants the sample, and with it the volume.
            sample = meanwhile.submit(lambda: stream.sample)
            times_ms, scores = snapshot.best_hits(query, [span], EXACT_HITS)
            order = np.argsort(times_ms, kind="stable")
            best = _scored(stream, Hits(times_ms[order], scores[order]), count)
            if query.is_everything:
                every = stream.volume
            else:
                every = stream.histogram(query, count, best.granularity)
            hits: ScoredHits = count_buckets(stream, query, best, every)
            sample.result()
    else:
        hits = _scored(stream, snapshot.hits(query, span, count), count)
    best_in = partial(snapshot.best_documents, query)
    return HitSet(stream, query, hits, best_in, partial(snapshot.listing, query, span))


def _by_cosine(stream: Stream, query: Query, count: int, options: ModelOptions) -> HitSet:
    if options.fetch is Fetch.BUCKETS:
        raise UsageError(
            "The cosine needs the terms of every hit, so it cannot be counted in buckets.",
            hint="Use `fetch=hits`, or `relevance=bm25`.",
        )
    scored = CosineHits(stream.snapshot, query, stream.span, count)
    hits = _scored(stream, scored.hits, count)
    if options.paper and hits.top_score:  # The paper takes the cosine as it is.
        hits = replace(hits, top_score=1.0)
    return HitSet(stream, query, hits, scored.best_in, scored.listing)


def _scored(stream: Stream, exact: Hits, count: int) -> ScoredHits:
    granularity = granularity_of(np.concatenate([stream.outermost_ms, exact.times_ms]))
    last_cell_end = granularity.cell_end(stream.outermost_ms[-1:].astype(np.float64))
    return ScoredHits(
        exact=exact,
        count=count,
        top_score=float(exact.scores.max(initial=0)),
        granularity=granularity,
        span=(float(stream.span.start_ms), float(max([stream.span.end_ms, *last_cell_end]))),
    )
