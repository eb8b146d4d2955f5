"""Splits a title or body as a server's standard analyzer does, so that both find the same.

These are the word boundaries of Unicode's UAX #29. tantivy's regex tokenizer would take longer over
them than its writer takes over all else, so they are found for many texts at once, in arrays.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

_Kinds = NDArray[np.uint16]  # For each character, a sum of the bits below.

# Two neighbours that share one of these bits are in one word.
_ALPHANUMERIC, _KATAKANA, _SOUTHEAST_ASIAN = 1, 2, 4
_JOINS = _ALPHANUMERIC | _KATAKANA | _SOUTHEAST_ASIAN
_IDEOGRAPH = 8  # A word by itself.
_IN_WORD = _JOINS | _IDEOGRAPH
_LETTER, _DIGIT = 16, 32
_MID_SHIFT = 2
_MID_LETTER, _MID_DIGIT = _LETTER << _MID_SHIFT, _DIGIT << _MID_SHIFT  # As in o'brien and 3,000.
_CONNECTOR, _MARK, _UNKNOWN = 256, 512, 1024

# A character that is in two of these classes is of the later one.
_CLASSES = {
    r"\p{Han}\p{Hiragana}\p{Extended_Pictographic}": _IDEOGRAPH,
    r"\p{wb=Extend}\p{wb=Format}\p{wb=ZWJ}": _MARK,
    r"\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}&&\p{L}": _SOUTHEAST_ASIAN,
    r"\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}&&\p{M}": _SOUTHEAST_ASIAN | _MARK,
    r"\p{wb=ALetter}\p{wb=Hebrew_Letter}": _ALPHANUMERIC | _LETTER,
    r"\p{wb=Numeric}": _ALPHANUMERIC | _DIGIT,
    r"\p{wb=Katakana}": _KATAKANA,
    r"\p{wb=ExtendNumLet}": _ALPHANUMERIC | _KATAKANA | _CONNECTOR,
    r"\p{wb=MidLetter}": _MID_LETTER,
    r"\p{wb=MidNum}": _MID_DIGIT,
    r"\p{wb=MidNumLet}\p{wb=Single_Quote}": _MID_LETTER | _MID_DIGIT,
}
_SPACE, _LINE_END = ord(" "), ord("\n")


class WordSplitter:
    """Safe to share between threads."""

    def __init__(self) -> None:
        # What the index makes of a text that is `spaced`.
        self.tokenizer = (
            TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.lowercase()).build()
        )
        # Python has no table of these properties, so tantivy is asked about each new character.
        self._finders = [
            (TextAnalyzerBuilder(Tokenizer.regex(f"[{members}]")).build(), kind)
            for members, kind in _CLASSES.items()
        ]
        self._kinds = np.full(0x110000, _UNKNOWN, np.uint16)

    def analyze(self, text: str) -> list[str]:
        """The words as they are indexed."""
        return self.tokenizer.analyze(self.spaced([text])[0])

    def spaced(self, texts: Sequence[str]) -> list[str]:
        """Each text with spaces between its words, and nothing else there."""
        whole = " ".join(["", *texts, ""])
        points = np.frombuffer(whole.encode("utf-32-le", "replace"), "<u4")
        kinds, held_marks = _in_context(self._kinds_of(points))
        is_kept = kinds & _IN_WORD != 0
        touches = is_kept[:-1] & is_kept[1:] & (kinds[:-1] & kinds[1:] & _JOINS == 0)
        touches[held_marks - 1] = False
        points = (points - _SPACE) * is_kept + _SPACE  # Several times as quick as `np.where`.
        points[np.cumsum([len(text) + 1 for text in texts], dtype=np.intp)] = _LINE_END
        points = np.insert(points, np.flatnonzero(touches) + 1, _SPACE)
        return str(points.astype("<u4", copy=False).data, "utf-32-le").split("\n")[:-1]

    def _kinds_of(self, points: NDArray[np.uint32]) -> _Kinds:
        kinds = self._kinds.take(points)
        if kinds.max() < _UNKNOWN:
            return kinds
        is_new = kinds == _UNKNOWN
        new = np.flatnonzero(np.bincount(points[is_new]))
        characters, found = "".join(map(chr, new.tolist())), np.zeros(len(new), np.uint16)
        for finder, kind in self._finders:
            found[new.searchsorted(list(map(ord, finder.analyze(characters))))] = kind
        self._kinds[new] = found
        kinds[is_new] = self._kinds[points[is_new]]
        return kinds


@cache
def written_words() -> WordSplitter:
    return WordSplitter()


def _in_context(kinds: _Kinds) -> tuple[_Kinds, NDArray[np.intp]]:
    """The kinds as their neighbours decide them, and where a mark belongs to the word before it."""
    marks = np.flatnonzero(kinds >= _MARK)
    bases = np.delete(kinds, marks) if len(marks) else kinds
    bases[1:-1] |= bases[:-2] & bases[1:-1] >> _MID_SHIFT & bases[2:] & (_LETTER | _DIGIT) != 0
    _drop_bare_connectors(bases)
    if not len(marks):
        return bases, marks
    after = marks - np.arange(len(marks))
    carriers = bases[after - 1]
    is_held = carriers & (_IN_WORD ^ _SOUTHEAST_ASIAN) != 0
    return np.insert(bases, after, np.where(is_held, carriers, kinds[marks])), marks[is_held]


def _drop_bare_connectors(kinds: _Kinds) -> None:
    """A run of underscores is no word by itself."""
    places = np.flatnonzero(kinds >= _CONNECTOR)
    firsts, lasts = places[kinds[places - 1] < _CONNECTOR], places[kinds[places + 1] < _CONNECTOR]
    is_bare = (kinds[firsts - 1] | kinds[lasts + 1]) & (_ALPHANUMERIC | _KATAKANA) == 0
    kinds[places[is_bare.repeat(lasts - firsts + 1)]] = 0
