"""Compiles a query tree to tantivy's queries. Its own parser never sees a user's text."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import ge, gt, le, lt

import tantivy
from tantivy import Occur
from tantivy import Query as Tantivy

from burstline.domain.options import Syntax
from burstline.engines.base import unknown_field
from burstline.query import patterns
from burstline.query.numbers import compares_numbers, number_patterns, text_bound
from burstline.query.scoring import rarity
from burstline.query.tree import (
    And,
    ByRarity,
    FieldTest,
    Filter,
    InText,
    MatchAll,
    Node,
    Not,
    Or,
    Phrase,
    Prefix,
    Range,
    RawDsl,
    Stems,
    Unscored,
    Wildcard,
    Word,
    walk,
)
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import unicode_forms
from burstline_indexer.storage.embedded_index import (
    COLUMNS,
    STEMS,
    TEXT_FIELDS,
    column_term,
    count_of,
)
from burstline_indexer.storage.embedded_words import written_words

_COMPARISONS = {">": gt, ">=": ge, "<": lt, "<=": le}


@dataclass(frozen=True)
class EmbeddedFields:
    """As on a server, title and body hold words, and each column its whole values."""

    columns: tuple[str, ...]

    @property
    def names(self) -> Collection[str]:
        return (*TEXT_FIELDS, *self.columns)

    def check(self, field: str, option: str) -> None:
        if field not in self.names:
            raise unknown_field(field, option, list(self.names))

    def check_test(self, test: FieldTest, option: str) -> None:
        self.check(test.field, option)

    def is_text(self, field: str) -> bool:
        return field in TEXT_FIELDS

    def exact_form(self, field: str) -> str | None:
        return None if field in TEXT_FIELDS else field


def reads_written_words(tree: Node) -> bool:
    """Whether it needs the title and body unstemmed, which an index of format 1 lacks."""
    return any(
        isinstance(node, Word | Phrase | Prefix | InText)
        or (isinstance(node, Range) and node.field in TEXT_FIELDS)
        for node, _ in walk(tree)
    )


@dataclass(frozen=True)
class TantivyCompiler:
    searcher: tantivy.Searcher
    schema: tantivy.Schema
    text_fields: Sequence[str]

    def query(self, node: Node) -> Tantivy:
        match node:
            case MatchAll():
                return Tantivy.const_score_query(Tantivy.all_query(), 1.0)
            case Stems(stems):
                return self._phrase(STEMS, stems)
            case Word() | Phrase() | Prefix():
                choices = [self._in_text(node, field) for field in self.text_fields]
                if isinstance(node, Prefix) and node.stem:
                    choices.append(self._pattern(STEMS, patterns.exactly(node.stem) + ".*"))
                return any_of(choices)
            case Filter(field):
                terms = [column_term(field, form) for form in node.forms]
                if len(terms) > 1:
                    return Tantivy.term_set_query(self.schema, COLUMNS, terms)
                # A set lists all of its documents first, where one term can skip through them.
                alone = Tantivy.term_query(self.schema, COLUMNS, terms[0], "basic")
                return Tantivy.const_score_query(alone, 1.0)
            case Wildcard(field):
                return any_of([self._pattern(field, _joined(form)) for form in node.forms])
            case Range():
                return self._range(node)
            case InText(Filter(field, values)):
                return any_of([self._in_text(Phrase(value), field) for value in values])
            case InText(Wildcard(field, pieces) as test):
                if field not in TEXT_FIELDS:
                    return self._pattern(field, patterns.holding_pieces(pieces))
                return any_of([self._pattern(field, _joined(it).lower()) for it in test.forms])
            case Or(children):
                return any_of(list(map(self.query, children)))
            case And(children):
                return all_of(list(map(self.query, children)))
            case Not(child):
                return Tantivy.all_query().and_must_not_match(self.query(child))
            case Unscored(child):
                return Tantivy.const_score_query(self.query(child), 0.0)
            case ByRarity(child):
                query = self.query(child)
                weight = rarity(count_of(self.searcher, query), self.searcher.num_docs)
                return Tantivy.const_score_query(query, weight)
        syntax = Syntax.DSL if isinstance(node, RawDsl) else Syntax.LUCENE
        raise UsageError(
            f"The embedded engine cannot run `syntax={syntax}`.",
            hint="Use `syntax=search`, which has phrases, NOT and fields, or a cluster with `url`.",
        )

    def _phrase(self, field: str, terms: Sequence[str]) -> Tantivy:
        if len(terms) == 1:
            return Tantivy.term_query(self.schema, field, terms[0])
        return Tantivy.phrase_query(self.schema, field, list(terms))

    def _in_text(self, term: Word | Phrase | Prefix, field: str) -> Tantivy:
        return any_of([self._written(term, form, field) for form in unicode_forms(term.text)])

    def _written(self, term: Word | Phrase | Prefix, text: str, field: str) -> Tantivy:
        is_prefix = isinstance(term, Prefix)
        if field not in TEXT_FIELDS:
            return self._pattern(field, patterns.holding(text, as_prefix=is_prefix))
        if not (words := written_words().analyze(text)):
            return Tantivy.empty_query()
        if is_prefix:
            *before, last = map(patterns.exactly, words)
            if not before:
                return self._pattern(field, f"{last}.*")
            with _within_limits(field):
                query = Tantivy.regex_phrase_query(self.schema, field, [*before, f"{last}.*"])
                count_of(self.searcher, query)  # Only a search finds that it has too many words.
            return query
        if patterns.is_phrase(term):
            return self._phrase(field, words)
        return all_of([self._phrase(field, [word]) for word in words])

    def _range(self, test: Range) -> Tantivy:
        if compares_numbers(test):
            return any_of([self._pattern(test.field, each) for each in number_patterns(test)])
        field, start = _place(test.field)
        passes, bound = _COMPARISONS[test.operator], start + text_bound(test)
        terms = self.searcher.terms_with_prefix(field, start)  # tantivy has no range of texts.
        passing = [term for term, _ in terms if passes(term, bound)]
        return Tantivy.term_set_query(self.schema, field, passing)

    def _pattern(self, name: str, pattern: str) -> Tantivy:
        field, start = _place(name)
        with _within_limits(name):
            whole = f"(?s){patterns.exactly(start)}({pattern})"
            return Tantivy.regex_query(self.schema, field, whole)


@contextmanager
def _within_limits(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(
            f"What is sought in {field!r} is too long or too wide to be found by a pattern.",
            hint="Shorten it, use fewer stars, or give more letters before a star.",
        ) from error


def all_of(queries: Sequence[Tantivy]) -> Tantivy:
    return Tantivy.boolean_query([(Occur.Must, query) for query in queries])


def any_of(queries: Sequence[Tantivy]) -> Tantivy:
    return Tantivy.boolean_query([(Occur.Should, query) for query in queries])


def _place(name: str) -> tuple[str, str]:
    """The tantivy field that holds a field's terms, and what each of them starts with."""
    return (name, "") if name in (*TEXT_FIELDS, STEMS) else (COLUMNS, column_term(name, ""))


def _joined(pieces: Sequence[str]) -> str:
    return ".*".join(map(patterns.exactly, pieces))
