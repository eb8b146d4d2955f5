"""Counts with no text, against the windows of the Numenta Anomaly Benchmark."""

import csv
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.scoreboard import rivals
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import OURS, Row
from benchmarks.scoreboard.scoring import ms_of
from benchmarks.scoreboard.windows import Judged, tally, window_rows
from benchmarks.simulation import documents_of_counts
from burstline.domain.spans import Span

_TUNING, _HELD_OUT = ("AAPL", "CRM", "CVS"), ("AMZN", "FB")
_EXTRA = {"taxi": "nyc_taxi.csv", "ELB": "elb_request_count_8c0756.csv"}
_PUBLISHED_SHOWN = 4


def rows(board: Board) -> Iterator[Row]:
    tweets = {name: _judged(board, f"Twitter_volume_{name}.csv") for name in _TUNING + _HELD_OUT}
    every = list(tweets.values())
    published = _ranked(every, list(_published(board)))
    methods = [method for method in every[0].bursts if method not in published]
    methods += published[:_PUBLISHED_SHOWN]
    yield from window_rows("five tweet series", every, methods, least_hit=15, most_outside=15)
    for half, names in (("tuning", _TUNING), ("held out", _HELD_OUT)):
        yield from window_rows(f"  {half}", [tweets[name] for name in names], methods)
        for name in names:
            is_tuning = name in _TUNING
            yield from window_rows(f"    {name}", [tweets[name]], methods, is_tuning=is_tuning)
    for name, file in _EXTRA.items():
        yield from window_rows(name, [_judged(board, file)], methods)
    if published:
        details = ["{}: {} hit, {} outside".format(name, *tally(every, name)) for name in published]
        yield Row(
            f"The last {_PUBLISHED_SHOWN} are the best of NAB's {len(published)} detectors here. "
            "They work online, with thresholds tuned on NAB, and each alarm counts.",
            details=details,
        )


def _published(board: Board) -> dict[str, dict[str, list[str]]]:
    """Alarm times by detector and file."""
    return board.corpora.read_json("nab/detector_alarms.json") if board.with_rivals else {}


def _ranked(streams: Sequence[Judged], detectors: Sequence[str]) -> list[str]:
    """By F1, or one that never raises an alarm, or always does, would come first."""
    wanted = sum(len(each.wanted) for each in streams)

    def f1(detector: str) -> float:
        hit, strays = tally(streams, detector)
        return 2 * hit / (hit + strays + wanted)

    return sorted(detectors, key=f1, reverse=True)


def _judged(board: Board, file: str) -> Judged:
    with (board.corpora.shared / "data" / "nab" / file).open(newline="") as lines:
        series = [(ms_of(row["timestamp"]), float(row["value"])) for row in csv.DictReader(lines)]
    times_ms, counts = np.array(series, np.int64).T.copy()
    found = board.judge_counts(times_ms, counts).bursts
    bursts = {OURS: [burst.span for burst in found]}
    if board.with_rivals:
        width_ms = int(np.median(np.diff(times_ms)))
        bursts[rivals.KLEINBERG] = rivals.kleinberg_bursts(documents_of_counts(times_ms, counts))
        bursts[rivals.PELT] = rivals.pelt_bursts(counts, times_ms, width_ms)
    for detector, alarms in _published(board).items():
        bursts[detector] = [Span(ms, ms + 1) for ms in map(ms_of, alarms[file])]
    labels = board.corpora.read_json("nab/windows.json")[file]
    windows = [Span(ms_of(first), ms_of(last) + 1) for first, last in labels["windows"]]
    # NAB leaves the first rows unlabelled, for its detectors to learn from.
    scored_ms = times_ms[labels["probation_rows"]]
    scored = {name: [each for each in bursts[name] if each.end_ms > scored_ms] for name in bursts}
    return Judged(windows, windows, scored)
