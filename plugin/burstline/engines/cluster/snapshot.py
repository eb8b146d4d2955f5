"""The `Snapshot` protocol on Elasticsearch and OpenSearch."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import OUTERMOST, Hit, ListedHit, WordShare
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import mapping, responses, term_vectors
from burstline.engines.cluster.digests import digests_of
from burstline.engines.cluster.groups import ClusterGroups
from burstline.engines.cluster.labels import ClusterLabels
from burstline.engines.cluster.lines import ClusterLines
from burstline.engines.cluster.lookup import ClusterLookup
from burstline.engines.cluster.pit import is_over_a_limit, point_in_time
from burstline.engines.cluster.responses import SortedHit, SourceHit, TimedHit
from burstline.engines.cluster.searcher import NANOSECOND_DATES, ClusterSearcher
from burstline.engines.cluster.terms import ClusterTerms
from burstline.engines.cluster.values import ClusterValues
from burstline.engines.fields import no_terms_error, query_tree
from burstline.engines.windows import histogram_of, joined, plan_windows, read_windows
from burstline.model.arrays import Ints
from burstline.model.grid import round_width
from burstline.model.hits import Histogram, Hits
from burstline.query.parse import Query
from burstline.query.tree import leaves_of
from burstline_indexer.connection import Connection, ServerError
from burstline_indexer.core.json import Json
from burstline_indexer.core.text import listed
from burstline_indexer.core.threads import read_ahead
from burstline_indexer.storage import schema


class ClusterSnapshot(ClusterSearcher):
    @cached_property
    def lookup(self) -> ClusterLookup:
        return ClusterLookup(self)

    @property
    def terms(self) -> ClusterTerms:
        return ClusterTerms(self)

    @property
    def labels(self) -> ClusterLabels:
        return ClusterLabels(self)

    @property
    def groups(self) -> ClusterGroups:
        return ClusterGroups(self, self._windows)

    @property
    def values(self) -> ClusterValues:
        return ClusterValues(self)

    @property
    def lines(self) -> ClusterLines:
        return ClusterLines(self)

    @property
    def field_names(self) -> Collection[str]:
        return self.fields.names

    def outermost_times(self, span: Span) -> Ints:
        query = self.in_span(span)
        times_ms = self._outermost(query, "asc")
        if times_ms and span == ALL_TIME:
            # The index knows its latest time, where a sort would pass every document.
            latest = self.counted({"match_all": {}}, {"max": {"field": self._time}})
            times_ms.append(int(latest.aggregations["counts"].value))
            if not self._filters and self.counted(query).total == latest.total:
                self._extent = Span(times_ms[0], times_ms[-1] + 1)
                self._documents = latest.total
        else:
            times_ms += self._outermost(query, "desc")
        if times_ms and min(times_ms) < 0 and self._has_nanoseconds and span == ALL_TIME:
            self._has_unreachable_dates = True
        # Only a document with several times can match a span that starts after its earliest.
        has_earlier = span != ALL_TIME and min(times_ms, default=span.end_ms) < span.start_ms
        if has_earlier and not self._multi_valued:
            self._multi_valued = True
            return self.outermost_times(span)
        return np.sort(np.array(times_ms, np.int64))

    def count(self, query: Query, span: Span) -> int:
        if query.is_everything and self._hold_everything([span]):
            return self._documents
        return self.counted(self.selecting(query, [span], scored=False)).total

    def count_undated(self, query: Query) -> int:
        if self.layout.stemmed or self._extent:
            return 0
        matching = [self.matching(query), *self._filters]
        undated = {"bool": {"filter": matching, "must_not": {"exists": {"field": self._time}}}}
        return self.counted(undated).total

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        if self._multi_valued:  # The server would count each value.
            hits = joined([self._window(query, span) for span in sorted(spans)])
            return histogram_of(hits.times_ms[hits.scores >= min_score], width_ms)
        try:
            selection = self.selecting(query, spans, scored=min_score > 0)
            found, total = self.counted_by_time(selection, width_ms, min_score)
        except ServerError as error:
            if not is_over_a_limit(error):
                raise
            return self.histogram(query, spans, round_width(3 * width_ms), min_score)
        if found.counts.sum() > total:
            self._multi_valued = True
            return self.histogram(query, spans, width_ms, min_score)
        return found

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        windows = self._windows(query, span, count)
        return read_windows(windows, count, lambda window: self._window(query, window))

    def _windows(self, query: Query, span: Span, count: int) -> list[Span]:
        # A window a little under a page shows by its short page that it has ended.
        size = count if self._multi_valued else self.pit.page_size - 1
        return list(plan_windows(self, query, span, count, size))

    def digests(self, queries: Sequence[Query], span: Span) -> list[Hashable]:
        return digests_of(self, queries, span)

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        selection = self.selecting(query, spans, scored=True)
        best = list(chain(*self.pit.pages(selection, self._score_order, SortedHit, limit)))
        return responses.hits_of([hit.sort[1] for hit in best], [hit.sort[0] for hit in best])

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        selection = self.selecting(query, spans, scored=True, with_words=True)
        return self.documents_of(query, selection, limit)

    def words(self, query: Query) -> list[WordShare]:
        words = leaves_of(query_tree(query, self.layout, self.fields))
        compiler = dsl.compiler_for(self.layout, self.fields)
        counts, total = self._count_each([compiler.term(word, "all") for word in words])
        return [WordShare(w.text, n / max(total, 1)) for w, n in zip(words, counts, strict=True)]

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[ListedHit]:
        stemmed = self.layout.stemmed
        source = [schema.STEMS] if with_terms and stemmed else []
        selection = self.selecting(query, [span], scored=True)
        pages = self.pit.pages(selection, self.time_order, SourceHit, _source=source or False)
        for page in read_ahead(pages):
            terms: Sequence[Counter[str] | None] = [None] * len(page)
            if source:
                terms = [Counter(hit.source.get(schema.STEMS, "").split()) for hit in page]
            elif with_terms:
                terms = term_vectors.of_hits(self.pit.connection, page, self.layout.text_fields)
            for hit, counts in zip(page, terms, strict=True):
                if hit.sort[0] >= span.start_ms:
                    yield ListedHit(hit.id, hit.sort[0], float(np.float32(hit.sort[1])), counts)

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        selection = self.selecting(query, [ALL_TIME], scored=True, with_words=True)
        chosen = {"bool": {"must": selection, "filter": {"ids": {"values": list(ids)}}}}
        return self.documents_of(query, chosen, None)

    def query_terms(self, query: Query) -> Counter[str]:
        if self.layout.stemmed:
            return Counter(self.layout.analyzer.stems(query.wanted_text))
        if self.layout.unsplit or any(":" in index for index in self.fields.indices):
            keywords = listed(field for field, _ in self.layout.unsplit)
            cause = f"{keywords} is mapped as keyword" if keywords else "the index is remote"
            raise no_terms_error(cause)
        for field in self.layout.text_fields:
            for index in self.fields.indices_with(field, self.fields.types(field)):
                return term_vectors.of_text(self.pit.connection, index, field, query.wanted_text)
        return Counter()

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        # Unlike the statistics of term vectors, these leave deleted documents out.
        fields = (schema.STEMS,) if self.layout.stemmed else self.layout.text_fields
        counts, total = self._count_each([dsl.term_clause(fields, term) for term in terms])
        return np.array(counts, np.int64), total

    def _outermost(self, query: Json, order: str) -> list[int]:
        pages = self.pit.pages(query, [self.by_time(order)], SortedHit, OUTERMOST, scored=False)
        return [hit.sort[0] for hit in chain(*pages)]

    def _window(self, query: Query, window: Span) -> Hits:
        selection = self.selecting(query, [window], scored=True)
        pages = [
            responses.hits_of([hit.sort.time_ms for hit in page], [hit.sort.score for hit in page])
            for page in self.pit.pages(selection, self.time_order, TimedHit)
        ]
        times_ms, scores = joined(pages)
        # A document with several times also matches the windows of its later ones.
        own = np.searchsorted(times_ms, window.start_ms)
        return Hits(times_ms[own:], scores[own:])


@contextmanager
def open_cluster(
    connection: Connection, scope: Scope, within: Span, limits: Limits
) -> Iterator[ClusterSnapshot]:
    every = mapping.read_fields(connection, scope.index)

    def holding(span: Span) -> set[str]:
        time_field = mapping.time_field_of(every, scope.time_field)
        if "date_nanos" in every.types(time_field):
            span = NANOSECOND_DATES.cut_to(*span)
        clause = dsl.time_range(time_field, span)
        return mapping.indices_matching(connection, scope.index, clause) & set(every.indices)

    fields = every
    if within != ALL_TIME and len(every.indices) > 1:
        # Old indices may be frozen, and slow to open. If none is needed, any one will do.
        fields = replace(every, indices=tuple(sorted(holding(within))) or every.indices[-1:])
    layout, searched = mapping.choose_layout(fields, scope)

    def leaves_out_older() -> bool:
        others = set(every.indices) - set(fields.indices)
        return bool(others and others & holding(Span(ALL_TIME.start_ms, within.start_ms)))

    skipped = sorted(set(every.indices).difference(searched))
    with point_in_time(connection, limits, scope.index, every.concrete, skipped) as pit:
        fields = replace(fields, indices=tuple(searched))
        yield ClusterSnapshot(pit, fields, layout, scope.filters, leaves_out_older)
