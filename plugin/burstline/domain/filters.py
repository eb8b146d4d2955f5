"""Filters, as they are typed and as they are stored."""

import re
from collections.abc import Mapping

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import converted
from burstline_indexer.core.values import as_list, plain_value, value_text, whole_if_integral

# Each is (field, value) for an exact value, or else (field, operator, value as it was written).
Filters = tuple[tuple[str, ...], ...]

_FILTER = re.compile(r"(.*?)(!=|[<>]=?|=)(.*)", re.DOTALL)


def parse_filters(given: object) -> Filters:
    """From texts such as FIELD=VALUE, or from a mapping of each field to its value or values."""
    if isinstance(given, Mapping):
        pairs = ((field, text) for field in given for text in _filter_texts(field, given[field]))
        return tuple(_filter(field, "=", text) for field, text in pairs)
    filters = []
    for text in converted(given, tuple[str, ...]):
        parts = _FILTER.fullmatch(text)
        field, operator, value = map(str.strip, parts.groups()) if parts else ("", "", "")
        if not field or (operator[0] in "<>" and value[:1] in "<=>"):
            raise UsageError(
                f"The filter {field + operator or text!r} is not FIELD=VALUE or a comparison.",
                hint="Write it like `filters=source=reuters`. In a shell, put one such as "
                "status>=500 in quotes.",
            )
        filters.append(_filter(field, operator, value))
    return tuple(filters)


def wildcard_pieces(written: str) -> list[str]:
    """What stands around each *. Before a *, a backslash escapes it, and two stand for one."""
    pieces = [""]
    for text, slashes, star in re.findall(r"(.*?)(?:(?<!\\)(\\*)(\*)|\Z)", written, re.DOTALL):
        pieces[-1] += text + slashes[: len(slashes) // 2]
        if len(slashes) % 2:
            pieces[-1] += star
        elif star:
            pieces.append("")
    return pieces


def filters_text(filters: Filters) -> str:
    return ", ".join(("=" if len(each) == 2 else "").join(each) for each in filters)


def scope_text(index: str, filters: Filters) -> str:
    """For a topic's name, so the same in whatever order the filters were given."""
    return ", ".join(filter(None, [index, filters_text(tuple(sorted(filters)))]))


def _filter(field: str, operator: str, value: str) -> tuple[str, ...]:
    pieces = wildcard_pieces(value)
    return (field, *pieces) if operator == "=" and len(pieces) == 1 else (field, operator, value)


def _filter_texts(field: str, given: object) -> list[str]:
    """The values as the loader stores them, where 7.0 is 7."""
    texts = []
    for value in map(plain_value, as_list(plain_value(given))):
        if isinstance(value, float):
            value = whole_if_integral(value)
        if value is None or isinstance(value, list | dict):
            raise UsageError(
                f"The filter on {field!r} holds a missing or nested value.",
                hint="Give it one value, or a flat list of values.",
            )
        texts.append(value_text(value))
    if not texts:
        raise UsageError(
            f"The filter on {field!r} has no values, so nothing could pass it.",
            hint="Give it a value, or leave the field out.",
        )
    return texts
