"""Near spellings and other columns in the embedded engine, for a search with no hits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tantivy

from burstline.domain.filters import Filters
from burstline.domain.spans import Span
from burstline.engines.base import Hit
from burstline.engines.embedded.compile import all_of
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.query import patterns
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.core.values import as_list, value_text
from burstline_indexer.storage.embedded_index import COLUMNS, STEMS, column_term, source_of

_EXAMPLES = 10


class EmbeddedLookup:
    def __init__(self, index: EmbeddedSearcher) -> None:
        self._index = index
        self.schema, self.columns = index.schema, index.columns

    def count(self, query: Query, filters: Filters, span: Span) -> int:
        index = self._index
        passing = index.filter_queries(filters)
        return index.count_of(all_of([index.matching(query), index.in_span(span), *passing]))

    def near_words(self, word: str, edits: int) -> list[Hit]:
        # A slip in a word's ending can keep the stemmer from taking it off, so try its start too.
        stems = self._index.layout.analyzer.stems(word)[:1]
        starts = {stem[:length] for stem in stems for length in range(len(stem), 4, -1)[:4]}
        return [
            Hit("", 0, 0.0, *self._index.texts_of(source))
            for text in sorted({*stems, *starts})
            for source in self._examples(self._near(STEMS, text, edits if text in stems else 0))
        ]

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        field = as_spelt(field, self.columns)
        sources = self._examples(self._near(COLUMNS, column_term(field, value), edits))
        sources += self._holding(patterns.exactly(column_term(field, "")), value)
        return [text for source in sources for text in _values(source, field)]

    def fields_holding(self, text: str) -> list[str]:
        holds = re.compile(patterns.holding(text), re.DOTALL).fullmatch
        sources = self._holding(".*" + column_term("", ""), text)
        values = ((name, _values(source, name)) for name in self.columns for source in sources)
        return sorted({name for name, texts in values if any(map(holds, texts))})

    def _near(self, field: str, text: str, edits: int) -> tantivy.Query:
        return tantivy.Query.fuzzy_term_query(self.schema, field, text, edits)

    def _holding(self, column_pattern: str, text: str) -> list[dict[str, Any]]:
        pattern = f"(?s){column_pattern}{patterns.holding(text)}"
        with suppress(ValueError):  # A long text makes a larger automaton than tantivy allows.
            return self._examples(tantivy.Query.regex_query(self.schema, COLUMNS, pattern))
        return []

    def _examples(self, query: tantivy.Query) -> list[dict[str, Any]]:
        searcher = self._index.searcher
        hits = searcher.search(query, _EXAMPLES, count=False).hits
        return [source_of(searcher.doc(address)) for _, address in hits]


def _values(source: dict[str, Any], column: str) -> Iterator[str]:
    return map(value_text, as_list(source.get(column, [])))
