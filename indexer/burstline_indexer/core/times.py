"""Instants, lengths of time and zones. Engines hold an instant as milliseconds since 1970."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import must_be

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
DURATION_MS = {"s": SECOND_MS, "m": MINUTE_MS, "h": HOUR_MS, "d": DAY_MS, "w": 7 * DAY_MS}

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def to_ms(time: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - EPOCH) // MILLISECOND


def from_ms(time_ms: float) -> datetime:
    return EPOCH + int(time_ms) * MILLISECOND


def iso_text(time: datetime, zone: tzinfo = UTC) -> str:
    """With the zone's offset, and milliseconds only if there are any."""
    return time.astimezone(zone).isoformat("T", "milliseconds" if time.microsecond else "seconds")


def utc_text(time: datetime) -> str:
    """As Elasticsearch writes a time: 2024-03-11T14:30:00.000Z."""
    text: str = msgspec.to_builtins(from_ms(to_ms(time)))  # Several times as quick as `isoformat`.
    return f"{text[:23]}Z" if "." in text else f"{text[:19]}.000Z"


def shown_time(time: datetime) -> str:
    """For a load's summary, of a time in UTC: 2024-03-11 14:30:00 UTC."""
    return f"{time.date()} {time:%H:%M:%S} UTC"


def zone_named(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UsageError(
            f"There is no time zone {name!r}.",
            hint="Change `timezone` to a name such as UTC, Europe/Berlin or America/Los_Angeles.",
        ) from error


def parse_duration(text: object) -> timedelta:
    """Read a length of time such as 90s, 5m, 1h30m, 7d or 2w."""
    if not isinstance(text, str):
        raise must_be("a length of time with its unit", '"30s", "5m", "12h" or "7d"')
    compact = "".join(text.split())
    if not re.fullmatch(r"(\d{1,6}[smhdw])+", compact):
        raise UsageError(
            f"{text!r} is not a length of time.", hint="Write it like 30s, 5m, 12h, 7d or 2w."
        )
    length_ms = sum(
        int(amount) * DURATION_MS[unit] for amount, unit in re.findall(r"(\d+)(\D)", compact)
    )
    if length_ms > 500 * 365 * DAY_MS:
        raise must_be("at most 500 years", '"30d"')
    return length_ms * MILLISECOND


def parse_timeout(given: object) -> float:
    """Seconds, from a bare number of them or from a length of time such as `5m`."""
    text = str(given)
    is_bare = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*", text)
    seconds = float(text) if is_bare else parse_duration(text).total_seconds()
    if not 0 < seconds <= DAY_MS / 1000:
        raise UsageError(
            f"The time-out cannot be {text!r}.", hint="Give up to a day, such as 30s or 5m."
        )
    return seconds
