"""A parsed query. Each engine, and the link to Kibana, compiles these nodes and never the text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from burstline_indexer.core.json import Json
from burstline_indexer.core.text import unicode_forms


@dataclass(frozen=True)
class MatchAll:
    pass


@dataclass(frozen=True)
class Word:
    """A word as it was typed, to be found in any text field."""

    text: str


@dataclass(frozen=True)
class Stems:
    """A word after analysis: one stem, or several that must match as a phrase."""

    stems: tuple[str, ...]
    text: str = field(compare=False)


@dataclass(frozen=True)
class Or:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class And:
    children: tuple["Node", ...]


class Condition(NamedTuple):
    """A part of a query that tests one field or word."""

    field: str | None  # None for the text fields.
    value: str  # Empty if it is no single word or value, but a range, say.
    text: str  # This part alone, in the query's syntax.
    is_negated: bool = False
    scores: bool = True


@dataclass(frozen=True)
class QueryString:
    """Lucene's syntax, which only a cluster runs."""

    text: str
    requires_all: bool
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class RawDsl:
    """A clause of the query DSL, which only a cluster runs."""

    clause: Json
    conditions: tuple[Condition, ...]


Node = MatchAll | Word | Stems | Or | And | QueryString | RawDsl


@dataclass(frozen=True)
class Filter:
    """A field that must hold one of these values. It does not score."""

    field: str
    values: tuple[str, ...]

    @property
    def forms(self) -> list[str]:
        return [form for value in self.values for form in unicode_forms(value)]


def leaves_of(node: Node) -> list[Word | Stems]:
    """The distinct words, from left to right. A hit's `words` are places in this list."""
    if isinstance(node, Or | And):
        return list(dict.fromkeys(word for child in node.children for word in leaves_of(child)))
    return [node] if isinstance(node, Word | Stems) else []


def rewritten(node: Node, replace_word: Callable[[Word], Iterable[Node]]) -> Node:
    """With any number of nodes in the place of each word, and no node twice in a group."""
    if not isinstance(node, Or | And):
        return node
    parts = (
        replace_word(child) if isinstance(child, Word) else [rewritten(child, replace_word)]
        for child in node.children
    )
    return type(node)(tuple(dict.fromkeys(chain.from_iterable(parts))))
