"""Compiles a query tree, filters and spans to tantivy's queries, and runs them."""

from collections.abc import Sequence

import numpy as np
import tantivy
from tantivy import DocAddress, Occur

from burstline.domain.limits import Limits
from burstline.domain.options import Filters, Scope, Syntax
from burstline.domain.spans import Span
from burstline.engines.base import Hit, IndexLayout, best_first, unknown_field
from burstline.model.arrays import Floats, Ints
from burstline.query.parse import Query, filter_nodes
from burstline.query.tree import And, MatchAll, Node, Or, RawDsl, Stems, leaves_of
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import listed
from burstline_indexer.storage import embedded_index, schema
from burstline_indexer.storage.embedded_index import COLUMNS, ID, STEMS, TIME_MS, source_of
from burstline_indexer.text.analyzer import shared_analyzer

_TEXT_FIELDS = (schema.TITLE, schema.BODY)

Matches = tuple[list[DocAddress], Ints, Floats]  # Addresses, times in ms and scores.


class EmbeddedSearcher:
    def __init__(
        self, index: tantivy.Index, meta: embedded_index.IndexMeta, scope: Scope, limits: Limits
    ) -> None:
        if scope.time_field not in (None, schema.TIME):
            raise unknown_field(scope.time_field or "", "time_field", [schema.TIME])
        if set(scope.text_fields) not in (set(), set(_TEXT_FIELDS), {STEMS}):
            raise UsageError(
                f"The embedded engine cannot search {listed(scope.text_fields)} alone.",
                hint="Leave `text_fields` out: title and body are searched together.",
            )
        self.searcher = index.searcher()
        self.limits = limits
        self.schema = index.schema
        self.columns = meta.columns
        analyzer = shared_analyzer(meta.language)
        self.layout = IndexLayout(
            schema.TIME, _TEXT_FIELDS, analyzer, stemmed=True, counts_by_score=False
        )
        self._filters = self.filter_queries(scope.filters)

    def selecting(self, query: Query, spans: Sequence[Span]) -> tantivy.Query:
        """The matches in these spans that pass the filters."""
        narrowing = all_of([*self._filters, _any_of(list(map(self.in_span, spans)))])
        return self._narrowed(query, narrowing)

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        chosen = tantivy.Query.term_set_query(self.schema, ID, ids)
        selection = self._narrowed(query, all_of([*self._filters, chosen]))
        return self._read_documents(query, self._scored(selection, len(ids)))

    def _narrowed(self, query: Query, unscored: tantivy.Query) -> tantivy.Query:
        return all_of([self.matching(query), tantivy.Query.const_score_query(unscored, 0.0)])

    def _read_documents(self, query: Query, matches: Matches) -> list[Hit]:
        words = leaves_of(query.stemmed(self.layout.analyzer))
        phrases = [f" {' '.join(word.stems)} " for word in words if isinstance(word, Stems)]
        found = []
        for address, time_ms, score in zip(*matches, strict=True):
            stored = self.searcher.doc(address)
            source = source_of(stored)
            stems = f" {source.get(STEMS, '')} "
            held = frozenset(number for number, phrase in enumerate(phrases) if phrase in stems)
            title, text = (source.get(field, "") for field in _TEXT_FIELDS)
            found.append(Hit(stored[ID][0], int(time_ms), float(score), title, text, held))
        return best_first(found)

    def phrase(self, stems: Sequence[str]) -> tantivy.Query:
        if len(stems) == 1:
            return tantivy.Query.term_query(self.schema, STEMS, stems[0])
        return tantivy.Query.phrase_query(self.schema, STEMS, list(stems))

    def filter_queries(self, filters: Filters) -> list[tantivy.Query]:
        queries = []
        for node in filter_nodes(filters, self.columns):
            if node.field not in self.columns:
                raise unknown_field(node.field, "filters", self.columns)
            terms = [embedded_index.column_term(node.field, form) for form in node.forms]
            queries.append(tantivy.Query.term_set_query(self.schema, COLUMNS, terms))
        return queries

    def in_span(self, span: Span) -> tantivy.Query:
        kind = tantivy.FieldType.Integer
        return tantivy.Query.range_query(self.schema, TIME_MS, kind, *span, include_upper=False)

    def matching(self, query: Query) -> tantivy.Query:
        return self.compiled(query.stemmed(self.layout.analyzer))

    def compiled(self, node: Node) -> tantivy.Query:
        """For a tree whose words have been stemmed."""
        match node:
            case MatchAll():
                return tantivy.Query.const_score_query(tantivy.Query.all_query(), 1.0)
            case Stems(stems):
                return self.phrase(stems)
            case Or(children):
                return _any_of(list(map(self.compiled, children)))
            case And(children):
                return all_of(list(map(self.compiled, children)))
        syntax = Syntax.DSL if isinstance(node, RawDsl) else Syntax.LUCENE
        raise UsageError(
            f"The embedded engine cannot run `syntax={syntax}`.",
            hint="Use plain words with `match=all` and `filters`, or a cluster with `url`.",
        )

    def _scored(self, selection: tantivy.Query, limit: int) -> Matches:
        hits = self.searcher.search(selection, max(limit, 1), count=False).hits
        addresses = [address for _, address in hits]
        return addresses, self._times(addresses), np.array([score for score, _ in hits], float)

    def _by_time(
        self, selection: tantivy.Query, limit: int, order: tantivy.Order = tantivy.Order.Asc
    ) -> list[DocAddress]:
        answer = self.searcher.search(selection, max(limit, 1), False, TIME_MS, order=order)
        return [address for _, address in answer.hits]

    def _times(self, addresses: list[DocAddress]) -> Ints:
        return np.array(self.searcher.fast_field_values(TIME_MS, addresses), np.int64)

    def count_of(self, selection: tantivy.Query) -> int:
        count: int = self.searcher.search(selection, 1).count  # type: ignore[attr-defined]  # Not in its stubs.
        return count


def all_of(queries: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Must, query) for query in queries])


def _any_of(queries: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])
