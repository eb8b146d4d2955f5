"""The calendar: how finely times are known, steps of months, and times as people type them."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, tzinfo
from enum import StrEnum

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import counted
from burstline_indexer.core.times import (
    DAY_MS,
    DURATION_MS,
    HOUR_MS,
    MILLISECOND,
    MINUTE_MS,
    SECOND_MS,
)

YEAR_MS = 31_556_952_000  # The Gregorian mean.
MONTH_MS = YEAR_MS // 12

_UNIT_MONTHS = {"M": 1, "y": 12}
_INTERVAL_MS = {**DURATION_MS, "M": MONTH_MS, "q": 3 * MONTH_MS, "y": YEAR_MS}
_INTERVAL_NAMES = {
    **{"year": "y", "quarter": "q", "month": "M", "week": "w"},
    **{"day": "d", "hour": "h", "minute": "m", "second": "s"},
}
_DATE_MATH = re.compile(r"now((?:[+-]\d+[smhdwMy])*)(?:/([smhdwMy]))?")
_CALENDAR_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
_COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")


class Resolution(StrEnum):
    """How finely the documents are dated."""

    MILLISECOND = "millisecond"
    SECOND = "second"
    MINUTE = "minute"
    HOUR = "hour"
    DAY = "day"
    MONTH = "month"
    YEAR = "year"

    @property
    def is_calendar(self) -> bool:
        """Dates with no time of day are held as UTC and must never be shown in another zone."""
        return self in (Resolution.DAY, Resolution.MONTH, Resolution.YEAR)

    def display_zone(self, zone: tzinfo) -> tzinfo:
        return UTC if self.is_calendar else zone


UNIT_MS = {
    Resolution.YEAR: YEAR_MS,
    Resolution.MONTH: MONTH_MS,
    Resolution.DAY: DAY_MS,
    Resolution.HOUR: HOUR_MS,
    Resolution.MINUTE: MINUTE_MS,
    Resolution.SECOND: SECOND_MS,
    Resolution.MILLISECOND: 1,
}
UNIT_S = {str(unit): ms / 1000 for unit, ms in UNIT_MS.items() if ms >= SECOND_MS}


def month_start(time: datetime, months: int, steps: int = 0) -> datetime:
    """The start of the block of `months` that holds `time`, or of one `steps` blocks later."""
    year, month = divmod(((time.year * 12 + time.month - 1) // months + steps) * months, 12)
    return datetime(min(max(year, MINYEAR), MAXYEAR), month + 1, 1, tzinfo=time.tzinfo)


def bucket_end(start: datetime, width_ms: int) -> datetime:
    """Days and longer follow the calendar of `start`'s zone. A month's width is its mean."""
    if width_ms % MONTH_MS == 0:
        return month_start(start, width_ms // MONTH_MS, 1)
    return (start if width_ms >= DAY_MS else start.astimezone(UTC)) + width_ms * MILLISECOND


def parse_interval(given: object) -> int:
    """A bucket's width in milliseconds, from 15m, 1h, 2w, 3M, day or "10 years".

    A multiple of `MONTH_MS` stands for months of the calendar.
    """
    found = re.fullmatch(r"([1-9]\d{0,5})? ?([a-zA-Z]+)", str(given).strip())
    count, word = found.groups("1") if found else ("1", "")
    unit = _INTERVAL_NAMES.get(word.lower().removesuffix("s"), word)
    if unit not in _INTERVAL_MS or int(count) * _INTERVAL_MS[unit] > 1000 * YEAR_MS:
        raise UsageError(
            f"{given!r} is not an interval.",
            hint="Write it like 15m, 1h, 1d, 2w, 3M or 10y, or as day, week, month or year.",
        )
    return int(count) * _INTERVAL_MS[unit]


def interval_text(width_ms: int) -> str:
    """In the largest unit that it is a whole number of: 1 week, 90 minutes."""
    for name, unit in _INTERVAL_NAMES.items():
        if width_ms % _INTERVAL_MS[unit] == 0:
            return counted(width_ms // _INTERVAL_MS[unit], name)
    return counted(width_ms, "millisecond")


def parse_when(text: str, zone: tzinfo, now: datetime, *, round_up: bool = False) -> datetime:
    """Read an ISO time, a date, a month, a year or `now-7d/d`, in `zone` unless it names one.

    With `round_up`, a whole period stands for its last millisecond rather than its first.
    """
    try:
        time, period = _parse(text.strip(), zone, now)
        if round_up and period:
            return _shift(time, 1, period).astimezone(UTC) - MILLISECOND
        return time.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"{text!r} is not a date or a time.",
            hint="Write it like 2024-03-11, 2024-03-11T14:30, 2024-03 or now-7d.",
        ) from error


def _parse(text: str, zone: tzinfo, now: datetime) -> tuple[datetime, str | None]:
    """The first instant that the text names, and the unit of the period if it names one."""
    if math := _DATE_MATH.fullmatch(text.replace(" ", "")):
        time = now.astimezone(zone)
        for amount, unit in re.findall(r"([+-]\d+)(\D)", math[1]):
            time = _shift(time, int(amount), unit)
        return (_floor(time, math[2]) if math[2] else time), math[2]
    if date := _CALENDAR_DATE.fullmatch(text) or _COMPACT_DATE.fullmatch(text):
        year, month, day = date.groups()
        first = datetime(int(year), int(month or 1), int(day or 1), tzinfo=zone)
        return first, "d" if day else "M" if month else "y"
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or zone), None


def _shift(time: datetime, amount: int, unit: str) -> datetime:
    if unit in _UNIT_MONTHS:
        from dateutil.relativedelta import relativedelta

        return time + relativedelta(months=amount * _UNIT_MONTHS[unit])
    step = amount * DURATION_MS[unit] * MILLISECOND
    # Days keep the time of day across a change of clocks; hours are elapsed time.
    return time + step if unit in "dw" else (time.astimezone(UTC) + step).astimezone(time.tzinfo)


def _floor(time: datetime, unit: str) -> datetime:
    if unit == "w":
        return _floor(time, "d") - timedelta(days=time.weekday())
    fields = (time.year, time.month, time.day, time.hour, time.minute, time.second)
    kept = "yMdhms".index(unit) + 1
    year, month, day, hour, minute, second = fields[:kept] + (1, 1, 1, 0, 0, 0)[kept:]
    return datetime(year, month, day, hour, minute, second, tzinfo=time.tzinfo, fold=time.fold)


def duration_text(seconds: float) -> str:
    """In the largest unit that rounds it little: 36 hours, 3 days."""
    for unit, size in UNIT_S.items():
        amount = seconds / size
        if amount >= 2 or abs(amount - 1) < 0.02:
            return counted(round(amount), unit)
    return counted(round(seconds * 1000), "millisecond")
