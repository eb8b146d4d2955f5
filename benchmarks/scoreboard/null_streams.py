"""Streams with no burst, each drawn with traits of its own."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from benchmarks.simulation import MONDAY_MS, Simulated, arrivals, unsearched
from burstline.model.arrays import Floats, Ints
from burstline.model.hits import Hits
from burstline_indexer.core.times import DAY_MS, MINUTE_MS

Random = np.random.Generator
Scores = Callable[[Random, int], Floats]
Arrivals = Callable[[Random, int, int, bool], Ints]  # Given a count, days and whether in a rhythm.

# Large streams are slow to judge, so they are drawn less often.
_CHANCE_OF_HITS = {50: 0.27, 300: 0.27, 2000: 0.27, 10_000: 0.18, 100_000: 0.01}
_TICKS_MS = {"no ties": 1, "minutes": MINUTE_MS, "dates": DAY_MS}
_OTHERS_PER_HIT, _CHANCE_ALONE = 4, 0.25
_CHANCE_OF_CLUMP = {1: 0.5, 2: 0.3, 3: 0.2}
_CLUMP_MS = 5 * MINUTE_MS
_DAILY_SHAPE = 16  # A day's rate then has a standard deviation of a quarter of the mean.
_SUBSET_SHARES = (0.003, 0.03, 0.3, 0.7)
_SUBSET_HITS = (10, 20_000)


class Drawn(NamedTuple):
    stream: Simulated
    traits: tuple[str, ...]


def _choice(random: Random, chances: Mapping[int, float], size: int | None = None) -> Ints:
    return random.choice(list(chances), size, p=list(chances.values()))


def _independent(random: Random, count: int, days: int, rhythm: bool) -> Ints:
    return arrivals(random, count, days, rhythm=rhythm)


def _clumped(random: Random, count: int, days: int, rhythm: bool) -> Ints:
    firsts_ms = random.permutation(arrivals(random, count, days, rhythm=rhythm))
    times_ms = np.repeat(firsts_ms, _choice(random, _CHANCE_OF_CLUMP, count))[:count]
    # Wrapping keeps the last few from opening a nearly empty day.
    offsets_ms = times_ms - MONDAY_MS + random.integers(0, _CLUMP_MS, count)
    return np.sort(MONDAY_MS + offsets_ms % (days * DAY_MS))


def _varying(random: Random, count: int, days: int, rhythm: bool) -> Ints:
    return arrivals(random, count, days, rhythm=rhythm, daily=random.gamma(_DAILY_SHAPE, size=days))


ARRIVALS: dict[str, Arrivals] = {
    "independent": _independent,
    "pairs and triples": _clumped,
    "rate varies by day": _varying,
}
SCORES: dict[str, Scores | None] = {
    "no query": None,
    "no query, as a log": None,
    "equal scores": lambda random, count: np.ones(count),
    "one word": lambda random, count: random.uniform(0.4, 1, count),
    "several words": lambda random, count: random.lognormal(0, 0.9, count),
}


def simulated(random: Random, arrive: Arrivals, scores: Scores | None) -> Drawn:
    """Only the hits clump. If the other documents did so with them, the volume would explain it."""
    count = int(_choice(random, _CHANCE_OF_HITS))
    rhythm, ticks = random.random() < 0.5, str(random.choice(list(_TICKS_MS)))
    tick_ms = _TICKS_MS[ticks]
    days = 120 if tick_ms == DAY_MS else 28
    hits_ms = arrive(random, count, days, rhythm) // tick_ms * tick_ms
    traits = (f"{count:>7,} hits", "with rhythm" if rhythm else "without rhythm", f"time: {ticks}")
    if scores is None:
        return Drawn(unsearched(hits_ms), traits)
    others = 0 if random.random() < _CHANCE_ALONE else _OTHERS_PER_HIT * count
    others_ms = arrivals(random, others, days, rhythm=rhythm) // tick_ms * tick_ms
    documents_ms = np.sort(np.concatenate((hits_ms, others_ms)))
    stream = Simulated(documents_ms, Hits(hits_ms, scores(random, count)))
    return Drawn(stream, (*traits, "among other documents" if others else "alone"))


def subset(random: Random, corpora: Mapping[str, Ints], scores: Scores) -> Drawn:
    """Random documents of a real corpus as the hits."""
    name, share = str(random.choice(list(corpora))), random.choice(_SUBSET_SHARES)
    documents_ms = corpora[name]
    count = int(np.clip(share * len(documents_ms), *_SUBSET_HITS))
    chosen = np.sort(random.choice(len(documents_ms), count, replace=False))
    stream = Simulated(documents_ms, Hits(documents_ms[chosen], scores(random, count)))
    return Drawn(stream, (name, f"{share:5.1%} of the documents"))
