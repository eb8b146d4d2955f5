"""Finds the recurring phrases in a sequence of numbered words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    is_frequent = np.bincount(words + 1)[words + 1] >= fewest_uses
    levels = [np.where(is_frequent, words, -1).astype(np.int32)]
    for extra in range(1, LONGEST_PHRASE):
        levels.append(_longer_runs(levels[-1], words[extra:], fewest_uses))
    found = []
    around = np.zeros(len(words), np.int32)  # The uses of the commonest phrase around each run.
    for extra in range(LONGEST_PHRASE - 1, 0, -1):
        starts = np.flatnonzero(levels[extra] >= 0)
        runs = levels[extra][starts].astype(np.int64)
        uses = np.bincount(runs)[runs]
        longer = np.zeros(len(words), np.int32)
        np.maximum.at(longer, runs, around[starts])
        inner = sum(is_content[starts + place] for place in range(1, extra))
        is_phrase = is_content[starts] & is_content[starts + extra] & (inner >= extra - 2)
        kept = is_phrase & (longer[runs] < _PART_OF_LONGER * uses)
        found.append(
            (runs[kept] * LONGEST_PHRASE + extra, starts[kept], np.full(kept.sum(), extra + 1))
        )
        around = np.zeros(len(words), np.int32)
        around[starts] = np.where(is_phrase, uses, longer[runs])
        around[1:] = np.maximum(around[1:], around[:-1])
    return Ngrams(*map(np.concatenate, zip(*found, strict=True)))


def _longer_runs(runs: NDArray[np.int32], next_words: Ints, fewest_uses: int) -> NDArray[np.int32]:
    """The next level. A run can be frequent only if the two shorter ones in it are."""
    starts = np.flatnonzero((runs[:-1] >= 0) & (runs[1:] >= 0))
    pairs = runs[starts].astype(np.int64) * len(runs) + next_words[starts]
    starts = starts[pairs.argsort()]
    _, uses = np.unique(pairs, return_counts=True)
    numbers = np.where(uses >= fewest_uses, np.arange(len(uses), dtype=np.int32), -1)
    longer = np.full(len(runs), -1, np.int32)
    longer[starts] = numbers.repeat(uses)
    return longer
