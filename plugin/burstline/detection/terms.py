"""The words of fetched documents, and the significant terms of a burst."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import numpy as np

from burstline.detection.boilerplate import Boilerplate, KeyedText, routine_segments, segmented
from burstline.engines.base import Hit
from burstline.model.arrays import Flags
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.stopwords import has_digit, is_common

_DUPLICATE_COSINE = 0.7
_MOST_TERMS = 8
_TELLING_SHARE = 1 / 3  # Chance seldom puts two samples of 40 documents this far apart.


def word_forms(words: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From each word's key to its last readable form. Numbers and ids are no words."""
    return {key: word for key, word in dict(words).items() if key.isalpha() or not has_digit(key)}


def are_copies(alike: Flags) -> list[bool]:
    """Of documents given best first, which are like an earlier one that is no copy itself."""
    is_copy = np.zeros(len(alike), bool)
    for number in np.flatnonzero(alike.any(axis=1)):
        is_copy[number] = (alike[number, :number] & ~is_copy[:number]).any()
    return list(map(bool, is_copy))


class Vocabulary:
    """The word sets of documents, each tokenised once."""

    chars_read = 2500  # An article names its subject early on.

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._known: dict[tuple[str, str], dict[str, str]] = {}
        most = self.chars_read
        self._segmented = cache(lambda title, text: segmented(title, text[:most]))

    def of(self, document: Hit) -> dict[str, str]:
        """The `word_forms` of its opening."""
        texts = document.title, document.text
        if texts not in self._known:
            words = self.analyzer.words(f"{document.title}\n{document.text[: self.chars_read]}")
            self._known[texts] = word_forms(words)
        return self._known[texts]

    def near_duplicates(self, documents: Sequence[Hit]) -> Flags:
        """Entry (i, j) tells whether the cosine of two documents' word sets is high."""
        columns: dict[str, int] = {}
        rows = [
            [columns.setdefault(key, len(columns)) for key in self.of(document)]
            for document in documents
        ]
        holds = np.zeros((len(rows), len(columns)), np.float32)
        for row, held in zip(holds, rows, strict=True):
            row[held] = 1
        sizes = holds.sum(axis=1)
        holds = holds[:, holds.sum(axis=0) > 1]
        alike: Flags = holds @ holds.T > _DUPLICATE_COSINE * np.sqrt(np.outer(sizes, sizes))
        np.fill_diagonal(alike, False)
        return alike

    def boilerplate(self, documents: Sequence[Hit], others: Iterable[Hit]) -> Boilerplate:
        """That of documents which are no copies of each other, given `others` from other times."""
        texts = [(self._keyed(it), self._segmented(it.title, it.text)) for it in documents]
        routine = routine_segments(self._segmented(it.title, it.text) for it in others)
        return Boilerplate(texts, routine, self.analyzer)

    def _keyed(self, document: Hit) -> KeyedText:
        texts = document.title, document.text[: self.chars_read]
        title, body = ([key for key, _ in self.analyzer.words(text)] for text in texts)
        return KeyedText(title + body, frozenset(title))

    def significant_terms(
        self, inside: Sequence[Hit], query: str, *backgrounds: Sequence[Hit]
    ) -> tuple[str, ...]:
        """Words outside the query that are far more frequent `inside` than in any background.

        The widest background comes last.
        """
        asked = {key for key, _ in self.analyzer.words(query)}
        elsewhere = [(self._counts(others), len(others)) for others in backgrounds if others]
        unseen = 1 / (2 + sum(size for _, size in elsewhere))
        weights = {}
        for key, count in self._counts(inside).items():
            share = count / len(inside)
            usual = max((counts[key] / size for counts, size in elsewhere), default=0) + unseen
            if count >= min(2, len(inside)) and share >= 2 * usual and key not in asked:
                weights[key] = (count - 0.5) * math.log(share / usual)
        copies = are_copies(self.near_duplicates(inside))
        originals = [it for it, is_copy in zip(inside, copies, strict=True) if not is_copy]
        # The topic's other bursts may repeat its sentences, so only the widest background counts.
        # Where most documents are copies, as in a log, a routine line is what the burst is made of.
        is_prose = bool(backgrounds) and 2 * len(originals) > len(inside)
        boilerplate = self.boilerplate(originals, backgrounds[-1] if is_prose else ())
        terms = []
        for key in sorted(weights, key=lambda key: (-weights[key], key)):
            forms = Counter(self.of(item)[key] for item in inside if key in self.of(item))
            if not is_common(word := forms.most_common(1)[0][0]) and key not in boilerplate:
                terms.append(word)
            if len(terms) == _MOST_TERMS:
                break
        return tuple(terms)

    def is_like(self, documents: Sequence[Hit], others: Sequence[Hit]) -> bool:
        """Whether no word's share of the documents is far above its share of the others."""
        counts, usual = self._counts(documents), self._counts(others)
        return bool(counts and usual) and all(
            count / len(documents) - usual[key] / len(others) < _TELLING_SHARE
            for key, count in counts.items()
        )

    def _counts(self, documents: Collection[Hit]) -> Counter[str]:
        return Counter(key for document in documents for key in self.of(document))
