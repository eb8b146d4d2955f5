"""A job that fails on a schedule is no burst, unless one run is far larger than the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.common import ERRORS, finds, is_quiet
from benchmarks.scoreboard.made_up import NIGHTS, TENFOLD_NIGHT
from benchmarks.scoreboard.rows import Row, check, span_text
from benchmarks.scoreboard.scoring import finding, windows_hit
from benchmarks.simulation import MONDAY_MS, Simulated, arrivals, unsearched
from burstline.domain.options import Search
from burstline.domain.results import Burst
from burstline.domain.spans import Span
from burstline.model.hits import Hits
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS

TITLE = "What recurs is normal"
_OTHER_LINES_A_DAY, _LINES_A_RUN = 100, 30  # As among the errors of `ops`.
_RUN_MS = 5 * MINUTE_MS


class _Schedule(NamedTuple):
    first_ms: int
    every_ms: int
    days: int


_SCHEDULES = {
    "hourly": _Schedule(17 * MINUTE_MS, HOUR_MS, 14),
    "weekly": _Schedule(5 * DAY_MS + 3 * HOUR_MS, 7 * DAY_MS, 56),
}


def rows(board: Board) -> Iterator[Row]:
    incidents = board.corpora.incidents
    bursts = board.detect("ops", filters=ERRORS).bursts
    # The slow rise lasts days, so its burst rightly covers some nights.
    slow = finding(bursts, incidents["slow-5xx"])
    others = [burst for burst in bursts if burst not in slow]
    yield _no_run("ops errors: the nightly job is on no night", others, NIGHTS)
    for name in ("host-error", "outage", "host-usual"):
        yield finds(f"ops errors: {name} is found", bursts, incidents[name])
    bursts = board.detect("ops_tenfold", filters=ERRORS).bursts
    yield finds("ops errors: a tenfold night is found", bursts, TENFOLD_NIGHT)
    for name, schedule in _SCHEDULES.items():
        end_ms = MONDAY_MS + schedule.days * DAY_MS
        starts_ms = range(MONDAY_MS + schedule.first_ms, end_ms, schedule.every_ms)
        runs = [Span(start_ms, start_ms + _RUN_MS) for start_ms in starts_ms]
        large = runs[len(runs) * 2 // 3]
        yield _no_run(f"{name} job: no run is a burst", _bursts(board, schedule, runs), runs)
        bursts = _bursts(board, schedule, runs + [large] * 9)
        yield finds(f"{name} job: a tenfold run is found", bursts, large)
    yield _uneven(board)


def _uneven(board: Board) -> Row:
    """Its lines are the best hits. Ten seeds, since a single one may be lucky."""
    bursts: list[Burst] = []
    for random in map(np.random.default_rng, range(10)):
        starts_ms = MONDAY_MS + np.arange(28) * DAY_MS + random.integers(12 * MINUTE_MS, size=28)
        own = [Span(start_ms, start_ms + MINUTE_MS) for start_ms in starts_ms]
        lines_ms = [random.integers(*run, random.integers(200, 400)) for run in own]
        others_ms = arrivals(random, _OTHER_LINES_A_DAY * 28, 28, rhythm=True)
        times_ms = np.concatenate([others_ms, *lines_ms])
        scores = random.lognormal(2 * (np.arange(len(times_ms)) >= len(others_ms)), 0.3)
        order = times_ms.argsort()
        stream = Simulated(times_ms[order], Hits(times_ms[order], scores[order]))
        for query in ("", "x y"):
            bursts += board.judge(stream, Search(index="", query=query), "copies=all").bursts
    return is_quiet("a job of uneven size that starts late: no burst", bursts)


def _no_run(name: str, bursts: Sequence[Burst], runs: Sequence[Span]) -> Row:
    reported = windows_hit([burst.span for burst in bursts], runs)
    details = [span_text(burst.span) for burst in bursts]
    return check(name, not reported, f"{len(reported)} of {len(runs)} runs reported", details)


def _bursts(board: Board, schedule: _Schedule, runs: Sequence[Span]) -> tuple[Burst, ...]:
    random = np.random.default_rng(1)
    others_ms = arrivals(random, _OTHER_LINES_A_DAY * schedule.days, schedule.days, rhythm=True)
    sizes = random.integers(_LINES_A_RUN - 5, _LINES_A_RUN + 6, len(runs))
    lines_ms = [random.integers(*run, size) for run, size in zip(runs, sizes, strict=True)]
    stream = unsearched(np.sort(np.concatenate([others_ms, *lines_ms])))
    return board.judge(stream, Search(index="")).bursts
