"""Times and numbers as people read them, the same in every output."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from burstline.domain.times import Resolution
from burstline_indexer.core.times import iso_text

_CALENDAR_PATTERNS = {
    Resolution.YEAR: ("%Y", "%Y"),
    Resolution.MONTH: ("%Y-%m", "%b %Y"),
    Resolution.DAY: ("%Y-%m-%d", "%d %b %Y"),
}
_SECONDS_MATTER_BELOW = timedelta(minutes=10)
_HOURS_MATTER_BELOW = timedelta(days=1)
_YEARS_SUFFICE_FROM = timedelta(days=2 * 365)
_AXIS_SHOWS_HOURS_BELOW = timedelta(days=32)

Axis = tuple[datetime, datetime]


@dataclass(frozen=True)
class TimeFormat:
    """Writes times in the reader's zone, and dates with no time of day as the dates they are."""

    reader_zone: tzinfo = UTC
    resolution: Resolution = Resolution.MILLISECOND

    @property
    def zone(self) -> tzinfo:
        return self.resolution.display_zone(self.reader_zone)

    @property
    def zone_name(self) -> str:
        """Empty for dates, which are in no zone."""
        return "" if self.resolution.is_calendar else str(self.reader_zone)

    def iso(self, time: datetime) -> str:
        """For a spreadsheet or a script: a date, or a time with its offset."""
        local = time.astimezone(self.zone)
        if self.resolution.is_calendar:
            return local.date().isoformat()
        return iso_text(time, self.zone)

    def stamp(self, time: datetime, *, seconds: bool = False) -> str:
        """For a column: 1987-04-13 09:41."""
        timed = "%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M"
        pattern = _CALENDAR_PATTERNS.get(self.resolution, (timed,))[0]
        return time.astimezone(self.zone).strftime(pattern)

    def moment(self, time: datetime, *, seconds: bool = False) -> str:
        """For a sentence: 13 Apr 1987, 09:41."""
        timed = "%d %b %Y, %H:%M:%S" if seconds else "%d %b %Y, %H:%M"
        pattern = _CALENDAR_PATTERNS.get(self.resolution, (timed,))[-1]
        return time.astimezone(self.zone).strftime(pattern).removeprefix("0")

    def needs_seconds(self, start: datetime, end: datetime) -> bool:
        fine = self.resolution in (Resolution.MILLISECOND, Resolution.SECOND)
        return fine and end - start < _SECONDS_MATTER_BELOW

    def period(self, start: datetime, end: datetime) -> str:
        """For a heading: 13 Apr 1987, 09:41 – 17:02."""
        return " – ".join(self._ends(start, end))

    def during(self, start: datetime, end: datetime) -> str:
        """For a sentence: from 13 Apr 1987, 09:41 to 17:02, or from 13 Apr to 21 Apr 1987."""
        ends = self._ends(start, end)
        if end - start >= _HOURS_MATTER_BELOW or self.resolution is Resolution.DAY:
            ends = [text.partition(",")[0] for text in ends]
            if len(ends) == 2 and self.resolution is not Resolution.YEAR:
                ends[0] = ends[0].removesuffix(ends[1][-5:])  # The same year.
        if len(ends) == 2:
            return f"from {ends[0]} to {ends[1]}"
        whole = self.resolution in (Resolution.MONTH, Resolution.YEAR)
        return f"{'in' if whole else 'on'} {ends[0]}"

    def dates(self, start: datetime, end: datetime, axis: Axis | None = None) -> str:
        """For a label, with nothing said twice: 11–13 Apr 1987, or 7 Apr 1987, 16:13 – 20:19.

        On an `axis`, it leaves out the year that the axis gives, and hours that it cannot show.
        """
        is_long = axis is not None and axis[1] - axis[0] >= _AXIS_SHOWS_HOURS_BELOW
        is_timed = end - start < _HOURS_MATTER_BELOW and not self.resolution.is_calendar
        text = self.period(start, end) if is_timed and not is_long else self.days(start, end)
        years = {time.astimezone(self.zone).year for time in axis or ()}
        return text.replace(f" {years.pop()}", "") if len(years) == 1 else text

    def days(self, start: datetime, end: datetime) -> str:
        """With no hours: 11–13 Apr 1987."""
        if end - start >= _YEARS_SUFFICE_FROM:
            return "–".join(str(time.astimezone(self.zone).year) for time in (start, end))
        first, last = (self.moment(time).partition(",")[0].split() for time in (start, end))
        while first and first[-1] == last[len(first) - 1]:
            first.pop()
        dash = " – " if len(first) > 1 else "–"
        return dash.join(filter(None, map(" ".join, (first, last))))

    def _ends(self, start: datetime, end: datetime) -> list[str]:
        seconds = self.needs_seconds(start, end)
        first, last = (self.moment(time, seconds=seconds) for time in (start, end))
        if first == last:
            return [first]
        return [first, last.removeprefix(first.partition(",")[0] + ", ")]


def figure(value: float) -> str:
    """As many digits as mean something: 0.04, 4.1, 1,204."""
    if 0 < value < 0.01:
        return "<0.01"
    return f"{value:,.{0 if value >= 99.95 or value == 0 else 1 if value >= 0.1 else 2}f}"


def percent_text(percent: float) -> str:
    """A rare topic's share keeps two digits: 0.0042%, 4.2%, 42%."""
    decimals = max(0, 1 - math.floor(math.log10(percent))) if percent else 0
    return f"{percent:.{decimals}f}%"


def lift_text(lift: float) -> str:
    return f"{figure(lift)}×"


def p_text(p_value: float) -> str:
    """The far tail is extrapolated, so its digits are not shown."""
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.2g}"
