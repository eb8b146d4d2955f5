"""Finds an index's time, text and filter fields, with no privilege beyond `read`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from burstline.domain.options import Scope, Search
from burstline.engines.base import IndexLayout, PartialReadError, unknown_field
from burstline.engines.fields import NOT_STEMMED_ALIKE
from burstline.query.numbers import compares_numbers
from burstline.query.parse import Query
from burstline.query.tree import Condition, FieldTest, Range, Wildcard
from burstline_indexer.cluster.indices import stemming_of
from burstline_indexer.connection import Connection, ServerError, path_of
from burstline_indexer.core.errors import MissingIndexError, UsageError
from burstline_indexer.core.text import listed
from burstline_indexer.storage import schema
from burstline_indexer.text.analyzer import shared_analyzer
from burstline_indexer.text.column_names import BODY_FIELDS, TITLE_FIELDS

_DATE_TYPES = {"date", "date_nanos"}
_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "pattern_text"}
KEYWORD_TYPES = {"keyword", "constant_keyword", "wildcard"}
_CONTAINER_TYPES = {"object", "nested"}
_OPEN_TYPES = {"flattened", "flat_object"}  # Any key below such a field can be searched.


@dataclass(frozen=True)
class FieldCaps:
    """`_field_caps`: for each field and each of its types, what the indices can do with it."""

    indices: tuple[str, ...]
    capabilities: dict[str, dict[str, Any]]
    closed: tuple[str, ...]
    unreachable: tuple[str, ...] = ()  # As on a remote cluster that is down.
    concrete: tuple[str, ...] = ()  # Every open index, with or without shards; none if by alias.

    @property
    def names(self) -> Collection[str]:
        return self.capabilities

    def types(self, field: str) -> set[str]:
        return set(self.capabilities.get(field, ())) - {"unmapped"}

    def indices_with(self, field: str, types: Iterable[str]) -> list[str]:
        kinds = self.capabilities.get(field, {})
        lists = (kinds[kind].get("indices", self.indices) for kind in types if kind in kinds)
        return sorted({index for names in lists for index in names}.intersection(self.indices))

    def indices_lacking(self, field: str) -> set[str]:
        """Those in which the field is not mapped, or is stored but not indexed."""
        lacking = set(self.indices) - set(self.indices_with(field, self.types(field)))
        for kind in self.capabilities.get(field, {}).values():
            lacking.update(kind.get("non_searchable_indices", ()))
        return lacking.intersection(self.indices)

    def exact_form(self, field: str) -> str | None:
        """The field or, for text, its keyword twin, if every index has one."""
        if not self.is_text(field):
            return field
        twinned = self.indices_with(f"{field}.keyword", ["keyword"])
        is_whole = twinned and twinned == self.indices_with(field, self.types(field))
        return f"{field}.keyword" if is_whole else None

    def parent_of_type(self, field: str, types: set[str]) -> str | None:
        parents = (field[:at] for at, character in enumerate(field) if character == ".")
        return next((parent for parent in parents if self.types(parent) & types), None)

    def named(self, types: set[str] | None = None) -> list[str]:
        """Fields that a person would name: no metadata, and no `.keyword` twin of another."""
        return sorted(
            field
            for field in self.capabilities
            if not field.startswith("_")
            and self.holds_values(field)
            and (types is None or self.types(field) & types)
            and self.types(field.rpartition(".")[0]) <= {"object", "passthrough"}
            and not self.parent_of_type(field, {"nested"})
        )

    def holds_values(self, field: str) -> bool:
        return bool(self.types(field) - _CONTAINER_TYPES)

    def is_text(self, field: str) -> bool:
        return bool(self.types(field) & _TEXT_TYPES)

    def is_keyword(self, field: str) -> bool | None:
        """False for numbers, dates and the like. None for text, or if the indices differ."""
        types = self.types(field)
        if types <= KEYWORD_TYPES:  # Also `_index`, and a key in a flattened field.
            return True
        return None if types & (KEYWORD_TYPES | _TEXT_TYPES) else False

    def check_test(self, test: FieldTest, option: str) -> None:
        field = test.field
        if field not in ("_index", "_id"):
            self.check(field, option)
        is_pattern = isinstance(test, Wildcard) and not test.takes_any_value
        if is_pattern and field != "_index" and self.is_keyword(field) is False:
            raise UsageError(
                f"The field {field!r} is {listed(self.types(field))}, and a * needs text.",
                hint=f"Compare it, as in {field}>=500.",
            )
        parent = self.parent_of_type(field, _OPEN_TYPES)
        if parent and isinstance(test, Range) and compares_numbers(test):
            raise UsageError(
                f"The values under {parent!r} are flattened, and cannot be compared as numbers.",
                hint="List the values, or map the field as a number.",
            )

    def check(self, field: str, option: str) -> None:
        if self.parent_of_type(field, _OPEN_TYPES):
            return
        self._check_not_nested(field)
        searchable = any(kind["searchable"] for kind in self.capabilities.get(field, {}).values())
        if not self.holds_values(field):
            raise unknown_field(field, option, self.named())
        if not searchable:
            raise UsageError(
                f"The field {field!r} is stored but not indexed.", hint=f"Give `{option}` another."
            )

    def check_condition(self, condition: Condition, text_fields: Sequence[str]) -> None:
        """Check a part of a Lucene or DSL query. On a bad field the server just finds nothing."""
        field = condition.field
        if field is None or field.startswith("_") or self.parent_of_type(field, _OPEN_TYPES):
            named = text_fields if field is None else ()
        elif named := [name for name in self.capabilities if fnmatchcase(name, field)]:
            self._check_not_nested(field)
        else:
            raise unknown_field(field, "query", self.named())
        for name in named if field is None or "*" not in field else ():
            unsplit = self.indices_with(name, KEYWORD_TYPES)
            if unsplit and self.indices_with(name, _TEXT_TYPES):
                raise UsageError(
                    f"The field {name!r} is mapped as text, but as keyword in {listed(unsplit)}, "
                    "so the query would not mean the same in all indices.",
                    hint="Use plain words, or leave those indices out with `index` or `start`.",
                )

    def _check_not_nested(self, field: str) -> None:
        if parent := self.parent_of_type(field, {"nested"}):
            raise UsageError(
                f"The field {field!r} lies under {parent!r}, which is mapped as nested.",
                hint="Search it with `syntax=dsl` and a `nested` query, or map it as an object.",
            )


def read_fields(connection: Connection, index: str) -> FieldCaps:
    target = path_of(index)
    try:
        params = {"expand_wildcards": "open,closed"}
        resolved = connection.request(
            "GET", f"/_resolve/index{target}", None, params, expect="indices"
        )
        closed = [item["name"] for item in resolved["indices"] if "closed" in item["attributes"]]
        params = {"fields": "*", "include_unmapped": "true"}
        answer = connection.request(
            "GET", f"{target}/_field_caps", None, params, expect="indices fields"
        )
    except ServerError as error:
        if error.kinds & {"index_not_found_exception", "invalid_index_name_exception"}:
            raise MissingIndexError(index) from error
        if "index_closed_exception" in error.kinds:
            raise _closed_error(index) from error
        raise
    unreachable = _failed_indices(answer)
    if not answer["indices"] and (unreachable or len(resolved["indices"]) > len(closed)):
        raise PartialReadError("no shard of the index is available")
    if not answer["indices"]:
        raise _closed_error(index) if closed else MissingIndexError(index)
    concrete = {item["name"] for item in resolved["indices"]}.difference(closed)
    concrete.update(*(stream["backing_indices"] for stream in resolved.get("data_streams", ())))
    names = () if resolved.get("aliases") else tuple(sorted(concrete))
    return FieldCaps(tuple(answer["indices"]), answer["fields"], tuple(closed), unreachable, names)


def indices_matching(connection: Connection, index: str, clause: dict[str, Any]) -> set[str]:
    """The indices that may hold a match. The cluster tells from its metadata, with no search."""
    path, body = path_of(index, "_field_caps"), {"index_filter": clause}
    answer = connection.request("POST", path, body, {"fields": "_index"}, expect="indices")
    return {*answer["indices"], *_failed_indices(answer)}


def _failed_indices(answer: dict[str, Any]) -> tuple[str, ...]:
    return tuple(name for failure in answer.get("failures", ()) for name in failure["indices"])


def choose_layout(fields: FieldCaps, scope: Scope) -> tuple[IndexLayout, list[str]]:
    """The layout, and the indices that it can search."""
    notes = []
    language, everywhere = stemming_of(fields.capabilities)
    stemmed = bool(language and everywhere and scope.text_fields in ((), (schema.STEMS,)))
    if language and not everywhere:
        notes.append(NOT_STEMMED_ALIKE)
    if fields.closed:
        notes.append(f"Closed indices were left out: {listed(fields.closed)}.")
    if fields.unreachable:
        notes.append(f"Indices that did not answer were left out: {listed(fields.unreachable)}.")
    time_field = time_field_of(fields, scope.time_field)
    text_fields = (schema.TITLE, schema.BODY) if stemmed else _text_fields(fields, scope)
    unsplit = {field: tuple(fields.indices_with(field, KEYWORD_TYPES)) for field in text_fields}
    unsplit = {field: indices for field, indices in unsplit.items() if indices}
    searched = set(fields.indices)
    if text_fields and _needs_text(scope):
        # Their documents could never match, so the others' would look like a burst.
        lacking = set.intersection(*map(fields.indices_lacking, text_fields))
        if lacking and lacking != searched:
            searched -= lacking
            names = " or ".join(text_fields)
            notes.append(f"Indices that cannot search {names} were left out: {listed(lacking)}.")
        notes += [
            f"{field} is mapped as keyword in {listed(indices)}. Finding words there is slow, "
            "and misses any value longer than the mapping's ignore_above."
            for field, indices in unsplit.items()
        ]
    layout = IndexLayout(
        time_field,
        text_fields,
        shared_analyzer(language) if language else shared_analyzer(),
        stemmed,
        tuple(notes),
        complete=not (fields.closed or fields.unreachable),
        unsplit=tuple(unsplit.items()),
    )
    return layout, sorted(searched)


def _needs_text(scope: Scope) -> bool:
    """Whether the index must have a text field. Commands that take no query read its words."""
    return not isinstance(scope, Search) or Query.of(scope).needs_text


def _closed_error(index: str) -> UsageError:
    return UsageError(f"The index {index!r} is closed.", hint="Open it, or name another.")


def time_field_of(fields: FieldCaps, chosen: str | None) -> str:
    dates = fields.named(_DATE_TYPES)
    hint = f"Give `time_field` one of: {listed(dates)}." if dates else "Map the time as a date."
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
            hint=f"Leave those indices out of `index`. {hint}" if chosen in dates else hint,
        )
    return chosen


def _text_fields(fields: FieldCaps, scope: Scope) -> tuple[str, ...]:
    for field in scope.text_fields:
        fields.check(field, "text_fields")
    if scope.text_fields:
        return scope.text_fields
    texts = [field for field in fields.named(_TEXT_TYPES) if field != schema.STEMS]
    choices = texts or fields.named(KEYWORD_TYPES)
    # A log's message is its text, even if it is a keyword beside text fields of other names.
    keywords = [name for name in fields.named(KEYWORD_TYPES) if not texts or name == "message"]
    found = _usually_named(sorted({*texts, *keywords}))
    if _needs_text(scope) and not found and not texts:
        for field in filter(fields.is_text, sorted(fields.capabilities)):
            fields.check(field, "text_fields")  # Raises for a nested one, which explains the lack.
    if found := found or (choices if len(choices) == 1 else []):
        return tuple(found)
    if _needs_text(scope):
        raise UsageError(
            f"The index has {'several text fields' if texts else 'no text field'}.",
            hint=f"Give `text_fields` one or more of: {listed(choices or fields.named())}.",
        )
    return ()


def _usually_named(choices: Sequence[str]) -> list[str]:
    usual = TITLE_FIELDS | BODY_FIELDS
    at_top = [field for field in choices if field.lower() in usual]
    if any(field.lower() in BODY_FIELDS for field in at_top):
        return at_top
    return [field for field in choices if field.rpartition(".")[2].lower() in usual]
