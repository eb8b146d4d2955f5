"""Files, or rows from Python, to tables."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.values import plain_value
from burstline_indexer.readers.compression import first_bytes
from burstline_indexer.readers.delimited import delimited_table
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.frames import FRAME_NAME, FrameColumns
from burstline_indexer.readers.json_tables import json_lines_table, json_rows, json_table
from burstline_indexer.readers.logs.table import log_table, undated_log_table
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.parquet import PARQUET_MAGIC, parquet_table
from burstline_indexer.readers.references.table import references_table
from burstline_indexer.readers.rows import Advance, InputTable, Row, Rows, ignore_progress
from burstline_indexer.readers.text import TextFile, text_file
from burstline_indexer.readers.workbook import ZIP_MAGIC, workbook_tables

_MAGIC_BYTES = 512
_ROWS_A_STEP = 1000  # Between two reports of progress.


def tables_in(file: InputFile, options: LoadOptions) -> list[InputTable]:
    """A file's tables. The format is detected from the content, not from the file name."""
    head = first_bytes(file, _MAGIC_BYTES)
    if PARQUET_MAGIC.match(head):
        return [parquet_table(file)]
    if head.startswith(ZIP_MAGIC):
        return workbook_tables(file, options.sheet)
    text = text_file(file, options.encoding)
    note = f"; \ufffd stands for {text.replaced}" if text.replaced else ""
    table = _text_table(text, options)
    if text.overruled:
        with suppress(UsageError):  # Then no index holds it in that encoding.
            wrong = TextFile(file, text.overruled, replaced="any")
            read = partial(_with_misread, table, _text_table(wrong, options))
            table = replace(table, read=read)
    return [replace(table, description=table.description + note)]


def _with_misread(table: InputTable, wrong: InputTable, advance: Advance) -> Rows:
    """Version 0.1.0 took the first guess at an encoding. This lets its garbled rows be replaced."""
    with closing(table.read(advance)) as rows, closing(wrong.read(ignore_progress)) as others:
        for row in rows:
            other = next(others, None)
            if isinstance(row, Row) and isinstance(other, Row) and other.line == row.line:
                row = structs.replace(row, misread=other.written or other.fields)
            yield row


def _text_table(text: TextFile, options: LoadOptions) -> InputTable:
    if options.separator:
        return delimited_table(text, options.separator)
    table = references_table(text) or log_table(text, options.date_format)
    table = table or json_table(text, options) or undated_log_table(text)
    return table or delimited_table(text, None)


@contextmanager
def table_of(rows: Iterable[Mapping[str, Any]]) -> Iterator[InputTable]:
    """The rows go to a temporary file, because a column of dates is read before any is used."""
    with tempfile.TemporaryDirectory(prefix="burstline-") as folder:
        path = Path(folder, "rows")
        with path.open("w", encoding="ascii") as file:
            file.writelines(map(_line, rows))
        yield json_lines_table(TextFile(InputFile("The input", path), "ascii"))


def frame_table(frame: FrameColumns) -> InputTable:
    """Its rows pass through JSON as those of `table_of` do, and so give the same articles."""

    def read(advance: Advance) -> Rows:
        def lines() -> Iterator[tuple[int, str]]:
            for position, record in enumerate(frame.records()):
                yield position, _line(record)
                if position % _ROWS_A_STEP == _ROWS_A_STEP - 1:
                    advance(_ROWS_A_STEP)
            advance(frame.length % _ROWS_A_STEP)

        return json_rows(lines())

    return InputTable(FRAME_NAME, "data frame", read)


def _line(row: Mapping[str, Any]) -> str:
    try:
        return json.dumps(dict(row), default=plain_value) + "\n"
    except (TypeError, ValueError, RecursionError) as error:
        if isinstance(row, Mapping):  # Such as a cell that holds itself.
            hint = "Leave that column out, or turn its values into text."
            raise UsageError(f"A row holds what cannot be stored: {error}.", hint=hint) from error
        raise UsageError(
            f"A row of type {type(row).__name__} is not a dict of named values.",
            hint="Pass dicts, or a pandas or Polars frame.",
        ) from error
