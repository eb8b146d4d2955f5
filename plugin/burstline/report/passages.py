"""Outside text in which some words are marked, and which may lead to an article."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\\x00-\x1f][^\x00-\x1f\ud800-\udfff]*", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


@dataclass(frozen=True)
class Passage:
    pieces: tuple[Piece, ...] = ()
    link: str = ""  # From `web_link`.

    def __str__(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def __len__(self) -> int:
        return len(str(self))

    @property
    def has_marks(self) -> bool:
        return any(piece.is_marked for piece in self.pieces)


def marked(text: str, marks: Iterable[tuple[int, int]] = (), link: str = "") -> Passage:
    """On one line. The marks are offsets, which may overlap or reach past the text."""
    inside = {at for start, end in marks for at in range(max(start, 0), min(end, len(text)))}
    characters = [
        (" " if character.isspace() else character, at in inside)
        for at, character in enumerate(text.rstrip())
        if not character.isspace() or (at and not text[at - 1].isspace())
    ]
    runs = groupby(characters, key=lambda pair: pair[1])
    return Passage(tuple(Piece("".join(c for c, _ in run), on) for on, run in runs), link)


def web_link(url: str | None) -> str:
    """An http(s) address with no character that could end a link, or else nothing."""
    address = (url or "").strip()
    return quote(address, safe="%/:?#@!$&+,;=") if _WEB_ADDRESS.fullmatch(address) else ""
