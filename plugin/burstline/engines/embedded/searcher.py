"""Runs a query on the embedded engine: by span and filters, with its documents or without."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from threading import Lock
from typing import Self

import numpy as np
import tantivy
from tantivy import DocAddress

from burstline.domain.filters import Filters
from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline.domain.spans import Span
from burstline.engines.base import Hit, IndexLayout, best_first, unknown_field
from burstline.engines.embedded.compile import (
    EmbeddedFields,
    TantivyCompiler,
    all_of,
    any_of,
    reads_written_words,
)
from burstline.engines.embedded.matches import AllMatches, Matches
from burstline.engines.fields import NOT_STEMMED_ALIKE, filter_trees, query_tree
from burstline.engines.links import link_fields, link_in
from burstline.model.arrays import Ints
from burstline.model.hits import Histogram
from burstline.query.filters import as_spelt
from burstline.query.parse import EVERYTHING, Query
from burstline.query.scoring import scoring_tree
from burstline.query.stemming import sign_of
from burstline.query.tree import Node, Stems, Word, leaves_of
from burstline_indexer.core.cancellation import check_cancelled
from burstline_indexer.core.json import Json
from burstline_indexer.core.values import as_list, value_text
from burstline_indexer.storage import schema
from burstline_indexer.storage.embedded_index import (
    ID,
    SOURCE,
    STEMS,
    TEXT_FIELDS,
    TIME_MS,
    count_of,
    source_of,
)
from burstline_indexer.storage.embedded_words import written_words
from burstline_indexer.text.analyzer import shared_analyzer

_KEPT_QUERIES = 8  # As many as are worked on side by side.


class EmbeddedSearcher:
    def __init__(
        self,
        index: tantivy.Index,
        meta: schema.IndexMeta,
        scope: Scope,
        limits: Limits,
        *,
        stemmed_alike: bool = True,
        upgraded: Callable[[], tantivy.Index] | None = None,
    ) -> None:
        """For an index of format 1, `upgraded` gives it in the current one when that is needed."""
        self._searcher, self.schema = index.searcher(), index.schema
        self.limits, self.columns = limits, meta.columns
        self.fields = EmbeddedFields(meta.columns)
        self.layout = self._layout_for(scope, meta.language, stemmed_alike)
        self._upgraded, self._upgrading = upgraded, Lock()
        self._link_fields = link_fields(meta.columns, of_any_name=True)
        self._matching: dict[Query, tantivy.Query] = {}
        self._filters = self.filter_queries(scope.filters)
        self._read: dict[Query, AllMatches] = {}
        self.identity: Hashable | None = meta.state, self.layout, scope.filters, limits

    def _layout_for(self, scope: Scope, language: str, stemmed_alike: bool) -> IndexLayout:
        if scope.time_field not in (None, schema.TIME):
            raise unknown_field(scope.time_field or "", "time_field", [schema.TIME])
        chosen = tuple(as_spelt(field, self.fields.names) for field in scope.text_fields)
        is_all_text = set(chosen) in (set(), set(TEXT_FIELDS), {STEMS})
        for field in () if is_all_text else chosen:
            self.fields.check(field, "text_fields")
        return IndexLayout(
            schema.TIME,
            TEXT_FIELDS if is_all_text else chosen,
            shared_analyzer(language),
            stemmed=is_all_text and stemmed_alike,
            notes=() if stemmed_alike else (NOT_STEMMED_ALIKE,),
            counts_by_score=False,
            unsplit=tuple((field, (scope.index,)) for field in chosen if field in self.columns),
        )

    @property
    def searcher(self) -> tantivy.Searcher:
        """Every search starts here, so this is where cancelled work stops."""
        check_cancelled()
        return self._searcher

    @property
    def has_written_words(self) -> bool:
        """Whether the title and the body can be searched apart without upgrading the index."""
        return self._upgraded is None

    def narrowed(self, field: str, value: str) -> Self:
        narrower = copy(self)
        narrower._filters = [*self._filters, *self.filter_queries(((field, value),))]
        # The many groups of one analysis would push all else out of the memo.
        narrower._read, narrower.identity = {}, None
        return narrower

    def keep(self, query: Query, matches: AllMatches) -> None:
        if self.has_written_words:  # An upgrade would change their addresses.
            self._read = dict([*self._read.items(), (query, matches)][-_KEPT_QUERIES:])

    def kept(self, query: Query, spans: Sequence[Span]) -> AllMatches | None:
        """Matches that were read, if they include all in these spans."""
        matches = self._read.get(query)
        return matches if matches and matches.covers(spans) else None

    def selecting(self, query: Query, spans: Sequence[Span]) -> tantivy.Query:
        """The matches in these spans that pass the filters."""
        narrowing = all_of([*self._filters, any_of(list(map(self.in_span, spans)))])
        return self._scored_within(query, narrowing)

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        chosen = tantivy.Query.term_set_query(self.schema, ID, ids)
        selection = self._scored_within(query, all_of([*self._filters, chosen]))
        # Indices that are searched together may use the same id.
        matches = self.scored(selection, self.count_of(selection))
        return best_first(self._read_documents(query, matches))

    def documents_at(self, addresses: list[DocAddress]) -> list[Hit]:
        matches = Matches(addresses, self._times(addresses), np.ones(len(addresses)))
        return self._read_documents(EVERYTHING, matches)

    def _scored_within(self, query: Query, unscored: tantivy.Query) -> tantivy.Query:
        return all_of([self.matching(query), tantivy.Query.const_score_query(unscored, 0.0)])

    def _read_documents(self, query: Query, matches: Matches) -> list[Hit]:
        layout, searcher = self.layout, self.searcher
        words = [sign_of(word, layout.analyzer) for word in leaves_of(self.tree_of(query))]
        found = []
        columns = matches.addresses, matches.times_ms.tolist(), matches.scores.tolist()
        for address, time_ms, score in zip(*columns, strict=True):
            stored = searcher.doc(address)
            source = source_of(stored)
            title, text = self.texts_of(source)
            stems = source.get(STEMS, "") if layout.stemmed else ""
            if words and not layout.stemmed:
                stems = layout.analyzer.joined_stems(f"{title} {text}")
            spaced = f" {stems} "
            held = frozenset([n for n, sign in enumerate(words) if sign and sign in spaced])
            url = self._link_of(source) if b"://" in stored[SOURCE][0] else None
            found.append(Hit(stored[ID][0], time_ms, score, title, text, held, url, stems))
        return found

    def texts_of(self, source: Json) -> tuple[str, str]:
        """The title, and the other fields that are searched."""
        fields = self.layout.text_fields
        if fields == TEXT_FIELDS:
            return source.get(schema.TITLE, ""), source.get(schema.BODY, "")
        others = (source.get(field, []) for field in fields if field != schema.TITLE)
        text = " ".join(value_text(value) for held in others for value in as_list(held))
        return source.get(schema.TITLE, "") if schema.TITLE in fields else "", text

    def terms_of(self, source: Json) -> list[str]:
        """What a document is indexed by, in the fields that are searched."""
        if self.layout.stemmed:
            return str(source.get(STEMS, "")).split()
        return written_words().analyze(" ".join(self.texts_of(source)))

    def holding(self, term: str) -> tantivy.Query:
        """For one of those terms."""
        return self.compiled(Stems((term,), term) if self.layout.stemmed else Word(term))

    def _link_of(self, source: Json) -> str | None:
        return link_in(self._link_fields, lambda field: as_list(source.get(field)))

    def filter_queries(self, filters: Filters) -> list[tantivy.Query]:
        return list(map(self.compiled, filter_trees(filters, self.layout, self.fields)))

    def in_span(self, span: Span) -> tantivy.Query:
        kind = tantivy.FieldType.Integer
        return tantivy.Query.range_query(self.schema, TIME_MS, kind, *span, include_upper=False)

    def tree_of(self, query: Query) -> Node:
        return query_tree(query, self.layout, self.fields)

    def matching(self, query: Query) -> tantivy.Query:
        if query not in self._matching:
            # A word in a column is found by a pattern, which has no score of its own.
            tree = scoring_tree(self.tree_of(query), words_by_rarity=bool(self.layout.unsplit))
            self._matching[query] = self.compiled(tree)
        return self._matching[query]

    def compiled(self, tree: Node) -> tantivy.Query:
        with self._upgrading:
            if self._upgraded and reads_written_words(tree):
                index = self._upgraded()
                self._searcher, self.schema, self._upgraded = index.searcher(), index.schema, None
        return TantivyCompiler(self.searcher, self.schema, self.layout.text_fields).query(tree)

    def scored(self, selection: tantivy.Query, limit: int) -> Matches:
        hits = self.searcher.search(selection, max(limit, 1), count=False).hits
        addresses = [address for _, address in hits]
        scores = np.array([score for score, _ in hits], float)
        return Matches(addresses, self._times(addresses), scores)

    def in_time_order(self, selection: tantivy.Query) -> Matches:
        """Every match, oldest first and then best first."""
        found = self.scored(selection, self.count_of(selection))
        return found.at(np.argsort(found.times_ms, kind="stable"))

    def counted_by_time(self, selection: tantivy.Query, width_ms: int) -> Histogram:
        request = {"histogram": {"field": TIME_MS, "interval": width_ms, "min_doc_count": 1}}
        buckets = self.searcher.aggregate(selection, {"counts": request})["counts"]["buckets"]
        starts_ms = np.array([round(bucket["key"]) for bucket in buckets], np.int64)
        counts = np.array([bucket["doc_count"] for bucket in buckets], np.int64)
        return Histogram(starts_ms, counts, width_ms)

    def _by_time(
        self, selection: tantivy.Query, limit: int, order: tantivy.Order = tantivy.Order.Asc
    ) -> list[DocAddress]:
        answer = self.searcher.search(selection, max(limit, 1), False, TIME_MS, order=order)
        return [address for _, address in answer.hits]

    def _times(self, addresses: list[DocAddress]) -> Ints:
        return np.array(self.searcher.fast_field_values(TIME_MS, addresses), np.int64)

    def count_of(self, selection: tantivy.Query) -> int:
        return count_of(self.searcher, selection)
