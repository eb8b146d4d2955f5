"""Tells cheaply whether the hits of many queries are still those of an earlier view."""

from collections.abc import Hashable, Sequence

import msgspec

from burstline.domain.spans import Span
from burstline.engines.cluster.responses import SearchResponse
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.query.parse import EVERYTHING, Query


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


def digests_of(searcher: ClusterSearcher, queries: Sequence[Query], span: Span) -> list[Hashable]:
    """In one request, which brings no hit. Each write gives a document a higher `_seq_no`."""
    fields = {"times": searcher.layout.time_field, "writes": "_seq_no"}
    by_query = {
        "filters": {"filters": [searcher.matching(query) for query in queries]},
        "aggs": {name: {"sum": {"field": field}} for name, field in fields.items()},
    }
    selection = searcher.selecting(EVERYTHING, [span], scored=False)
    body = {"query": selection, "size": 0, "aggs": {"sums": by_query}}
    parts = "aggregations.sums.buckets.doc_count,aggregations.sums.buckets.*.value"
    buckets = searcher.pit.search(body, _SumsResponse, parts, scored=False).aggregations["sums"]
    return [(each.doc_count, each.times.value, each.writes.value) for each in buckets.buckets]
