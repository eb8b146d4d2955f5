"""xlsx workbooks. The library holds a whole sheet in memory, so sizes are checked first."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, TYPE_CHECKING

from burstline_indexer.errors import UsageError
from burstline_indexer.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_expansion
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.grid import OPENING_RECORDS, Header, Record, find_header, named_rows
from burstline_indexer.readers.text import open_bytes
from burstline_indexer.rows import Advance, Rows, Table

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_MAGIC = b"PK\x03\x04"
_BLOCK_BYTES = 2**22
# A cell with a value. One that only has a style closes its own tag.
_CELL = re.compile(
    rb"""[<:]c\s[^<>]{0,200}?\br\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]{0,200}(?<!/)>"""
)


def workbook_tables(file: InputFile, wanted: str | None) -> list[Table]:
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
                hint=f"Give --sheet one of {', '.join(map(repr, book.sheet_names))}.",
            )
        share = file.path.stat().st_size // len(sheets)
        tables = []
        for sheet in sheets:
            header = find_header(list(islice(_records(book, sheet), OPENING_RECORDS)))
            read = partial(_rows, file, sheet, header, share)
            tables.append(Table(f"{file.name}, sheet {sheet!r}", f"xlsx{header.describe()}", read))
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
            check_expansion(file.name, file.path.stat().st_size, unpacked_bytes)
            if unpacked_bytes > MAX_WORKBOOK_BYTES:
                raise _too_large(file, f"{MAX_WORKBOOK_BYTES:,} bytes, unpacked")
            # Reading to the end also proves each stated size, by its checksum.
            for member in archive.infolist():
                with archive.open(member) as content:
                    if _extent(content) > MAX_SHEET_CELLS:
                        raise _too_large(file, f"{MAX_SHEET_CELLS:,} cells from A1 to the last")
    except UsageError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise _damaged(file, str(error)) from error


def _extent(content: IO[bytes]) -> int:
    """Rows times columns: one stray value in a far corner would make the library claim it all."""
    columns: set[bytes] = set()
    last_row, tail = 0, b""
    while block := content.read(_BLOCK_BYTES):
        if cells := _CELL.findall(tail + block):
            columns.update(letters for letters, _ in cells)
            last_row = max(last_row, *(int(digits) for _, digits in cells))
        tail = block[-500:]
    last_column = 0
    for letter in max(columns, key=lambda each: (len(each), each), default=b"").upper()[:8]:
        last_column = 26 * last_column + letter - ord("A") + 1
    return last_row * last_column


def _too_large(file: InputFile, limit: str) -> UsageError:
    return UsageError(
        f"{file.name} is past the limit of {limit}.",
        hint="Clear any stray cells far from the table, or save the sheet as CSV.",
    )


def _damaged(file: InputFile, cause: str) -> UsageError:
    return UsageError(
        f"{file.name} cannot be read as an xlsx workbook: {cause}",
        hint="Save it again as xlsx or CSV. Unpack a zip archive and give the folder.",
    )
