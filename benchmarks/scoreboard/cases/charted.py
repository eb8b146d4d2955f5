"""The results whose charts are judged, and the buckets of a chart."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from benchmarks.scoreboard import nyt, reuters
from benchmarks.scoreboard.board import Board
from burstline.domain.results import Result
from burstline.domain.spans import Span
from burstline_indexer.core.times import to_ms


class Charted(NamedTuple):
    result: Result
    is_tuning: bool = True


def event_results(board: Board) -> list[Charted]:
    """For every event of the New York Times and of Reuters."""
    a, b, c = reuters.lists(board)
    is_tuning = {
        nyt.INDEX: {event.query: event.is_tuning for event in nyt.events(board)},
        reuters.INDEX: {e.query: e not in c.events for e in a.events + b.events + c.events},
    }
    return [
        Charted(result, queries[query])
        for index, queries in is_tuning.items()
        for query, result in board.answers(index, queries).items()
    ]


def names(charted: Iterable[Charted]) -> list[str]:
    """Of those that are not held out."""
    return list(dict.fromkeys(f"{r.index}: {r.query!r}" for r, is_tuning in charted if is_tuning))


def buckets(result: Result) -> list[Span]:
    """One for each point of the activation, cut to the result's span."""
    inner_ms = [to_ms(point.time) for point in result.activation[1:]]
    edges_ms = [to_ms(result.start), *inner_ms, to_ms(result.end) + 1]
    return [Span(*edges) for edges in pairwise(edges_ms)] if result.activation else []
