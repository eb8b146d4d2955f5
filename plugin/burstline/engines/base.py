"""What the analysis asks of a search engine. One contract suite holds every engine to it."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from burstline.domain.options import Filters, Match, Search, Syntax
from burstline.model.arrays import Floats, Ints
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.text.analyzer import Analyzer

MAX_QUERY_CHARS = 100_000
MAX_QUERY_WORDS = 200  # OpenSearch allows 1,024 clauses, and a word takes one per field.


class PartialReadError(BurstlineError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The hits could not all be read: {cause}.",
            hint="No result is given for part of the hits. Check the cluster's health and rerun.",
        )


class Span(NamedTuple):
    start_ms: int
    end_ms: int  # Exclusive.

    def cut_to(self, start_ms: float, end_ms: float) -> "Span":
        return Span(max(int(start_ms), self.start_ms), min(int(end_ms), self.end_ms))


ALL_TIME = Span(-62_135_424_000_000, 253_402_128_000_000)  # What a datetime can hold, in any zone.


@dataclass(frozen=True)
class Query:
    text: str = ""
    match: Match = Match.ANY
    syntax: Syntax = Syntax.PLAIN

    def __post_init__(self) -> None:
        too_many_words = self.syntax is Syntax.PLAIN and len(self.text.split()) > MAX_QUERY_WORDS
        if too_many_words or len(self.text) > MAX_QUERY_CHARS:
            raise UsageError(
                f"The query is over {MAX_QUERY_WORDS} words or {MAX_QUERY_CHARS:,} characters.",
                hint="Shorten it. `burstline keywords` makes a short query from example texts.",
            )

    @property
    def is_everything(self) -> bool:
        return not self.text.strip()

    @property
    def canonical(self) -> str:
        """The same for two queries that differ only in their spacing."""
        if self.syntax is Syntax.DSL:
            with suppress(ValueError, RecursionError):
                return json.dumps(json.loads(self.text), sort_keys=True)
        return " ".join(self.text.split())


EVERYTHING = Query()


class Hits(NamedTuple):
    times_ms: Ints
    scores: Floats


class Histogram(NamedTuple):
    """Only buckets that hold something, oldest first. They start on multiples of the width."""

    starts_ms: Ints
    counts: Ints
    width_ms: int


@dataclass(frozen=True)
class Hit:
    id: str
    time_ms: int
    score: float
    title: str
    text: str  # Without the title. Both are empty where the engine keeps no source.
    words: frozenset[int] = frozenset()  # Which of `Snapshot.words(query)` it holds.


class Listed(NamedTuple):
    id: str
    time_ms: int
    score: float
    term_counts: Counter[str] | None = None


class Word(NamedTuple):
    text: str
    share: float  # Of all documents in the index, how many hold it.


@dataclass(frozen=True)
class IndexLayout:
    """How an index is searched, and what a reader should know about it."""

    time_field: str
    text_fields: tuple[str, ...]  # As a person would search them.
    analyzer: Analyzer  # Splits text into words; on a stemmed index, also the one that made it.
    stemmed: bool
    notes: tuple[str, ...] = ()
    complete: bool = True
    counts_by_score: bool = True  # Whether a histogram with `min_score` is faster than paging.
    # Text fields that some indices map as keywords, each with those indices.
    unsplit: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Lookup(Protocol):
    """What explains a search with no hits. Its answers ignore the search's own filters."""

    def count(self, query: Query, filters: Filters, span: Span) -> int: ...

    def near_words(self, word: str, edits: int) -> list[Hit]:
        """A few documents whose text has a word within so many edits of this one."""

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        """A few of a field's values within so many edits of this one, or that hold it."""

    def fields_holding(self, text: str) -> list[str]:
        """The fields that hold this word or value, whether or not they are searched."""


class Snapshot(Protocol):
    """One unchanging view of the documents that pass a search's filters.

    A document's time is its earliest. A score depends on neither the span, the filters nor the
    shard. An answer is whole, or a PartialReadError, unless `layout.complete` is false.
    """

    @property
    def layout(self) -> IndexLayout: ...

    @property
    def lookup(self) -> Lookup: ...

    def leaves_out_older(self) -> bool:
        """Whether indices with earlier documents were left out of this view."""

    def outermost_times(self, span: Span) -> Ints:
        """The sorted times of the first few documents and the last, whatever the filters."""

    def count(self, query: Query, span: Span) -> int: ...

    def count_undated(self, query: Query) -> int: ...

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        """Count matches in disjoint spans. The engine's bucket limit may force a wider width."""

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        """Every match once, oldest first, checked against their `count`."""

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        """The best matches, best first and then oldest first."""

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        """The same, with their text."""

    def words(self, query: Query) -> list[Word]:
        """The distinct words of a plain query, without stop words."""

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[Listed]:
        """Every match with its id, oldest first, and if asked the terms that it is indexed by."""

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        """The matches that have these ids."""

    def query_terms(self, query: Query) -> Counter[str]:
        """A plain query's terms, as they would be indexed."""

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        """How many documents hold each term, and how many there are, whatever the filters."""


class Engine(Protocol):
    def open(self, search: Search, within: Span = ALL_TIME) -> AbstractContextManager[Snapshot]:
        """Check the search's index, fields and filters, and fix a view of its documents.

        The view may leave out whole indices that hold nothing `within` the span.
        """


def plain_terms(analyzer: Analyzer, query: Query) -> dict[tuple[str, ...], str]:
    """The distinct stems or phrases of a plain query, each with the word that it was typed in."""
    terms: dict[tuple[str, ...], str] = {}
    for typed in query.text.split():
        for term in analyzer.query_terms(typed):
            terms.setdefault(term, typed)
    if not terms:
        raise UsageError(
            f"The query {query.text!r} has only stop words or punctuation, which are not indexed.",
            hint="Use other words, or leave the query out to count every document.",
        )
    return terms
