"""Drafts in the order of their scores, with no more documents fetched than that order takes."""

import heapq
from collections.abc import Iterator, Sequence

from burstline.discover.drafts import Draft, Drafter
from burstline.discover.ranking import promise
from burstline.discover.seeds import Seed

_SAME_DOCUMENTS_SHARE = 0.6


class DraftQueue:
    """A seed's promise bounds its draft's score, so a seed waits until it could be the best."""

    def __init__(self, seeds: Sequence[Seed], drafter: Drafter, most_drafts: int) -> None:
        self._drafter = drafter
        self._drafts_left = most_drafts
        self._waiting = sorted(seeds, key=promise)
        self._drafts: list[tuple[float, str, Draft]] = []
        self._drafted_with: dict[str, list[Seed]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._drafts)

    def __iter__(self) -> Iterator[Draft]:
        while True:
            while self._drafts_left and self._waiting and self._could_be_best(self._waiting[-1]):
                self._draft(self._waiting.pop())
            if not self._drafts:
                return
            yield heapq.heappop(self._drafts)[2]

    def _could_be_best(self, seed: Seed) -> bool:
        return not self._drafts or promise(seed) > -self._drafts[0][0]

    def _draft(self, seed: Seed) -> None:
        if any(_stands_for(other, seed) for other in self._drafted_with.get(seed.term, ())):
            return
        self._drafts_left -= 1
        if draft := self._drafter.draft(seed):
            heapq.heappush(self._drafts, (-draft.score, seed.term, draft))
            for word in draft.words:
                if word.share >= _SAME_DOCUMENTS_SHARE:
                    for term in {word.key, word.text}:
                        self._drafted_with.setdefault(term, []).append(seed)


def _stands_for(drafted: Seed, seed: Seed) -> bool:
    """Whether a seed that is a word of a draft would only find that draft's documents again."""
    shared = len(set(drafted.window) & set(seed.window))
    return (
        2 * shared >= max(len(drafted.window), len(seed.window)) and 2 * drafted.hits >= seed.hits
    )
