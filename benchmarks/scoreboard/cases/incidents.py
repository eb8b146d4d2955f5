"""The outage in `ops` hides nothing smaller, and is found in a span that it nearly fills."""

from collections.abc import Iterator

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.common import CHECKOUT_5XX, ERRORS, finds
from benchmarks.scoreboard.rows import Row

TITLE = "A big burst hides no smaller one, and a narrow span is judged against its history"
_NARROW = {"start": "2026-12-22T09:15", "end": "2026-12-22T10:15"}


def rows(board: Board) -> Iterator[Row]:
    outage, slow = (board.corpora.incidents[name] for name in ("outage", "slow-5xx"))
    bursts = board.detect("ops", filters=CHECKOUT_5XX).bursts
    yield finds("checkout 5xx: the outage is found", bursts, outage)
    apart = [burst for burst in bursts if not burst.span.overlaps(outage)]
    yield finds("checkout 5xx: the slow rise is found", apart, slow)
    for name, bursts in (
        ("detect, no query", board.detect("ops", **_NARROW).bursts),
        ("detect, errors", board.detect("ops", filters=ERRORS, **_NARROW).bursts),
        ('detect "refused"', board.detect("ops", "refused", **_NARROW).bursts),
        ("discover", board.discover("ops", **_NARROW)),
    ):
        yield finds(f"one hour, {name}: the outage is found", bursts, outage)
