"""Reads a query's hits one by one or, where that would be slow, in the engine's own buckets."""

from functools import partial

import numpy as np

from burstline.detection.buckets import EXACT_HITS, count_buckets
from burstline.detection.cosine import CosineHits
from burstline.detection.hit_set import HitSet
from burstline.detection.stream import Stream
from burstline.domain.options import Fetch, ModelOptions, Relevance
from burstline.engines.base import Hits, Query
from burstline.model.grid import Granularity, granularity_of
from burstline.model.parameters import relevance_kind
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.threads import Pool

MOST_HITS_TO_PAGE = 200_000


def read_hits(stream: Stream, query: Query, options: ModelOptions) -> HitSet:
    """Of the options, only `relevance`, `fetch` and `paper` matter to the read."""
    snapshot, span = stream.snapshot, stream.span
    count = snapshot.count(query, span)
    if relevance_kind(options) is Relevance.COSINE and not query.is_everything:
        return _by_cosine(stream, query, count, options)
    buckets_help = snapshot.layout.counts_by_score or query.is_everything
    too_many = options.fetch is Fetch.AUTO and count > MOST_HITS_TO_PAGE and buckets_help
    buckets = None
    if count and (too_many or options.fetch is Fetch.BUCKETS):
        with Pool(1) as meanwhile:
            # Nearly every analysis wants the sample, and with it the volume.
            sample = meanwhile.submit(lambda: stream.sample)
            times_ms, scores = snapshot.best_hits(query, [span], EXACT_HITS)
            order = np.argsort(times_ms, kind="stable")
            hits = Hits(times_ms[order], scores[order])
            granularity = _grain(stream, hits)
            every = (
                stream.volume
                if query.is_everything
                else stream.histogram(query, count, granularity)
            )
            buckets = count_buckets(stream, query, granularity, hits, every)
            sample.result()
    else:
        hits = snapshot.hits(query, span, count)
        granularity = _grain(stream, hits)
    top_score = float(hits.scores.max(initial=0))
    best_in = partial(snapshot.best_documents, query)
    listing = partial(snapshot.listing, query, span)
    return HitSet(stream, query, count, granularity, top_score, hits, best_in, listing, buckets)


def _by_cosine(stream: Stream, query: Query, count: int, options: ModelOptions) -> HitSet:
    if options.fetch is Fetch.BUCKETS:
        raise UsageError(
            "The cosine needs the terms of every hit, so it cannot be counted in buckets.",
            hint="Use --fetch hits, or --relevance bm25.",
        )
    scored = CosineHits(stream.snapshot, query, stream.span, count)
    hits = scored.hits
    top_score = float(hits.scores.max(initial=0))
    if options.paper and top_score:  # The paper takes the cosine as it is.
        top_score = 1.0
    granularity = _grain(stream, hits)
    return HitSet(
        stream, query, count, granularity, top_score, hits, scored.best_in, scored.listing
    )


def _grain(stream: Stream, hits: Hits) -> Granularity:
    return granularity_of(np.concatenate([stream.outermost_ms, hits.times_ms]))
