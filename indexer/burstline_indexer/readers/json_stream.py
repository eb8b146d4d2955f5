"""Walks through JSON text of any length, holding one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.limits import MAX_RECORD_CHARS, TOO_DEEP, record_too_large

_BLOCK_CHARS = 2**16
# People leave comments, code fences and trailing commas around their records.
_BETWEEN = re.compile(r"(?:[\s,\ufeff]+|(?://|```)[^\r\n]*)*+")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Unlike the fast decoder, this one takes NaN, raw tabs, and an emoji that was cut in half.
_DECODER = json.JSONDecoder(strict=False)


def decode_leniently(text: str, start: int = 0) -> tuple[Any, int]:
    """The value at `start`, and where it ends."""
    value, end = _DECODER.raw_decode(text, start)
    if _SURROGATE_ESCAPE.search(text, start, end):
        value = _DECODER.decode(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value, end


def decode_whole(text: str) -> Any:
    """Decode a small hand-written document. Its ValueError names the line and column."""
    return _DECODER.decode(text)


class JsonStream:
    def __init__(self, name: str, stream: TextIO) -> None:
        self.line = 1
        self._name = name
        self._stream = stream
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character after any spaces, commas and comments, or "" at the end."""
        while True:
            between = _BETWEEN.match(self._text, self._at)
            end = between.end() if between else self._at
            # The start of a comment may be cut off, so look well past it.
            if end + 3 < len(self._text) or not self._read_more():
                self._move_to(end)
                return self._text[end : end + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = decode_leniently(self._text, self._at)
            except RecursionError:
                raise self.error(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + 12 > len(self._text)
                if is_cut and self._read_more():
                    continue
                self._move_to(error.pos)
                raise self.error("it ends too early" if is_cut else error.msg) from None
            except ValueError:
                raise self.error("a number has too many digits") from None
            if end + 12 < len(self._text) or not self._read_more():  # A number may go on.
                self._move_to(end)
                return value

    def items(self, closer: str = "]") -> Iterator[None]:
        """Stop before each item of the list that comes next. The caller reads it."""
        self.peek()
        self._at += 1
        while (next_char := self.peek()) != closer:
            if not next_char:
                raise self.error("it ends too early")
            yield
        self._at += 1

    def keys(self) -> Iterator[str]:
        """Stop before each value of the object that comes next. The caller reads it."""
        for _ in self.items(closer="}"):
            key = self.value()
            if self.peek() != ":":
                raise self.error("a colon is missing")
            self._at += 1
            yield str(key)

    def error(self, cause: str) -> UsageError:
        return UsageError(
            f"{self._name}, line {self.line} is not JSON that can be read: {cause}.",
            hint="Mend the file there, or export it again.",
        )

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_CHARS:
            raise record_too_large(self._name, self.line)
        more = self._stream.read(max(_BLOCK_CHARS, min(held, MAX_RECORD_CHARS - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
