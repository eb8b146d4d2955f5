"""Finds the recurring phrases in a sequence of numbered words."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstline.keywords.numbering import Numbers
from burstline.model.arrays import Flags, Ints

LONGEST_PHRASE = 4  # In words, with its stop words.
_PART_OF_LONGER = 2 / 3  # Of a phrase's uses.
_SORTED_AT_ONCE = 500_000  # Sorting takes ten times the memory of the numbers.


class Ngrams(NamedTuple):
    """Use i is of term `terms[i]`, and takes `lengths[i]` words from word `starts[i]` on."""

    terms: Ints
    starts: Ints
    lengths: Ints


def find_phrases(words: Numbers, is_content: Flags, fewest_uses: int) -> Ngrams:
    """Runs that start and end with a content word. No run holds a word that is numbered -1.

    A phrase that is mostly part of a longer one, as "mass destruction" is, gives way to that.
    """
    # levels[n][i] numbers the run of n + 1 words from word i, or is -1 if that run is rare.
    levels = [words]
    for extra in range(1, LONGEST_PHRASE):
        levels.append(_longer_runs(levels[-1], words[extra:], fewest_uses))
    found = []
    # Where a frequent run of one more word starts, the uses of the commonest phrase around it.
    outer_starts = around = np.zeros(0, np.int64)
    for extra in range(LONGEST_PHRASE - 1, 0, -1):
        level = levels.pop()
        uses = _uses_of(level)
        longer = np.zeros_like(uses)
        for shift in (0, 1):
            np.maximum.at(longer, level[outer_starts + shift], around)
        is_phrase = _is_phrase(is_content, extra) & (level >= 0)
        stands_alone = longer < _PART_OF_LONGER * uses
        starts = np.flatnonzero(is_phrase & stands_alone[level])
        terms = level[starts].astype(np.int64) * LONGEST_PHRASE + extra
        found.append((terms, starts, np.full(len(starts), extra + 1)))
        if extra > 1:
            outer_starts = np.flatnonzero(level >= 0)
            runs = level[outer_starts]
            around = np.where(is_phrase[outer_starts], uses[runs], longer[runs])
    return Ngrams(*map(np.concatenate, zip(*found, strict=True)))


def _is_phrase(is_content: Flags, extra: int) -> Flags:
    """For the run from each word through so many more. It may hold one stop word."""
    padded = np.append(is_content, np.zeros(extra, bool))
    first, *inner, last = (padded[at : at + len(is_content)] for at in range(extra + 1))
    content = sum(it.view(np.int8) for it in inner)
    return np.asarray(first & last & (content >= extra - 2))


def _uses_of(runs: Numbers) -> Ints:
    """Of each number. A last entry, which -1 leads to, is 0."""
    uses = np.zeros(runs.max(initial=-1) + 2, np.int64)
    np.add.at(uses, runs, 1)  # `bincount` would first copy them to 64 bits.
    uses[-1] = 0
    return uses


def _longer_runs(runs: Numbers, next_words: Numbers, fewest_uses: int) -> Numbers:
    """The next level. A run can be frequent only if the two shorter ones in it are."""
    uses = _uses_of(runs)
    is_frequent = (uses >= fewest_uses)[runs]
    may_recur = is_frequent[:-1] & is_frequent[1:]
    cuts = uses.cumsum().searchsorted(np.arange(0, uses.sum(), _SORTED_AT_ONCE))
    longer, count = np.full_like(runs, -1), 0
    for low, high in pairwise([*np.unique(cuts).tolist(), len(uses)]):
        starts = np.flatnonzero(may_recur & (low <= runs[:-1]) & (runs[:-1] < high))
        pairs = runs[starts].astype(np.int64) << 32 | next_words[starts]
        _, places, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
        recurs = repeats >= fewest_uses
        longer[starts] = np.where(recurs, count + recurs.cumsum() - 1, -1)[places]
        count += int(recurs.sum())
    return longer
