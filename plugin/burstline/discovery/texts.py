"""What discovery reads from a fetched document: its words, its names and how much is figures."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from statistics import median

import numpy as np

from burstline.detection.boilerplate import Boilerplate, KeyedText, SegmentedText, routine_segments
from burstline.detection.stream import Stream
from burstline.detection.terms import Vocabulary, word_forms
from burstline.domain.spans import Span
from burstline.engines.base import Hit, IndexLayout
from burstline.model.arrays import Ints
from burstline_indexer.core.caching import cached_property
from burstline_indexer.text.analyzer import Analyzer

_OPENING_WORDS = 300  # A limit on work.
_CAPITALISED = re.compile(r"(?<=[^\W\d_]),?\s+([^\W\d_a-z][^\W\d_A-Z]+)")  # Inside a sentence.
_WRITTEN_OUT = re.compile(r"[A-Za-z][a-z]+")


class ParsedText:
    def __init__(self, title: str, body: str, analyzer: Analyzer) -> None:
        self._title, self._body = title, body
        headline = analyzer.words(title)
        words = headline + analyzer.words(body)
        self.keys = list(map(itemgetter(0), words))  # In order, the title's first.
        self.forms = word_forms(reversed(words))  # From each key to its readable form.
        self.in_title = frozenset(self.keys[: len(headline)])

    @cached_property
    def opening(self) -> Ints:
        """The hashes of its first words, which are enough to find near-duplicates."""
        return np.fromiter(map(hash, self.forms.keys() & self.keys[:_OPENING_WORDS]), np.int64)

    @cached_property
    def names(self) -> frozenset[str]:
        """Readable forms that were written like a name."""
        return frozenset(map(str.lower, filter(str.istitle, _CAPITALISED.findall(self._body))))

    @cached_property
    def written_out(self) -> frozenset[str]:
        """Words that the text has other than in capitals."""
        return frozenset(map(str.lower, _WRITTEN_OUT.findall(f"{self._title} {self._body}")))

    @cached_property
    def figures(self) -> float:
        """Their share of all words."""
        return 1 - sum(map(self.forms.__contains__, self.keys)) / max(len(self.keys), 1)


class TextParser(Vocabulary):
    """Reads documents to their end, since the engine counted terms wherever they stand."""

    chars_read = 200_000  # A limit on work.

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream.snapshot.layout.analyzer)
        self.stream = stream
        self._read: dict[tuple[str, int], ParsedText] = {}
        self._first_seen: dict[tuple[str, int], Hit] = {}

    def shared(self, documents: Sequence[Hit]) -> list[Hit]:
        """Each as it first came, with that score. Many candidates hold the same long texts."""
        return [self._first_seen.setdefault(it.identity, it) for it in documents]

    def read(self, document: Hit) -> ParsedText:
        identity = document.identity
        if identity not in self._read:
            body = document.text[: self.chars_read]
            self._read[identity] = ParsedText(document.title, body, self.analyzer)
        return self._read[identity]

    @cached_property
    def usual_figures(self) -> float:
        return median(self.read(hit).figures for hit in self.stream.sample)

    def boilerplate_in(self, documents: Sequence[Hit], span: Span) -> Boilerplate:
        """The `boilerplate` of documents from this span, given the sample from other times."""
        others = (parts for time_ms, parts in self._recurring if not span.holds(time_ms))
        return self._boilerplate(documents, others)

    @cached_property
    def _recurring(self) -> list[tuple[int, SegmentedText]]:
        """The sample's documents, cut down to the few segments that any span may find routine."""
        each = [(it.time_ms, self._opening(it).segments) for it in self.stream.sample]
        routine = routine_segments(parts for _, parts in each)
        return [
            (time_ms, parts._replace(segments=Counter(own)))
            for time_ms, parts in each
            if (own := routine.intersection(parts.segments))
        ]

    def _words_of(self, documents: Sequence[Hit]) -> tuple[Ints, list[int]]:
        each = [self.read(document).opening for document in documents]
        return np.concatenate([np.zeros(0, np.int64), *each]), list(map(len, each))

    def _keyed(self, document: Hit) -> KeyedText:
        text = self.read(document)
        return KeyedText(text.keys, text.in_title)


def usual_form(key: str, texts: Sequence[ParsedText]) -> str:
    forms = [text.forms[key] for text in texts if key in text.forms]
    return max(dict.fromkeys(forms), key=forms.count)


def own_key(term: str, texts: Sequence[ParsedText], layout: IndexLayout) -> str | None:
    """The word that an indexed term stands for: it may be a stem, or a part of a word."""
    if layout.stemmed and any(term in text.forms for text in texts):
        return term
    held = Counter(chain.from_iterable(text.forms for text in texts))
    keys = [key for key, _ in layout.analyzer.words(term) if key in held]
    keys = keys or [key for key in held if term in key]
    return max(keys, key=lambda key: (held[key], -len(key), key), default=None)
