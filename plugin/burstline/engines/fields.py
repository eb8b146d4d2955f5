"""Finds an index's time, text and filter fields, with no privilege beyond `read`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from burstline.engines.base import Layout, PartialReadError
from burstline.options import Search, Syntax
from burstline_indexer import schema
from burstline_indexer.connection import Connection, ServerError, path_of
from burstline_indexer.errors import MissingIndexError, UsageError
from burstline_indexer.stems import shared_analyzer

TITLE_NAMES = ("title", "headline", "subject")
_BODY_NAMES = ("body", "content", "text", "message", "abstract", "summary", "description", "msg")
_DATE_TYPES = {"date", "date_nanos"}
_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "pattern_text"}
_KEYWORD_TYPES = {"keyword", "constant_keyword", "wildcard"}
_CONTAINER_TYPES = {"object", "nested"}
_MOST_LISTED = 12


@dataclass(frozen=True)
class Fields:
    """`_field_caps`: for each field and each of its types, what the indices can do with it."""

    indices: tuple[str, ...]
    capabilities: dict[str, dict[str, Any]]
    closed: tuple[str, ...]

    def types(self, field: str) -> set[str]:
        return set(self.capabilities.get(field, ())) - {"unmapped"}

    def indices_with(self, field: str, types: Iterable[str]) -> list[str]:
        kinds = self.capabilities.get(field, {})
        lists = (kinds[kind].get("indices", self.indices) for kind in types if kind in kinds)
        return sorted(index for names in lists for index in names)

    def named(self, types: set[str] | None = None) -> list[str]:
        """Fields that a person would name: no metadata, and no `.keyword` twin of another."""
        return sorted(
            field
            for field in self.capabilities
            if not field.startswith("_")
            and self.holds_values(field)
            and (types is None or self.types(field) & types)
            and self.types(field.rpartition(".")[0]) <= {"object"}
        )

    def holds_values(self, field: str) -> bool:
        return bool(self.types(field) - _CONTAINER_TYPES)

    def is_text(self, field: str) -> bool:
        return bool(self.types(field) & _TEXT_TYPES)

    def check(self, field: str, flag: str) -> None:
        searchable = any(kind["searchable"] for kind in self.capabilities.get(field, {}).values())
        if not self.holds_values(field):
            raise unknown_field(field, flag, self.named())
        if not searchable:
            raise UsageError(
                f"The field {field!r} is stored but not indexed.", hint=f"Give {flag} another."
            )


def read_fields(connection: Connection, index: str) -> Fields:
    try:
        target = path_of(index)
        resolved = connection.request(
            "GET", f"/_resolve/index{target}", params={"expand_wildcards": "open,closed"}
        )
        closed = [item["name"] for item in resolved["indices"] if "closed" in item["attributes"]]
        answer = connection.request(
            "GET", f"{target}/_field_caps", params={"fields": "*", "include_unmapped": "true"}
        )
    except ServerError as error:
        if error.kinds & {"index_not_found_exception", "invalid_index_name_exception"}:
            raise MissingIndexError(index) from error
        if "index_closed_exception" in error.kinds:
            raise _closed_error(index) from error
        raise
    if not answer["indices"] and len(resolved["indices"]) > len(closed):
        raise PartialReadError("no shard of the index is available")
    if not answer["indices"]:
        raise _closed_error(index) if closed else MissingIndexError(index)
    return Fields(tuple(answer["indices"]), answer["fields"], tuple(closed))


def choose_layout(fields: Fields, search: Search) -> Layout:
    notes = []
    language, everywhere = _stemming(fields)
    stemmed = bool(language and everywhere and search.text_fields in ((), (schema.STEMS,)))
    if language and not everywhere:
        notes.append("The indices were not all stemmed alike, so they were searched unstemmed.")
    if fields.closed:
        notes.append(f"Closed indices were left out: {listed(fields.closed)}.")
    time_field = _time_field(fields, search.time_field)
    text_fields = (schema.TITLE, schema.BODY) if stemmed else _text_fields(fields, search)
    if text_fields and search.query.strip() and not search.text_fields:
        lacking = set.intersection(
            *(set(fields.indices_with(field, ["unmapped"])) for field in text_fields)
        )
        if lacking:
            notes.append(f"These indices have no {' or '.join(text_fields)}: {listed(lacking)}.")
    analyzer = shared_analyzer(language) if language else shared_analyzer()
    return Layout(time_field, text_fields, analyzer, stemmed, tuple(notes), not fields.closed)


def unknown_field(field: str, flag: str, known: Sequence[str]) -> UsageError:
    choices = get_close_matches(field, known, 3) or known
    hint = f"Give {flag} one of: {listed(choices)}." if choices else f"Leave {flag} out."
    return UsageError(f"The index has no field {field!r}.", hint=hint)


def as_spelt(field: str, known: Iterable[str]) -> str:
    """The known field that differs from this one only in letter case, if there is just one."""
    alike = [name for name in known if name.casefold() == field.casefold()]
    return alike[0] if len(alike) == 1 else field


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    rest = f" and {len(ordered) - _MOST_LISTED} more" if len(ordered) > _MOST_LISTED else ""
    return ", ".join(ordered[:_MOST_LISTED]) + rest


def _closed_error(index: str) -> UsageError:
    return UsageError(f"The index {index!r} is closed.", hint="Open it, or name another.")


def _stemming(fields: Fields) -> tuple[str | None, bool]:
    """The language of burstline's stems, and whether every index has the very same kind."""
    kinds = fields.capabilities.get(schema.STEMS, {})
    meta: dict[str, list[str]] = kinds.get("text", {}).get("meta", {})
    language = schema.language_of({key: max(values) for key, values in meta.items()})
    return language, set(kinds) == {"text"} and all(len(values) == 1 for values in meta.values())


