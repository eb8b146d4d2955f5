"""Rises in a log that are too brief or too gentle to count in prose."""

from collections.abc import Iterator

import numpy as np

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import Row, check
from benchmarks.simulation import MONDAY_MS, arrivals, unsearched
from burstline.domain.options import Search
from burstline.domain.spans import Span
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS

TITLE = "Small rises in a log of four weeks"
_SEEDS, _ENOUGH = 20, 18
_START_MS = MONDAY_MS + 16 * DAY_MS + 11 * HOUR_MS
# The usual lines, the further ones, and how long those take.
_RISES = {
    "16 lines in 4 minutes, among 1,000": (1000, 16, 4 * MINUTE_MS),
    "5 lines in 4 minutes, among 200": (200, 5, 4 * MINUTE_MS),
    "2.5 times as many for two days, among 700": (700, 75, 2 * DAY_MS),
    "70% more for two days, among 30,000": (30_000, 1500, 2 * DAY_MS),
}


def rows(board: Board) -> Iterator[Row]:
    for name, (usual, further, length_ms) in _RISES.items():
        rise, found = Span(_START_MS, _START_MS + length_ms), 0
        for random in map(np.random.default_rng, range(_SEEDS)):
            times_ms = [arrivals(random, usual, 28, rhythm=False), random.integers(*rise, further)]
            stream = unsearched(np.sort(np.concatenate(times_ms)))
            bursts = board.judge(stream, Search(index=""), "copies=all").bursts
            found += any(burst.span.overlaps(rise) for burst in bursts)
        yield check(name, found >= _ENOUGH, f"found for {found} of {_SEEDS} seeds")
