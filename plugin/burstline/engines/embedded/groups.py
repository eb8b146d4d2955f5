"""A query's hits in the embedded engine, split by the values of a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import unknown_field
from burstline.engines.embedded.compile import all_of
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.model.hits import Histogram, Hits
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage.embedded_index import COLUMNS, column_term


@dataclass(frozen=True)
class EmbeddedGroups:
    index: EmbeddedSearcher

    def field(self, typed: str) -> str:
        name, columns = as_spelt(typed, self.index.fields.names), sorted(self.index.columns)
        if name in columns:
            return name
        error = unknown_field(name, "by", columns)
        if name in self.index.fields.names:
            raise UsageError(f"The values of {name!r} cannot be counted.", hint=error.hint)
        raise error

    def values(self, field: str, query: Query, span: Span, most: int) -> dict[str, int]:
        index, prefix = self.index, column_term(field, "")
        inside = index.selecting(query, [span])
        found = index.searcher.terms_with_prefix(COLUMNS, prefix, inside, most)
        return {term[len(prefix) :]: count for term, count in found if count}

    def count(self, field: str, values: Sequence[str], query: Query, span: Span) -> int:
        index, terms = self.index, [column_term(field, value) for value in values]
        holds = tantivy.Query.term_set_query(index.schema, COLUMNS, terms)
        return index.count_of(all_of([index.selecting(query, [span]), holds]))

    def hits(
        self, field: str, values: Sequence[str], query: Query, span: Span, count: int
    ) -> list[Hits]:
        selections = self._selections(field, values, query, span)
        return [self.index.in_time_order(each).hits for each in selections]

    def histograms(
        self, field: str, values: Sequence[str], query: Query, span: Span, width_ms: int
    ) -> list[Histogram]:
        selections = self._selections(field, values, query, span)
        return [self.index.counted_by_time(each, width_ms) for each in selections]

    def _selections(
        self, field: str, values: Sequence[str], query: Query, span: Span
    ) -> Iterator[tantivy.Query]:
        inside = self.index.selecting(query, [span])
        for value in values:
            holds = tantivy.Query.term_query(self.index.schema, COLUMNS, column_term(field, value))
            yield all_of([inside, tantivy.Query.const_score_query(holds, 0.0)])
