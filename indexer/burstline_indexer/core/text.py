"""Small pieces of wording, and the guard that keeps outside text inert."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, the bidirectional overrides that can reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _UNPRINTABLE.sub(
        lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text
    )


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def first_of(names: Sequence[str], most: int) -> str:
    """The first names between commas, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def listed(names: Iterable[str]) -> str:
    return first_of(sorted(names), 12)


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def unicode_forms(text: str) -> list[str]:
    """An é may be one character or two, depending on the keyboard and on who made the index."""
    composed, decomposed = unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)
    return list(dict.fromkeys([text, composed, decomposed]))
