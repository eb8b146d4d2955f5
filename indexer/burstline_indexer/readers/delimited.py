"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.grid import (
    OPENING_RECORDS,
    NumberedCells,
    find_header,
    is_date_cell,
    named_rows,
)
from burstline_indexer.readers.rows import Advance, InputTable, Rejected, Rows
from burstline_indexer.readers.text import TextFile
from burstline_indexer.text import column_names

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_ROWS_COMPARED = 30
_Line = tuple[int, str]


def delimited_table(text: TextFile, given: str | None) -> InputTable:
    name = text.file.name
    opening = text.whole_opening()
    separator = _given_separator(given) or _stated_separator(opening)
    separator = separator or max(SEPARATORS, key=lambda each: _separator_rank(name, opening, each))
    header = find_header(_first_records(name, opening, separator))
    if len(header.names) > limits.MAX_TABLE_WIDTH:
        raise limits.too_wide(name)

    def read(advance: Advance) -> Rows:
        records = _records(name, text.lines(advance), separator, len(header.names))
        return named_rows(header, records)

    form = f"CSV with {SEPARATORS.get(separator, repr(separator))}, {text.encoding}"
    return InputTable(name, form + header.describe(), read)


def is_delimited(name: str, opening: list[_Line], is_log_line: Callable[[str], bool]) -> bool:
    """Whether the text has a familiar header over rows that fit it, or a column of dates.

    A log's own lines count as neither, since a comma may stand anywhere in them.
    """
    for separator in SEPARATORS:
        records = _first_records(name, opening, separator)
        header = find_header(records)
        rows = [(line, cells) for line, cells in records if line > header.line and cells]
        width, rows = len(header.names), rows[:_ROWS_COMPARED]
        if width > 1 and any(map(_is_familiar, header.cells)):
            text = opening[header.line - 1][1]
            fitting = sum(len(cells) > 1 and not any(cells[width:]) for _, cells in rows)
            is_trace = text.startswith(("  ", "\tat "))
            if fitting > len(rows) / 2 and not is_trace and not is_log_line(text):
                return True
        others = [cells for line, cells in rows if not is_log_line(opening[line - 1][1])]
        if sum(len(row) > 1 and any(map(is_date_cell, row)) for row in others) > len(rows) / 2:
            return True
    return _stated_separator(opening) is not None


def has_even_rows(name: str, opening: list[_Line], separator: str) -> bool:
    """Whether all rows have one length, except one that may have been cut."""
    rows = _records(name, opening, separator, None)
    widths = Counter(len(row[1]) for row in rows if not isinstance(row, Rejected) and row[1])
    return widths.total() - max(widths.values(), default=0) < 2


def _is_familiar(name: str) -> bool:
    """Any clause may have the "at" of `created_at`."""
    is_time = column_names.is_time_name(re.sub(r"\b(?:at|when)\b", "", name))
    return (is_time or column_names.is_known(name)) and "=" not in name


def _given_separator(given: str | None) -> str | None:
    if given in ("tab", "\\t"):
        return "\t"
    if given is not None and (len(given) != 1 or given in '"\r\n'):
        raise UsageError(
            f"{given!r} cannot separate cells.", hint="Change `separator` to one character, or tab."
        )
    return given


def _stated_separator(opening: list[_Line]) -> str | None:
    stated = opening and re.fullmatch(r'"?sep=([^"\r\n])"?\s*', opening[0][1], re.IGNORECASE)
    return stated[1] if stated else None


def _separator_rank(name: str, opening: list[_Line], separator: str) -> tuple[float, ...]:
    """Rank a separator by how much the text looks like a table with a header and dates."""
    records = _first_records(name, opening, separator)
    header = find_header(records)
    width = len(header.names)
    rows = [cells for line, cells in records if line > header.line and cells][:_ROWS_COMPARED]
    if width < 2:
        return (0,)
    has_dates = sum(any(map(is_date_cell, cells)) for cells in rows) > len(rows) / 2
    fitting = sum(len(cells) > 1 and not any(cells[width:]) for cells in rows) / max(len(rows), 1)
    return 1, fitting > 0.5, header.line > 0, has_dates, fitting, -header.line, width


def _first_records(name: str, opening: list[_Line], separator: str) -> list[NumberedCells]:
    records = islice(_records(name, opening, separator, None), OPENING_RECORDS)
    # One cell past the limit is enough to tell that a table is too wide.
    read = (record for record in records if not isinstance(record, Rejected))
    return [(line, cells[: limits.MAX_TABLE_WIDTH + 1]) for line, cells in read]


class _LineBuffer:
    """Feeds lines to the CSV parser, and keeps the current record's lines to reread them."""

    def __init__(self, name: str, lines: Iterable[_Line]) -> None:
        self.taken: list[_Line] = []
        self._name = name
        self._lines = iter(lines)
        self._again: deque[_Line] = deque()
        self._size = 0

    def __iter__(self) -> "_LineBuffer":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self._size = len(line[1]) + (self._size if self.taken else 0)
        self.taken.append(line)
        if self._size > limits.MAX_RECORD_CHARS:
            error = limits.record_too_large(self._name, self.taken[0][0])
            error.hint = f"Look for a quote that is never closed. {error.hint}"
            raise error
        return line[1]

    def keep_first_line(self) -> str:
        """Return the current record's first line, and queue its others to be parsed again."""
        self._again.extendleft(reversed(self.taken[1:]))
        return self.taken[0][1].rstrip("\r\n")


def _records(
    name: str, lines: Iterable[_Line], separator: str, width: int | None
) -> Iterator[NumberedCells | Rejected]:
    """Parse strictly, so that a stray quote costs at most its own line and never swallows more."""
    csv.field_size_limit(2 * limits.MAX_RECORD_CHARS)
    feed = _LineBuffer(name, lines)
    parser = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        feed.taken.clear()
        try:
            cells: list[str] | None = next(parser)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        number, first_line = feed.taken[0]
        if cells is None or (len(feed.taken) > 1 and _are_rows(feed.taken, separator, width)):
            cells = _split_leniently(feed.keep_first_line(), separator, width)
        if cells is None:
            yield Rejected(number, "its quotes do not pair up", first_line)
        elif not (first_line.startswith("```") and len(cells) == 1):
            yield number, cells


def _are_rows(lines: list[_Line], separator: str, width: int | None) -> bool:
    """Whether two stray quotes have joined whole rows. Only TSV is written without quoting."""
    if separator != "\t":
        return False
    rows = [text.split(separator) for _, text in lines]
    return all(
        _has_width(cells, width) and any(is_date_cell(cell.strip('"\r\n')) for cell in cells)
        for cells in rows
    )


def _split_leniently(line: str, separator: str, width: int | None) -> list[str] | None:
    """Split a line whose quotes are unescaped, escaped by backslash, or followed by a space."""
    bare = [re.sub(r'^\s*"(.*)"\s*$', r"\1", cell) for cell in line.split(separator)]
    attempts = [
        next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        for text in (line.replace('\\"', '""'), line)
    ]
    attempts.insert(1 if '\\"' in line else 0, bare)
    return next((cells for cells in attempts if _has_width(cells, width)), None)


def _has_width(cells: list[str], width: int | None) -> bool:
    return width is None or (len(cells) >= width and not "".join(cells[width:]).strip())
