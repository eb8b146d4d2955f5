"""Tables as Markdown, CSV and JSON. Whatever a cell holds stays text."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress

from burstline_indexer.core.progress import printable

# Inline markup, then what would become a link by itself, then what would open a list or a rule.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&#$@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_FORMULA_OPENERS = tuple("=+-@＝＋－＠")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Table:
    """Cells as people read them, for the terminal, Markdown and the page."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: frozenset[str] = frozenset()  # The headers of the columns that align right.

    def with_column(self, header: str, cells: Iterable[str]) -> "Table":
        rows = [[*row, cell] for row, cell in zip(self.rows, cells, strict=True)]
        return Table((*self.headers, header), rows, self.numeric)

    def without(self, header: str) -> "Table":
        kept = [name != header for name in self.headers]
        headers, *rows = (list(compress(row, kept)) for row in (self.headers, *self.rows))
        return Table(headers, rows, self.numeric)


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text).strip())
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)


def markdown_table(table: Table) -> str:
    rule = ["---:" if header in table.numeric else "---" for header in table.headers]
    header, *rows = ([markdown_text(cell) for cell in row] for row in (table.headers, *table.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def csv_text(fields: Sequence[str], records: Iterable[Mapping[str, object]]) -> str:
    """A header and one line per record. Text that a spreadsheet would run gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerow(fields)
    # Quoted, text stays one cell even where the spreadsheet splits at semicolons too.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_csv_cell(record[field]) for field in fields] for record in records)
    return out.getvalue().removesuffix("\n")


def _csv_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_OPENERS) else text


def json_text(value: object) -> str:
    """Readable in any script, with the characters that a terminal would obey escaped."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return re.sub(
        "[^\x00-\x7e]+",
        lambda run: run[0] if printable(run[0]) == run[0] else json.dumps(run[0])[1:-1],
        text,
    )


def print_data(text: str) -> None:
    """Write to stdout as UTF-8, whatever the locale: the output is meant for a file or program."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(text)
