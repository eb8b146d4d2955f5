"""Tells cheaply whether the hits of many queries are still those of an earlier view."""

from collections.abc import Hashable, Sequence

import msgspec
import numpy as np

from burstline.domain.spans import Span
from burstline.engines.base import Snapshot
from burstline.engines.cluster.responses import SearchResponse
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.model.relevance import relevance_of
from burstline.query.parse import EVERYTHING, Query

_RELEVANCE_STEP = 0.05


class _Sum(msgspec.Struct):
    value: float


class _HitSums(msgspec.Struct):
    doc_count: int
    times: _Sum
    writes: _Sum


class _SumsByQuery(msgspec.Struct):
    buckets: list[_HitSums]


class _SumsResponse(SearchResponse, kw_only=True):
    aggregations: dict[str, _SumsByQuery]


def digests_of(snapshot: Snapshot, queries: Sequence[Query], span: Span) -> list[Hashable]:
    """For each query, a value that changes when a hit in the span comes, goes or is replaced."""
    if isinstance(snapshot, ClusterSearcher):
        return _summed(snapshot, queries, span)
    return [_of_hits(snapshot, query, span) for query in queries]


def _summed(searcher: ClusterSearcher, queries: Sequence[Query], span: Span) -> list[Hashable]:
    """In one request, which brings no hit. Each write gives a document a higher `_seq_no`."""
    fields = {"times": searcher.layout.time_field, "writes": "_seq_no"}
    by_query = {
        "filters": {"filters": [searcher.matching(query, scored=False) for query in queries]},
        "aggs": {name: {"sum": {"field": field}} for name, field in fields.items()},
    }
    selection = searcher.selecting(EVERYTHING, [span], scored=False)
    body = {"query": selection, "size": 0, "aggs": {"sums": by_query}}
    parts = "aggregations.sums.buckets.doc_count,aggregations.sums.buckets.*.value"
    buckets = searcher.pit.search(body, _SumsResponse, parts, scored=False).aggregations["sums"]
    return [(each.doc_count, each.times.value, each.writes.value) for each in buckets.buckets]


def _of_hits(snapshot: Snapshot, query: Query, span: Span) -> Hashable:
    """The embedded engine numbers no writes, so a replaced hit shows by its time or its score."""
    times_ms, scores = snapshot.hits(query, span, snapshot.count(query, span))
    steps = np.rint(relevance_of(scores, scores.max(initial=0)) / _RELEVANCE_STEP)
    return hash((times_ms.tobytes(), steps.tobytes()))
