"""What the analysis asks of a search engine. One contract suite holds every engine to it."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple, Protocol

from msgspec import Struct

from burstline.domain.filters import Filters
from burstline.domain.options import Scope
from burstline.domain.results import FieldValue
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.lines import LineSource
from burstline.model.arrays import Ints
from burstline.model.hits import Histogram, Hits
from burstline.query.parse import Query
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.text import listed
from burstline_indexer.core.values import value_text
from burstline_indexer.text.analyzer import Analyzer

MOST_TERMS = 60_000  # Per slice of time. A server answers with at most 65,535 buckets.
OUTERMOST = 30  # Times read from each end of a span, to tell how finely it is dated.


class PartialReadError(BurstlineError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The hits could not all be read: {cause}.",
            hint="No result is given for part of the hits. Check the cluster's health and rerun.",
        )


def check_count(matched: int, came: int) -> None:
    if came != matched:
        raise PartialReadError(f"{matched:,} matched and {came:,} came")


class Hit(Struct, frozen=True):
    id: str
    time_ms: int
    score: float
    title: str
    text: str  # Without the title. Both are empty where the engine keeps no source.
    words: frozenset[int] = frozenset()  # Which of `Snapshot.words(query)` it holds.
    url: str | None = None  # The article's http(s) address, if a field holds one.
    stems: str = ""  # Those of this title and text, if the engine had them at hand.

    @property
    def identity(self) -> tuple[str, int]:
        """Indices that are searched together may use the same id."""
        return self.id, self.time_ms

    @property
    def line(self) -> str:
        """As a log line. Beside a message, a title names only its source."""
        return self.text or self.title


class ListedHit(NamedTuple):
    id: str
    time_ms: int
    score: float
    term_counts: Counter[str] | None = None


class WordShare(NamedTuple):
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
    """Searches that explain why a query has no hits. They ignore the scope's filters."""

    def count(self, query: Query, filters: Filters, span: Span) -> int: ...

    def near_words(self, word: str, edits: int) -> list[Hit]:
        """A few documents whose text has a word within so many edits of this one."""

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        """A few of a field's values within so many edits of this one, or that hold it."""

    def fields_holding(self, text: str) -> list[str]:
        """The fields that hold this word or value, whether or not they are searched."""


class Slice(NamedTuple):
    span: Span
    documents: int


class SliceTerms(NamedTuple):
    documents: int  # How many were counted: all of the slice's, or a random sample of them.
    counts: dict[str, int]  # For each indexed term, how many of them hold it.


class TermSource(Protocol):
    """Terms are as the index holds them, which may be stems or pairs of characters."""

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        """One answer per slice, in order. The engine counts; no document is sent.

        Terms that can be no word may be left out.
        """

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        """The documents that score highest for the term, best first."""

    def sample(self, query: Query, part: Slice, most: int) -> list[Hit]:
        """All of a slice's matches, whose number it gives, or about `most` from all over it."""


class Labelled(NamedTuple):
    time_ms: int
    labels: frozenset[str]
    text: str  # Title and body.


class CellsByStem(NamedTuple):
    """A field's values as they are stored."""

    documents: dict[str, int]  # How many hold each.
    with_stem: Callable[[str], list[str]]  # The values of the documents that hold a stem.


class LabelSource(Protocol):
    """The fields beside the time and the text, any of which may hold labels."""

    def fields(self) -> list[str]: ...

    def check(self, field: str, option: str) -> None:
        """Refuse a field that cannot be read, naming the option that chose it."""

    def documents(
        self, field: str, span: Span, cells: Sequence[str] | None = None
    ) -> tuple[int, Iterable[Labelled]]:
        """How many documents hold one of these stored values or any, and those in no set order."""

    def cells_by_stem(self, field: str, span: Span) -> CellsByStem | None:
        """None if the index holds no stems, or the engine cannot count all of the values."""

    def count_cells(self, field: str, slices: Sequence[Slice]) -> Iterator[SliceTerms] | None:
        """Per slice, how many documents hold each value as it is stored.

        None if the engine cannot count the field, which must then be read with `documents`.
        """

    def histogram(
        self, field: str, cells: Sequence[str] | None, span: Span, width_ms: int
    ) -> Histogram:
        """Count the documents that hold one of these stored values, or with None any value."""


