"""How wide text will be. Vega does not wrap it, and margins come first. By Helvetica's widths."""

import re
import unicodedata
from functools import cache

from burstline_indexer.core.text import printable

_EM_WIDTHS = {
    **dict.fromkeys("ijl'’|", 0.23),
    **dict.fromkeys(" ftI.,:;!/[]", 0.28),
    **dict.fromkeys('r()-"“”', 0.34),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("wCDGHNOQRU", 0.76),
    **dict.fromkeys("mM%", 0.86),
    **dict.fromkeys("W@…—", 1.0),
}
_BOLD = 1.08


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


@cache
def _em(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    usual = 1 if is_wide(character) else 0.68 if character.isupper() else 0.56
    return _EM_WIDTHS.get(character, usual if character.isascii() else max(usual, 0.62))


def text_px(text: str, size_px: float = 12, *, bold: bool = False) -> float:
    return sum(map(_em, printable(text))) * size_px * (_BOLD if bold else 1)


def halved(text: str, room_px: float, size_px: float) -> list[str]:
    """On one line or, if that is too long, on the two that are most alike in length."""
    words = text.split()
    if text_px(text, size_px) <= room_px or len(words) < 2:
        return [text]
    halves = ([" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words)))
    return min(halves, key=lambda lines: max(map(text_px, lines)))


def wrapped(text: str, room_px: float, size_px: float, *, bold: bool = False) -> list[str]:
    """Lines break at spaces, beside wide characters, and inside a word that fills a line."""
    lines, used_px = [""], 0.0
    for word in re.findall(r"\S+|\s", " ".join(text.split())):
        is_whole = text_px(word, size_px, bold=bold) <= room_px and not any(map(is_wide, word))
        for part in [word] if is_whole else word:
            width_px = text_px(part, size_px, bold=bold)
            if used_px + width_px > room_px and part not in " 、。」）":
                lines.append("")
                used_px = 0
            lines[-1] += part
            used_px += width_px
    return [line.strip() for line in lines if line.strip()]
