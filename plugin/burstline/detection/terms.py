"""The words of fetched documents, and the significant terms of a burst."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, filterfalse
from typing import Self

import numpy as np

from burstline.detection.boilerplate import (
    Boilerplate,
    KeyedText,
    SegmentedText,
    routine_segments,
    segmented,
)
from burstline.engines.base import Hit
from burstline.model.arrays import Flags, Ints
from burstline_indexer.core.caching import cached_property
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.scripts import UNSPACED
from burstline_indexer.text.stopwords import has_digit, is_common

_DUPLICATE_COSINE = 0.7
_MOST_TERMS = 8
_TELLING_SHARE = 1 / 3  # Chance seldom puts two samples of 40 documents this far apart.


def word_forms(words: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From each word's key to its last readable form. Numbers and ids are no words."""
    forms = dict(words)
    for key in _numbers_in(forms):
        del forms[key]
    return forms


def _numbers_in(keys: Iterable[str]) -> list[str]:
    return list(filter(has_digit, filterfalse(str.isalpha, keys)))


def are_copies(alike: Flags) -> list[bool]:
    """Of documents given best first, which are like an earlier one that is no copy itself."""
    is_copy = np.zeros(len(alike), bool)
    for number in np.flatnonzero(alike.any(axis=1)):
        is_copy[number] = (alike[number, :number] & ~is_copy[:number]).any()
    return list(map(bool, is_copy))


def _hashes(keys: Collection[str]) -> Ints:
    return np.fromiter(map(hash, keys), np.int64, len(keys))


def _in_common(holds: Flags) -> Ints:
    """For each two rows, the columns that both hold. Their number is a multiple of 64.

    A matrix product would be as quick, but leaves the threads of BLAS busy on every core.
    """
    common = np.zeros((len(holds), len(holds)), np.uint16)
    for bits in np.packbits(holds, axis=1).view(np.uint64).T.copy():
        common += np.bitwise_count(bits[:, None] & bits)
    return common.astype(np.int64)


