"""Joins masked lines that differ only where a word varies a lot, as a user's name does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, count

from burstline.domain.outcomes import is_outcome
from burstline.domain.results import MASK
from burstline.patterns.masking import TOKEN, is_word, words_of

Words = tuple[str, ...]
_Slot = tuple[Words, tuple[int, ...]]  # The words that lines share, and where the others stand.

_FEWEST_NAMES = 6  # So many names in one place vary, and twice as many in each of two places.
_FEWEST_WORDS = 30  # So many vary even if they look like verbs or constants.
_MOST_WORDS_FOR_PAIRS = 14  # A limit on work.
_VERB_OR_CONSTANT = re.compile(r".{3,}(?:ed|ing)|.+[A-Z].*")


class Joiner:
    """What it has joined stays joined, and the order of the lines makes no difference."""

    def __init__(self) -> None:
        self._members: defaultdict[_Slot, list[Words]] = defaultdict(list)
        self._varying: dict[Words, set[int]] = {}

    def __len__(self) -> int:
        return len(self._varying)

    def learn(self, forms: Iterable[str]) -> None:
        grown = set()
        for words in set(map(words_of, forms)).difference(self._varying):
            self._varying[words] = set()
            for slot in _slots(words):
                self._members[slot].append(words)
                grown.add(slot)
        for slot in grown:
            for words in _joined(self._members[slot], slot):
                self._varying[words].update(slot[1])

    def general(self, form: str) -> str:
        """A line that it has learnt, with masks for the words that vary."""
        if not (varying := self._varying[words_of(form)]):
            return form
        places = count()
        return TOKEN.sub(
            lambda it: MASK if is_word(it[0]) and next(places) in varying else it[0], form
        )


def _slots(words: Words) -> Iterator[_Slot]:
    free = [place for place, word in enumerate(words) if not is_outcome(word)]
    for size in (1, 2) if len(words) <= _MOST_WORDS_FOR_PAIRS else (1,):
        for places in combinations(free, size) if len(words) >= 2 * size else ():
            yield tuple(word for place, word in enumerate(words) if place not in places), places


def _joined(members: list[Words], slot: _Slot) -> list[Words]:
    """Those of a slot's lines that are one message."""
    shared, places = slot
    if len(members) < _FEWEST_NAMES:
        return []

    def variety(lines: list[Words]) -> int:
        return min(len({words[place] for words in lines}) for place in places)

    if variety(members) >= _FEWEST_WORDS:
        return members
    named = [it for it in members if not any(_VERB_OR_CONSTANT.fullmatch(it[at]) for at in places)]
    has_context = len(shared) > len(places)
    return named if has_context and variety(named) >= _FEWEST_NAMES * len(places) else []
