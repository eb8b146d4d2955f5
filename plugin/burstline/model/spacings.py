"""The spacings between a series' hits: where to look without decoding, and how the hits clump."""

import math
from functools import lru_cache

import numpy as np

from burstline.model.arrays import Floats, Ints
from burstline.model.cells import Cells
from burstline.model.clock import Clock
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_HITS

_GROWTH = 1.4  # From one width to the next.
_OVERLAPS = 4  # Windows of one width start this many times in each width.
_TIGHT_PAIR, _TIGHT_TRIPLE = 100, 20  # The gap before a clump is so many times its length.
_INCIDENTS = 3  # So many clumps may be the very bursts that are sought.


@lru_cache(maxsize=256)
def _few_pairs(size: int) -> tuple[Ints, Ints]:
    return _pairs(size)


def index_pairs(size: int) -> tuple[Ints, Ints]:
    """The first and last index of windows of every width from 1, at most 8 for each index.

    They are counted from the end, so that what is going on now is always one of them.
    """
    return _few_pairs(size) if size < 1000 else _pairs(size)


def _pairs(size: int) -> tuple[Ints, Ints]:
    widths = np.unique(np.ceil(_GROWTH ** np.arange(math.log(size, _GROWTH) + 1)).clip(max=size))
    widths = widths.astype(np.int64)
    lasts = [np.arange(size - 1, w - 2, -max(w // _OVERLAPS, 1)) for w in widths.tolist()]
    last = np.concatenate(lasts)
    return last - np.repeat(widths - 1, list(map(len, lasts))), last


def clump_size(gaps: Floats, hits: float, settings: Settings) -> float:
    """How many hits come as one, judged by the longer gaps, which are given in hits expected.

    If n hits come in clumps of c, the k-th longest gap is about c ln(n / ck).
    """
    if len(gaps) < settings.crowd:
        return 1.0
    long_gap, size = np.partition(gaps, -settings.crowd)[-settings.crowd], 1.0
    for _ in range(4):
        size = max(long_gap / max(math.log(hits / size / settings.crowd), 1), 1)
    return float(size)


def comes_singly(cells: Cells, clock: Clock) -> bool:
    """Whether hardly more tight pairs and triples follow a long gap than chance would make.

    A gap is compared with its neighbours, so that a whole burst counts as one clump at most.
    """
    gaps = np.diff(clock.share(cells.start))
    pairs = np.count_nonzero(gaps[:-1] > _TIGHT_PAIR * gaps[1:])
    triples = np.count_nonzero(gaps[:-2] > _TIGHT_TRIPLE * (gaps[1:-1] + gaps[2:]))
    triples += np.count_nonzero(cells.hits >= FEWEST_HITS)
    by_chance = len(gaps) / np.array([1 + _TIGHT_PAIR, (1 + _TIGHT_TRIPLE) ** 2])
    return bool(np.all([pairs, triples] <= by_chance + 3 * np.sqrt(by_chance) + _INCIDENTS))
