"""`burstline.detect_counts` gives the usual result for a series with no text."""

from collections.abc import Iterator

import numpy as np

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.common import finds
from benchmarks.scoreboard.rows import Row
from benchmarks.simulation import MONDAY_MS
from burstline.domain.spans import Span
from burstline_indexer.core.times import HOUR_MS

TITLE = "Counts with no text"


def rows(board: Board) -> Iterator[Row]:
    name = "detect_counts finds six fourfold hours"
    times_ms = MONDAY_MS + np.arange(28 * 24) * HOUR_MS
    raised = Span(int(times_ms[400]), int(times_ms[406]))
    rates = [80 if raised.holds(time_ms) else 20 for time_ms in times_ms]
    counts = np.random.default_rng(1).poisson(rates)
    yield finds(name, board.judge_counts(times_ms, counts).bursts, raised)
