"""Round values for a chart's axes."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from burstline.domain.times import UNIT_S, Resolution, month_start
from burstline.report.drawing.lettering import text_px
from burstline.report.wording import TimeFormat

_MOST_TICKS = 500
_FEWEST_LABELS, _MOST_LABELS, _TICKS_CLEAR_PX = 3, 13, 14
_TICKS_ARE_DATES_FROM, _TICKS_ARE_YEARS_FROM = timedelta(days=5), timedelta(days=7 * 365)
_STEPS = {
    "year": (1000, 500, 200, 100, 50, 20, 10, 5, 2, 1),
    "month": (6, 3, 1),
    "day": (14, 7, 2, 1),
    "hour": (12, 6, 3, 1),
    "minute": (30, 15, 5, 2, 1),
    "second": (30, 15, 5, 2, 1),
}
_LABELS = {"year": "%Y", "month": "%b %Y", "day": "%d %b", "second": "%H:%M:%S"}

Tick = tuple[datetime, str]
PlacedTick = tuple[float, str]  # From 0 to 1 across.


def round_top(highest: float) -> float:
    """The end of a value axis: at least `highest`, and round when halved."""
    size = 10.0 ** math.floor(math.log10(highest or 1))
    return next(m * size for m in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if m * size >= highest)


def time_ticks(start: datetime, end: datetime, times: TimeFormat) -> list[list[Tick]]:
    """One list of ticks for each depth of zoom, coarsest first."""
    span_s = (end - start).total_seconds()
    depths = []
    for unit, steps in _STEPS.items():
        # A date is a whole cell of the axis, so its tick stands in the middle of that cell.
        is_cell = times.resolution.is_calendar and unit == times.resolution
        shift = timedelta(seconds=UNIT_S[unit] / 2 if is_cell else 0)
        for step in steps:
            if 0.5 <= span_s / (step * UNIT_S[unit]) <= _MOST_TICKS:
                moments = _round_times(start.astimezone(times.zone), end, unit, step)
                ticks = [(time + shift, _label(time, unit)) for time in moments]
                depths.append([tick for tick in ticks if start <= tick[0] <= end])
        if is_cell:
            break
    return [ticks for ticks in depths if ticks] or [[(start, times.stamp(start, seconds=True))]]


def fitting_ticks(depths: Sequence[list[PlacedTick]], width_px: float) -> list[PlacedTick]:
    """The finest ticks whose labels stay apart or, if those are too few, some of the next."""

    def stride(ticks: list[PlacedTick]) -> int:
        apart_px = width_px * min((b[0] - a[0] for a, b in pairwise(ticks)), default=1)
        needed_px = max(text_px(label) for _, label in ticks) + _TICKS_CLEAR_PX
        return math.ceil(max(needed_px, width_px / _MOST_LABELS) / max(apart_px, 1e-3))

    depth = max((n for n, ticks in enumerate(depths) if stride(ticks) == 1), default=0)
    if len(depths[depth]) < _FEWEST_LABELS and depth + 1 < len(depths):
        depth += 1
    return depths[depth][:: stride(depths[depth])]


def axis_title(start: datetime, end: datetime, times: TimeFormat) -> str:
    """It gives what the ticks leave out: the year, the date or the zone."""
    last = max(start, end - timedelta(milliseconds=1))
    years = dict.fromkeys(str(time.astimezone(times.zone).year) for time in (start, last))
    if end - start > _TICKS_ARE_YEARS_FROM or times.resolution is Resolution.YEAR:
        return "Year"
    zone = f" ({times.zone_name})" if times.zone_name else ""
    if end - start > _TICKS_ARE_DATES_FROM or times.resolution.is_calendar:
        return f"Date, {'–'.join(years)}{zone}"
    days = dict.fromkeys(times.moment(time).partition(",")[0] for time in (start, last))
    return f"Time, {' – '.join(days)}{zone}"


def _round_times(first: datetime, end: datetime, unit: str, step: int) -> Iterator[datetime]:
    """Round times on the wall clock of `first`, from about then until `end`."""
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit in ("year", "month"):
        months = step * (12 if unit == "year" else 1)
        blocks = (end.year + 2 - first.year) * 12 // months + 2
        yield from sorted({month_start(first, months, number) for number in range(blocks)})
        return
    stride = timedelta(seconds=step * UNIT_S[unit])
    time = midnight + (first - midnight) // stride * stride
    while time <= end:
        if time.astimezone(UTC).astimezone(time.tzinfo).hour == time.hour:  # Not skipped in spring.
            yield time
        time += stride


def _label(time: datetime, unit: str) -> str:
    if unit in ("hour", "minute") and not (time.hour or time.minute):
        unit = "day"
    text = time.strftime(_LABELS.get(unit, "%H:%M"))
    return text.removeprefix("0") if unit == "day" else text
