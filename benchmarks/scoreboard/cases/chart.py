"""A burst's hits, expected and lift can be read off the buckets that it covers."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.charted import Charted, buckets, event_results, names
from benchmarks.scoreboard.cases.common import CHECKOUT_5XX, ERRORS
from benchmarks.scoreboard.rows import Row, check
from burstline.domain.results import Burst, Result

TITLE = "The figures agree with the picture"
_ROUNDING = 0.02


def rows(board: Board) -> Iterator[Row]:
    # Most bursts of the news count strong hits only, so these add some that count all.
    charted = [
        *event_results(board),
        *(Charted(board.detect("ops", filters=each)) for each in ((), ERRORS, CHECKOUT_5XX)),
        *(Charted(board.detect(index)) for index in ("ait_russellmitchell", "bgl_logs", "surge")),
        *(Charted(board.detect("sotu", word)) for word in ("depression", "atomic", "Vietnam")),
    ]
    bursts = [(each, burst) for each in charted for burst in each.result.bursts]
    of_all = [(each, burst) for each, burst in bursts if not burst.min_relevance]
    rules: dict[str, Callable[[Result, Burst], bool]] = {
        "hits are those of the buckets": partial(agrees, field="hits", tolerance=0),
        "expected is that of the buckets": partial(agrees, field="expected", tolerance=_ROUNDING),
        "lift is hits over expected": lambda _, burst: _lift_agrees(burst),
    }
    for name, rule in rules.items():
        wrong = [each for each, burst in of_all if not rule(each.result, burst)]
        measured = f"{len(of_all) - len(wrong)} of {len(of_all)} bursts"
        yield check(name, of_all and not wrong, measured, names(wrong))
    wrong = [each for each in charted if not _adds_up(each.result)]
    measured = f"{len(charted) - len(wrong)} of {len(charted)} results"
    yield check("the bursts' own bars add up, strong hits too", not wrong, measured, names(wrong))


def _adds_up(result: Result) -> bool:
    bursts = [burst for burst in result.bursts if burst.parent is None]
    hits = sum(point.burst_hits for point in result.activation)
    expected = sum(point.burst_expected for point in result.activation)
    return hits == sum(burst.hits for burst in bursts) and math.isclose(
        expected, sum(burst.expected for burst in bursts), rel_tol=_ROUNDING, abs_tol=1e-6
    )


def agrees(result: Result, burst: Burst, field: str, tolerance: float) -> bool:
    """The figure lies between the sums of the buckets it covers and of those it touches."""
    least = most = 0.0
    span = burst.span
    for bucket, point in zip(buckets(result), result.activation, strict=True):
        least += getattr(point, field) * span.covers(bucket)
        most += getattr(point, field) * span.overlaps(bucket)
    return least * (1 - tolerance) <= getattr(burst, field) <= most * (1 + tolerance)


def _lift_agrees(burst: Burst) -> bool:
    return math.isclose(burst.lift * burst.expected, burst.hits, rel_tol=_ROUNDING)
