"""Activation is on one scale for all queries, and high only where there is a burst."""

from collections.abc import Iterator

from benchmarks.scoreboard import nyt, reuters
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.charted import buckets, event_results, names
from benchmarks.scoreboard.rows import Row, check
from benchmarks.scoreboard.scoring import outside
from burstline.domain.results import Result

TITLE = "The curve agrees with the answer"
_LOW = 25  # The lowest quarter of the scale.


def rows(board: Board) -> Iterator[Row]:
    charted = event_results(board)
    levels = [point.activation for result, _ in charted for point in result.activation]
    holds = all(0 <= level <= 100 for level in levels)
    yield check("events: within 0 to 100", holds, f"{min(levels):g} to {max(levels):g}")
    bursting = [each for each in charted if each.result.bursts]
    astray = [each for each in bursting if not peaks_in_a_burst(each.result)]
    agreeing = len(bursting) - len(astray)
    yield check(
        "events with a burst: the peak overlaps one",
        bursting and not astray,
        f"{agreeing} of {len(bursting)} ({agreeing / max(len(bursting), 1):.0%})",
        names(astray),
    )
    high = [each for each in charted if _peak_of_usual(each.result) > _LOW]
    highest = max(_peak_of_usual(result) for result, _ in charted)
    yield check(
        f"events: at most {_LOW} where hits <= expected",
        not high,
        f"up to {highest:g}; too high for {len(high)} of {len(charted)}",
        names(high),
    )
    for index in (nyt.INDEX, reuters.INDEX):
        peak = _peak(board.detect(index, "although"))
        yield check(f'{index}, "although": at most {_LOW}', peak <= _LOW, f"up to {peak:g}")
    peak = _peak(board.detect(nyt.INDEX, "although", "paper=true"))
    yield check("  with the paper's settings it peaks at 100", peak == 100, f"up to {peak:g}")


def peaks_in_a_burst(result: Result) -> bool:
    """Every bucket that ties for the peak must, or a flat curve would pass."""
    peak, points = _peak(result), zip(buckets(result), result.activation, strict=True)
    highest = [bucket for bucket, point in points if point.activation == peak]
    return peak > 0 and not outside(highest, [burst.span for burst in result.bursts])


def _peak(result: Result) -> float:
    return max((point.activation for point in result.activation), default=0)


def _peak_of_usual(result: Result) -> float:
    return max((p.activation for p in result.activation if p.hits <= p.expected), default=0)
