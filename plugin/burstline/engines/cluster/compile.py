"""Compiles a query tree, filters and spans to the query DSL, for one index's mapping."""

from collections.abc import Sequence

from burstline.domain.options import Filters
from burstline.domain.spans import Span
from burstline.engines import word_patterns
from burstline.engines.base import IndexLayout
from burstline.engines.cluster.mapping import FieldCaps
from burstline.query.dsl import filter_clause, native_clause
from burstline.query.parse import Query, filter_nodes
from burstline.query.tree import (
    And,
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
from burstline_indexer.core.json import Json
from burstline_indexer.core.text import unicode_forms
from burstline_indexer.storage import schema


def tree_for(layout: IndexLayout, query: Query) -> Node:
    """With each word once, as the index holds it."""
    if layout.stemmed:
        return query.stemmed(layout.analyzer)
    return rewritten(query.tree, lambda word: [word])


def matching(layout: IndexLayout, query: Query, weights: Sequence[float] = ()) -> Json:
    """The clause that scores. With `weights`, each word scores its own and no more.

    A word's clause is named by its number, so that a hit tells which words it holds.
    """
    tree = tree_for(layout, query)
    numbers = {word: number for number, word in enumerate(leaves_of(tree))}

    def scoring(node: Node) -> Json:
        match node:
            case MatchAll():
                return {"match_all": {}}
            case QueryString() | RawDsl():
                return native_clause(node, layout.text_fields)
            case Word() | Stems():
                clause, number = word_clause(layout, node), numbers[node]
                clause = weighted(clause, weights[number]) if weights else clause
                return {"bool": {"must": clause, "_name": str(number)}}
            case Or(children):
                return {"bool": {"should": list(map(scoring, children))}}
            case And(children):
                scored, every = (list(map(each, children)) for each in (scoring, required))
                return {"bool": {"should": scored, "filter": every, "minimum_should_match": 1}}

    def required(node: Node) -> Json:
        return word_clause(layout, node, "all") if isinstance(node, Word | Stems) else scoring(node)

    return scoring(tree)


def weighted(clause: Json, weight: float) -> Json:
    return {"constant_score": {"filter": clause, "boost": weight}}


def word_clause(layout: IndexLayout, word: Word | Stems, stop_words: str = "none") -> Json:
    """A word that the field's analyzer drops matches `stop_words`: "none" or "all"."""
    if isinstance(word, Stems):
        return {"match_phrase": {schema.STEMS: " ".join(word.stems)}}
    return any_of([_in_any_field(form, layout, stop_words) for form in unicode_forms(word.text)])


def term_clause(fields: Sequence[str], term: str) -> Json:
    return any_of([{"term": {field: term}} for field in fields])


def filter_clauses(fields: FieldCaps, filters: Filters) -> list[Json]:
    nodes = filter_nodes(filters, fields.capabilities)
    for node in nodes:
        if node.field not in ("_index", "_id"):
            fields.check(node.field, "filters")
    return [filter_clause(node, fields.exact_form(node.field)) for node in nodes]


def time_range(field: str, span: Span) -> Json:
    return {"range": {field: {"gte": span.start_ms, "lt": span.end_ms, "format": "epoch_millis"}}}


def any_of(clauses: Sequence[Json]) -> Json:
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": list(clauses)}}


def on_every_shard(narrowing: Json) -> Json:
    """A shard that a filter rules out is skipped, and its term statistics leave every score.

    No shard can tell in advance that it lacks this id, so none is skipped.
    """
    return {"bool": {"should": [narrowing, {"ids": {"values": ["\0no such id"]}}]}}


def _in_any_field(word: str, layout: IndexLayout, stop_words: str) -> Json:
    kind = {"type": "best_fields", "operator": "and"}
    if word_patterns.UNSPACED_SCRIPT.search(word):
        kind = {"type": "phrase"}
    analysed = {
        "query": word,
        "fields": list(layout.text_fields),
        "tie_breaker": 1,  # Add the fields' scores up.
        "lenient": True,
        "zero_terms_query": stop_words,
    }
    clauses: list[Json] = [{"multi_match": analysed | kind}]
    for field, indices in layout.unsplit:  # A keyword is one term, so a word in it takes a pattern.
        pattern = {"regexp": {field: word_patterns.holding(word)}}
        clauses.append({"bool": {"filter": [in_indices(indices), pattern]}})
    return any_of(clauses)


def in_indices(indices: Sequence[str]) -> Json:
    return {"terms": {"_index": list(indices)}}
