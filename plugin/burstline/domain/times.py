"""Times as people type them, and as the engines hold them: milliseconds since 1970 in UTC."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from burstline_indexer.core.errors import UsageError

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNIT_MS = {"s": SECOND_MS, "m": MINUTE_MS, "h": HOUR_MS, "d": DAY_MS, "w": 7 * DAY_MS}
_UNIT_MONTHS = {"M": 1, "y": 12}
_DATE_MATH = re.compile(r"now((?:[+-]\d+[smhdwMy])*)(?:/([smhdwMy]))?")
_CALENDAR_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
_COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")


def to_ms(time: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // _MILLISECOND


def from_ms(time_ms: float) -> datetime:
    return _EPOCH + int(time_ms) * _MILLISECOND


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UsageError(
            f"There is no time zone {name!r}.",
            hint="Give --timezone a name such as UTC, Europe/Berlin or America/Los_Angeles.",
        ) from error


def parse_duration(text: str) -> timedelta:
    """Read a length of time such as 90s, 5m, 1h30m, 7d or 2w."""
    compact = "".join(text.split())
    if not re.fullmatch(r"(\d{1,6}[smhdw])+", compact):
        raise UsageError(
            f"{text!r} is not a length of time.", hint="Write it like 30s, 5m, 12h, 7d or 2w."
        )
    parts = re.findall(r"(\d+)(\D)", compact)
    return _MILLISECOND * sum(int(amount) * _UNIT_MS[unit] for amount, unit in parts)


def parse_when(text: str, zone: tzinfo, now: datetime, *, round_up: bool = False) -> datetime:
    """Read an ISO time, a date, a month, a year or `now-7d/d`, in `zone` unless it names one.

    With `round_up`, a whole period stands for its last millisecond rather than its first.
    """
    try:
        time, period = _parse(text.strip(), zone, now)
        if round_up and period:
            return _shift(time, 1, period).astimezone(UTC) - _MILLISECOND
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
    step = amount * _UNIT_MS[unit] * _MILLISECOND
    # Days keep the time of day across a change of clocks; hours are elapsed time.
    return time + step if unit in "dw" else (time.astimezone(UTC) + step).astimezone(time.tzinfo)


def _floor(time: datetime, unit: str) -> datetime:
    if unit == "w":
        return _floor(time, "d") - timedelta(days=time.weekday())
    fields = (time.year, time.month, time.day, time.hour, time.minute, time.second)
    kept = "yMdhms".index(unit) + 1
    year, month, day, hour, minute, second = fields[:kept] + (1, 1, 1, 0, 0, 0)[kept:]
    return datetime(year, month, day, hour, minute, second, tzinfo=time.tzinfo, fold=time.fold)


def parse_timeout(text: str) -> float:
    """Seconds, from a bare number of them or from a length of time such as `5m`."""
    is_bare = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*", text)
    seconds = float(text) if is_bare else parse_duration(text).total_seconds()
    if not 0 < seconds <= DAY_MS / 1000:
        raise UsageError(
            f"The time-out cannot be {text!r}.", hint="Give up to a day, such as 30s or 5m."
        )
    return seconds
