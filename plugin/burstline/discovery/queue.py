"""A lazy priority queue of candidates, which fetches no more documents than its order needs."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial

from burstline.discovery.candidates import CandidateBuilder, StoryCandidate
from burstline.discovery.ranking import score_bound
from burstline.discovery.seeds import Seed


class CandidateQueue:
    """Best first. A seed is built into a candidate only once its `score_bound` could be best."""

    def __init__(self, seeds: Sequence[Seed], builder: CandidateBuilder, most_built: int) -> None:
        self._builder = builder
        self._builds_left = most_built
        self._bound = partial(score_bound, settings=builder.settings)
        self._waiting = sorted(seeds, key=self._bound)
        self._heap: list[tuple[float, str, StoryCandidate]] = []
        self._seeds_by_word: dict[str, list[Seed]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._heap)

    def __iter__(self) -> Iterator[StoryCandidate]:
        while True:
            while self._builds_left and self._waiting and self._could_be_best(self._waiting[-1]):
                self._build(self._waiting.pop())
            if not self._heap:
                return
            yield heapq.heappop(self._heap)[2]

    def _could_be_best(self, seed: Seed) -> bool:
        return not self._heap or self._bound(seed) > -self._heap[0][0]

    def _build(self, seed: Seed) -> None:
        if any(_is_covered_by(seed, other) for other in self._seeds_by_word.get(seed.term, ())):
            return
        self._builds_left -= 1
        if candidate := self._builder.candidate(seed):
            heapq.heappush(self._heap, (-candidate.score, seed.term, candidate))
            for word in candidate.words:
                if 2 * word.share > 1:
                    for term in {word.key, word.text}:
                        self._seeds_by_word.setdefault(term, []).append(seed)


def _is_covered_by(seed: Seed, built: Seed) -> bool:
    """Whether a seed that is a word of a built candidate would find the same documents again."""
    shared = len(set(built.window) & set(seed.window))
    return 2 * shared >= max(len(built.window), len(seed.window)) and 2 * built.hits >= seed.hits
