"""Drafts in the order of their scores, with no more documents fetched than that order takes."""

import heapq
from collections.abc import Iterator, Sequence

from burstline.discovery.candidates import CandidateBuilder, StoryCandidate
from burstline.discovery.ranking import score_bound
from burstline.discovery.seeds import Seed

_SAME_DOCUMENTS_SHARE = 0.6


class CandidateQueue:
    """A seed's promise bounds its draft's score, so a seed waits until it could be the best."""

    def __init__(self, seeds: Sequence[Seed], builder: CandidateBuilder, most_drafts: int) -> None:
        self._builder = builder
        self._drafts_left = most_drafts
        self._waiting = sorted(seeds, key=score_bound)
        self._drafts: list[tuple[float, str, StoryCandidate]] = []
        self._drafted_with: dict[str, list[Seed]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._drafts)

    def __iter__(self) -> Iterator[StoryCandidate]:
        while True:
            while self._drafts_left and self._waiting and self._could_be_best(self._waiting[-1]):
                self._draft(self._waiting.pop())
            if not self._drafts:
                return
            yield heapq.heappop(self._drafts)[2]

    def _could_be_best(self, seed: Seed) -> bool:
        return not self._drafts or score_bound(seed) > -self._drafts[0][0]

    def _draft(self, seed: Seed) -> None:
        if any(_stands_for(other, seed) for other in self._drafted_with.get(seed.term, ())):
            return
        self._drafts_left -= 1
        if candidate := self._builder.candidate(seed):
            heapq.heappush(self._drafts, (-candidate.score, seed.term, candidate))
            for word in candidate.words:
                if word.share >= _SAME_DOCUMENTS_SHARE:
                    for term in {word.key, word.text}:
                        self._drafted_with.setdefault(term, []).append(seed)


def _stands_for(drafted: Seed, seed: Seed) -> bool:
    """Whether a seed that is a word of a draft would only find that draft's documents again."""
    shared = len(set(drafted.window) & set(seed.window))
    return (
        2 * shared >= max(len(drafted.window), len(seed.window)) and 2 * drafted.hits >= seed.hits
    )
