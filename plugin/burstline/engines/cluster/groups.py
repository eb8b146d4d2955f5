"""A query's hits on a cluster, split by the values of a field."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from burstline.domain.spans import Span
from burstline.engines.base import check_count, uncountable_field
from burstline.engines.cluster.countable import NAMING_TYPES
from burstline.engines.cluster.pit import is_over_a_limit
from burstline.engines.cluster.responses import (
    Bucket,
    SearchResponse,
    TimedHit,
    histogram_from,
    hits_of,
)
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.engines.cluster.terms import largest_buckets
from burstline.engines.windows import READERS
from burstline.model.grid import round_width
from burstline.model.hits import Histogram, Hits
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.connection import ServerError
from burstline_indexer.core.json import Json
from burstline_indexer.core.text import listed
from burstline_indexer.core.threads import Pool
from burstline_indexer.core.values import value_text

_BUCKETS_PER_REQUEST = 50_000
_PARTS = ",".join(
    f"aggregations.values.buckets.{part}"
    for part in ("key", "times.buckets.key", "times.buckets.doc_count")
)


class _ValuedHit(TimedHit, gc=False):
    fields: msgspec.Raw = msgspec.Raw(b"{}")  # Decoded once for all the hits that share them.


class _Times(msgspec.Struct):
    buckets: list[Bucket] = []


class _ValueBucket(Bucket):
    doc_count: int = 0
    times: _Times = msgspec.field(default_factory=_Times)


class _ValueBuckets(msgspec.Struct):
    buckets: list[_ValueBucket] = []


class _SplitResponse(SearchResponse, kw_only=True):
    aggregations: dict[str, _ValueBuckets] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class ClusterGroups:
    searcher: ClusterSearcher
    windows: Callable[[Query, Span, int], list[Span]]  # Cuts a span with so many hits into pages.

    def field(self, typed: str) -> str:
        fields = self.searcher.fields
        name = as_spelt(typed, fields.names)
        fields.check(name, "by")
        exact = fields.exact_form(name) or name
        types, kinds = fields.types(exact), fields.capabilities.get(exact, {})
        if not types <= NAMING_TYPES or not all(kinds[it]["aggregatable"] for it in types):
            lack = ", without doc values" * (types <= NAMING_TYPES)
            raise uncountable_field(name, "by", f"it is mapped as {listed(types)}{lack}")
        return name

    def values(self, field: str, query: Query, span: Span, most: int) -> dict[str, int]:
        selection = self.searcher.selecting(query, [span], scored=False)
        terms = {"field": self._exact(field)}
        found = largest_buckets(self.searcher, selection, "terms", terms, most).buckets
        return {self._text(field, it.key): it.doc_count for it in found}

    def count(self, field: str, values: Sequence[str], query: Query, span: Span) -> int:
        return self.searcher.counted(self._holding(field, values, query, span)).total

    def hits(
        self, field: str, values: Sequence[str], query: Query, span: Span, count: int
    ) -> list[Hits]:
        searcher, exact = self.searcher, self._exact(field)

        def read(window: Span) -> list[_ValuedHit]:
            selection = searcher.selecting(query, [window], scored=True)
            pages = searcher.pit.pages(
                selection, searcher.time_order, _ValuedHit, docvalue_fields=[exact]
            )
            return [hit for page in pages for hit in page if hit.sort.time_ms >= window.start_ms]

        with Pool(READERS) as readers:
            found = [
                hit for part in readers.map(read, self.windows(query, span, count)) for hit in part
            ]
        check_count(count, len(found))
        every = hits_of([it.sort.time_ms for it in found], [it.sort.score for it in found])
        places: dict[bytes, list[int]] = defaultdict(list)
        for place, hit in enumerate(found):
            places[bytes(hit.fields)].append(place)
        by_text: dict[str, list[int]] = defaultdict(list)
        for raw, held in places.items():
            for value in msgspec.json.decode(raw).get(exact, ()):
                by_text[value_text(value)] += held  # One index may hold 500, and another "500".
        chosen = (np.unique(np.array(by_text[value], np.int64)) for value in values)
        return [Hits(every.times_ms[each], every.scores[each]) for each in chosen]

    def histograms(
        self, field: str, values: Sequence[str], query: Query, span: Span, width_ms: int
    ) -> list[Histogram]:
        size = max(_BUCKETS_PER_REQUEST // (span.length_ms // width_ms + 3), 1)
        with Pool(2) as pool:
            parts = pool.map(
                lambda at: self._histograms(field, values[at : at + size], query, span, width_ms),
                range(0, len(values), size),
            )
            return [each for part in parts for each in part]

    def _histograms(
        self, field: str, values: Sequence[str], query: Query, span: Span, width_ms: int
    ) -> list[Histogram]:
        searcher, exact = self.searcher, self._exact(field)
        terms = {"field": exact, "size": len(values), "include": list(values)}
        if searcher.fields.types(exact) == {"boolean"}:
            terms = {"field": exact}
        body = {
            "size": 0,
            "query": self._holding(field, values, query, span),
            "aggs": {
                "values": {"terms": terms, "aggs": {"times": searcher.date_histogram(width_ms)}}
            },
        }
        try:
            answer = searcher.pit.search(body, _SplitResponse, _PARTS, scored=False)
        except ServerError as error:
            if not is_over_a_limit(error):
                raise
            if len(values) == 1:
                return self._histograms(field, values, query, span, round_width(3 * width_ms))
            halves = values[: len(values) // 2], values[len(values) // 2 :]
            return [
                it for half in halves for it in self._histograms(field, half, query, span, width_ms)
            ]
        buckets = answer.aggregations.get("values", _ValueBuckets()).buckets
        times = {self._text(field, it.key): it.times.buckets for it in buckets}
        return [histogram_from(times.get(value, ()), width_ms) for value in values]

    def _holding(self, field: str, values: Sequence[str], query: Query, span: Span) -> Json:
        inside = self.searcher.selecting(query, [span], scored=False)
        return {"bool": {"filter": [inside, {"terms": {self._exact(field): values}}]}}

    def _exact(self, field: str) -> str:
        return self.searcher.fields.exact_form(field) or field

    def _text(self, field: str, key: Any) -> str:
        """A bucket's key as a filter spells it."""
        is_boolean = self.searcher.fields.types(field) == {"boolean"}
        return value_text(bool(key) if is_boolean else key)
