"""Rows: what every reader yields, whatever the format."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from datetime import date, time
from typing import Any, NamedTuple

from burstline_indexer.core.values import whole_if_integral
from burstline_indexer.readers.limits import MAX_NESTING, TOO_DEEP

FlatRow = dict[str, Any]  # Dotted names to scalars or flat lists. An empty value has no entry.


class Row(NamedTuple):
    line: int
    fields: FlatRow


class Rejected(NamedTuple):
    line: int
    reason: str
    content: object


Rows = Generator[Row | Rejected, None, None]
Advance = Callable[[int], None]  # Progress callback: takes the number of bytes just read.


def ignore_progress(amount: int) -> None:
    pass


@dataclass(frozen=True)
class InputTable:
    """A file, or a sheet of one. `read` starts from the top each time."""

    name: str
    description: str  # For the summary: the format, encoding and so on.
    read: Callable[[Advance], Rows]


def row_of(line: int, record: object) -> Row | Rejected:
    """Flatten one record. A search hit or a line of elasticdump gives its document and id."""
    if not isinstance(record, (dict, Mapping)):
        return Rejected(line, "it is not an object with named fields", str(record)[:1000])
    if isinstance(source := record.get("_source"), dict):
        record = {"_id": record.get("_id"), "_index": record.get("_index"), **source}
    fields: FlatRow = {}
    try:
        for name, value in record.items():
            _add(fields, str(name).strip(), value, 1)
    except RecursionError:
        return Rejected(line, TOO_DEEP, None)
    return Row(line, fields)


def _add(fields: FlatRow, name: str, value: Any, depth: int, in_list: bool = False) -> None:
    if isinstance(value, str):
        if not (value := value.strip()):
            return
    elif value is None:
        return
    elif isinstance(value, (list, tuple, dict)):
        if depth >= MAX_NESTING:
            raise RecursionError
        if isinstance(value, dict):
            for key, inner in value.items():
                _add(fields, f"{name}.{str(key).strip()}", inner, depth + 1, in_list)
        else:
            for inner in value:
                _add(fields, name, inner, depth + 1, in_list=True)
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


def spelling_in(fields: FlatRow, column: str) -> str | None:
    """The column's name in this row, which may write it in another letter case or lack it."""
    if column in fields:
        return column
    wanted = column.casefold()
    return next((name for name in fields if name.casefold() == wanted), None)


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)
