"""From a query as it was typed to its tree."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import msgspec

from burstline.domain.options import Filters, Match, Search, Syntax
from burstline.domain.results import Result
from burstline.query.native import dsl_conditions, lucene_conditions, parsed_dsl
from burstline.query.tree import (
    And,
    Condition,
    Filter,
    MatchAll,
    Node,
    Or,
    QueryString,
    RawDsl,
    Stems,
    Word,
    leaves_of,
    rewritten,
)
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import from_json, json_text
from burstline_indexer.core.text import folded
from burstline_indexer.text.analyzer import Analyzer

MAX_QUERY_CHARS = 100_000
MAX_QUERY_WORDS = 200  # OpenSearch allows 1,024 clauses, and a word takes one per field.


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

    @classmethod
    def of(cls, asked: Search | Result) -> "Query":
        return cls(asked.query, asked.match, asked.syntax)

    @cached_property
    def tree(self) -> Node:
        if not self.text.strip():
            return MatchAll()
        if self.syntax is Syntax.LUCENE:
            conditions = tuple(lucene_conditions(self.text))
            return QueryString(self.text, self.match is Match.ALL, conditions)
        if self.syntax is Syntax.DSL:
            clause = parsed_dsl(self.text)
            return RawDsl(clause, tuple(dsl_conditions(clause)))
        return (And if self.match is Match.ALL else Or)(tuple(map(Word, self.text.split())))

    def stemmed(self, analyzer: Analyzer) -> Node:
        """The tree for an index of stems."""

        def stems(word: Word) -> list[Stems]:
            return [Stems(phrase, word.text) for phrase in analyzer.query_terms(word.text)]

        tree = rewritten(self.tree, stems)
        if leaves_of(self.tree) and not leaves_of(tree):
            raise UsageError(
                f"The query {self.text!r} has only stop words or punctuation, "
                "which are not indexed.",
                hint="Use other words, or leave the query out to count every document.",
            )
        return tree

    @property
    def is_everything(self) -> bool:
        return isinstance(self.tree, MatchAll)

    @property
    def is_native(self) -> bool:
        """Whether it is in the cluster's own syntax, and is passed on as it stands."""
        return isinstance(self.tree, QueryString | RawDsl)

    @property
    def conditions(self) -> Sequence[Condition]:
        if isinstance(self.tree, QueryString | RawDsl):
            return self.tree.conditions
        return [Condition(None, word.text, word.text) for word in leaves_of(self.tree)]

    def only(self, condition: Condition) -> "Query":
        return Query(condition.text, syntax=self.syntax)

    @property
    def canonical(self) -> str:
        """The same for two queries that differ only in their spacing."""
        if self.syntax is Syntax.DSL:
            with suppress(ValueError, RecursionError):
                return json_text(msgspec.to_builtins(from_json(self.text), order="sorted"))
        return " ".join(self.text.split())


EVERYTHING = Query()


def filter_nodes(filters: Filters, known_fields: Collection[str] = ()) -> list[Filter]:
    """One node for each field, which takes the letter case of the known field that it means."""
    values: dict[str, list[str]] = {}
    for name, value in filters:
        values.setdefault(as_spelt(name, known_fields), []).append(value)
    return [Filter(name, tuple(texts)) for name, texts in values.items()]


def as_spelt(field: str, known: Iterable[str]) -> str:
    """The known field that differs from this one only in letter case, if there is just one."""
    alike = [name for name in known if folded(name) == folded(field)]
    return alike[0] if len(alike) == 1 else field
