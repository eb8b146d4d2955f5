"""A parsed query. Each engine, and the link to Kibana, compiles these nodes and never the text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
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
class Phrase:
    """Words that must stand in this order, with none between them."""

    text: str


@dataclass(frozen=True)
class Prefix:
    """The start of a word as it is written or, on an index of stems, the start of a stem."""

    text: str
    stem: str = ""


@dataclass(frozen=True)
class Stems:
    """A word or phrase after analysis: one stem, or several that must match as a phrase."""

    stems: tuple[str, ...]
    text: str = field(compare=False)


@dataclass(frozen=True)
class Filter:
    """A field that must hold one of these values."""

    field: str
    values: tuple[str, ...]

    @property
    def forms(self) -> list[str]:
        return [form for value in self.values for form in unicode_forms(value)]


@dataclass(frozen=True)
class Wildcard:
    """A field that must hold these pieces, with anything between them."""

    field: str
    pieces: tuple[str, ...]

    @property
    def forms(self) -> list[list[str]]:
        return [form.split("\0") for form in unicode_forms("\0".join(self.pieces))]

    @property
    def takes_any_value(self) -> bool:
        return not any(self.pieces)


@dataclass(frozen=True)
class Range:
    """A field that must hold a value on one side of a bound."""

    field: str
    operator: str  # One of >, >=, < and <=.
    bound: str


@dataclass(frozen=True)
class InText:
    """A test of a field that holds text, and so of its words and not of its whole value."""

    test: Filter | Wildcard


@dataclass(frozen=True)
class Or:
    children: tuple["Node", ...]
    is_written: bool = False  # Whether OR was typed, as between synonyms, or only a space.


@dataclass(frozen=True)
class And:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    child: "Node"


@dataclass(frozen=True)
class Unscored:
    child: "Node"


@dataclass(frozen=True)
class ByRarity:
    """Gives each of its matches the same score, which is higher the fewer they are."""

    child: "Node"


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


Term = Word | Phrase | Prefix | Stems
FieldTest = Filter | Wildcard | Range
Group = Or | And
Wrapper = Not | Unscored | ByRarity
Node = MatchAll | Term | FieldTest | InText | Group | Wrapper | QueryString | RawDsl


def children_of(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Group):
        return node.children
    return (node.child,) if isinstance(node, Wrapper) else ()


def walk(node: Node, is_negated: bool = False) -> Iterator[tuple[Node, bool]]:
    """Every node from left to right, and whether it counts against a document."""
    yield node, is_negated
    for child in children_of(node):
        yield from walk(child, is_negated != isinstance(node, Not))


def depth_of(node: Node) -> int:
    return 1 + max(map(depth_of, children_of(node)), default=0)


def wanted_terms(node: Node) -> list[Term]:
    """The words, phrases and prefixes that count for a document, as often as they stand."""
    return [each for each, is_negated in walk(node) if isinstance(each, Term) and not is_negated]


def leaves_of(node: Node) -> list[Term]:
    """The distinct wanted terms. A hit's `words` are places in this list."""
    return list(dict.fromkeys(wanted_terms(node)))


def rewritten(node: Node, replace_leaf: Callable[[Node], Iterable[Node]]) -> Node | None:
    """With any number of nodes in the place of each leaf, and no node twice in a group.

    A group or a negation that is left empty goes too.
    """

    def parts_of(node: Node) -> list[Node]:
        if not isinstance(node, Group | Not):
            return list(replace_leaf(node))
        parts = tuple(dict.fromkeys(part for each in children_of(node) for part in parts_of(each)))
        if not parts:
            return []
        return [Not(all_of(parts)) if isinstance(node, Not) else replace(node, children=parts)]

    parts = parts_of(node)
    return all_of(parts) if parts else None


def all_of(nodes: Iterable[Node]) -> Node:
    flat = [part for each in nodes for part in (each.children if type(each) is And else [each])]
    return flat[0] if len(flat) == 1 else And(tuple(flat))
