"""What must hold with the default settings. Each case passes or fails."""

from collections.abc import Iterator

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases import (
    chart,
    counts,
    curve,
    endings,
    incidents,
    jobs,
    small,
    volume,
    words,
)
from benchmarks.scoreboard.rows import Row


def rows(board: Board) -> Iterator[Row]:
    for group in (jobs, incidents, small, volume, words, endings, curve, chart, counts):
        yield Row(f"-- {group.TITLE}")
        yield from group.rows(board)
