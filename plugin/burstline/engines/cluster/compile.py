"""Queries, filters and spans in the servers' query language."""

from collections.abc import Sequence
from typing import Any

from burstline.domain.options import Filters, Match, Syntax, filter_values, unicode_forms
from burstline.engines import word_patterns
from burstline.engines.base import IndexLayout, Query, Span, plain_terms
from burstline.engines.cluster.mapping import FieldCaps, as_spelt
from burstline.query.native import parsed_dsl
from burstline_indexer.storage import schema

Clause = dict[str, Any]


def matching(layout: IndexLayout, query: Query, weights: Sequence[float] = ()) -> Clause:
    """The clause that scores. With `weights`, each plain word scores its own and no more."""
    if query.is_everything:
        return {"match_all": {}}
    if query.syntax is Syntax.DSL:
        return parsed_dsl(query.text)
    if query.syntax is Syntax.LUCENE:
        operator = "AND" if query.match is Match.ALL else "OR"
        fields = {"fields": list(layout.text_fields)} if layout.text_fields else {}
        return {"query_string": {"query": query.text, "default_operator": operator, **fields}}
    words = [clause for _, clause in word_clauses(layout, query)]
    if weights:
        words = list(map(weighted, words, weights))
    scored = [{"bool": {"must": word, "_name": str(number)}} for number, word in enumerate(words)]
    if query.match is Match.ANY:
        return {"bool": {"should": scored}}
    required = [clause for _, clause in word_clauses(layout, query, stop_words="all")]
    return {"bool": {"should": scored, "filter": required, "minimum_should_match": 1}}


def weighted(clause: Clause, weight: float) -> Clause:
    return {"constant_score": {"filter": clause, "boost": weight}}


def word_clauses(
    layout: IndexLayout, query: Query, stop_words: str = "none"
) -> list[tuple[str, Clause]]:
    """Each word with its clause. A word that the field's analyzer drops matches `stop_words`."""
    if layout.stemmed:
        terms = plain_terms(layout.analyzer, query)
        return [(word, {"match_phrase": {schema.STEMS: " ".join(s)}}) for s, word in terms.items()]
    return [
        (word, any_of([_in_any_field(form, layout, stop_words) for form in unicode_forms(word)]))
        for word in dict.fromkeys(query.text.split())
    ]


def filter_clauses(fields: FieldCaps, filters: Filters) -> list[Clause]:
    clauses: list[Clause] = []
    spelt = tuple((as_spelt(field, fields.capabilities), value) for field, value in filters)
    for field, typed in filter_values(spelt).items():
        if field not in ("_index", "_id"):
            fields.check(field, "--filter")
        values = [form for value in typed for form in unicode_forms(value)]
        if exact := fields.exact_form(field):
            clauses.append({"terms": {exact: values}})
        else:
            clauses.append(any_of([{"match_phrase": {field: value}} for value in values]))
    return clauses


def time_range(field: str, span: Span) -> Clause:
    return {"range": {field: {"gte": span.start_ms, "lt": span.end_ms, "format": "epoch_millis"}}}


def any_of(clauses: Sequence[Clause]) -> Clause:
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": list(clauses)}}


def on_every_shard(narrowing: Clause) -> Clause:
    """A shard that a filter rules out is skipped, and its term statistics leave every score.

    No shard can tell in advance that it lacks this id, so none is skipped.
    """
    return {"bool": {"should": [narrowing, {"ids": {"values": ["\0no such id"]}}]}}


def _in_any_field(word: str, layout: IndexLayout, stop_words: str) -> Clause:
    kind = (
        {"type": "phrase"}
        if word_patterns.UNSPACED_SCRIPT.search(word)
        else {"type": "best_fields", "operator": "and"}
    )
    analysed = {
        "multi_match": {
            "query": word,
            "fields": list(layout.text_fields),
            "tie_breaker": 1,  # Add the fields' scores up.
            "lenient": True,
            "zero_terms_query": stop_words,
            **kind,
        }
    }
    # A keyword is one term, so a word inside it takes a pattern.
    in_keywords = (
        {
            "bool": {
                "filter": [in_indices(indices), {"regexp": {field: word_patterns.holding(word)}}]
            }
        }
        for field, indices in layout.unsplit
    )
    return any_of([analysed, *in_keywords])


def in_indices(indices: Sequence[str]) -> Clause:
    return {"terms": {"_index": list(indices)}}