def _time_field(fields: Fields, chosen: str | None) -> str:
    dates = fields.named(_DATE_TYPES)
    hint = f"Give --time-field one of: {listed(dates)}." if dates else "Map the time as a date."
    if chosen is None:
        if schema.TIME not in dates and len(dates) != 1:
            many = "several date fields" if dates else "no date field"
            raise UsageError(f"The index has {many}.", hint=hint)
        chosen = schema.TIME if schema.TIME in dates else dates[0]
    if not fields.types(chosen):
        raise UsageError(f"The index has no field {chosen!r}.", hint=hint)
    if others := fields.types(chosen) - _DATE_TYPES:
        where = listed(fields.indices_with(chosen, others))
        raise UsageError(
            f"The field {chosen!r} is {listed(others)}, not a date, in {where}.",
            hint=f"Leave those indices out of --index. {hint}" if chosen in dates else hint,
        )
    return chosen


def _text_fields(fields: Fields, search: Search) -> tuple[str, ...]:
    for field in search.text_fields:
        fields.check(field, "--text-field")
    if search.text_fields:
        return search.text_fields
    texts = [field for field in fields.named(_TEXT_TYPES) if field != schema.STEMS]
    choices = texts or fields.named(_KEYWORD_TYPES)
    usual = TITLE_NAMES + _BODY_NAMES
    at_top = [field for field in choices if field.lower() in usual]
    anywhere = [field for field in choices if field.rpartition(".")[2].lower() in usual]
    has_body = any(field.lower() in _BODY_NAMES for field in at_top)
    if found := (at_top if has_body else anywhere) or (choices if len(choices) == 1 else []):
        return tuple(found)
    if search.query.strip() and search.syntax is Syntax.PLAIN:
        raise UsageError(
            f"The index has {'several text fields' if texts else 'no text field'}.",
            hint=f"Give --text-field one or more of: {listed(choices or fields.named())}.",
        )
    return ()
