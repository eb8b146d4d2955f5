"""xlsx workbooks. The library holds a whole sheet in memory, so sizes are checked first."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING
from xml.parsers.expat import ExpatError

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.compression import DAMAGE, open_bytes, zipfile
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.grid import (
    OPENING_RECORDS,
    Header,
    NumberedCells,
    find_header,
    named_rows,
)
from burstline_indexer.readers.rows import Advance, InputTable, Rows
from burstline_indexer.readers.workbook_sizes import SheetSize, sheet_sizes

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_MAGIC = b"PK\x03\x04"
_BLOCK_BYTES = 2**22
_ARCHIVE_ERRORS = (*DAMAGE, ExpatError, RuntimeError, ValueError)


def workbook_tables(file: InputFile, wanted: str | None) -> list[InputTable]:
    """Every visible sheet, or the one that is named."""
    from python_calamine import SheetVisibleEnum

    _check_sizes(file)
    with _open(file) as book:
        if wanted:
            sheets = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
        else:
            shown = SheetVisibleEnum.Visible
            sheets = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        if not sheets:
            raise UsageError(
                f"{file.name} has no sheet {wanted!r}.",
                hint=f"Change `sheet` to one of {', '.join(map(repr, book.sheet_names))}.",
            )
        share = file.size // len(sheets)
        tables = []
        for sheet in sheets:
            header = find_header(list(islice(_records(book, sheet), OPENING_RECORDS)))
            read = partial(_rows, file, sheet, header, share)
            name = f"{file.name}, sheet {sheet!r}"
            tables.append(InputTable(name, f"xlsx{header.describe()}", read))
        return tables


def _rows(file: InputFile, sheet: str, header: Header, share: int, advance: Advance) -> Rows:
    with _open(file) as book:
        yield from named_rows(header, _records(book, sheet))
    advance(share)


def _records(book: "CalamineWorkbook", name: str) -> Iterator[NumberedCells]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return enumerate(sheet.iter_rows() if sheet.start else [], 1)


@contextmanager
def _open(file: InputFile) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(_content(file)) as book:
            yield book
    except CalamineError as error:
        raise _damaged(file, str(error)) from error


def _content(file: InputFile) -> io.BytesIO:
    content = io.BytesIO()
    with open_bytes(file) as stream:
        while block := stream.read(_BLOCK_BYTES):
            content.write(block)
            _check_bytes(file, content.tell())
    content.seek(0)
    return content


def _check_sizes(file: InputFile) -> None:
    try:
        with zipfile.ZipFile(_content(file)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise _damaged(file, "it is another kind of document")
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            _check_unpacked(file, unpacked_bytes)
            for sheet in sheet_sizes(archive):
                unpacked_bytes += sheet.shared_chars
                _check_unpacked(file, unpacked_bytes)
                _check_extent(file, sheet)
    except UsageError:
        raise
    except _ARCHIVE_ERRORS as error:
        raise _damaged(file, str(error)) from error


def _check_unpacked(file: InputFile, unpacked_bytes: int) -> None:
    _check_bytes(file, unpacked_bytes, ", with the text of every cell unpacked")
    limits.check_expansion(file.name, file.size, unpacked_bytes)


def _check_extent(file: InputFile, sheet: SheetSize) -> None:
    """One stray value in a far corner would make the library allocate every cell up to it."""
    allowed = max(limits.FREE_SHEET_CELLS, limits.MAX_CELLS_PER_VALUE * sheet.values)
    if sheet.rows * sheet.columns > min(limits.MAX_SHEET_CELLS, allowed):
        raise UsageError(
            f"{file.name} is past the limit on cells: a sheet with {sheet.values:,} values "
            f"reaches to row {sheet.rows:,} and column {sheet.columns:,}.",
            hint="Clear any stray cells far from the table, or save the sheet as CSV.",
        )


def _check_bytes(file: InputFile, size: int, how_counted: str = "") -> None:
    if size > limits.MAX_WORKBOOK_BYTES:
        limit = f"{limits.MAX_WORKBOOK_BYTES:,} bytes{how_counted}"
        raise UsageError(
            f"{file.name} is past the limit of {limit}.", hint="Save the sheet as CSV."
        )


def _damaged(file: InputFile, cause: str) -> UsageError:
    return UsageError(
        f"{file.name} cannot be read as an xlsx workbook: {cause}",
        hint="Save it again as xlsx or CSV.",
    )
