"""Rows of cells, from CSV or a sheet, to named fields: finds the header under any title rows."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import msgspec

from burstline_indexer.dates.columns import is_spelt_date
from burstline_indexer.dates.values import number_in
from burstline_indexer.readers.rows import Rejected, Rows, row_of
from burstline_indexer.text import column_names

NumberedCells = tuple[int, Sequence[object]]  # A record's first line number, and its cells.

OPENING_RECORDS = 100
_LAST_HEADER_RECORD = 50
_PYTHON_LIST = re.compile(r"\['[^'\\]*'(?:, ?'[^'\\]*')*\]")


@dataclass(frozen=True)
class Header:
    line: int  # 0 when the table has none.
    cells: tuple[str, ...]
    names: tuple[str, ...]

    def describe(self) -> str:
        return {0: ", no header", 1: ""}.get(self.line, f", header on line {self.line}")


def find_header(records: Sequence[NumberedCells]) -> Header:
    """The well-filled row above the data that has the most known column names."""
    rows = [(line, cells) for line, cells in records if _filled(cells)]
    if not rows:
        return Header(0, (), ())
    usual = statistics.median_low(len(_filled(cells)) for _, cells in rows[len(rows) // 2 :])
    best: NumberedCells | None = None
    best_rank = 0, 0  # Its known names, and its filled cells.
    data_rows = 0
    for line, cells in rows[:_LAST_HEADER_RECORD]:
        filled = _filled(cells)
        if len(filled) < min(usual, max(2, 0.6 * usual)):
            continue
        known = sum(isinstance(cell, str) and column_names.is_known(cell) for cell in filled)
        names_time = any(column_names.is_time_name(str(cell)) for cell in filled)
        has_number = any(number_in(_text(cell)) is not None for cell in filled)
        if any(map(is_date_cell, filled)) or (has_number and not names_time):
            # In a narrow table, "Exported,2024-03-01" looks like data too.
            data_rows += len(filled) >= usual
            if best_rank[0] > 1:
                break
        elif (known > 1 and names_time) or not data_rows:
            rank = known, len(filled)
            if rank > best_rank:
                best, best_rank = (line, cells), rank
    if best is None:
        width = max(len(cells) for _, cells in rows)
        return Header(0, (), _names([""] * width))
    line, cells = best
    texts = tuple(_text(cell) for cell in cells)
    return Header(line, texts, _names(texts))


def is_date_cell(cell: object) -> bool:
    return isinstance(cell, date) or (isinstance(cell, str) and is_spelt_date(cell.strip()))


def named_rows(header: Header, records: Iterable[NumberedCells | Rejected]) -> Rows:
    # Kibana writes "-" for no value.
    no_value = ("-", "(empty)") if {"@timestamp", "_id"} & set(header.names) else ()
    width = len(header.names)
    for record in records:
        if record[0] <= header.line:
            continue
        if isinstance(record, Rejected):
            yield record
            continue
        line, cells = record
        if len(cells) > width and _filled(cells[width:]):
            reason = f"it has {len(cells)} cells under {width} column names; is a quote missing?"
            yield Rejected(line, reason, cells)
        elif not _repeats(header, cells):
            values = {
                name: _unpacked(cell) if isinstance(cell, str) and cell[:1] == "[" else cell
                for name, cell in zip(header.names, cells, strict=False)
                if cell not in no_value
            }
            row = row_of(line, values)
            if isinstance(row, Rejected) or row.fields:
                yield row


def _repeats(header: Header, cells: Sequence[object]) -> bool:
    """Whether a row repeats the header, as happens in concatenated files."""
    return (
        bool(cells and header.cells)
        and _text(cells[0]) == header.cells[0]
        and tuple(map(_text, cells)) == header.cells
    )


def _unpacked(cell: str) -> object:
    """The list that Kibana or pandas wrote into one cell, or else the cell as it is."""
    if _PYTHON_LIST.fullmatch(cell):
        return re.findall("'([^']*)'", cell)
    try:
        return msgspec.json.decode(cell, type=list[str])
    except msgspec.DecodeError:
        return cell


def _names(cells: Sequence[str]) -> tuple[str, ...]:
    """Every column gets a name of its own, so that none overwrites another."""
    names: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for position, cell in enumerate(cells, 1):
        name = base = " ".join(cell.split()) or f"column_{position}"
        while name in names:
            uses[base] += 1
            name = f"{base}_{uses[base] + 1}"
        names[name] = None
    return tuple(names)


def _filled(cells: Sequence[object]) -> list[object]:
    return [cell for cell in cells if _text(cell)]


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
