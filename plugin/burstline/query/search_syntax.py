"""What the search syntax means: from a parse tree to the query tree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lark import ParseTree, Token

from burstline.query.filters import value_test
from burstline.query.grammar import BrokenQueryError, parse_tree
from burstline.query.tree import (
    And,
    FieldTest,
    Filter,
    MatchAll,
    Node,
    Not,
    Or,
    Phrase,
    Prefix,
    Range,
    Term,
    Wildcard,
    Word,
    all_of,
    depth_of,
    walk,
)
from burstline.query.writing import QUOTES

MAX_DEPTH = 16  # Elasticsearch takes 30 levels, and a search adds some of its own.
_FIELD = re.compile(r"(?P<name>.+?)\s*(?::\s*)?(?P<operator>[<>]=?|!=|==?|:)", re.DOTALL)
_BETWEEN = re.compile(r"(.)\s*(\S+)\s+TO\s+(\S+?)\s*(.)")
_BRACKETS = {"[": ">=", "{": ">", "]": "<=", "}": "<"}


class _Item(NamedTuple):
    """One of the things that stand side by side, with no AND or OR between them."""

    node: Node
    narrows: bool = False  # An exclusion or a test of a field, which must hold beside the words.
    is_required: bool = False  # Written with a plus.


def search_tree(text: str, requires_all: bool) -> Node:
    reader = _Reader(text, requires_all)
    tree = reader.either(parse_tree(text))
    if depth_of(tree) > MAX_DEPTH:
        raise reader.too_deep(0)
    return tree


@dataclass(frozen=True)
class _Reader:
    text: str
    requires_all: bool
    field: str | None = None  # Inside field:(...).
    depth: int = 0

    def too_deep(self, at: int) -> BrokenQueryError:
        hint = "Use fewer parentheses and negations inside each other."
        return BrokenQueryError(self.text, at, f"it is nested over {MAX_DEPTH} deep", hint)

    def either(self, tree: ParseTree) -> Node:
        choices = [
            [list(map(self._item, run.children)) for run in _branches(both)]
            for both in _branches(tree)
        ]
        shared = _take_shared(choices) if len(choices) > 1 else []
        nodes = [self._both(runs) for runs in choices]
        if len(nodes) == 1:
            return nodes[0]
        either = Or(tuple(nodes), is_written=True)
        return all_of([either, self._run(shared)]) if shared else either

    def _both(self, runs: Sequence[Sequence[_Item]]) -> Node:
        nodes = list(map(self._run, runs))
        # A word such as a/b has several parts, which its group must take by `match`.
        is_lone_word = len(nodes) == 1 and isinstance(nodes[0], Word)
        if is_lone_word:
            return And((nodes[0],)) if self.requires_all else Or((nodes[0],))
        return all_of(nodes)

    def _run(self, items: Sequence[_Item]) -> Node:
        if self.requires_all or len(items) == 1:
            return all_of(item.node for item in items)
        # Like the words, values of one field are alternatives.
        groups: dict[object, list[Node]] = {None: []}
        for number, (node, narrows, _) in enumerate(items):
            key = node.field.casefold() if isinstance(node, Filter | Wildcard) else number
            groups.setdefault(key if narrows else None, []).append(node)
        words = groups.pop(None)
        required = [item.node for item in items if item.is_required]
        any_word = [Or(tuple(words))] if len(words) > len(required) else []
        tests = (Or(tuple(nodes)) if len(nodes) > 1 else nodes[0] for nodes in groups.values())
        return all_of([*required, *any_word, *tests])

    def _item(self, item: Token | ParseTree) -> _Item:
        if isinstance(item, Token):
            return _Item(self._value(self.field, ":", item) if self.field else self._term(item))
        if self.depth == MAX_DEPTH:
            raise self.too_deep(item.meta.start_pos)
        inner = replace(self, depth=self.depth + 1)
        if item.data == "test":
            return _Item(inner._test(*item.children), narrows=True)
        if item.data == "either":
            node = inner.either(item)
            return _Item(node, narrows=not self.field and _only_narrows(node))
        node, narrows, _ = inner._item(item.children[0])
        if item.data == "required":
            return _Item(node, narrows, is_required=not narrows)
        return _Item(node.child if isinstance(node, Not) else Not(node), narrows=True)

    def _term(self, token: Token) -> Node:
        if token.type == "PHRASE":
            return Phrase(_unquoted(token))
        if token.type == "URL":
            return Word(token.value)
        if fuzzy := re.search(r"~\d$", token):
            hint = "Leave it out, or give `syntax=lucene` on a cluster."
            raise self._broken(token, "only Lucene's syntax has ~", hint, fuzzy.start())
        if not token.strip("*"):
            return MatchAll()
        if star := re.search(r"(?<![\\*])\*+(?=[^*])", token):
            hint = "Write a word's start, as in strik*, or put the word in quotes."
            raise self._broken(token, "a * may only end a word", hint, star.start())
        if re.search(r"(?<!\\)\*$", token):
            return Prefix(_unescaped(token.rstrip("*")))
        return Word(_unescaped(token))

    def _test(self, field: Token | ParseTree, value: Token | ParseTree) -> Node:
        assert isinstance(field, Token)
        if self.field:
            raise self._broken(field, f"it stands inside the values of {self.field!r}")
        parts = _FIELD.fullmatch(field)
        assert parts
        name, operator = _unquoted(parts["name"]), parts["operator"]
        if isinstance(value, Token):
            node = self._value(name, operator, value)
        elif operator[0] in "<>":
            raise self._broken(field, "a comparison takes one value")
        else:
            node = replace(self, field=name).either(value)
        return Not(node) if operator == "!=" else node

    def _value(self, field: str, operator: str, token: Token) -> Node:
        if operator[0] in "<>":
            if token.type == "BETWEEN":
                raise self._broken(token, "a comparison takes one value")
            return Range(field, operator, _unquoted(token))
        if token.type == "PHRASE":
            return Filter(field, (_unquoted(token),))
        if token.type == "BETWEEN" and (between := _BETWEEN.fullmatch(token)):
            ends = ((between[1], between[2]), (between[4], between[3]))
            sides = [Range(field, _BRACKETS[at], _unquoted(it)) for at, it in ends if it != "*"]
            return all_of(sides or [Wildcard(field, ("", ""))])
        if self.field and (compared := re.fullmatch("([<>]=?)(.+)", token)):
            return Range(field, compared[1], compared[2])
        return value_test(field, token.value, _unescaped)

    def _broken(self, token: Token, cause: str, hint: str = "", at: int = 0) -> BrokenQueryError:
        return BrokenQueryError(self.text, (token.start_pos or 0) + at, cause, hint)


def _branches(tree: ParseTree) -> list[ParseTree]:
    return [child for child in tree.children if not isinstance(child, Token)]


def _take_shared(choices: list[list[list[_Item]]]) -> list[_Item]:
    """Remove and return what narrows a whole OR, as -c does in `a OR b -c` and in `-c a OR b`.

    Nothing does if an alternative has such an item further in, as in `a -b OR c -d`.
    """
    first, last = choices[0][0], choices[-1][-1]
    lead = next((n for n, item in enumerate(first) if not item.narrows), len(first) - 1)
    end = max((n for n, item in enumerate(last) if not item.narrows), default=0) + 1
    inner = [first[lead:], last[:end], *(run for runs in choices for run in runs)]
    kept = [run for run in inner if run is not first and run is not last]
    if any(len(run) > 1 and item.narrows for run in kept for item in run):
        return []
    if lead and end < len(last) and first[lead].narrows:  # As in `a:1 b:2 OR a:3 b:4`.
        return []
    shared = first[:lead] + last[end:]
    del first[:lead], last[end:]
    return shared


def _only_narrows(node: Node) -> bool:
    leaves = [(each, negated) for each, negated in walk(node) if isinstance(each, Term | FieldTest)]
    return bool(leaves) and all(negated or isinstance(each, FieldTest) for each, negated in leaves)


def _unquoted(text: str) -> str:
    return _unescaped(text[1:-1] if len(text) > 1 and text[0] in QUOTES else text)


def _unescaped(text: str) -> str:
    """A backslash before a letter or digit stays, as in a Windows path."""
    return re.sub(r"\\(\W)", r"\1", text)
