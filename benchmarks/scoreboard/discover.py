"""The labelled events that `discover` lists."""

from collections.abc import Iterator

from benchmarks import stories
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import Row
from burstline.backends.embedded import EmbeddedBackend


def rows(board: Board) -> Iterator[Row]:
    for index in ("reuters21578", "crisislex_t26", "nyt_2017_2020"):
        board.corpora.ensure(index)
    engine = EmbeddedBackend(board.corpora.data_dir)
    for title, figures in stories.run(engine, board.corpora.shared).items():
        yield Row(title, ", ".join(f"{name} {value}" for name, value in figures.items()))
