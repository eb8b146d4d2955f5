"""Log lines in the embedded engine, by the words or the spelling of their templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import tantivy
from tantivy import Occur

from burstline.domain.limits import Limits
from burstline.domain.spans import Span
from burstline.engines.embedded.compile import all_of, any_of
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.engines.lines import LogLine, Sieve
from burstline.model.hits import Histogram
from burstline.query import patterns
from burstline.query.parse import EVERYTHING, Query
from burstline.query.tree import Stems, Word
from burstline_indexer.storage.embedded_index import (
    COLUMNS,
    TIME_MS,
    column_term,
    in_storage_order,
    source_of,
)


@dataclass(frozen=True)
class EmbeddedLines:
    index: EmbeddedSearcher
    _words: dict[str, list[tantivy.Query]] = field(default_factory=dict)

    @property
    def limits(self) -> Limits:
        return self.index.limits

    @property
    def by_stems(self) -> bool:
        return self.index.layout.stemmed and not self.index.has_written_words

    def latest(
        self,
        query: Query,
        span: Span,
        limit: int,
        *,
        within: Sieve | None = None,
        without: Sequence[Sieve] = (),
    ) -> list[LogLine]:
        wanted = [self.index.selecting(query, [span]), *([self._query(within)] if within else [])]
        selection = _but_not(all_of(wanted), list(map(self._query, without)))
        hits = self.index.searcher.search(selection, limit, False, TIME_MS).hits
        return sorted(self._read([address for _, address in hits]), reverse=True)

    def extremes(
        self, query: Query, span: Span, sieve: Sieve, limit: int, marks: Sequence[str]
    ) -> list[LogLine]:
        if self.index.layout.unsplit:
            return []
        unscored = tantivy.Query.const_score_query(self.index.selecting(query, [span]), 0.0)
        held = all_of([self._query(sieve), unscored])
        marked = [(Occur.Should, it) for word in marks for it in self._holding(word)]
        both_ways = (
            tantivy.Query.boost_query(held, -1.0),
            tantivy.Query.boolean_query([(Occur.Must, held), *marked]),
        )
        search = self.index.searcher.search
        return self._read([at for it in both_ways for _, at in search(it, limit, False).hits])

    def takes(self, clauses: int) -> bool:
        return True

    def counts(self, query: Query, asked: Sequence[tuple[Sieve, Span]]) -> list[int]:
        return [self.index.count_of(self._selecting(query, *each)) for each in asked]

    def histogram(self, sieve: Sieve, span: Span, width_ms: int) -> Histogram:
        return self.index.counted_by_time(self._selecting(EVERYTHING, sieve, span), width_ms)

    def _selecting(self, query: Query, sieve: Sieve, span: Span) -> tantivy.Query:
        return all_of([self._query(sieve), self.index.selecting(query, [span])])

    def _read(self, addresses: list[tantivy.DocAddress]) -> list[LogLine]:
        """Without their ids and links, which would take as long again."""
        searcher, addresses = self.index.searcher, in_storage_order(addresses)
        texts = (self.index.texts_of(source_of(searcher.doc(at))) for at in addresses)
        pairs = zip(searcher.fast_field_values(TIME_MS, addresses), texts, strict=True)
        return [LogLine(int(time_ms or 0), text or title) for time_ms, (title, text) in pairs]

    def _query(self, sieve: Sieve) -> tantivy.Query:
        if columns := self.index.layout.unsplit:
            holding = any_of([self._spelt(it, name) for name, _ in columns for it in sieve.regexps])
        else:
            holding = all_of([it for word in sieve.words for it in self._holding(word)])
        absent = filter(None, map(self._holding, sieve.absent))
        return _but_not(holding, list(map(all_of, absent)))

    def _holding(self, word: str) -> list[tantivy.Query]:
        """What a line with the word matches. Among stems that is nothing for a stop word."""
        if word not in self._words:
            stems = [Stems(it, word) for it in self.index.layout.analyzer.query_terms(word)]
            self._words[word] = list(
                map(self.index.compiled, stems if self.by_stems else [Word(word)])
            )
        return self._words[word]

    def _spelt(self, regexp: str, column: str) -> tantivy.Query:
        whole = f"(?s){patterns.exactly(column_term(column, ''))}{regexp}"
        try:
            return tantivy.Query.regex_query(self.index.schema, COLUMNS, whole)
        except ValueError:  # Too large an automaton. Lines that no sieve holds are read.
            return tantivy.Query.empty_query()


def _but_not(wanted: tantivy.Query, unwanted: Sequence[tantivy.Query]) -> tantivy.Query:
    excluded = [(Occur.MustNot, each) for each in unwanted]
    return tantivy.Query.boolean_query([(Occur.Must, wanted), *excluded])
