"""Compiles a query tree to the query DSL, for a cluster and for Kibana."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from burstline.query import patterns
from burstline.query.numbers import compares_numbers, number_patterns, text_bound
from burstline.query.tree import (
    And,
    ByRarity,
    Filter,
    InText,
    MatchAll,
    Node,
    Not,
    Or,
    Phrase,
    Prefix,
    QueryString,
    Range,
    RawDsl,
    Stems,
    Term,
    Unscored,
    Wildcard,
    Word,
)
from burstline_indexer.core.json import Json
from burstline_indexer.core.text import unicode_forms
from burstline_indexer.storage.schema import STEMS

_LUCENE_SPECIAL = re.compile(r'[-+=&|!(){}\[\]^"~*?:\\/<>\s]')
_RANGE_KEYS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_MOST_EXPANSIONS = 10_000  # Of a prefix that ends a phrase.


@dataclass(frozen=True)
class DslCompiler:
    """What is not known of the mapping, as for a link, is compiled to suit any mapping."""

    text_fields: Sequence[str]
    # Text fields that some indices map as keywords, each with those indices.
    unsplit: Sequence[tuple[str, Sequence[str]]] = ()
    is_keyword: Callable[[str], bool | None] = lambda field: None
    names: Mapping[Node, str] = field(default_factory=dict)  # A hit tells which of these it holds.
    rarities: Mapping[Node, float] = field(default_factory=dict)

    def clause(self, node: Node) -> Json:
        match node:
            case MatchAll():
                return {"match_all": {}}
            case RawDsl(clause):
                return clause
            case QueryString(text, requires_all):
                fields = {"fields": list(self.text_fields)} if self.text_fields else {}
                operator = "AND" if requires_all else "OR"
                return {"query_string": {"query": text, "default_operator": operator, **fields}}
            case Word() | Phrase() | Prefix() | Stems():
                clause, name = self.term(node), self.names.get(node)
                return {"bool": {"must": clause, "_name": name}} if name else clause
            case Filter():
                return self._values(node)
            case Wildcard():
                return self._wildcard(node)
            case Range():
                return self._range(node)
            case InText(Filter(name, values)):
                return any_of([self._in_text(Phrase(value), [name]) for value in values])
            case InText(Wildcard(name, pieces) as test):
                within = self._in_keywords([name], patterns.holding_pieces(pieces))
                return any_of([self._wildcard(test), *within])
            case Or(children):
                return any_of(list(map(self.clause, children)))
            case And(children):
                return self._all_of(children)
            case Not(child):
                return {"bool": {"must_not": self.clause(child)}}
            case ByRarity(child):
                return weighted(self.clause(child), self.rarities[child])
        raise AssertionError(f"{node} stands only in an And")

    def term(self, term: Term, stop_words: str = "none") -> Json:
        """A word that the field's analyzer drops matches `stop_words`: "none" or "all"."""
        if isinstance(term, Stems):
            return {"match_phrase": {STEMS: " ".join(term.stems)}}
        as_written = self._in_text(term, self.text_fields, stop_words)
        if isinstance(term, Prefix) and term.stem:
            return any_of([as_written, {"prefix": {STEMS: term.stem}}])
        return as_written

    def _all_of(self, children: Sequence[Node]) -> Json:
        parts: dict[str, list[Json]] = {"must": [], "should": [], "filter": [], "must_not": []}
        for child in children:
            inner = child.child if isinstance(child, Unscored | ByRarity) else child
            if isinstance(inner, Not):
                parts["must_not"].append(self.clause(inner.child))
            elif isinstance(child, Unscored):
                parts["filter"].append(self.clause(inner))
            elif isinstance(inner, Word | Phrase):  # A stop word must not rule everything out.
                parts["should"].append(self.clause(child))
                parts["filter"].append(self.term(inner, "all"))
            else:
                parts["must"].append(self.clause(child))
        least = {"minimum_should_match": 1} if parts["should"] and not parts["must"] else {}
        return {"bool": {occur: clauses for occur, clauses in parts.items() if clauses} | least}

    def _in_text(
        self, term: Word | Phrase | Prefix, fields: Sequence[str], stop_words: str = "none"
    ) -> Json:
        is_prefix = isinstance(term, Prefix)
        kind: Json = {"type": "bool_prefix" if is_prefix else "best_fields", "operator": "and"}
        if patterns.is_phrase(term):
            expanding = {"type": "phrase_prefix", "max_expansions": _MOST_EXPANSIONS}
            kind = expanding if is_prefix else {"type": "phrase"}
        options = {
            "fields": list(fields),
            "tie_breaker": 1,  # Add the fields' scores up.
            "lenient": True,
            "zero_terms_query": stop_words,
        }
        clauses: list[Json] = []
        for form in unicode_forms(term.text):
            clauses.append({"multi_match": {"query": form, **options, **kind}})
            clauses += self._in_keywords(fields, patterns.holding(form, as_prefix=is_prefix))
        return any_of(clauses)

    def _in_keywords(self, fields: Sequence[str], pattern: str) -> list[Json]:
        """A keyword is one term, so a word in it takes a pattern."""
        return [
            {"bool": {"filter": [in_indices(indices), {"regexp": {name: pattern}}]}}
            for name, indices in self.unsplit
            if name in fields
        ]

    def _values(self, test: Filter) -> Json:
        if self.is_keyword(test.field) is not None:
            return {"terms": {test.field: test.forms}}
        # A phrase query also finds the whole value of a field that is no text.
        phrases = [{"match_phrase": {test.field: form}} for form in test.forms]
        return {"bool": {"should": phrases, "minimum_should_match": 1}}

    def _wildcard(self, test: Wildcard) -> Json:
        if test.takes_any_value:
            return {"exists": {"field": test.field}}
        # Unlike `wildcard`, a query string folds letter case just where the field does.
        twin = [] if self.is_keyword(test.field) else [f"{test.field}.keyword"]
        texts = ["*".join(map(lucene_escaped, form)) for form in test.forms]
        return any_of([_lenient(name, text) for name in (test.field, *twin) for text in texts])

    def _range(self, test: Range) -> Json:
        name, is_keyword = test.field, self.is_keyword(test.field)
        bound = text_bound(test) if is_keyword else test.bound
        native = {"range": {name: {_RANGE_KEYS[test.operator]: bound}}}
        if is_keyword is False or not compares_numbers(test):
            return native
        if is_keyword:
            return any_of([{"regexp": {name: each}} for each in number_patterns(test)])
        # A pattern matches nothing in a numeric field, which tells the two kinds apart.
        as_number = {"bool": {"filter": native, "must_not": _lenient(name, "/.*/")}}
        return any_of([as_number, *(_lenient(name, f"/{it}/") for it in number_patterns(test))])


def any_of(clauses: Sequence[Json]) -> Json:
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": list(clauses)}}


def weighted(clause: Json, weight: float) -> Json:
    return {"constant_score": {"filter": clause, "boost": weight}}


def in_indices(indices: Sequence[str]) -> Json:
    return {"terms": {"_index": list(indices)}}


def lucene_escaped(text: str) -> str:
    return _LUCENE_SPECIAL.sub(r"\\\g<0>", text)


def _lenient(name: str, text: str) -> Json:
    return {"query_string": {"query": text, "default_field": name, "lenient": True}}
