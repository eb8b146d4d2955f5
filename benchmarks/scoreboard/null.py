"""How often a stream with no burst reports one."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.null_streams import ARRIVALS, SCORES, Drawn, Random, simulated, subset
from benchmarks.scoreboard.rows import Row
from burstline.domain.options import Search

_RUNS = 600  # The standard error is then 0.9% at a share of 5%.
_QUERIES = {"no query": "", "no query, as a log": "", "several words": "x y"}
_LEAST, _MOST = 0.01, 0.05
_CORPORA = (
    *("reuters21578", "crisislex_t26", "nyt_headlines", "livedoor_ja"),
    *("sotu", "hdfs_logs", "bgl_logs"),
)


def rows(board: Board) -> Iterator[Row]:
    corpora = {name: board.corpora.times_ms(name) for name in _CORPORA}
    for kind, scores in SCORES.items():
        search = Search(index="", query=_QUERIES.get(kind, "x"))
        draws = {name: partial(simulated, arrive=ARRIVALS[name]) for name in ARRIVALS}
        if scores:  # With no query, a subset has the real bursts of its corpus.
            draws["subsets of real corpora"] = partial(subset, corpora=corpora)
        for name, draw in draws.items():
            yield _row(board, f"{kind}, {name}", search, partial(draw, scores=scores))
    yield Row(f"Shares of {_RUNS} streams that report a burst, with one standard error.")


def _row(board: Board, name: str, search: Search, draw: Callable[[Random], Drawn]) -> Row:
    # A seed for each row keeps its streams the same when other rows come and go.
    random = np.random.default_rng(zlib.crc32(name.encode()))
    changes = ["copies=all"] if "as a log" in name else []
    alarms, by_trait = 0, defaultdict(list)
    for _ in range(_RUNS):
        stream, traits = draw(random)
        alarm = bool(board.judge(stream, search, *changes).bursts)
        alarms += alarm
        for trait in traits:
            by_trait[trait].append(alarm)
    share = alarms / _RUNS
    error = math.sqrt(share * (1 - share) / _RUNS)
    return Row(
        name,
        f"{share:6.2%} ± {error:.1%}",
        f"{_LEAST:.0%} to {_MOST:.0%}",
        _LEAST <= share <= _MOST,
        details=[f"{trait}: {sum(each)}/{len(each)}" for trait, each in sorted(by_trait.items())],
    )
