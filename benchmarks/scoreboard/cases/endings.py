"""A burst does not run on through the later mentions of its story."""

from collections.abc import Iterator
from datetime import date

from benchmarks.scoreboard import nyt
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.rows import Row, bursts_text, check, span_text
from benchmarks.scoreboard.scoring import best_burst, days, shared_ms
from burstline_indexer.core.times import DAY_MS

TITLE = "A burst ends when the story does"
_PARKLAND = days(date(2018, 2, 14), date(2018, 2, 21))
_THREE_MONTHS_MS = 91 * DAY_MS
_WAR = days(date(1941, 1, 1), date(1946, 12, 31))


def rows(board: Board) -> Iterator[Row]:
    best = best_burst(board.detect(nyt.INDEX, "parkland shooting"))
    yield check(
        '"parkland shooting" lasts under 3 months',
        best and best.span.overlaps(_PARKLAND) and best.span.length_ms < _THREE_MONTHS_MS,
        span_text(best.span if best else None),
    )
    result = board.detect("sotu", "Vietnam")
    best = best_burst(result)
    holds = best and best.end.year <= 1980
    yield check('addresses: "Vietnam" ends by 1980', holds, bursts_text(result.bursts))
    bursts = board.detect("sotu", "war").bursts
    yield check(
        'addresses: "war" bursts mostly within 1941 to 1946',
        any(2 * shared_ms(burst.span, _WAR) > burst.span.length_ms for burst in bursts),
        bursts_text(bursts),
        [span_text(burst.span) for burst in bursts],
    )
