"""The parts of a query that each test one field or word, whatever its syntax.

A Lucene or DSL query is run by the server, so this is no full parser: what it does not know, it
passes over.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from burstline.domain.options import Syntax
from burstline.engines.base import Query
from burstline_indexer.core.errors import UsageError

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


class Part(NamedTuple):
    field: str | None  # None for the text fields.
    value: str  # Empty if it is no single word or value, but a range, say.
    query: Query  # This part alone.
    is_negated: bool = False
    scores: bool = True


def parts_of(query: Query) -> list[Part]:
    if query.is_everything:
        return []
    if query.syntax is Syntax.LUCENE:
        return list(_lucene_parts(query.text))
    if query.syntax is Syntax.DSL:
        return list(_dsl_parts(parsed_dsl(query.text)))
    return [Part(None, word, Query(word)) for word in dict.fromkeys(query.text.split())]


def parsed_dsl(text: str) -> dict[str, Any]:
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


def _lucene_parts(text: str) -> Iterator[Part]:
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
                yield _lucene_part(field, token[0], is_negated)
            elif len(groups) > 1:
                groups.pop()
            field, is_negated = groups[-1]
        follows_field = bool(token["field"])


def _lucene_part(field: str | None, written: str, is_negated: bool) -> Part:
    query = Query(f"{field}:{written}" if field else written, syntax=Syntax.LUCENE)
    value = _unescaped(written.strip('"'))
    if field == "_exists_":
        return Part(value, "", query, is_negated)
    is_pattern = re.search(r"^[\[{/<>]|(?<!\\)[*?~]", written)
    return Part(field and _unescaped(field), "" if is_pattern else value, query, is_negated)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _dsl_parts(clause: Any, is_negated: bool = False, scores: bool = True) -> Iterator[Part]:
    def part(field: Any, value: Any, alone: dict[str, Any]) -> Part:
        text = str(value) if isinstance(value, str | int | float) else ""
        query = Query(orjson.dumps(alone).decode(), syntax=Syntax.DSL)
        return Part(field and str(field), text, query, is_negated, scores)

    for kind, body in clause.items() if isinstance(clause, dict) else ():
        if not isinstance(body, dict):
            continue
        if kind in _WRAPPERS:
            for key in filter(body.__contains__, _WRAPPED):
                negated, scored = is_negated != (key == "must_not"), scores and key != "filter"
                for inner in _as_list(body[key]):
                    yield from _dsl_parts(inner, negated, scored)
        elif kind in _ON_ONE_FIELD:
            for field in body.keys() - {"boost", "_name"}:
                value = body[field]
                if isinstance(value, dict):
                    value = value.get("query", value.get("value"))
                if kind == "match" and isinstance(value, str):
                    yield from (part(field, word, {kind: {field: word}}) for word in value.split())
                else:
                    yield part(field, value if kind in ("term", "match_phrase") else None, clause)
        elif kind == "exists":
            yield part(body.get("field"), None, clause)
        elif kind in ("multi_match", "query_string", "simple_query_string"):
            fields = _as_list(body.get("fields", body.get("default_field", [])))
            for field in fields:
                yield part(str(field).partition("^")[0], None, clause)._replace(scores=False)
            text = str(body.get("query", ""))
            plain = (Part(None, word, Query(word)) for word in text.split())
            words = _lucene_parts(text) if kind == "query_string" else plain
            for word in words:
                alone = part(word.field, word.value, {kind: body | {"query": word.query.text}})
                yield alone._replace(is_negated=is_negated != word.is_negated)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
