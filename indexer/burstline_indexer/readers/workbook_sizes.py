"""How much memory a workbook would take, found without building any of it."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from typing import IO, NamedTuple
from xml.parsers import expat

from burstline_indexer.readers.compression import zipfile

_REFERENCE = re.compile(r"([A-Za-z]{1,8})(\d{1,12})")


class SheetSize(NamedTuple):
    values: int
    rows: int  # Up to the last that holds a value,
    columns: int  # and likewise.
    shared_chars: int  # The library copies a shared string into every cell that uses it.


def sheet_sizes(archive: zipfile.ZipFile) -> Iterator[SheetSize]:
    """Measure every zip member, as a sheet may have any name. This also verifies the checksums."""
    lengths = array("q")
    members = archive.infolist()
    for member in members:
        if member.filename.lower().endswith("sharedstrings.xml"):
            with archive.open(member) as content:
                both = zip_longest(lengths, _string_lengths(content), fillvalue=0)
                lengths = array("q", map(max, both))  # Of several tables, assume the longest.
    for member in members:
        with archive.open(member) as content:
            yield _SheetScanner(lengths).measure(content)
            while content.read(2**20):
                pass


def _string_lengths(content: IO[bytes]) -> "array[int]":
    lengths = array("q", [0])

    def end(name: str) -> None:
        if name == "si" or name.endswith(":si"):
            lengths.append(0)

    def text(data: str) -> None:
        lengths[-1] += len(data)

    parser = expat.ParserCreate()
    parser.buffer_text, parser.EndElementHandler, parser.CharacterDataHandler = True, end, text
    parser.ParseFile(content)
    return lengths


class _SheetScanner:
    def __init__(self, string_lengths: "array[int]") -> None:
        self._string_lengths = string_lengths
        self._values = self._rows = self._columns = self._shared_chars = 0
        self._row = self._column = 0
        self._is_shared = self._wants_number = self._is_sheet = False

    def measure(self, content: IO[bytes]) -> SheetSize:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        try:
            parser.ParseFile(content)
        except expat.ExpatError:
            # Images are not XML. A broken sheet is refused, as the library might read past this.
            if self._is_sheet:
                raise
        return SheetSize(self._values, self._rows, self._columns, self._shared_chars)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if name == "c":
            self._is_shared = attributes.get("t") == "s"
            # A cell with no reference follows the one before it.
            if found := _REFERENCE.fullmatch(attributes.get("r", "")):
                self._column, self._row = _column_number(found[1]), int(found[2])
            else:
                self._column += 1
        elif name in ("v", "is") and self._is_sheet:
            self._values += 1
            self._wants_number = self._is_shared
            self._rows, self._columns = max(self._rows, self._row), max(self._columns, self._column)
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif name == "worksheet":
            self._is_sheet = True

    def _text(self, data: str) -> None:
        if self._wants_number:
            self._wants_number = False
            with suppress(IndexError):
                self._shared_chars += self._string_lengths[int(data) if data.isdecimal() else 0]


@cache
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
