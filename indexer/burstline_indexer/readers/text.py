"""A file's text: the only place where bytes become text."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TextIO

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.compression import BLOCK_BYTES, first_bytes, open_bytes
from burstline_indexer.readers.encodings import (
    HEAD_BYTES,
    BadBytes,
    check_encoding,
    find_bad_bytes,
    guess_encoding,
)
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.rows import Advance, ignore_progress

_OPENING_CHARS = 2**18
_LEAST_OPENING_LINES = 4


@dataclass(frozen=True)
class TextFile:
    file: InputFile
    encoding: str
    replaced: str = ""  # Describes the bad bytes that are read as U+FFFD, if there are any.
    is_encoding_given: bool = False
    overruled: str | None = None  # The wrong encoding that an index may hold its rows in.

    @contextmanager
    def open(self, advance: Advance = ignore_progress) -> Iterator[TextIO]:
        errors = "replace" if self.replaced else "strict"
        with open_bytes(self.file, advance) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, errors, newline="")
            except UnicodeError as error:
                raise self.unreadable(self.bad_bytes()) from error

    def bad_bytes(self, within: int = sys.maxsize) -> BadBytes:
        """Those of the whole file, or only of so many bytes at its start."""

        def blocks() -> Iterator[bytes]:
            with open_bytes(self.file) as stream:
                for _ in range(0, within, BLOCK_BYTES):
                    yield (block := stream.read(BLOCK_BYTES))
                    if not block:
                        return

        try:
            return find_bad_bytes(blocks(), self.encoding)
        except UnicodeError as error:  # UTF-16 without its byte-order mark.
            raise self._error(
                str(error), "Change `encoding` to name the byte order, as utf-16-le does."
            ) from error

    def unreadable(self, bad: BadBytes) -> UsageError:
        if self.is_encoding_given:
            hint = "Change `encoding`, or leave it out to have it detected."
        else:
            hint = "Give its encoding with `encoding`, such as utf-8, cp1252 or shift_jis."
        return self._error(f"it has {bad.describe()}.", hint)

    def _error(self, cause: str, hint: str) -> UsageError:
        return UsageError(f"{self.file.name} is not all {self.encoding}: {cause}", hint=hint)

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


def text_file(file: InputFile, given: str | None) -> TextFile:
    """The file in its encoding, which may leave a few bytes unread."""
    if not given and _starts_as_utf8(file):
        return TextFile(file, "utf-8")
    text = _strict_text_file(file, given)
    # A clean head is taken on trust, which saves a pass over a large file.
    if not given and not text.bad_bytes(HEAD_BYTES).count:
        return text
    bad = text.bad_bytes()
    if not bad.are_few(text.encoding):
        raise text.unreadable(bad)
    return replace(text, replaced=bad.describe()) if bad.count else text


def _starts_as_utf8(file: InputFile) -> bool:
    """Little is UTF-8 by chance, so a large file's head need only bear out its first block."""
    first = first_bytes(file, BLOCK_BYTES)
    if len(first) < BLOCK_BYTES or guess_encoding(first) != ("utf-8", None):
        return False
    bad = TextFile(file, "utf-8").bad_bytes(HEAD_BYTES)
    return not bad.count and not bad.has_shifts


def _strict_text_file(file: InputFile, given: str | None) -> TextFile:
    if given:
        check_encoding(given)
    head = b"" if given else first_bytes(file, HEAD_BYTES)
    encoding, overruled = (given, None) if given else guess_encoding(head)
    if encoding is None:
        raise UsageError(
            f"{file.name} is neither text nor Parquet nor an xlsx workbook.",
            hint="Save it as CSV, JSON, Parquet or xlsx. If it is text, give `encoding`.",
        )
    return TextFile(file, encoding, is_encoding_given=bool(given), overruled=overruled)


def read_text(file: InputFile, most_chars: int, encoding: str | None = None) -> str:
    """The whole of a small file, in whatever encoding it was saved."""
    with _strict_text_file(file, encoding).open() as stream:
        text = stream.read(most_chars + 1)
    if len(text) > most_chars:
        raise UsageError(
            f"{file.name} is past the limit of {most_chars:,} characters.",
            hint="Give a smaller file.",
        )
    return text