class GroupSource(Protocol):
    """A query's hits by the values of a field. A hit with several values counts for each."""

    def field(self, typed: str) -> str:
        """The field as the index spells it. One whose values cannot be counted is refused."""

    def values(self, field: str, query: Query, span: Span, most: int) -> dict[str, int]:
        """The commonest values, as a filter spells them, and their hits."""

    def count(self, field: str, values: Sequence[str], query: Query, span: Span) -> int:
        """The hits that hold any of the values."""

    def hits(
        self, field: str, values: Sequence[str], query: Query, span: Span, count: int
    ) -> list[Hits]:
        """For each value its hits, oldest first. The query has `count` in all."""

    def histograms(
        self, field: str, values: Sequence[str], query: Query, span: Span, width_ms: int
    ) -> list[Histogram]: ...


class Portion(NamedTuple):
    """Some of a query's hits."""

    query: Query
    spans: tuple[Span, ...]  # Disjoint, and at least one.
    group: FieldValue | None = None
    min_score: float = 0.0


Held = tuple[FieldValue, ...]  # Values that one document holds, all of them.


class ValueSample(NamedTuple):
    documents: int  # How many were looked at: all of a portion's, or some.
    counts: dict[FieldValue, int]  # How many of them hold each value.


class ValueSource(Protocol):
    """Counts field values in many portions at once. Values are spelt as a filter takes them."""

    def countable(self, typed: str, option: str) -> str:
        """The field as the index spells it. Refuse one whose values cannot be counted."""

    def fields_in(self, portions: Sequence[Portion]) -> list[str]:
        """The countable fields, but for some that none of these hits hold."""

    def commonest(
        self, portions: Sequence[Portion], fields: Sequence[str], most: int
    ) -> list[ValueSample]:
        """For each portion, about the `most` frequent values of each field."""

    def count(self, asked: Mapping[Portion, Sequence[Held]]) -> dict[Portion, list[int]]:
        """Exactly how many of each portion's hits hold each set of values."""


class Snapshot(Protocol):
    """One unchanging view of the documents that pass a search's filters.

    A document's time is its earliest. A score depends on neither the span, the filters nor the
    shard. An answer is whole, or a PartialReadError, unless `layout.complete` is false.
    """

    @property
    def layout(self) -> IndexLayout: ...

    @property
    def lookup(self) -> Lookup: ...

    @property
    def terms(self) -> TermSource: ...

    @property
    def labels(self) -> LabelSource: ...

    @property
    def groups(self) -> GroupSource: ...

    @property
    def values(self) -> ValueSource: ...

    @property
    def lines(self) -> LineSource: ...

    @property
    def field_names(self) -> Collection[str]: ...

    def narrowed(self, field: str, value: str) -> "Snapshot":
        """The same view, of only the documents that also hold this value."""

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

    def digests(self, queries: Sequence[Query], span: Span) -> list[Hashable]:
        """For each query, a value that changes when a hit comes, goes or is replaced."""

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        """The best matches, best first and then oldest first."""

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        """The same, with their text."""

    def words(self, query: Query) -> list[WordShare]:
        """The distinct words, phrases and prefixes that a query asks for, without stop words."""

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[ListedHit]:
        """Every match with its id, oldest first, and if asked the terms that it is indexed by."""

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        """The matches that have these ids."""

    def query_terms(self, query: Query) -> Counter[str]:
        """The words that a query asks for, as they would be indexed."""

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        """How many documents hold each term, and how many there are, whatever the filters."""


class Engine(Protocol):
    def open(self, scope: Scope, within: Span = ALL_TIME) -> AbstractContextManager[Snapshot]:
        """Check the scope's index, fields and filters, and fix a view of its documents.

        The view may leave out whole indices that hold nothing `within` the span.
        """


def unknown_field(field: str, option: str, known: Sequence[str]) -> UsageError:
    choices = get_close_matches(field, known, 3) or known
    advice = "Use" if option == "query" else f"Give `{option}`"
    hint = f"{advice} one of: {listed(choices)}." if choices else f"Leave `{option}` out."
    return UsageError(f"The index has no field {field!r}.", hint=hint)


def uncountable_field(field: str, option: str, reason: str) -> UsageError:
    return UsageError(
        f"The values of {field!r} cannot be counted: {reason}.",
        hint=f"Give `{option}` a keyword, a whole number, an IP address or a boolean.",
    )


def label_set(values: Iterable[object]) -> frozenset[str]:
    """Spelt as `filters` takes them. A blank cell is no label."""
    texts = [it if type(it) is str else value_text(it) for it in values if it is not None]
    return frozenset(filter(None, map(str.strip, texts)))


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.time_ms, hit.id))
