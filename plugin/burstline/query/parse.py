"""From a query as it was typed to its tree."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import msgspec

from burstline.domain.options import Match, Search, Syntax
from burstline.domain.results import Result
from burstline.query.native import dsl_conditions, lucene_conditions, parsed_dsl
from burstline.query.scoring import scores
from burstline.query.stemming import stemmed
from burstline.query.tree import (
    And,
    Condition,
    FieldTest,
    Filter,
    MatchAll,
    Node,
    Or,
    Prefix,
    QueryString,
    RawDsl,
    Term,
    Word,
    leaves_of,
    walk,
    wanted_terms,
)
from burstline.query.writing import written
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import from_json, json_text
from burstline_indexer.text.analyzer import Analyzer

MAX_QUERY_CHARS = 100_000
MAX_QUERY_WORDS = 200  # OpenSearch allows 1,024 clauses, and a word takes one per field.
# A word that cannot be syntax. A query of these alone needs no parser, which is slow to load.
_BARE_WORD = re.compile(r"(?!(?:AND|OR|NOT|and|or|not)$)\w[\w'’.-]*")


@dataclass(frozen=True)
class Query:
    """The default syntax suits queries that are made of words from documents."""

    text: str = ""
    match: Match = Match.ANY
    syntax: Syntax = Syntax.PLAIN

    def __post_init__(self) -> None:
        """Parses it, so that a broken query is refused before any work is done."""
        if len(self.text) > MAX_QUERY_CHARS or (
            not self.is_native and len(self.conditions) > MAX_QUERY_WORDS
        ):
            raise UsageError(
                f"The query is over {MAX_QUERY_WORDS} words or {MAX_QUERY_CHARS:,} characters.",
                hint="Shorten it. `burstline keywords` makes a short query from example texts.",
            )

    @classmethod
    def of(cls, asked: Search | Result) -> "Query":
        return cls(asked.query, asked.match, asked.syntax or Syntax.SEARCH)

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
        if self.syntax is Syntax.PLAIN or _are_bare_words(self.text):
            return self._plain_tree
        from burstline.query.search_syntax import search_tree

        return search_tree(self.text, self.match is Match.ALL)

    @property
    def _plain_tree(self) -> Node:
        return (And if self.match is Match.ALL else Or)(tuple(map(Word, self.text.split())))

    def stemmed(self, analyzer: Analyzer) -> Node:
        """The tree for an index of stems."""
        tree = stemmed(self.tree, analyzer)
        if tree is None or (leaves_of(self.tree) and not leaves_of(tree)):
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
    def simplest_syntax(self) -> Syntax:
        """Bare words are the same search in the plain syntax and in the search syntax."""
        if self.syntax is Syntax.SEARCH and (
            not self.text.strip() or self.tree == self._plain_tree
        ):
            return Syntax.PLAIN
        return self.syntax

    @property
    def wanted_text(self) -> str:
        """The words that count for a document, without operators."""
        return self.text if self.is_native else " ".join(it.text for it in wanted_terms(self.tree))

    @property
    def word_count(self) -> int:
        return len(self.conditions if self.is_native else leaves_of(self.tree))

    @property
    def needs_text(self) -> bool:
        return any(isinstance(node, Term) for node, _ in walk(self.tree))

    @property
    def notes(self) -> tuple[str, ...]:
        """Among bare words, a small "and" or "not" may not be meant as an operator."""
        others = " ".join(word for word in self.text.split() if word not in ("and", "or", "not"))
        if self.simplest_syntax is not Syntax.SEARCH or not _are_bare_words(others):
            return ()
        return (f"The query was read as {written(self.tree)}. Put a phrase in quotes.",)

    @property
    def has_prefix(self) -> bool:
        return any(isinstance(term, Prefix) for term in leaves_of(self.tree))

    @property
    def loose_words(self) -> Sequence[Node]:
        """The words, if they all stand side by side and any one of them makes a hit."""
        parts = self.tree.children if isinstance(self.tree, And) else [self.tree]
        match list(filter(scores, parts)):
            case [Or(words, is_written=False)] if all(isinstance(word, Word) for word in words):
                return words
        return ()

    @cached_property
    def conditions(self) -> Sequence[Condition]:
        if isinstance(self.tree, QueryString | RawDsl):
            return self.tree.conditions
        found = []
        for node, is_negated in walk(self.tree):
            if isinstance(node, Term):
                text = node.text if self.syntax is Syntax.PLAIN else written(node)
                value = "" if isinstance(node, Prefix) else node.text
                found.append(Condition(None, value, text, is_negated))
            elif isinstance(node, FieldTest):
                value = node.values[0] if isinstance(node, Filter) else ""
                found.append(Condition(node.field, value, written(node), is_negated))
        return found

    def only(self, condition: Condition) -> "Query":
        return Query(condition.text, syntax=self.syntax)

    @property
    def canonical(self) -> str:
        """The same for two queries that differ only in their spacing."""
        if self.syntax is Syntax.DSL:
            with suppress(ValueError, RecursionError):
                return json_text(msgspec.to_builtins(from_json(self.text), order="sorted"))
        return " ".join(self.text.split())


def _are_bare_words(text: str) -> bool:
    return all(map(_BARE_WORD.fullmatch, text.split()))


EVERYTHING = Query()