@dataclass
class _Opening:
    """The start of a document, in the forms that have been asked for."""

    title: str
    body: str
    stems: str  # If they are known.
    analyzer: Analyzer

    @cached_property
    def _words(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        return self.analyzer.words(self.title), self.analyzer.words(self.body)

    @cached_property
    def forms(self) -> dict[str, str]:
        return word_forms(chain(*self._words))

    @cached_property
    def hashes(self) -> Ints:
        """Of its words' keys, so that numpy can compare documents."""
        # A key is a stem, but a script without spaces is indexed by characters and not by words.
        if not self.stems or (not self.stems.isascii() and re.search(f"[{UNSPACED}]", self.stems)):
            return _hashes(self.forms)
        keys = set(self.stems.split())
        keys.difference_update(_numbers_in(keys))
        return _hashes(keys)

    @cached_property
    def segments(self) -> SegmentedText:
        return segmented(self.title, self.body)

    @cached_property
    def keyed(self) -> KeyedText:
        title, body = ([key for key, _ in words] for words in self._words)
        return KeyedText(title + body, frozenset(title))


class Vocabulary:
    """The word sets of documents, each tokenised once."""

    chars_read = 2500  # An article names its subject early on.

    def __init__(self, analyzer: Analyzer, documents: Iterable[Hit] = ()) -> None:
        self.analyzer = analyzer
        self._known: dict[tuple[str, str], _Opening] = {}
        for document in documents:
            self._opening(document)

    def copy(self) -> Self:
        """One that shares the work on the documents so far, and on no later ones."""
        other = copy(self)
        other._known = dict(self._known)
        return other

    def _opening(self, document: Hit) -> _Opening:
        title, text = texts = document.title, document.text
        if known := self._known.get(texts):
            return known
        stems = document.stems if len(text) <= self.chars_read else ""
        opening = _Opening(title, text[: self.chars_read], stems, self.analyzer)
        return self._known.setdefault(texts, opening)

    def of(self, document: Hit) -> dict[str, str]:
        """The `word_forms` of its opening."""
        return self._opening(document).forms

    def near_duplicates(self, documents: Sequence[Hit]) -> Flags:
        """Entry (i, j) tells whether the cosine of two documents' word sets is high."""
        words, lengths = self._words_of(documents)
        order = words.argsort()
        words, rows = words[order], np.arange(len(documents)).repeat(lengths)[order]
        # Only a word that two documents hold gets a column.
        again = np.flatnonzero(words[1:] == words[:-1])
        columns = (words[again] != words[again - 1]).cumsum()
        holds = np.zeros((len(documents), 64 * (columns.max(initial=0) // 64 + 1)), bool)
        holds[rows[again], columns] = holds[rows[again + 1], columns] = True
        sizes = np.array(lengths, np.float32)
        alike: Flags = _in_common(holds) > _DUPLICATE_COSINE * np.sqrt(np.outer(sizes, sizes))
        np.fill_diagonal(alike, False)
        return alike

    def boilerplate(self, documents: Sequence[Hit], others: Iterable[Hit]) -> Boilerplate:
        """That of documents which are no copies of each other, given `others` from other times."""
        return self._boilerplate(documents, (self._opening(it).segments for it in others))

    def _boilerplate(
        self, documents: Sequence[Hit], others: Iterable[SegmentedText]
    ) -> Boilerplate:
        texts = [(self._keyed(it), self._opening(it).segments) for it in documents]
        return Boilerplate(texts, routine_segments(others), self.analyzer)

    def _keyed(self, document: Hit) -> KeyedText:
        return self._opening(document).keyed

    def significant_terms(
        self, inside: Sequence[Hit], query: str, *backgrounds: Sequence[Hit]
    ) -> tuple[str, ...]:
        """Words outside the query that are far more frequent `inside` than in any background.

        The widest background comes last.
        """
        asked = {key for key, _ in self.analyzer.words(query)}
        counts, fewest = self._counts(inside), min(2, len(inside))
        keys = [key for key, uses in counts.items() if uses >= fewest and key not in asked]
        elsewhere = [self._holders(keys, others) / len(others) for others in backgrounds if others]
        unseen = 1 / (2 + sum(map(len, backgrounds)))
        usual_shares = np.max([np.zeros(len(keys)), *elsewhere], axis=0) + unseen
        weights = {
            key: (counts[key] - 0.5) * math.log(share / usual)
            for key, usual in zip(keys, usual_shares.tolist(), strict=True)
            if (share := counts[key] / len(inside)) >= 2 * usual
        }
        copies = are_copies(self.near_duplicates(inside))
        originals = [it for it, is_copy in zip(inside, copies, strict=True) if not is_copy]
        # The topic's other bursts may repeat its sentences, so only the widest background counts.
        # Where most documents are copies, as in a log, a routine line is what the burst is made of.
        is_prose = bool(backgrounds) and 2 * len(originals) > len(inside)
        boilerplate = self.boilerplate(originals, backgrounds[-1] if is_prose else ())
        terms, word_sets = [], list(map(self.of, inside))
        for key in sorted(weights, key=lambda key: (-weights[key], key)):
            forms = Counter(own[key] for own in word_sets if key in own)
            if not is_common(word := forms.most_common(1)[0][0]) and key not in boilerplate:
                terms.append(word)
            if len(terms) == _MOST_TERMS:
                break
        return tuple(terms)

    def is_like(self, documents: Sequence[Hit], others: Sequence[Hit]) -> bool:
        """Whether no word's share of the documents is far above its share of the others."""
        counts, usual = self._counts(documents), self._counts(others)
        return bool(counts and usual) and all(
            uses / len(documents) - usual[key] / len(others) < _TELLING_SHARE
            for key, uses in counts.items()
        )

    def _words_of(self, documents: Sequence[Hit]) -> tuple[Ints, list[int]]:
        """The hashes of all their words, and how many each has."""
        each = [self._opening(document).hashes for document in documents]
        return np.concatenate([_hashes(()), *each]), list(map(len, each))

    def _holders(self, keys: Sequence[str], documents: Sequence[Hit]) -> Ints:
        """How many of the documents hold each key."""
        words, wanted = np.sort(self._words_of(documents)[0]), _hashes(keys)
        return np.asarray(words.searchsorted(wanted, side="right") - words.searchsorted(wanted))

    def _counts(self, documents: Collection[Hit]) -> Counter[str]:
        return Counter(chain.from_iterable(map(self.of, documents)))
