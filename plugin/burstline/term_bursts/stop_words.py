"""A user's own stop words: reading them from a file's text, and matching terms against them."""

import re
from collections.abc import Iterable, Sequence

from burstline.discovery.texts import ParsedText
from burstline.term_bursts.phrases import LONGEST_PHRASE
from burstline.term_bursts.values import value_key
from burstline_indexer.text.analyzer import Analyzer

# Snowball's lists mark a comment with a bar. The sign in "c#" is none.
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|\|).*")
_ENTRY = re.compile(r'\s*"[^"]*"|[^,;\t；，、]+')


def parse_stop_words(text: str) -> list[str]:
    """Entries stand on lines, or between commas, semicolons or tabs. Quotes keep one whole."""
    cells = []
    for line in text.replace("\ufeff", "").splitlines():
        cells += _ENTRY.findall(_COMMENT.sub("", line))
    return list(filter(None, (cell.strip().strip("\"'").strip() for cell in cells)))


class StopList:
    """An entry stands for all forms of its words, in any letter case."""

    def __init__(self, entries: Iterable[str], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._values: set[str] = set()
        self._words: set[str] = set()
        self._phrases: set[str] = set()
        for entry in entries:
            self._values |= {value_key(entry), self._as_value(entry)}
            keys = [key for key, _ in analyzer.words(entry)]
            # What is longer than any phrase must be a list with spaces between its words.
            if len(keys) == 1 or len(keys) > LONGEST_PHRASE:
                self._words.update(keys)
            elif keys:
                self._phrases.add(_joined(keys))

    def has_value(self, value: str) -> bool:
        """Only a whole value matches: "learning" leaves "deep learning" in."""
        return not self._values.isdisjoint((value_key(value), self._as_value(value)))

    def has_term(self, keys: Sequence[str], texts: Sequence[ParsedText]) -> bool:
        """Whether the term holds an entry, or these texts mostly use it as a part of one."""
        term = _joined(keys)
        if not self._words.isdisjoint(keys) or any(phrase in term for phrase in self._phrases):
            return True
        around = [phrase for phrase in self._phrases if term in phrase]
        text = _joined(key for text in texts for key in text.keys) if around else ""
        return 2 * sum(map(text.count, around)) > text.count(term)

    def _as_value(self, text: str) -> str:
        return _joined(key or form for key, form in self._analyzer.tokens(text) if form) or text


def _joined(keys: Iterable[str]) -> str:
    """With spaces of its own around each word, so that a search finds only whole ones."""
    return "".join(f" {key} " for key in keys)
