"""Finds the conditions in a Lucene or DSL query, to check their fields and explain no hits.

The server runs such a query, so this is no full parser: what it does not know, it passes over.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from burstline.query.tree import Condition
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import from_json, to_json
from burstline_indexer.core.values import as_list

_MAX_DSL_DEPTH = 100
_LUCENE_TOKEN = re.compile(
    r"""
    (?P<open>\() | (?P<close>\)) | (?P<negation>NOT(?=[\s(])|[!-](?=\S))
    | (?P<skipped>(?:AND|OR)(?=[\s(])|&&|\|\||\+|[\^~][\d.]*)
    | (?P<field>(?:\\.|[^\s\\():"\[\]{}^~/<>])+)\s*:
    | (?P<value>
        "(?:\\.|[^"\\])*" | /(?:\\.|[^/\\])*/ | [\[{][^\]}]*[\]}] | (?:\\.|[^\s\\()"^~])+
      )(?:~[\d.]*)?
    """,
    re.VERBOSE | re.DOTALL,
)
# Queries of the form {KIND: {FIELD: VALUE}}, and those that wrap others under these keys.
_ON_ONE_FIELD = (
    *("term", "terms", "range", "prefix", "wildcard", "regexp", "fuzzy"),
    *("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"),
)
_WRAPPERS = ("bool", "dis_max", "constant_score", "function_score", "boosting")
_WRAPPED = ("must", "should", "filter", "must_not", "queries", "query", "positive")


def parsed_dsl(text: str) -> dict[str, Any]:
    hint = """Give one query clause, such as '{"match": {"body": "flood"}}'."""
    try:
        clause = from_json(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The query is not JSON: {error}.", hint=hint) from error
    if isinstance(clause, dict) and list(clause) == ["query"]:
        clause = clause["query"]
    if not isinstance(clause, dict) or len(clause) != 1:
        raise UsageError("The query is not one clause of the query DSL.", hint=hint)
    level: list[Any] = [clause]
    for _ in range(_MAX_DSL_DEPTH):
        containers = (item for item in level if isinstance(item, dict | list))
        contents = (item.values() if isinstance(item, dict) else item for item in containers)
        level = list(chain.from_iterable(contents))
    if level:
        raise UsageError(f"The query is nested over {_MAX_DSL_DEPTH} deep.", hint=hint)
    return clause


def lucene_conditions(text: str) -> Iterator[Condition]:
    groups: list[tuple[str | None, bool]] = [(None, False)]  # Each one's field and negation.
    field, is_negated = groups[-1]
    follows_field = False
    for token in _LUCENE_TOKEN.finditer(text):
        if token["field"]:
            field = token["field"]
        elif token["negation"]:
            is_negated ^= not follows_field
        elif token["open"]:
            groups.append((field, is_negated))
        elif token["close"] or token["value"]:
            if token["value"]:
                yield _lucene_condition(field, token[0], is_negated)
            elif len(groups) > 1:
                groups.pop()
            field, is_negated = groups[-1]
        follows_field = bool(token["field"])


def _lucene_condition(field: str | None, written: str, is_negated: bool) -> Condition:
    query = f"{field}:{written}" if field else written
    value = _unescaped(written.strip('"'))
    if field == "_exists_":
        return Condition(value, "", query, is_negated)
    is_pattern = re.search(r"^[\[{/<>]|(?<!\\)[*?~]", written)
    return Condition(field and _unescaped(field), "" if is_pattern else value, query, is_negated)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def dsl_conditions(
    clause: Any, is_negated: bool = False, scores: bool = True
) -> Iterator[Condition]:
    def condition(field: Any, value: Any, alone: dict[str, Any]) -> Condition:
        text = str(value) if isinstance(value, str | int | float) else ""
        return Condition(field and str(field), text, to_json(alone).decode(), is_negated, scores)

    for kind, body in clause.items() if isinstance(clause, dict) else ():
        if not isinstance(body, dict):
            continue
        if kind in _WRAPPERS:
            for key in filter(body.__contains__, _WRAPPED):
                negated, scored = is_negated != (key == "must_not"), scores and key != "filter"
                for inner in as_list(body[key]):
                    yield from dsl_conditions(inner, negated, scored)
        elif kind in _ON_ONE_FIELD:
            for field in body.keys() - {"boost", "_name"}:
                value = body[field]
                if isinstance(value, dict):
                    value = value.get("query", value.get("value"))
                if kind == "match" and isinstance(value, str):
                    for token in value.split():
                        yield condition(field, token, {kind: {field: token}})
                else:
                    is_one_value = kind in ("term", "match_phrase")
                    yield condition(field, value if is_one_value else None, clause)
        elif kind == "exists":
            yield condition(body.get("field"), None, clause)
        elif kind in ("multi_match", "query_string", "simple_query_string"):
            fields = as_list(body.get("fields", body.get("default_field", [])))
            for field in fields:
                yield condition(str(field).partition("^")[0], None, clause)._replace(scores=False)
            text = str(body.get("query", ""))
            plain = (Condition(None, word, word) for word in text.split())
            words = lucene_conditions(text) if kind == "query_string" else plain
            for word in words:
                alone = condition(word.field, word.value, {kind: body | {"query": word.text}})
                yield alone._replace(is_negated=is_negated != word.is_negated)
