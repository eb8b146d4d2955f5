"""The grids that times lie on: the cells of their resolution, and buckets for counting."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from burstline.domain.times import MONTH_MS, UNIT_MS, Resolution, month_start
from burstline.model.arrays import Floats, Ints
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, from_ms, to_ms

WEEK_MS = 7 * DAY_MS

_CALENDAR_TYPES = {Resolution.YEAR: "datetime64[Y]", Resolution.MONTH: "datetime64[M]"}
# Up to a day, each divides the day, so that buckets line up with its hours.
_ROUND_WIDTHS_MS = (
    *(1, 10, 100),
    *(count * unit for unit in (SECOND_MS, MINUTE_MS) for count in (1, 5, 15, 30)),
    *(count * HOUR_MS for count in (1, 3, 6, 12, 24)),
)
_TIMES_THAT_SHOW_A_STEP = 8


@dataclass(frozen=True)
class Granularity:
    """How finely times are known. A cell may be several units wide, as in five-minute data."""

    resolution: Resolution
    cell_ms: int

    def cell_end(self, starts_ms: Floats) -> Floats:
        if self.resolution in _CALENDAR_TYPES:
            periods = starts_ms.astype("datetime64[ms]").astype(_CALENDAR_TYPES[self.resolution])
            return np.asarray((periods + 1).astype("datetime64[ms]"), np.float64)
        return starts_ms + self.cell_ms

    def bucket_end(self, starts_ms: Floats, width_ms: int) -> Floats:
        """A bucket narrower than a cell stands for the cell."""
        if width_ms >= self.cell_ms:
            return starts_ms + width_ms
        return np.asarray(np.minimum(self.cell_end(starts_ms), np.append(starts_ms[1:], np.inf)))

    def last_instant(self, end_ms: float) -> float:
        """The inclusive end of a period of cells: its last time, where a date counts whole."""
        if self.resolution in _CALENDAR_TYPES:
            return end_ms - 1
        return end_ms - self.cell_ms + (DAY_MS - 1 if self.resolution.is_calendar else 0)


def granularity_of(times_ms: Ints) -> Granularity:
    """The coarsest granularity that all of these times fit."""
    if not len(times_ms):
        return Granularity(Resolution.MILLISECOND, 1)
    divisor = int(np.gcd.reduce(times_ms))
    distinct = np.unique(times_ms[:: max(1, len(times_ms) // 1000)])
    if divisor % DAY_MS == 0:
        dates = times_ms.astype("datetime64[ms]")
        for resolution, kind in _CALENDAR_TYPES.items():
            if len(distinct) > 1 and (dates.astype(kind) == dates).all():
                return Granularity(resolution, UNIT_MS[resolution])
    fitting = (name for name, unit in UNIT_MS.items() if divisor % unit == 0)
    resolution = next(name for name in fitting if name not in _CALENDAR_TYPES)
    if len(distinct) < _TIMES_THAT_SHOW_A_STEP:
        return Granularity(resolution, UNIT_MS[resolution])
    return Granularity(resolution, int(np.gcd.reduce(times_ms - times_ms[0])))


def round_width(least_ms: float) -> int:
    """The narrowest round bucket width that is at least `least_ms`."""
    wide_enough = (width for width in _ROUND_WIDTHS_MS if width >= least_ms)
    return next(wide_enough, int(np.ceil(least_ms / DAY_MS)) * DAY_MS)


def chart_buckets(start_ms: int, end_ms: int, least_ms: float, zone: tzinfo) -> tuple[Floats, int]:
    """The edges and width of round buckets over a span. Days, weeks and months are the zone's."""
    width = round_width(least_ms)
    if width < DAY_MS:
        edges_ms = np.arange(start_ms // width * width, end_ms + width, width)
        return edges_ms.astype(np.float64), width
    first = from_ms(start_ms).astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    days = next((days for days in (1, 7) if days * DAY_MS >= least_ms), 0)
    months = next((count for count in (1, 3, 12, 60) if count * MONTH_MS >= least_ms), 240)

    def edge(number: int) -> datetime:
        if days:
            return first + timedelta(days=number * days - first.weekday() % days)
        return month_start(first, months, number)

    width = days * DAY_MS or months * MONTH_MS
    edges = np.unique([to_ms(edge(n)) for n in range((end_ms - start_ms) // width + 4)])
    return edges[: np.searchsorted(edges, end_ms) + 1].astype(np.float64), width


def local_times(times_ms: Floats, zone: tzinfo) -> Floats:
    """What the zone's clocks show at each of these sorted times."""

    def offset_ms(time_ms: float) -> float:
        offset = from_ms(time_ms).astimezone(zone).utcoffset()
        return offset / timedelta(milliseconds=1) if offset else 0.0

    if zone is UTC or not len(times_ms):
        return times_ms
    first, last = offset_ms(times_ms[0]), offset_ms(times_ms[-1])
    if first == last and times_ms[-1] - times_ms[0] < WEEK_MS:
        return times_ms + first
    halves = np.array_split(times_ms, 2)
    return np.concatenate([local_times(half, zone) for half in halves])
