"""A harmless change of the volume is no burst. A surge of every line is one, and says so."""

from collections.abc import Iterator

import numpy as np

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.common import finds, is_quiet
from benchmarks.scoreboard.made_up import STEADY_WORD, SURGE
from benchmarks.scoreboard.rows import Row, bursts_text, check
from benchmarks.scoreboard.scoring import finding
from benchmarks.simulation import MONDAY_MS, Simulated, arrivals
from burstline.domain.options import Search
from burstline.model.hits import Hits
from burstline_indexer.core.times import DAY_MS

TITLE = "A steady word does not follow harmless volume"
_QUIET = (
    ("dst", "timeout"),
    ("gap", "although"),
    ("office_hours", ""),
    ("office_hours_1970", ""),
    ("pile_1970", STEADY_WORD),
    ("pile_new_year", STEADY_WORD),
)
# An index, the same with stray dates, and a query. Those of `surge` have a burst to lose.
_STRAYS = (
    ("office_hours", "office_hours_1970", ""),
    ("surge", "surge_strays", ""),
    ("surge", "surge_strays", STEADY_WORD),
)


def _doubled(board: Board) -> Row:
    random = np.random.default_rng(1)
    busy_ms = MONDAY_MS + 9 * DAY_MS + random.integers(DAY_MS, size=4000)
    documents_ms = np.sort(np.append(arrivals(random, 100_000, 28, rhythm=False), busy_ms))
    hits_ms = documents_ms[random.random(len(documents_ms)) < 0.2]
    stream = Simulated(documents_ms, Hits(hits_ms, np.ones(len(hits_ms))))
    bursts = board.judge(stream, Search(index="", query="x")).bursts
    return is_quiet("a day of twice the volume: no burst", bursts)


def rows(board: Board) -> Iterator[Row]:
    yield _doubled(board)
    for index, query in _QUIET:
        yield is_quiet(f"{_named(index, query)}: no burst", board.detect(index, query).bursts)
    bursts = board.detect("surge", STEADY_WORD).bursts
    yield finds(f"{_named('surge', STEADY_WORD)}: it is found", bursts, SURGE)
    headline = next((burst.headline for burst in finding(bursts, SURGE)), "")
    yield check('  its headline has "everything"', "everything" in headline.lower(), repr(headline))
    for index, with_strays, query in _STRAYS:
        plain, strayed = (board.detect(each, query).bursts for each in (index, with_strays))
        yield check(
            f"{_named(index, query)}: stray dates change nothing",
            [(b.span, b.hits) for b in plain] == [(b.span, b.hits) for b in strayed],
            f"bursts: {len(plain)}, then {len(strayed)}",
            [bursts_text(plain), bursts_text(strayed)],
        )


def _named(index: str, query: str) -> str:
    return f'{index}, "{query}"' if query else f"{index}, no query"
