"""Walks through JSON text of any length, holding one record at a time."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.limits import (
    MAX_NESTING,
    MAX_RECORD_CHARS,
    TOO_DEEP,
    record_too_large,
)

_BLOCK_CHARS = 2**16
# People leave comments, code fences and trailing commas around their records.
_BETWEEN = re.compile(r"(?:[\s,;\ufeff]+|(?://|```)[^\r\n]*)*+")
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


class BrokenJsonError(UsageError):
    def __init__(self, name: str, line: int, cause: str) -> None:
        super().__init__(
            f"{name}, line {line} is not JSON that can be read: {cause}.",
            hint="Mend the file there, or export it again.",
        )
        self.cause = cause


@dataclass(frozen=True)
class LongObject:
    """An object that is read as it is gone through, once."""

    members: Iterator[tuple[str, Any]]

    def items(self) -> Iterator[tuple[str, Any]]:
        return self.members


class JsonStream:
    def __init__(self, name: str, read: Callable[[int], str], line: int = 1) -> None:
        self.line = line
        self._name = name
        self._read = read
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

    def skip(self, pattern: re.Pattern[str]) -> None:
        """Move past the pattern, if it comes next."""
        self.peek()
        if found := pattern.match(self._text, self._at):
            self._move_to(found.end())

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

    def lazy_value(self, depth: int = 0) -> Any:
        """The next value. A long object comes as a `LongObject`, and a long list as an iterator."""
        opener = self.peek()
        if opener not in ("{", "["):
            return self.value()
        if depth > MAX_NESTING:
            raise self.error(TOO_DEEP)
        if len(self._text) - self._at < _BLOCK_CHARS:  # So that a short value is never lazy.
            self._read_more()
        try:
            value, end = decode_leniently(self._text, self._at)
        except RecursionError:
            raise self.error(TOO_DEEP) from None
        except ValueError:  # It goes on past the text at hand. If it is broken, a part will say so.
            return LongObject(self._members(depth)) if opener == "{" else self._elements(depth)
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

    def error(self, cause: str) -> BrokenJsonError:
        return BrokenJsonError(self._name, self.line, cause)

    def _members(self, depth: int) -> Iterator[tuple[str, Any]]:
        for key in self.keys():
            yield key, (value := self.lazy_value(depth + 1))
            pass_over(value)

    def _elements(self, depth: int) -> Iterator[Any]:
        for _ in self.items():
            yield (value := self.lazy_value(depth + 1))
            pass_over(value)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_CHARS:
            raise record_too_large(self._name, self.line)
        more = self._read(max(_BLOCK_CHARS, min(held, MAX_RECORD_CHARS - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def pass_over(value: Any) -> None:
    """Read what is left of a lazy value, and keep none of it."""
    rest = value.items() if isinstance(value, LongObject) else value
    if isinstance(rest, Iterator):
        for _ in rest:
            pass


def line_streams(name: str, text: TextIO) -> Iterator[JsonStream]:
    """A stream for each line, however long, so that a broken line spoils no other."""
    number, ahead, has_ended = 0, text.readline(_BLOCK_CHARS), False

    def read(_: int) -> str:
        nonlocal ahead, has_ended
        if has_ended:
            return ""
        part, ahead = ahead, text.readline(_BLOCK_CHARS)
        has_ended = not part or (part.endswith(("\n", "\r")) and part[-1] + ahead != "\r\n")
        return part.rstrip("\r\n")

    while ahead:
        number, has_ended = number + 1, False
        if not ahead.lstrip().startswith("#"):
            yield JsonStream(name, read, number)
        while not has_ended:
            read(0)
