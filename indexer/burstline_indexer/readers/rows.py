"""Rows: what every reader yields, whatever the format."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, NamedTuple

from msgspec import Struct

from burstline_indexer.core.values import whole_if_integral
from burstline_indexer.readers import journald, json_values, mojibake
from burstline_indexer.readers.limits import MAX_NESTING, TOO_DEEP

FlatRow = dict[str, Any]  # Dotted names to scalars or flat lists. An empty value has no entry.
_Encoded = dict[str, Any]


class Row(Struct, frozen=True):  # Several times as quick to make as a named tuple.
    line: int
    fields: FlatRow
    # The cells as the file has them, if `fields` differs. Ids are made from these, so that they
    # stay the same however the cells are read.
    written: FlatRow | None = None
    is_repaired: bool = False  # Some of its text was encoded twice.
    misread: FlatRow | None = None  # Its cells in a wrong encoding, as an index may hold them.

    def adding(self, more: FlatRow) -> "Row":
        """With further fields, where it has none of their names."""
        fields = self.fields | more | self.fields
        written = self.fields if self.written is None else self.written
        return Row(self.line, fields, written, self.is_repaired)


class Rejected(NamedTuple):
    line: int
    reason: str
    content: object


Rows = Generator[Row | Rejected, None, None]
Advance = Callable[[int], None]  # Progress callback: takes the number of bytes just read.


def ignore_progress(amount: int) -> None:
    pass


class KnownColumns(NamedTuple):
    """The roles of columns that a reader names itself."""

    time: str
    title: str | None
    body: str
    no_time: tuple[str, str]  # What a file lacks if no row has a time, and a hint.


@dataclass(frozen=True)
class InputTable:
    """A file, or a sheet of one. `read` starts from the top each time."""

    name: str
    description: str  # For the summary: the format, encoding and so on.
    read: Callable[[Advance], Rows]
    known: KnownColumns | None = field(default=None, kw_only=True)


def row_of(line: int, record: object) -> Row | Rejected:
    """Flatten one record. A search hit or a line of elasticdump gives its document and id."""
    row = _flattened(line, record)
    if isinstance(row, Row) and mojibake.may_be_garbled(row.fields.values()):
        # From the record, since stripping a cell may take the last byte of a character.
        mended = _flattened(line, mojibake.repaired(record))
        if isinstance(mended, Row) and mended.fields != row.fields:
            return Row(line, mended.fields, row.written or row.fields, is_repaired=True)
    return row


def _flattened(line: int, record: object) -> Row | Rejected:
    if not isinstance(record, (dict, Mapping)):
        return Rejected(line, "it is not an object with named fields", str(record)[:1000])
    if isinstance(source := record.get("_source"), dict):
        record = {"_id": record.get("_id"), "_index": record.get("_index"), **source}
    fields: FlatRow = {}
    encoded: _Encoded = {}
    try:
        _add_members(fields, "", record, 1, encoded)
        row = Row(line, _with_decoded(fields, encoded), fields) if encoded else Row(line, fields)
    except RecursionError:
        return Rejected(line, TOO_DEEP, None)
    return row.adding(journald.usual_fields(row.fields)) if journald.TIME in fields else row


def _with_decoded(written: FlatRow, encoded: _Encoded) -> FlatRow:
    fields = dict(written)
    for name, value in encoded.items():
        if (plain := json_values.decoded(name, value)) is not None:
            parts: FlatRow = {}
            _add(parts, name, value, 1, None)
            for column in parts:
                if json_values.is_replaced(column, name, plain):
                    fields.pop(column, None)
            for column, each in plain.items():
                _add(fields, column, each, 1, None)
    return fields


def _add_members(
    fields: FlatRow,
    prefix: str,
    members: Mapping[Any, Any],
    depth: int,
    encoded: _Encoded | None,
    in_list: bool = False,
) -> None:
    for key, value in members.items():
        name, kind = prefix + (key if type(key) is str else str(key)).strip(), type(value)
        # Most cells are plain, and a call for each would slow every load.
        if (kind is not str and kind is not int) or in_list or name in fields:
            if value is not None and (kind is not list or value):
                _add(fields, name, value, depth, encoded, in_list)
        elif kind is int or (value := value.strip()):
            fields[name] = value


def _add(
    fields: FlatRow,
    name: str,
    value: Any,
    depth: int,
    encoded: _Encoded | None,
    in_list: bool = False,
) -> None:
    """`encoded` gathers the values that `json_values` may decode."""
    if isinstance(value, str):
        if not (value := value.strip()):
            return
    elif value is None:
        return
    elif isinstance(value, (list, tuple, dict)):
        if depth >= MAX_NESTING:
            raise RecursionError
        if encoded is not None and json_values.may_be_encoded(name, value):
            encoded[name], encoded = value, None
        if isinstance(value, dict):
            _add_members(fields, f"{name}.", value, depth + 1, encoded, in_list)
        else:
            _add_items(fields, name, value, depth + 1)
        return
    elif isinstance(value, float):
        if (value := whole_if_integral(value)) is None:
            return
    elif not isinstance(value, (int, date, time)):
        value = str(value)
    if name not in fields:
        fields[name] = [value] if in_list else value
    elif isinstance(fields[name], list):
        fields[name].append(value)
    else:
        fields[name] = [fields[name], value]


def _add_items(fields: FlatRow, name: str, items: Sequence[Any], depth: int) -> None:
    for item in items:
        if type(item) is not str or type(held := fields.get(name)) is not list:
            _add(fields, name, item, depth, None, True)
        elif item := item.strip():
            held.append(item)


def spelling_in(fields: FlatRow, column: str) -> str | None:
    """The column's name in this row, which may write it in another letter case or lack it."""
    if column in fields:
        return column
    wanted = column.casefold()
    return next((name for name in fields if name.casefold() == wanted), None)


def text_of(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)
