"""Finds the recurring phrases in a sequence of numbered words."""

from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Ints

LONGEST_PHRASE = 4  # In words, with its stop words.
_PART_OF_LONGER = 2 / 3  # Of a phrase's uses.


class Ngrams(NamedTuple):
    """Use i is of term `terms[i]`, and takes `lengths[i]` words from word `starts[i]` on."""

    terms: Ints
    starts: Ints
    lengths: Ints


def find_phrases(words: Ints, is_content: Flags, fewest_uses: int) -> Ngrams:
    """Runs that start and end with a content word. No run holds a word that is numbered -1.

    A phrase that is mostly part of a longer one, as "mass destruction" is, gives way to that.
    """
    # levels[n][i] numbers the run of n + 1 words from word i, or is -1 if that run is rare.
    levels = [words]
    for extra in range(1, LONGEST_PHRASE):
        starts = np.flatnonzero((levels[-1][:-1] >= 0) & (levels[-1][1:] >= 0))
        pairs = levels[-1][starts] * len(words) + words[starts + extra]
        _, runs, uses = np.unique(pairs, return_inverse=True, return_counts=True)
        levels.append(np.full(len(words), -1))
        levels[-1][starts] = np.where(uses[runs] >= fewest_uses, runs, -1)
    found = []
    around = np.zeros(len(words), np.int64)  # The uses of the commonest phrase around each run.
    for extra in range(LONGEST_PHRASE - 1, 0, -1):
        starts = np.flatnonzero(levels[extra] >= 0)
        runs = levels[extra][starts]
        uses = np.bincount(runs)[runs]
        longer = np.zeros(len(words), np.int64)
        np.maximum.at(longer, runs, around[starts])
        inner = sum(is_content[starts + place] for place in range(1, extra))
        is_phrase = is_content[starts] & is_content[starts + extra] & (inner >= extra - 2)
        kept = is_phrase & (longer[runs] < _PART_OF_LONGER * uses)
        found.append(
            (runs[kept] * LONGEST_PHRASE + extra, starts[kept], np.full(kept.sum(), extra + 1))
        )
        around = np.zeros(len(words), np.int64)
        around[starts] = np.where(is_phrase, uses, longer[runs])
        around[1:] = np.maximum(around[1:], around[:-1])
    return Ngrams(*map(np.concatenate, zip(*found, strict=True)))
