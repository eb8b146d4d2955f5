"""CSV. Whatever a cell holds stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from burstline.report.document import SERIES_FIELDS, Report
from burstline_indexer.core.text import printable

_FORMULA_OPENERS = tuple("=+-@＝＋－＠")


def render(report: Report) -> str:
    return csv_text(report.fields, report.records())


def series_file(report: Report) -> bytes:
    """Each bucket's figures."""
    return f"{csv_text(SERIES_FIELDS, report.series())}\n".encode()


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
