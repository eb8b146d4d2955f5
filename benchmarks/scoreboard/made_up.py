"""Small seeded indices, for the cases that no shared file holds."""

from collections.abc import Callable, Iterable

import numpy as np

from benchmarks.scoreboard.scoring import ms_of
from benchmarks.simulation import MONDAY_MS, arrivals
from burstline.domain.spans import Span
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS, from_ms, utc_text

STEADY_WORD = "timeout"
_STEADY_SHARE = 0.1
_FILLER = [f"w{number}" for number in range(300)]
_NEW_YEAR_MS = MONDAY_MS
_START_MS = _NEW_YEAR_MS - 14 * DAY_MS


def _period(day: int, hours: int) -> Span:
    start_ms = _START_MS + day * DAY_MS + 10 * HOUR_MS
    return Span(start_ms, start_ms + hours * HOUR_MS)


SURGE = _period(17, 1)
# Each text has a period of its own, with this many more lines.
STORIES = {
    "harbor": (_period(3, 6), 40),
    "harbour": (_period(9, 6), 40),
    "ferry": (_period(15, 6), 120),
    "ferry strike": (_period(23, 6), 25),
}
NIGHTS = [
    Span(start_ms, start_ms + 5 * MINUTE_MS)
    for start_ms in range(ms_of("2026-11-30T02:00"), ms_of("2026-12-28"), DAY_MS)
]
TENFOLD_NIGHT = NIGHTS[20]  # Far from every planted incident.


def with_tenfold_night(ops: list[Json]) -> list[Json]:
    random = np.random.default_rng(1)
    job = [line for line in ops if line["service"]["name"] == "cron"]
    that_night = [line for line in job if TENFOLD_NIGHT.holds(ms_of(line["@timestamp"]))]
    return ops + [
        line | {"@timestamp": utc_text(from_ms(random.integers(*TENFOLD_NIGHT)))}
        for line in that_night * 9
    ]


def _lines(seed: int, times_ms: Iterable[int], text: str = "") -> list[Json]:
    """Filler words, this text, and in a fixed share of the lines the steady word."""
    random = np.random.default_rng(seed)

    def message() -> str:
        words = [text, *(_FILLER[n] for n in random.integers(len(_FILLER), size=6))]
        return " ".join(words + [STEADY_WORD] * (random.random() < _STEADY_SHARE)).strip()

    return [{"@timestamp": utc_text(from_ms(ms)), "message": message()} for ms in times_ms]


def _usual(seed: int, count: int, text: str = "") -> list[Json]:
    """Four weeks with a rhythm, around New Year."""
    times_ms = arrivals(np.random.default_rng([seed, 0]), count, 28, rhythm=True)
    return _lines(seed, times_ms - MONDAY_MS + _START_MS, text)


def _during(seed: int, period: Span, count: int, text: str = "") -> list[Json]:
    return _lines(seed, np.random.default_rng([seed, 0]).integers(*period, count), text)


def _steady() -> list[Json]:
    return _usual(1, 12_000)


def _surge() -> list[Json]:
    return _steady() + _during(2, SURGE, 1000)


def _stories() -> list[Json]:
    lines = _steady()
    for seed, word in enumerate(("harbor", "harbour", "ferry", "strike"), 10):
        lines += _usual(seed, 60, word)
    for seed, (text, (period, count)) in enumerate(STORIES.items(), 20):
        lines += _during(seed, period, count, text)
    return lines


INDICES: dict[str, Callable[[], list[Json]]] = {
    "pile_1970": lambda: _steady() + _lines(3, [0] * 1000),
    "pile_new_year": lambda: _steady() + _lines(3, [_NEW_YEAR_MS] * 1000),
    "surge": _surge,
    "surge_strays": lambda: (
        _surge() + _lines(4, map(ms_of, ("1900-01-01", "1970-01-01", "2001-09-09")))
    ),
    "stories": _stories,
}
