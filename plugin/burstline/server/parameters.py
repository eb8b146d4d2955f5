"""Query parameters, derived from the declared options as the command line's flags are."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_origin

from burstline.domain.charting import CompareOptions
from burstline.domain.commands import ServeOptions
from burstline.domain.options import Search, Syntax
from burstline.query.native import parsed_dsl
from burstline.server.errors import RefusedError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import REQUIRED, Option, declared, read_options, record_of
from burstline_indexer.core.text import shortened

Group = type | Sequence[Option]  # A record of options, or some options that make none.
Pairs = Sequence[tuple[str, str]]

MOST_VALUES = 100
_SERVERS_OWN = ("prefix", "save", "encoding")
_PLACES = ("FILE", "URL")  # An option with such a value names a file or another server.
_NOT_COMPARED = ("query", "by")
# In Lucene's syntax, outside phrases: a regular expression, a fuzzy word, a wildcard that starts a
# word, or one in a field's name. Each makes the cluster walk through all of an index's terms.
_COSTLY = re.compile(r"[/~]|(?:^|[\s(:!])[+-]?[*?]|[*?][^\s:()*?]*\s*:")
# An escaped character, a phrase with its slop, a range, or the * that stands for any value.
_HARMLESS = re.compile(
    r'\\[^*?]|"(?:\\.|[^"\\])*"(?:~\d+)?|[\[{][^\[\]{}]*[\]}]|(?<=\w:)\*(?=[\s)]|$)', re.DOTALL
)
# In the DSL: clauses that fetch a document of any index, or that hide other clauses.
_REACHING = ("wrapper", "percolate", "indexed_shape")


def parameters_of(groups: Sequence[Group]) -> dict[str, Option]:
    """By name, those of the groups' options that a client may give."""
    found = {}
    for group in groups:
        for each in declared(group) if isinstance(group, type) else group:
            is_place = each.kind is Path or each.metavar in _PLACES
            is_replaced = (
                group is Search and CompareOptions in groups and each.field in _NOT_COMPARED
            )
            if not (is_place or is_replaced or each.field in _SERVERS_OWN):
                found["query" if each.field == "queries" else each.key] = each
    return found


def is_repeatable(option: Option) -> bool:
    return get_origin(option.kind) is tuple


def read_parameters(pairs: Pairs, groups: Sequence[Group], rules: ServeOptions) -> tuple[Any, ...]:
    """For each group its record or, if it is no record, its values by field."""
    known = parameters_of(groups)
    given = _given(pairs, known)
    if missing := [
        it.field for it in known.values() if it.default is REQUIRED and it.field not in given
    ]:
        raise UsageError(f"`{missing[0]}` is missing.", hint="Give it in the query string.")
    values = read_options(known.values(), given)
    if not rules.allow_dsl:
        _check_cost(values)
    elif values.get("syntax") is Syntax.DSL:
        _check_reach(values)
    values["prefix"] = rules.prefix
    return tuple(
        record_of(group, values)
        if isinstance(group, type)
        else {each.field: values[each.field] for each in group if each.field in values}
        for group in groups
    )


def _given(pairs: Pairs, known: Mapping[str, Option]) -> dict[str, Any]:
    if len(pairs) > MOST_VALUES:
        raise UsageError(f"There are over {MOST_VALUES} parameters.", hint="Give fewer.")
    given: dict[str, Any] = {}
    for typed, text in pairs:
        if (each := known.get(typed.replace("_", "-"))) is None:
            raise _unknown(typed, known)
        if is_repeatable(each):
            # Among compared topics, an empty query or label keeps its place.
            if text or each.field in ("queries", "labels"):
                given.setdefault(each.field, []).append(text)
        elif each.field in given:
            raise UsageError(f"`{each.field}` is given twice.", hint="It takes one value.")
        elif text or each.kind is bool:  # A form sends its empty boxes too.
            given[each.field] = _as_typed(text, each)
    return given


def _as_typed(text: str, option: Option) -> object:
    """As the command line reads it, where `.5` is a number and a switch needs no value."""
    if option.kind is bool and text in ("", "on"):
        return True
    if option.kind in (int, float) and not option.parse:
        with suppress(ValueError):
            return option.kind(text)
    return text


def _unknown(typed: str, known: Mapping[str, Option]) -> UsageError:
    near = get_close_matches(typed[:50], known, n=1)
    hint = f"It takes {', '.join(known)}." if known else "It takes none."
    return UsageError(
        f"There is no parameter {shortened(typed, 50)!r} here.",
        hint=f"Did you mean {near[0]}? {hint}" if near else hint,
    )


def _queries(values: Mapping[str, Any]) -> Sequence[str]:
    return values.get("queries") or [values.get("query", "")]


def _check_cost(values: Mapping[str, Any]) -> None:
    hint = "Use the usual syntax, or have the server started with --allow-dsl."
    if values.get("syntax") is Syntax.DSL:
        raise RefusedError(403, "This server does not accept the query DSL.", hint=hint)
    for query in _queries(values) if values.get("syntax") is Syntax.LUCENE else ():
        bare = _HARMLESS.sub(lambda found: "x" if found[0][0] == "\\" else " x ", query)
        if query.strip() != "*" and _COSTLY.search(bare):
            message = (
                "This server does not accept a regular expression, a fuzzy word, or a wildcard "
                "that starts a word or is in a field's name."
            )
            raise RefusedError(403, message, hint=hint)


def _check_reach(values: Mapping[str, Any]) -> None:
    def reaches(part: object) -> bool:
        if isinstance(part, dict):
            names_a_document = part.keys() & {"index", "_index"} and part.keys() & {
                "id",
                "_id",
                "path",
                "doc",
            }
            return bool(names_a_document or part.keys() & _REACHING) or reaches([*part.values()])
        return isinstance(part, list) and any(map(reaches, part))

    if any(reaches(parsed_dsl(query)) for query in _queries(values) if query.strip()):
        raise RefusedError(
            403,
            "The query would read a document of another index, or holds an encoded query.",
            hint="Write its values into the query.",
        )
