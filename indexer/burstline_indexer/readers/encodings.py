"""Which encoding a file is in, and which of its bytes do not fit that."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import counted

HEAD_BYTES = 64 * 2**20
_NON_LATIN_CODE_PAGES = (
    "cp874", "tis-620", "cp1251", "koi8-r", "koi8-u", "cp1253", "cp1255", "cp1256",
)  # fmt: skip
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# chardet takes a log with colours, or with the zeros that truncation leaves, for binary.
_NOT_TEXT = re.compile(rb"\x1b\[[\d;]{0,40}[A-Za-z]|\A\x00{16,}")
_RUNS_COMPARED = 2000
_SAMPLE_BYTES = 2**18
_GOOD_CHARS_PER_SLIP = 50


@dataclass
class BadBytes:
    """The places where a text is not in its encoding."""

    count: int = 0
    first: str = ""  # Such as "byte \xc3 on line 7".
    good_chars: int = 0  # Those that are not ASCII, and were read.
    all_chars: int = 0
    has_shifts: bool = False  # As ISO-2022 has, whose bytes are all ASCII.

    def are_few(self, encoding: str) -> bool:
        """Whether they are slips in the file, and no sign of another encoding."""
        # Little is UTF-8 by chance, while a code page reads nearly any bytes.
        is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
        most = self.good_chars - 1 if is_utf8 else self.good_chars / _GOOD_CHARS_PER_SLIP
        return self.count <= max(most, 1 + self.all_chars / 1e6)

    def describe(self) -> str:
        return f"{counted(self.count, 'bad character')}, starting with {self.first}"


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
        codecs.getincrementaldecoder(name)("replace").decode(b"a")
    except (LookupError, ValueError):
        raise UsageError(
            f"There is no encoding {name!r}.",
            hint="Change `encoding` to a name such as utf-8, cp1252, utf-16 or shift_jis.",
        ) from None


def guess_encoding(head: bytes) -> tuple[str | None, str | None]:
    """The encoding, or None if it is not text; and any first guess that it overrules."""
    if b"\x1b[" in head or head.startswith(bytes(16)):
        head = _NOT_TEXT.sub(b"", head)
    encoding = _chardet(head)
    if encoding is None or encoding.lower().startswith("utf"):
        return encoding, None
    if encoding == "ascii":
        return "utf-8", None
    # For one bad byte, chardet gives up the right encoding for a code page that reads anything.
    as_utf8 = _bad_bytes_in(head, "utf-8")
    if as_utf8.count < as_utf8.good_chars:
        return "utf-8", encoding
    if not _is_east_asian(encoding):
        lines = [line for line in head[:_SAMPLE_BYTES].splitlines(True) if not line.isascii()]
        for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
            if (other := _chardet(b"".join(half))) and _is_east_asian(other):
                bad = _bad_bytes_in(head, other)
                if 0 < bad.count <= bad.good_chars / _GOOD_CHARS_PER_SLIP:
                    return other, encoding
    if codecs.lookup(encoding).name in _NON_LATIN_CODE_PAGES and _is_latin(head):
        return _chardet(head, _NON_LATIN_CODE_PAGES), encoding
    return encoding, None


def _chardet(content: bytes, excluded: tuple[str, ...] | None = None) -> str | None:
    import chardet

    return chardet.detect(
        content,
        max_bytes=HEAD_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=False,
        exclude_encodings=excluded,
    )["encoding"]


def _is_east_asian(encoding: str) -> bool:
    return bool("山".encode(encoding, "ignore")) and not encoding.lower().startswith("utf")


def _bad_bytes_in(head: bytes, encoding: str) -> BadBytes:
    starts = range(0, len(head), _SAMPLE_BYTES)
    return find_bad_bytes((head[at : at + _SAMPLE_BYTES] for at in starts), encoding)


def _is_latin(head: bytes) -> bool:
    """Thai or Cyrillic bytes form words of their own; these mostly sit in Latin words."""
    runs = [run.span() for run in islice(_HIGH_BYTES.finditer(head), _RUNS_COMPARED)]
    inside = sum(
        end - start <= 3 and (head[start - 1 : start].isalpha() or head[end : end + 1].isalpha())
        for start, end in runs
    )
    return inside > len(runs) / 2


def find_bad_bytes(blocks: Iterable[bytes], encoding: str) -> BadBytes:
    """An empty block marks the end of the file, where a character may be cut short."""
    bad, line = BadBytes(), 1
    make_decoder = codecs.getincrementaldecoder(encoding)
    decoder = make_decoder("replace")

    def again(block: bytes, state: tuple[bytes, int], errors: str) -> str:
        other = make_decoder(errors)
        other.setstate(state)
        return other.decode(block, final=not block)

    for block in blocks:
        state = decoder.getstate()
        text = decoder.decode(block, final=not block)
        # The file may hold replacement characters of its own.
        count = len(text) - len(again(block, state, "ignore")) if "\ufffd" in text else 0
        if count and not bad.count:
            escaped = again(block, state, "backslashreplace")
            at = next(n for n, char in enumerate(text) if char != escaped[n])
            bad.first = f"byte {escaped[at : at + 4]} on line {line + _line_ends(text[:at])}"
        bad.count += count
        bad.good_chars += len(text) - len(text.encode("ascii", "ignore")) - count
        bad.all_chars += len(text)
        bad.has_shifts |= "\x1b" in text and "\x1b$" in text
        line += 0 if bad.count else _line_ends(text)
    return bad


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
