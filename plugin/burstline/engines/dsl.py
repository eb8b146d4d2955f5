"""Queries, filters and spans in the servers' query language."""

import re
from collections.abc import Sequence
from typing import Any

import orjson

from burstline.engines.base import Layout, Query, Span, plain_terms
from burstline.engines.fields import Fields, as_spelt
from burstline.options import Filters, Match, Syntax, filter_values
from burstline_indexer import schema
from burstline_indexer.errors import UsageError

Clause = dict[str, Any]

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7a3\uf900-\ufaff]")
_MAX_DSL_DEPTH = 100


def matching(layout: Layout, query: Query) -> Clause:
    """The clause that scores."""
    if query.is_everything:
        return {"match_all": {}}
    if query.syntax is Syntax.DSL:
        return _parsed_dsl(query.text)
    if query.syntax is Syntax.LUCENE:
        operator = "AND" if query.match is Match.ALL else "OR"
        fields = {"fields": list(layout.text_fields)} if layout.text_fields else {}
        return {"query_string": {"query": query.text, "default_operator": operator, **fields}}
    scored = [
        {"bool": {"must": clause, "_name": str(number)}}
        for number, (_, clause) in enumerate(word_clauses(layout, query))
    ]
    if query.match is Match.ANY:
        return {"bool": {"should": scored}}
    required = [clause for _, clause in word_clauses(layout, query, stop_words="all")]
    return {"bool": {"should": scored, "filter": required, "minimum_should_match": 1}}


def word_clauses(
    layout: Layout, query: Query, stop_words: str = "none"
) -> list[tuple[str, Clause]]:
    """Each word with its clause. A word that the field's analyzer drops matches `stop_words`."""
    if layout.stemmed:
        terms = plain_terms(layout.analyzer, query)
        return [(word, {"match_phrase": {schema.STEMS: " ".join(s)}}) for s, word in terms.items()]
    return [
        (word, _in_any_field(word, layout.text_fields, stop_words))
        for word in dict.fromkeys(query.text.split())
    ]


def filter_clauses(fields: Fields, filters: Filters) -> list[Clause]:
    clauses: list[Clause] = []
    spelt = tuple((as_spelt(field, fields.capabilities), value) for field, value in filters)
    for field, values in filter_values(spelt).items():
        if field not in ("_index", "_id"):
            fields.check(field, "--filter")
        exact = f"{field}.keyword"
        twinned = set(fields.indices_with(exact, ["keyword"]))
        if not fields.is_text(field):
            clauses.append({"terms": {field: values}})
        elif twinned >= set(fields.indices_with(field, fields.types(field))):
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


def _in_any_field(word: str, fields: Sequence[str], stop_words: str) -> Clause:
    kind = (
        {"type": "phrase"}
        if _UNSPACED_SCRIPT.search(word)
        else {"type": "best_fields", "operator": "and"}
    )
    return {
        "multi_match": {
            "query": word,
            "fields": list(fields),
            "tie_breaker": 1,  # Add the fields' scores up.
            "lenient": True,
            "zero_terms_query": stop_words,
            **kind,
        }
    }


def _parsed_dsl(text: str) -> Clause:
    hint = """Give one query clause, such as '{"match": {"body": "flood"}}'."""
    try:
        clause = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise UsageError(f"The query is not JSON: {error}.", hint=hint) from error
    if isinstance(clause, dict) and list(clause) == ["query"]:
        clause = clause["query"]
    if not isinstance(clause, dict) or len(clause) != 1:
        raise UsageError("The query is not one clause of the query DSL.", hint=hint)
    level: list[Any] = [clause]
    for _ in range(_MAX_DSL_DEPTH):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [
            part for it in containers for part in (it.values() if isinstance(it, dict) else it)
        ]
    if level:
        raise UsageError(f"The query is nested over {_MAX_DSL_DEPTH} deep.", hint=hint)
    return clause
