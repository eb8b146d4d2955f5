"""A topic's documents as one text: how often each stem occurs, and how it is mostly spelt."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.keywords.numbering import Token, unpacked
from burstline.model.arrays import Ints
from burstline_indexer.text.stopwords import has_digit, is_common

_MOST_UNCOUNTED_BYTES = 1 << 18


class JoinedText:
    def __init__(self) -> None:
        self._tokens = self._counts = np.zeros(0, np.int64)
        self._uncounted = bytearray()

    def add(self, packed: bytes) -> None:
        """A document, from `TokenNumbers`."""
        self._uncounted += packed
        if len(self._uncounted) > _MOST_UNCOUNTED_BYTES:
            self.counted()

    def counted(self) -> tuple[Ints, Ints]:
        """Its distinct tokens, and the uses of each."""
        if self._uncounted:
            tokens, counts = np.unique(unpacked(self._uncounted), return_counts=True)
            if len(self._tokens):
                tokens, places = np.unique(np.append(self._tokens, tokens), return_inverse=True)
                counts = np.bincount(places, np.append(self._counts, counts)).astype(np.int64)
            self._tokens, self._counts = tokens.astype(np.int64), counts
            self._uncounted = bytearray()
        return self._tokens, self._counts


class WordCounts(NamedTuple):
    """A text's stems that are no stop word or number, by their numbers in a `Lexicon`."""

    stems: Ints
    spellings: Ints  # The commonest token of each.
    counts: Ints


class Lexicon:
    """The tokens of some texts, grouped by stem."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.stems = sorted({stem for stem, _ in tokens})
        numbers = {stem: number for number, stem in enumerate(self.stems)}
        self._stem_of = np.array([numbers[stem] for stem, _ in tokens], np.int64)
        self._alphabetical = np.argsort(sorted(range(len(tokens)), key=tokens.__getitem__))
        self._is_keyword = np.array(
            [not is_common(word) and not has_digit(stem) for stem, word in tokens], bool
        )

    def holders(self, texts: Sequence[JoinedText]) -> Ints:
        """For each stem, how many of the texts use it."""
        holders = np.zeros(len(self.stems), np.int64)
        for text in texts:
            holders[self._stem_of[text.counted()[0]]] += 1  # A repeated place is raised once.
        return holders

    def words(self, text: JoinedText) -> WordCounts:
        tokens, counts = text.counted()
        order = np.lexsort((self._alphabetical[tokens], -counts, self._stem_of[tokens]))
        tokens, counts = tokens[order], counts[order]
        firsts = np.flatnonzero(np.diff(self._stem_of[tokens], prepend=-1))
        spellings, totals = tokens[firsts], np.add.reduceat(counts, firsts)
        kept = self._is_keyword[spellings]
        return WordCounts(self._stem_of[spellings[kept]], spellings[kept], totals[kept])

    def most_frequent(self, text: JoinedText, most: int) -> list[tuple[str, str, int]]:
        """Each as its stem, its spelling and its count."""
        _, spellings, counts = self.words(text)
        best = np.argsort(-counts, kind="stable")[:most]
        pairs = zip(spellings[best].tolist(), counts[best].tolist(), strict=True)
        return [(*self.tokens[int(token)], count) for token, count in pairs]
