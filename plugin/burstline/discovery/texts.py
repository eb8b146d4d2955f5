"""What discovery reads from a fetched document: its words, its names and how much is figures."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median
from typing import NamedTuple

from burstline.detection.boilerplate import KeyedText
from burstline.detection.stream import Stream
from burstline.detection.terms import Vocabulary, word_forms
from burstline.engines.base import Hit, IndexLayout
from burstline_indexer.core.caching import cached_property

_OPENING_WORDS = 300  # A limit on work.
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

    chars_read = 200_000  # A limit on work.

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream.snapshot.layout.analyzer)
        self.stream = stream
        self._read: dict[tuple[str, int], ParsedText] = {}

    def of(self, document: Hit) -> dict[str, str]:
        """Only the opening, which is enough to find near-duplicates and far quicker to compare."""
        return self.read(document).opening

    def read(self, document: Hit) -> ParsedText:
        identity = document.id, document.time_ms
        if identity not in self._read:
            body = document.text[: self.chars_read]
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

    @cached_property
    def usual_figures(self) -> float:
        return median(self.read(hit).figures for hit in self.stream.sample)

    def _keyed(self, document: Hit) -> KeyedText:
        text = self.read(document)
        return KeyedText(text.keys, text.in_title)


def usual_form(key: str, texts: Sequence[ParsedText]) -> str:
    return Counter(text.forms[key] for text in texts if key in text.forms).most_common(1)[0][0]


def own_key(term: str, texts: Sequence[ParsedText], layout: IndexLayout) -> str | None:
    """The word that an indexed term stands for: it may be a stem, or a part of a word."""
    if layout.stemmed and any(term in text.forms for text in texts):
        return term
    held = Counter(chain.from_iterable(text.forms for text in texts))
    keys = [key for key, _ in layout.analyzer.words(term) if key in held]
    keys = keys or [key for key in held if term in key]
    return max(keys, key=lambda key: (held[key], -len(key), key), default=None)
