"""Near spellings and other columns in the embedded engine, for a search with no hits."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson
import tantivy

from burstline.domain.options import Filters
from burstline.engines import word_patterns
from burstline.engines.base import Hit, IndexLayout, Query, Span
from burstline.engines.cluster.mapping import as_spelt
from burstline_indexer.storage.embedded_index import COLUMNS, SOURCE, STEMS, column_term
from burstline_indexer.storage.schema import BODY, TITLE, value_text

_EXAMPLES = 10


@dataclass(frozen=True)
class EmbeddedLookup:
    searcher: tantivy.Searcher
    schema: tantivy.Schema
    columns: Sequence[str]
    layout: IndexLayout
    count: Callable[[Query, Filters, Span], int]

    def near_words(self, word: str, edits: int) -> list[Hit]:
        # A slip in a word's ending can keep the stemmer from taking it off, so try its start too.
        stems = self.layout.analyzer.stems(word)[:1]
        starts = {stem[:length] for stem in stems for length in range(len(stem), 4, -1)[:4]}
        return [
            Hit("", 0, 0.0, source.get(TITLE, ""), source.get(BODY, ""))
            for text in sorted({*stems, *starts})
            for source in self._examples(self._near(STEMS, text, edits if text in stems else 0))
        ]

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        field = as_spelt(field, self.columns)
        sources = self._examples(self._near(COLUMNS, column_term(field, value), edits))
        sources += self._holding(word_patterns.exactly(column_term(field, "")), value)
        return [text for source in sources for text in _values(source, field)]

    def fields_holding(self, text: str) -> list[str]:
        holds = re.compile(word_patterns.holding(text), re.DOTALL).fullmatch
        sources = self._holding(".*" + column_term("", ""), text)
        found = (
            name
            for name in self.columns
            for each in sources
            if any(map(holds, _values(each, name)))
        )
        return sorted(set(found))

    def _near(self, field: str, text: str, edits: int) -> tantivy.Query:
        return tantivy.Query.fuzzy_term_query(self.schema, field, text, edits)

    def _holding(self, column_pattern: str, text: str) -> list[dict[str, Any]]:
        pattern = f"(?s){column_pattern}{word_patterns.holding(text)}"
        with suppress(ValueError):  # A long text makes a larger automaton than tantivy allows.
            return self._examples(tantivy.Query.regex_query(self.schema, COLUMNS, pattern))
        return []

    def _examples(self, query: tantivy.Query) -> list[dict[str, Any]]:
        hits = self.searcher.search(query, _EXAMPLES, count=False).hits
        return [orjson.loads(self.searcher.doc(address)[SOURCE][0]) for _, address in hits]


def _values(source: dict[str, Any], column: str) -> Iterator[str]:
    held = source.get(column, [])
    return map(value_text, held if isinstance(held, list) else [held])
