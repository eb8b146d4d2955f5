"""Elasticsearch and OpenSearch as an engine."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from burstline.domain.options import Filters, Search, Syntax
from burstline.engines.base import (
    ALL_TIME,
    Histogram,
    Hit,
    Hits,
    IndexLayout,
    Listed,
    Query,
    Span,
    Word,
)
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import responses, term_vectors
from burstline.engines.cluster.compile import Clause
from burstline.engines.cluster.lookup import ClusterLookup
from burstline.engines.cluster.mapping import (
    FieldCaps,
    choose_layout,
    indices_matching,
    listed,
    read_fields,
    time_field_of,
)
from burstline.engines.cluster.pit import (
    SOURCE_IS_OFF,
    TIEBREAK,
    PointInTime,
    is_over_a_limit,
    point_in_time,
)
from burstline.engines.cluster.responses import CountResponse, SortedHit, SourceHit, TimedHit
from burstline.engines.cluster.scoring import scoring_clause
from burstline.engines.windows import histogram_of, joined, plan_windows, read_windows
from burstline.model.arrays import Ints
from burstline.model.grid import round_width
from burstline.query.native import parts_of
from burstline_indexer.connection import Connection, ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage import schema

_OUTERMOST = 30
_COUNTS_PER_REQUEST = 500
_NANOSECOND_DATES = Span(0, 9_223_372_036_854)  # `date_nanos` rejects any bound outside these.


@dataclass(frozen=True)
class ClusterEngine:
    connection: Connection

    @contextmanager
    def open(self, search: Search, within: Span = ALL_TIME) -> Iterator["ClusterSnapshot"]:
        every = read_fields(self.connection, search.index)

        def holding(span: Span) -> set[str]:
            time_field = time_field_of(every, search.time_field)
            if "date_nanos" in every.types(time_field):
                span = _NANOSECOND_DATES.cut_to(*span)
            clause = dsl.time_range(time_field, span)
            return indices_matching(self.connection, search.index, clause) & set(every.indices)

        fields = every
        if within != ALL_TIME and len(every.indices) > 1:
            # Old indices may be frozen, and slow to search. If none is needed, any one will do.
            fields = replace(every, indices=tuple(sorted(holding(within))) or every.indices[-1:])
        layout, searched = choose_layout(fields, search)

        def leaves_out_older() -> bool:
            others = set(every.indices) - set(fields.indices)
            return bool(others and others & holding(Span(ALL_TIME.start_ms, within.start_ms)))

        skipped = sorted(set(every.indices).difference(searched))
        with point_in_time(self.connection, search.index, every.concrete, skipped) as pit:
            fields = replace(fields, indices=tuple(searched))
            yield ClusterSnapshot(pit, fields, layout, search.filters, leaves_out_older)


class ClusterSnapshot:
    def __init__(
        self,
        pit: PointInTime,
        fields: FieldCaps,
        layout: IndexLayout,
        filters: Filters,
        leaves_out_older: Callable[[], bool],
    ) -> None:
        self.pit = pit
        self.fields = fields
        self.leaves_out_older = leaves_out_older
        self._layout = layout
        self._filters = dsl.filter_clauses(fields, filters)
        self._time = layout.time_field
        self._has_nanoseconds = "date_nanos" in fields.types(self._time)
        self._clauses: dict[tuple[Query, bool], Clause] = {}
        # Learnt from the answers as they come.
        self._multi_valued = False
        self._has_unreachable_dates = False
        self._extent: Span | None = None  # Set if all documents have a time, and pass the filters.

    @property
    def layout(self) -> IndexLayout:
        missing = {"shards": self.pit.missing_shards, "remote clusters": self.pit.missing_clusters}
        notes = [f"Unavailable {what} were left out: {n}." for what, n in missing.items() if n]
        if not notes:
            return self._layout
        return replace(self._layout, notes=(*self._layout.notes, *notes), complete=False)

    @property
    def lookup(self) -> ClusterLookup:
        def count(query: Query, filters: Filters, span: Span) -> int:
            clauses = dsl.filter_clauses(self.fields, filters)
            clauses += [self._matching(query, scored=False), self._in(span)]
            return self._counted({"bool": {"filter": clauses}}).total

        return ClusterLookup(self.pit, self.fields, self._layout, count)

    def selecting(self, query: Query, spans: Sequence[Span], *, scored: bool) -> Clause:
        """The matches in these spans that pass the filters."""
        matching = self._matching(query, scored=scored)
        if self._holds_every_document(spans):
            return matching if scored else {"constant_score": {"filter": matching}}
        narrowing = {"bool": {"filter": [*self._filters, dsl.any_of(list(map(self._in, spans)))]}}
        if scored:
            return {"bool": {"must": matching, "filter": dsl.on_every_shard(narrowing)}}
        return {"bool": {"filter": [matching, narrowing]}}

    def outermost_times(self, span: Span) -> Ints:
        query = self._in(span)
        times_ms = self._outermost(query, "asc")
        if times_ms and span == ALL_TIME:
            # The index knows its latest time, where a sort would pass every document.
            latest = self._counted({"match_all": {}}, {"max": {"field": self._time}})
            times_ms.append(int(latest.aggregations["counts"].value))
            if not self._filters and self._counted(query).total == latest.total:
                self._extent = Span(times_ms[0], times_ms[-1] + 1)
        else:
            times_ms += self._outermost(query, "desc")
        if times_ms and min(times_ms) < 0 and self._has_nanoseconds and span == ALL_TIME:
            self._has_unreachable_dates = True
        # Only a document with several times can match a span that starts after its earliest.
        if (
            span != ALL_TIME
            and min(times_ms, default=span.end_ms) < span.start_ms
            and not self._multi_valued
        ):
            self._multi_valued = True
            return self.outermost_times(span)
        return np.sort(np.array(times_ms, np.int64))

    def count(self, query: Query, span: Span) -> int:
        return self._counted(self.selecting(query, [span], scored=False)).total

    def count_undated(self, query: Query) -> int:
        if self.layout.stemmed or self._extent:
            return 0
        matching = [self._matching(query, scored=False), *self._filters]
        undated = {"bool": {"filter": matching, "must_not": {"exists": {"field": self._time}}}}
        return self._counted(undated).total

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        if self._multi_valued:  # The server would count each value.
            hits = joined([self._window(query, span) for span in sorted(spans)])
            return histogram_of(hits.times_ms[hits.scores >= min_score], width_ms)
        buckets = {"field": self._time, "fixed_interval": f"{width_ms}ms", "min_doc_count": 1}
        try:
            answer = self._counted(
                self.selecting(query, spans, scored=min_score > 0),
                {"date_histogram": {**buckets, "format": "epoch_millis"}},
                min_score,
            )
        except ServerError as error:
            if not is_over_a_limit(error):
                raise
            return self.histogram(query, spans, round_width(3 * width_ms), min_score)
        starts_ms = np.array([bucket.key for bucket in answer.buckets], np.int64)
        counts = np.array([bucket.doc_count for bucket in answer.buckets], np.int64)
        if counts.sum() > answer.total:
            self._multi_valued = True
            return self.histogram(query, spans, width_ms, min_score)
        return Histogram(starts_ms, counts, width_ms)

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        # A window a little under a page shows by its short page that it has ended.
        size = count if self._multi_valued else self.pit.page_size - 1
        windows = list(plan_windows(self, query, span, count, size))
        return read_windows(windows, count, lambda window: self._window(query, window))

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        selection = self.selecting(query, spans, scored=True)
        best = list(chain(*self.pit.pages(selection, self._by_score(), SortedHit, limit)))
        return responses.hits_of([hit.sort[1] for hit in best], [hit.sort[0] for hit in best])

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        return self._found(query, self.selecting(query, spans, scored=True), limit)

    def words(self, query: Query) -> list[Word]:
        words = dsl.word_clauses(self.layout, query, stop_words="all")
        counts, total = self._count_each([clause for _, clause in words])
        return [Word(w, n / max(total, 1)) for (w, _), n in zip(words, counts, strict=True)]

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[Listed]:
        stemmed = self.layout.stemmed
        source = [schema.STEMS] if with_terms and stemmed else []
        selection = self.selecting(query, [span], scored=True)
        for page in self.pit.pages(
            selection, self._in_time_order(), SourceHit, _source=source or False
        ):
            terms: Sequence[Counter[str] | None] = [None] * len(page)
            if source:
                terms = [Counter(hit.source.get(schema.STEMS, "").split()) for hit in page]
            elif with_terms:
                terms = term_vectors.of_hits(self.pit.connection, page, self.layout.text_fields)
            for hit, counts in zip(page, terms, strict=True):
                if hit.sort[0] >= span.start_ms:
                    yield Listed(hit.id, hit.sort[0], float(np.float32(hit.sort[1])), counts)

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        selection = self.selecting(query, [ALL_TIME], scored=True)
        chosen = {"bool": {"must": selection, "filter": {"ids": {"values": list(ids)}}}}
        return self._found(query, chosen, None)

    def query_terms(self, query: Query) -> Counter[str]:
        if self.layout.stemmed:
            return Counter(self.layout.analyzer.stems(query.text))
        if self.layout.unsplit or any(":" in index for index in self.fields.indices):
            keywords = listed(field for field, _ in self.layout.unsplit)
            cause = f"{keywords} is mapped as keyword" if keywords else "the index is remote"
            raise UsageError(
                f"The cosine needs the terms of each hit, which cannot be had as {cause}.",
                hint="Use --relevance bm25, which needs none.",
            )
        for field in self.layout.text_fields:
            for index in self.fields.indices_with(field, self.fields.types(field)):
                return term_vectors.of_text(self.pit.connection, index, field, query.text)
        return Counter()

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        # Unlike the statistics of term vectors, these leave deleted documents out.
        fields = (schema.STEMS,) if self.layout.stemmed else self.layout.text_fields
        counts, total = self._count_each(
            [dsl.any_of([{"term": {field: term}} for field in fields]) for term in terms]
        )
        return np.array(counts, np.int64), total

    def _matching(self, query: Query, *, scored: bool) -> Clause:
        if (query, scored) not in self._clauses:
            for part in parts_of(query) if query.syntax is not Syntax.PLAIN else ():
                self.fields.check_part(part, self._layout.text_fields)
            self._clauses[query, scored] = (
                scoring_clause(self.pit, self._layout, query, self._count_each)
                if scored
                else dsl.matching(self._layout, query)
            )
        return self._clauses[query, scored]

    def _count_each(self, clauses: Sequence[Clause]) -> tuple[list[int], int]:
        """In the whole index: the documents that match each clause, and all documents."""
        counts: list[int] = []
        total = 0
        for first in range(0, len(clauses), _COUNTS_PER_REQUEST):
            batch = {"filters": {"filters": clauses[first : first + _COUNTS_PER_REQUEST]}}
            answer = self._counted({"match_all": {}}, batch)
            counts += [bucket.doc_count for bucket in answer.buckets]
            total = answer.total
        return counts, total

    def _holds_every_document(self, spans: Sequence[Span]) -> bool:
        """Then no filter is needed, and the server is much faster without one."""
        extent = self._extent
        return extent is not None and any(a <= extent[0] and extent[1] <= b for a, b in spans)

    def _outermost(self, query: Clause, order: str) -> list[int]:
        pages = self.pit.pages(query, [self._by_time(order)], SortedHit, _OUTERMOST, scored=False)
        return [hit.sort[0] for hit in chain(*pages)]

    def _in(self, span: Span) -> Clause:
        limits = _NANOSECOND_DATES if self._has_nanoseconds else ALL_TIME
        start_ms, end_ms = (min(max(bound, limits.start_ms), limits.end_ms) for bound in span)
        if span == ALL_TIME:
            return {"exists": {"field": self._time}}
        if span.start_ms < 0 and self._has_unreachable_dates:
            raise UsageError(
                "The indices mix date_nanos with dates before 1970.",
                hint="Search them apart, or give --from 1970.",
            )
        inside = dsl.time_range(self._time, Span(start_ms, end_ms))
        if not self._multi_valued:
            return inside
        earlier = dsl.time_range(self._time, Span(limits.start_ms, start_ms))
        return {"bool": {"filter": inside, "must_not": earlier}}

    def _by_time(self, order: str = "asc") -> Clause:
        # Without these, nanoseconds mix with milliseconds, and an index that lacks the field fails.
        rule = {"order": order, "mode": "min", "numeric_type": "date", "unmapped_type": "date"}
        return {self._time: rule}

    def _window(self, query: Query, window: Span) -> Hits:
        selection = self.selecting(query, [window], scored=True)
        pages = [
            responses.hits_of([hit.sort.time_ms for hit in page], [hit.sort.score for hit in page])
            for page in self.pit.pages(selection, self._in_time_order(), TimedHit)
        ]
        times_ms, scores = joined(pages)
        # A document with several times also matches the windows of its later ones.
        own = np.searchsorted(times_ms, window.start_ms)
        return Hits(times_ms[own:], scores[own:])

    def _in_time_order(self) -> list[Any]:
        return [self._by_time(), "_score", TIEBREAK]  # OpenSearch loses ties without the last.

    def _by_score(self) -> list[Any]:
        return ["_score", self._by_time(), TIEBREAK]

    def _found(self, query: Query, selection: Clause, limit: int | None) -> list[Hit]:
        fields = self.layout.text_fields
        parents = {field.rpartition(".")[0] for field in fields}  # `title.en` is read from `title`.
        source = [*fields, *sorted(filter(self.fields.holds_values, parents))]
        try:
            pages = list(
                self.pit.pages(
                    selection, self._by_score(), SourceHit, limit, _source=source or False
                )
            )
        except UsageError as error:
            if SOURCE_IS_OFF not in str(error):
                raise
            # Asking for part of a source that is off is an error. Asking for all of it is not.
            pages = list(
                self.pit.pages(selection, self._by_score(), SourceHit, limit, _source=True)
            )
        is_plain = query.syntax is Syntax.PLAIN
        found = [responses.found_of(hit, fields, is_plain) for page in pages for hit in page]
        return sorted(found, key=lambda item: (-item.score, item.time_ms, item.id))

    def _counted(
        self, query: Clause, by: Clause | None = None, min_score: float = 0.0
    ) -> CountResponse:
        body: dict[str, Any] = {"query": query, "size": 0, "track_total_hits": True}
        if by:
            body["aggs"] = {"counts": by}
        if min_score:
            body["min_score"] = min_score
        return self.pit.search(body, CountResponse, responses.COUNTED_PARTS, scored=min_score > 0)
