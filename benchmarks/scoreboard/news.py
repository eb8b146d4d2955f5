"""What the two news corpora share: each method's best burst for a query, and false alarms."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.scoreboard import rivals
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import OURS, span_text
from benchmarks.scoreboard.scoring import best_burst
from burstline.detection.stream import Stream
from burstline.domain.spans import Span
from burstline.evaluation.rivals import classic_burst
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.times import DAY_MS

Bests = Mapping[str, Mapping[str, Span | None]]  # By method, then by query.


def best_bursts(board: Board, index: str, queries: Sequence[str]) -> Bests:
    bests: dict[str, dict[str, Span | None]] = {OURS: {}}
    for query, result in board.answers(index, queries).items():
        burst = best_burst(result)
        bests[OURS][query] = burst.span if burst else None
    if board.with_rivals:
        with board.stream(index) as stream:
            for method, query, span in _of_rivals(stream, list(bests[OURS])):
                bests.setdefault(method, {})[query] = span
    return bests


def false_alarms(bests: Bests, words: Sequence[str]) -> dict[str, int]:
    return {method: sum(bool(best[word]) for word in words) for method, best in bests.items()}


def alarm_details(bests: Bests, words: Sequence[str]) -> list[str]:
    return [f"{word}: {span_text(bests[OURS][word])}" for word in words if bests[OURS][word]]


def _of_rivals(stream: Stream, queries: Sequence[str]) -> Iterator[tuple[str, str, Span | None]]:
    snapshot, span = stream.snapshot, stream.span
    days_ms, volume, _ = snapshot.histogram(EVERYTHING, [span], DAY_MS)
    # PELT knows no volume, so it gets the hits of a day of usual size. Thin days would be noise.
    to_usual_day = np.median(volume) / np.maximum(volume, np.median(volume) / 2)
    for text in queries:
        query = Query(text)
        times_ms, scores = snapshot.hits(query, span, snapshot.count(query, span))
        day = np.searchsorted(days_ms, times_ms, side="right") - 1
        relevance = scores / scores.max() if len(scores) else scores
        weights = np.bincount(day, relevance**rivals.SCAN_POWER, len(days_ms))
        counts = np.bincount(day, minlength=len(days_ms)) * to_usual_day
        yield rivals.SCAN, text, rivals.scan(weights, volume, days_ms, DAY_MS)
        yield rivals.KLEINBERG, text, classic_burst(times_ms)
        yield rivals.PELT, text, next(iter(rivals.pelt_bursts(counts, days_ms, DAY_MS)), None)
