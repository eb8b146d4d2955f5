"""xlsx workbooks. The library holds a whole sheet in memory, so sizes are checked first."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING
from xml.parsers.expat import ExpatError

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.grid import OPENING_RECORDS, Header, Record, find_header, named_rows
from burstline_indexer.readers.limits import (
    FREE_SHEET_CELLS,
    MAX_CELLS_PER_VALUE,
    MAX_SHEET_CELLS,
    MAX_WORKBOOK_BYTES,
    check_expansion,
)
from burstline_indexer.readers.rows import Advance, InputTable, Rows
from burstline_indexer.readers.text import open_bytes
from burstline_indexer.readers.workbook_sizes import SheetSize, sheet_sizes

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_MAGIC = b"PK\x03\x04"
_BLOCK_BYTES = 2**22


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
                hint=f"Give `sheet` one of {', '.join(map(repr, book.sheet_names))}.",
            )
        share = file.path.stat().st_size // len(sheets)
        tables = []
        for sheet in sheets:
            header = find_header(list(islice(_records(book, sheet), OPENING_RECORDS)))
            read = partial(_rows, file, sheet, header, share)
            tables.append(
                InputTable(f"{file.name}, sheet {sheet!r}", f"xlsx{header.describe()}", read)
            )
        return tables


def _rows(file: InputFile, sheet: str, header: Header, share: int, advance: Advance) -> Rows:
    with _open(file) as book:
        yield from named_rows(header, _records(book, sheet))
    advance(share)


def _records(book: "CalamineWorkbook", name: str) -> Iterator[Record]:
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
            if content.write(block) and content.tell() > MAX_WORKBOOK_BYTES:
                raise _too_large(file, f"{MAX_WORKBOOK_BYTES:,} bytes")
    content.seek(0)
    return content


def _check_sizes(file: InputFile) -> None:
    try:
        with zipfile.ZipFile(_content(file)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise _damaged(file, "it is another kind of zip archive")
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            _check_unpacked(file, unpacked_bytes)
            for sheet in sheet_sizes(archive):
                unpacked_bytes += sheet.shared_chars
                _check_unpacked(file, unpacked_bytes)
                _check_extent(file, sheet)
    except UsageError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ExpatError,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise _damaged(file, str(error)) from error


def _check_unpacked(file: InputFile, unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_WORKBOOK_BYTES:
        raise _too_large(
            file, f"{MAX_WORKBOOK_BYTES:,} bytes, with the text of every cell unpacked"
        )
    check_expansion(file.name, file.path.stat().st_size, unpacked_bytes)


def _check_extent(file: InputFile, sheet: SheetSize) -> None:
    """One stray value in a far corner would make the library claim every cell up to it."""
    cells = sheet.rows * sheet.columns
    if cells > min(MAX_SHEET_CELLS, max(FREE_SHEET_CELLS, MAX_CELLS_PER_VALUE * sheet.values)):
        raise UsageError(
            f"{file.name} is past the limit on cells: a sheet with {sheet.values:,} values "
            f"reaches to row {sheet.rows:,} and column {sheet.columns:,}.",
            hint="Clear any stray cells far from the table, or save the sheet as CSV.",
        )


def _too_large(file: InputFile, limit: str) -> UsageError:
    return UsageError(f"{file.name} is past the limit of {limit}.", hint="Save the sheet as CSV.")


def _damaged(file: InputFile, cause: str) -> UsageError:
    return UsageError(
        f"{file.name} cannot be read as an xlsx workbook: {cause}",
        hint="Save it again as xlsx or CSV. Unpack a zip archive and give the folder.",
    )
