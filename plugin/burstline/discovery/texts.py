"""What discovery reads from a fetched document: its words, its names and how much is figures."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from burstline.detection.terms import Vocabulary, word_forms
from burstline.discovery.settings import StorySettings
from burstline.engines.base import Hit
from burstline_indexer.text.analyzer import Analyzer

_CHARS_READ, _OPENING_WORDS = 200_000, 300  # Limits on work.
_CAPITALISED = re.compile(r"(?<=[^\W\d_]),?\s+([^\W\d_a-z][^\W\d_A-Z]+)")  # Inside a sentence.
_WRITTEN_OUT = re.compile(r"[A-Za-z][a-z]+")


class ParsedText(NamedTuple):
    keys: list[str]  # Of the words, in order, the title's first.
    forms: dict[str, str]  # From each key to its readable form, without numbers and ids.
    opening: dict[str, str]  # Those of the first words.
    in_title: frozenset[str]  # Keys.
    names: frozenset[str]  # Readable forms that were written like a name.
    written_out: frozenset[str]  # Words that the text has other than in capitals.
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
                frozenset(map(str.lower, names)),
                frozenset(map(str.lower, _WRITTEN_OUT.findall(f"{document.title} {body}"))),
                1 - sum(map(forms.__contains__, keys)) / max(len(keys), 1),
            )
        return self._read[identity]


def usual_form(key: str, texts: Sequence[ParsedText]) -> str:
    return Counter(text.forms[key] for text in texts if key in text.forms).most_common(1)[0][0]


def is_boilerplate(key: str, texts: Sequence[ParsedText], settings: StorySettings) -> bool:
    """Whether a word comes from a passage, such as a footer, that most of the documents carry."""
    if len(texts) < settings.fewest_documents:
        return False
    length = settings.passage_words
    passages: Counter[tuple[str, ...]] = Counter()
    for text in texts:
        if key in text.forms and key not in text.in_title:
            places = text.keys.index(key), len(text.keys) - 1 - text.keys[::-1].index(key)
            starts = {place - back for place in places for back in range(length)}
            starts -= set(range(-length, length))  # The opening is no footer.
            runs = {tuple(text.keys[start : start + length]) for start in starts}
            passages.update(run for run in runs if len(run) == length)
    return 2 * max(passages.values(), default=0) > len(texts)
