"""Finds a timestamp in a line. The common forms are read here; `dates` reads the others."""

import functools
import re
from datetime import datetime
from typing import NamedTuple

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import zone_named
from burstline_indexer.dates.columns import moment_or_none
from burstline_indexer.dates.values import DateStyle

LEAP_YEAR = 2000

# Listed, since GET, START and ALERT look like zones too.
_ZONE_NAME = (
    r"(?:UTC|GMT|MSK|[ECMPANHI][SD]T|[WCEM]ES?T|ME?S?Z|[BJK]ST|A[ECWK][SD]T|NZ[SD]T|HKT|SGT|SAST"
    r"|PKT|WIB)(?![\w=])"
)
_PLACE = r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific)/[\w/-]{3,30}+"
_OFFSET = r"[+-](?:0\d|1[0-4])"
_ZONE = (
    rf"(?:(?P<offset>Z\b|(?: ?(?:GMT|UTC)?){_OFFSET}:?[0-5]\d\b|{_OFFSET}\b| {_OFFSET}(?= \[))"
    rf"(?: {_ZONE_NAME})?| (?P<zone>{_ZONE_NAME}|{_PLACE}))?"
)
_MONTH = r"[^\W\d]{3,9}\.?"
_DATE = (
    r"(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?|20\d{6}"
    r"|(?P<numbers>\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))"
    rf"|\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}|{_MONTH} {{1,2}}\d\d?,? \d{{4}}"
    rf"|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?"
    rf"|(?P<yearless>{_MONTH} {{1,2}}\d\d?|(?<=[IWEF])\d{{4}}|[01]\d-[0-3]\d(?= [\d:]{{8}}\.)))"
)
_CLOCK = r"(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d{1,9}|[,:]\d{3}(?:\d{3})?(?!\d))?)?)(?!\d)"
STAMP = (
    rf"(?P<stamp>(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},? )?{_DATE}"
    r"(?:,? {1,2}| - |[T_:-])"
    rf"{_CLOCK}(?P<half>\s?[AaPp][Mm]\b)?{_ZONE}"
    r"(?(yearless)(?: (?P<year>(?:19|20)\d\d)(?![\w.-]))?))"
)
# Epoch seconds or milliseconds, 20240301T100000, and Hadoop's and MySQL's 240301 100000.
NUMBER_STAMP = (
    r"(?P<digits>1\d{9}(?:\d{3}|\.\d{1,9})?"
    r"|(?:20)?\d\d[01]\d[0-3]\d(?:[T _-][0-2]\d[0-5]\d[0-5]\d| [ \d]\d:\d\d:\d\d)(?:\.\d{1,9})?Z?)"
    r"(?![\w.])"
)
_ISO_DATE = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)")
_MONTH_AND_DAY = re.compile(r"(\d\d)-?(\d\d)")

# A text is left to `dates`: it may need the whole column, or `timezone`, or be no valid time.
WrittenTime = datetime | str


class YearlessTime(NamedTuple):
    day: str  # As 03-31.
    clock: str
    zone: str

    def in_year(self, year: int) -> WrittenTime:
        return _joined(f"{year:04}-{self.day}", self.clock, self.zone)


def time_in(found: re.Match[str], year_first: bool = False) -> WrittenTime | YearlessTime | None:
    """The time of a match of `STAMP` or `NUMBER_STAMP`. None if its month is another word."""
    date, clock, half, offset, zone = found.group("date", "clock", "half", "offset", "zone")
    if date is None:
        return _from_digits(found["digits"])
    if found["numbers"]:
        if not year_first:
            return found["stamp"]
        date = f"20{date}"
    if len(clock) > 8:
        clock = ".".join(clock.rsplit(":", 1)) if clock.count(":") > 2 else clock.replace(",", ".")
    if half:
        clock = f"{clock} {half.strip()}"
    if offset:
        zone = offset.lstrip(" GMTUC")
    elif zone:
        zone = "Z" if zone in ("UTC", "GMT") else f" {zone}"
    if not found["yearless"]:
        day = _iso_day(date)
        return day and _joined(day, clock, zone or "")
    if (day := _month_and_day(date)) is None:
        return None
    time = YearlessTime(day, clock, zone or "")
    return time.in_year(int(found["year"])) if found["year"] else time


def _joined(day: str, clock: str, zone: str) -> WrittenTime:
    text = f"{day} {clock}{zone}"
    try:
        if "/" in zone:
            return datetime.fromisoformat(f"{day} {clock}").replace(tzinfo=zone_named(zone.strip()))
        return text if " " in clock or " " in zone else datetime.fromisoformat(text)
    except (ValueError, UsageError):
        return text


def _from_digits(text: str) -> WrittenTime:
    parts = re.split("[T _-]+", text)
    if len(parts) == 1:
        return text
    day = f"20{parts[0][-6:]}"
    return _joined(f"{day[:4]}-{day[4:6]}-{day[6:]}", parts[1], "")


@functools.lru_cache(maxsize=1024)
def _iso_day(text: str) -> str | None:
    if found := _ISO_DATE.fullmatch(text):
        return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}"
    day = moment_or_none(re.sub("[-/]", " ", text), DateStyle())
    return day.isoformat()[:10] if day else None


@functools.lru_cache(maxsize=1024)
def _month_and_day(text: str) -> str | None:
    found = _MONTH_AND_DAY.fullmatch(text)
    day = moment_or_none(
        f"{LEAP_YEAR}-{found[1]}-{found[2]}" if found else f"{text} {LEAP_YEAR}", DateStyle()
    )
    return day.isoformat()[5:10] if day else None
