"""The grids that times lie on: the cells of their resolution, and buckets for counting."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from burstline.domain.spans import Span
from burstline.domain.times import MONTH_MS, UNIT_MS, Resolution, interval_text, month_start
from burstline.model.arrays import Floats, Ints
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, from_ms, to_ms

WEEK_MS = 7 * DAY_MS
MOST_SHOWN_BUCKETS = 10_000

_CALENDAR_TYPES = {Resolution.YEAR: "datetime64[Y]", Resolution.MONTH: "datetime64[M]"}
# Up to a day, each divides the day, so that buckets line up with its hours.
_ROUND_WIDTHS_MS = (
    *(1, 10, 100),
    *(count * unit for unit in (SECOND_MS, MINUTE_MS) for count in (1, 5, 15, 30)),
    *(count * HOUR_MS for count in (1, 3, 6, 12, 24)),
)
_CALENDAR_WIDTHS_MS = (DAY_MS, WEEK_MS, *(count * MONTH_MS for count in (1, 3, 12, 60, 240)))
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
            # Nearly always, the first few settle it.
            if len(distinct) > 1 and all(
                (it.astype(kind) == it).all() for it in (dates[:9], dates)
            ):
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


class TimeBuckets(NamedTuple):
    edges_ms: Floats  # The first and the last may lie outside the span.
    width_ms: int  # The mean, for months and years.


def chart_buckets(span: Span, least_ms: float, zone: tzinfo) -> TimeBuckets:
    """Round buckets over a span. Days, weeks and months are the zone's."""
    width = round_width(least_ms)
    if width < DAY_MS:
        edges_ms = np.arange(span.start_ms // width * width, span.end_ms + width, width)
        return TimeBuckets(edges_ms.astype(np.float64), width)
    wide_enough = (width for width in _CALENDAR_WIDTHS_MS if width >= least_ms)
    return _local_buckets(span, next(wide_enough, _CALENDAR_WIDTHS_MS[-1]), zone)


def interval_buckets(
    span: Span, width_ms: int, granularity: Granularity, zone: tzinfo
) -> TimeBuckets:
    """Buckets of a width that was asked for, on the zone's clocks and calendar."""
    resolution, asked = granularity.resolution, interval_text(width_ms)
    # Months hold whole days, though their mean width does not.
    is_whole = width_ms % UNIT_MS[resolution] == 0 or (
        resolution is Resolution.DAY and width_ms % MONTH_MS == 0
    )
    if width_ms < granularity.cell_ms or (resolution.is_calendar and not is_whole):
        step = interval_text(granularity.cell_ms)
        raise UsageError(
            f"An interval of {asked} is too fine for times that are known in steps of {step}.",
            hint=f"Give `interval` a multiple of {step}.",
        )
    if (count := math.ceil(span.length_ms / width_ms)) > MOST_SHOWN_BUCKETS:
        least = chart_buckets(span, span.length_ms / MOST_SHOWN_BUCKETS, zone).width_ms
        raise UsageError(
            f"An interval of {asked} makes {count:,} buckets, and the most is "
            f"{MOST_SHOWN_BUCKETS:,}.",
            hint=f"Give `interval` {interval_text(least)} or more, or narrow the span with "
            "`start` and `end`.",
        )
    return _local_buckets(span, width_ms, zone)


def _local_buckets(span: Span, width_ms: int, zone: tzinfo) -> TimeBuckets:
    """They count from midnight, from a Monday, or from a round month or year."""
    start = from_ms(span.start_ms).astimezone(zone)
    first = start.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    width = timedelta(milliseconds=width_ms)
    if width_ms % WEEK_MS == 0:
        first -= timedelta(days=first.weekday())
    if width_ms <= HOUR_MS:  # Elapsed time, so that an hour that the clocks repeat comes twice.
        first, start = first.astimezone(UTC), start.astimezone(UTC)
    first += (start - first) // width * width
    room = datetime.max.replace(tzinfo=first.tzinfo) - first

    def edge_ms(number: int) -> int:
        if width_ms % MONTH_MS == 0:
            return to_ms(month_start(start, width_ms // MONTH_MS, number))
        return to_ms(first + min(number * width, room))

    edges = np.unique([edge_ms(n) for n in range(span.length_ms // width_ms + 4)])
    # In an hour that the clocks skip, the first edge can come out late.
    edges[0] = min(edges[0], span.start_ms)
    edges = edges[np.searchsorted(edges, span.start_ms, side="right") - 1 :]
    return TimeBuckets(
        edges[: np.searchsorted(edges, span.end_ms) + 1].astype(np.float64), width_ms
    )


def local_times(times_ms: Floats, zone: tzinfo) -> Floats:
    """What the zone's clocks show at each of these sorted times."""

    def offset_ms(time_ms: float) -> float:
        offset = from_ms(time_ms).astimezone(zone).utcoffset()
        return offset / timedelta(milliseconds=1) if offset else 0.0

    if not len(times_ms):
        return times_ms
    first, last = offset_ms(times_ms[0]), offset_ms(times_ms[-1])
    is_fixed = zone.utcoffset(None) is not None
    if is_fixed or (first == last and times_ms[-1] - times_ms[0] < WEEK_MS):
        return times_ms + first
    halves = np.array_split(times_ms, 2)
    return np.concatenate([local_times(half, zone) for half in halves])
