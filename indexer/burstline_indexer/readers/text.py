"""A file's text: the only place where bytes become text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.compression import first_bytes, open_bytes
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.rows import Advance, ignore_progress

HEAD_BYTES = 64 * 2**20
_OPENING_CHARS = 2**18
_LEAST_OPENING_LINES = 4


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
