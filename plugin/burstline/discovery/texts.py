"""What discovery reads from a fetched document: its words, its names and how much is figures."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from burstline.detection.terms import Vocabulary, word_forms
from burstline.engines.base import Hit
from burstline_indexer.text.analyzer import Analyzer

_CHARS_READ = 200_000
_OPENING_WORDS = 300
_SHORT_TEXT_WORDS = 30
_CAPITALISED = re.compile(r"(?<=[^\W\d_]),?\s+([^\W\d_a-z][^\W\d_A-Z]+)")  # Inside a sentence.
_SHORT_WORD = re.compile(r"\b[A-Za-z][a-z]{2,3}\b")
_PASSAGE_WORDS = 8
_BOILERPLATE_SHARE = 0.7
_FEWEST_FOR_BOILERPLATE = 4


class ParsedText(NamedTuple):
    keys: list[str]  # Of the words, in order, the title's first.
    forms: dict[str, str]  # From each key to its readable form, without numbers and ids.
    opening: dict[str, str]  # Those of the first words.
    in_title: frozenset[str]  # Keys.
    title_length: int  # In words.
    names: frozenset[str]  # Readable forms that were written like a name.
    written_out: frozenset[str]  # Short words that the text has other than in capitals.
    figures: float  # Their share of all words.


class TextParser(Vocabulary):
    """Reads documents to their end, since the engine counted terms wherever they stand."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._read: dict[tuple[str, int], ParsedText] = {}

    def of(self, document: Hit) -> dict[str, str]:
        """Only the opening, which is enough to find near-duplicates and far quicker to compare."""
        return self.read(document).opening

    def read(self, document: Hit) -> ParsedText:
        identity = document.id, document.time_ms
        if identity not in self._read:
            body = document.text[:_CHARS_READ]
            title = self.analyzer.words(document.title)
            words = title + self.analyzer.words(body)
            keys = [key for key, _ in words]
            forms = word_forms(reversed(words))
            names = filter(str.istitle, _CAPITALISED.findall(body))
            self._read[identity] = ParsedText(
                keys,
                forms,
                {key: forms[key] for key in keys[:_OPENING_WORDS] if key in forms},
                frozenset(keys[: len(title)]),
                len(title),
                frozenset(map(str.lower, names)),
                frozenset(map(str.lower, _SHORT_WORD.findall(f"{document.title} {body}"))),
                1 - sum(map(forms.__contains__, keys)) / max(len(keys), 1),
            )
        return self._read[identity]


def are_short(texts: Sequence[ParsedText]) -> bool:
    """Whether these are posts, headlines or log lines."""
    return median(len(text.keys) for text in texts) <= _SHORT_TEXT_WORDS


def usual_form(key: str, texts: Sequence[ParsedText]) -> str:
    return Counter(text.forms[key] for text in texts if key in text.forms).most_common(1)[0][0]


def is_boilerplate(key: str, texts: Sequence[ParsedText]) -> bool:
    """Whether a word comes from a passage, such as a footer, that different documents all carry."""
    if len(texts) < _FEWEST_FOR_BOILERPLATE:
        return False
    passages: Counter[tuple[str, ...]] = Counter()
    for text in texts:
        if key in text.forms and key not in text.in_title:
            places = text.keys.index(key), len(text.keys) - 1 - text.keys[::-1].index(key)
            starts = {place - back for place in places for back in range(_PASSAGE_WORDS)}
            starts -= set(range(-_PASSAGE_WORDS, _PASSAGE_WORDS))  # The opening is no footer.
            runs = {tuple(text.keys[start : start + _PASSAGE_WORDS]) for start in starts}
            passages.update(run for run in runs if len(run) == _PASSAGE_WORDS)
    return max(passages.values(), default=0) >= _BOILERPLATE_SHARE * len(texts)
