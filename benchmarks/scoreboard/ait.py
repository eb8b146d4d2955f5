"""Intrusion alerts of two test networks, with no query, against the phases of their attacks."""

from collections.abc import Iterator

import numpy as np

from benchmarks.scoreboard import rivals
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import OURS, Row
from benchmarks.scoreboard.scoring import ms_of
from benchmarks.scoreboard.windows import Judged, window_rows
from burstline.domain.spans import Span
from burstline_indexer.core.times import MINUTE_MS

_LEAST_ATTACK_ALERTS = 20


def rows(board: Board) -> Iterator[Row]:
    tuning, held_out = _judged(board, "ait_russellmitchell"), _judged(board, "ait_santos")
    methods = list(tuning.bursts)
    both = [tuning, held_out]
    yield from window_rows("both networks", both, methods, least_hit=6, most_outside=15)
    yield from window_rows("  russellmitchell, tuning", [tuning], methods, is_tuning=True)
    yield from window_rows("  santos, held out", [held_out], methods)


def _judged(board: Board, index: str) -> Judged:
    found = board.detect(index).bursts
    bursts = {
        OURS: [burst.span for burst in found],
        "without its flares": [burst.span for burst in found if burst.parent is None],
    }
    if board.with_rivals:
        times_ms = board.corpora.times_ms(index)
        minutes = times_ms // MINUTE_MS
        starts_ms = np.arange(minutes[0], minutes[-1] + 1) * MINUTE_MS
        counts = np.bincount(minutes - minutes[0])
        bursts[rivals.KLEINBERG] = rivals.kleinberg_bursts(times_ms)
        bursts[rivals.PELT] = rivals.pelt_bursts(counts, starts_ms, MINUTE_MS)
    # A phase ends where the next begins, so its end is not part of it.
    attack_alerts = {
        Span(ms_of(phase["start"]), ms_of(phase["end"])): phase["attack_alerts"]
        for phase in board.corpora.read_json("ait_windows.json")[index]
    }
    wanted = [span for span, count in attack_alerts.items() if count >= _LEAST_ATTACK_ALERTS]
    return Judged(wanted, list(attack_alerts), bursts)
