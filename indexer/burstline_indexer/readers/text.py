"""A file's bytes, unpacked, and its text: the only place where bytes become text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.rows import Advance, ignore_progress

HEAD_BYTES = 64 * 2**20
_BLOCK_BYTES = 2**18
_OPENING_CHARS = 2**18
_LEAST_OPENING_LINES = 4


class _UnpackingReader(io.RawIOBase):
    """Reads a file through gzip if need be, reports progress, and enforces the size limits."""

    def __init__(self, name: str, packed: io.BufferedReader, advance: Advance) -> None:
        self._name = name
        self._packed = packed
        self._advance = advance
        self._source = gzip.GzipFile(fileobj=packed) if _is_gzip(packed) else packed
        self._packed_bytes = self._unpacked_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._source.readinto(memoryview(buffer)[:_BLOCK_BYTES])
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UsageError(
                f"{self._name} is a damaged or incomplete gzip file: {error}",
                hint="Copy or export it again, then run the same command.",
            ) from error
        self._advance(self._packed.tell() - self._packed_bytes)
        self._packed_bytes = self._packed.tell()
        self._unpacked_bytes += count
        limits.check_expansion(self._name, self._packed_bytes, self._unpacked_bytes)
        return count


@contextmanager
def open_bytes(file: InputFile, advance: Advance = ignore_progress) -> Iterator[io.BufferedReader]:
    with file.path.open("rb") as packed:
        yield io.BufferedReader(_UnpackingReader(file.name, packed, advance), _BLOCK_BYTES)


def _is_gzip(packed: io.BufferedReader) -> bool:
    return packed.peek()[:2] == b"\x1f\x8b"


def check_packed(file: InputFile) -> None:
    """Unpack a gzip file once, to find a bomb or a truncated file before anything is written."""
    with file.path.open("rb") as packed:
        if not _is_gzip(packed):
            return
    packed_bytes = file.path.stat().st_size
    # Records are lines, with either ending, or the objects of a JSON array.
    counts = dict.fromkeys((b"\n", b"\r", b"{"), 0)
    with open_bytes(file) as stream:
        while block := stream.read(_BLOCK_BYTES):
            counts = {mark: count + block.count(mark) for mark, count in counts.items()}
            limits.check_records(file.name, packed_bytes, max(counts.values()))


def first_bytes(file: InputFile, count: int) -> bytes:
    with open_bytes(file) as stream:
        return stream.read(count)


def detect_encoding(file: InputFile, given: str | None) -> str:
    if given:
        try:
            "a".encode(given)
        except (LookupError, ValueError):
            raise UsageError(
                f"There is no encoding {given!r}.",
                hint="Give `encoding` a name such as utf-8, cp1252, utf-16 or shift_jis.",
            ) from None
        return given
    import chardet

    encoding = chardet.detect(
        first_bytes(file, HEAD_BYTES),
        max_bytes=HEAD_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=False,
    )["encoding"]
    if encoding is None:
        raise UsageError(
            f"{file.name} is neither text nor an xlsx workbook.",
            hint="Save it as CSV, JSON, JSON Lines or xlsx. If it is text, give `encoding`.",
        )
    return "utf-8" if encoding == "ascii" else encoding


@dataclass(frozen=True)
class TextFile:
    file: InputFile
    encoding: str

    @contextmanager
    def open(self, advance: Advance = ignore_progress) -> Iterator[TextIO]:
        with open_bytes(self.file, advance) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, newline="")
            except UnicodeError as error:
                raise UsageError(
                    f"{self.file.name} is not all {self.encoding}: {error}",
                    hint="Give its encoding with `encoding`, such as utf-8, cp1252 or shift_jis.",
                ) from error

    def lines(self, advance: Advance = ignore_progress) -> Iterator[tuple[int, str]]:
        """Each line's number and text, with its line end."""
        with self.open(advance) as stream:
            number = 0
            while line := stream.readline(limits.MAX_RECORD_CHARS + 1):
                number += 1
                if len(line) > limits.MAX_RECORD_CHARS:
                    raise limits.record_too_large(self.file.name, number)
                # Files joined with `cat` have a byte-order mark at each seam.
                yield number, line.removeprefix("\ufeff")

    def opening(self) -> list[str]:
        """The first lines, to tell the format by. The last may be cut short."""
        with self.open() as stream:
            return io.StringIO(stream.read(_OPENING_CHARS).lstrip("\ufeff"), newline="").readlines()

    def whole_opening(self) -> list[tuple[int, str]]:
        """The first lines, numbered and complete. There are at least a few, however long."""
        lines, size = [], 0
        for number, line in self.lines():
            lines.append((number, line))
            size += len(line)
            if size >= _OPENING_CHARS and number >= _LEAST_OPENING_LINES:
                break
        return lines


def read_text(file: InputFile, most_chars: int, encoding: str | None = None) -> str:
    """The whole of a small file, in whatever encoding it was saved."""
    with TextFile(file, detect_encoding(file, encoding)).open() as stream:
        text = stream.read(most_chars + 1)
    if len(text) > most_chars:
        raise UsageError(
            f"{file.name} is past the limit of {most_chars:,} characters.",
            hint="Give a smaller file.",
        )
    return text
