"""Gives years to logs that write none, such as syslog."""

import calendar
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.logs.stamps import LEAP_YEAR
from burstline_indexer.readers.rows import Advance, InputTable, Rows

_YEAR_DAYS = 366
_BACK_OVER_NEW_YEAR_DAYS = 70  # Two monthly files, joined with the newer one first.
_ZONE_SLACK_DAYS = 1
_NAME_SLACK_DAYS = 32  # A name may have the first day of a month's lines.
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(20[0-4]\d)(?:[-_.]?([01]\d)(?:[-_.]?([0-3]\d)(?:\d\d){0,3})?)?(?!\d)"
)


def _day_of_year(day: str) -> int:
    return date.fromisoformat(f"{LEAP_YEAR}-{day}").timetuple().tm_yday


class YearCounter:
    """Counts the New Years that a log passes. Its lines may be somewhat out of order."""

    def __init__(self) -> None:
        self._day: str | None = None
        self._years = 0

    def years_on(self, day: str) -> int:
        """The years from the first line to this one, whose day is written as 03-31."""
        if self._day and day != self._day:
            step = _day_of_year(day) - _day_of_year(self._day)
            self._years += step < -_YEAR_DAYS / 2
            self._years -= step > _YEAR_DAYS - _BACK_OVER_NEW_YEAR_DAYS
        self._day = day
        return self._years


class YearSpan(NamedTuple):
    """A file's days, each as the years since its first line and a day like 03-31."""

    earliest: tuple[int, str]
    latest: tuple[int, str]
    leap_days: frozenset[int]  # The years, counted likewise, that have a 29 February.
    first_year: int  # As the file alone suggests.
    changed: date | None  # The file's last change; None if its name has a date.

    def days(self, first_year: int) -> tuple[int, int]:
        """Its two ends, on a scale that all files share."""
        start, end = (
            (first_year + years) * _YEAR_DAYS + _day_of_year(day)
            for years, day in (self.earliest, self.latest)
        )
        return start, end


@dataclass(frozen=True)
class YearlessTable(InputTable):
    """A log that is read with a provisional year, until `with_years` has seen all files."""

    span: YearSpan
    read_in: Callable[[int, Advance], Rows]  # Takes the year of the first line.

    def dated(self, first_year: int, given: int | None) -> InputTable:
        form = f"{self.description}; {_note(self.span, first_year, given)}"
        return InputTable(self.name, form, partial(self.read_in, first_year), known=self.known)


def year_span(file: InputFile, days: Iterable[str]) -> YearSpan:
    """The last line is taken to be as late as the file's name or its last change allows."""
    counter = YearCounter()
    seen = {(counter.years_on(day), day) for day in days}
    years, day = max(seen)
    named = _date_in_name(file.name)
    changed = datetime.fromtimestamp(file.changed_s, UTC).date()
    limit = named or changed + timedelta(_ZONE_SLACK_DAYS)
    age_days = _day_of_year(f"{limit:%m-%d}") - _day_of_year(day)
    return YearSpan(
        earliest=min(seen),
        latest=(years, day),
        leap_days=frozenset(years for years, day in seen if day == "02-29"),
        first_year=limit.year - (age_days < 0) - years,
        changed=None if named else changed,
    )


def _date_in_name(name: str) -> date | None:
    """The latest day that a file with this name could reach."""
    if found := _DATE_IN_NAME.search(PurePath(name).name):
        with suppress(ValueError):
            if not found[2]:
                return date(int(found[1]), 12, 31)
            day = date(int(found[1]), int(found[2]), int(found[3] or 1))
            return day + timedelta(_NAME_SLACK_DAYS)
    return None


def with_years(tables: Sequence[InputTable], given: int | None) -> list[InputTable]:
    """Date a load's yearless logs together. `given` is the year in which they begin."""
    logs = {at: table for at, table in enumerate(tables) if isinstance(table, YearlessTable)}
    spans = {at: table.span for at, table in logs.items()}
    years = {at: span.first_year for at, span in spans.items()}
    # Files that changed on one day were copied together, and have lost their own dates.
    for day in {span.changed for span in spans.values()} - {None}:
        copies = {at: span for at, span in spans.items() if span.changed == day}
        years |= _on_leap_years(copies, _drawn_together(copies))
    if given and logs:
        shift = given - min(years[at] + span.earliest[0] for at, span in spans.items())
        years = {at: year + shift for at, year in years.items()}
    return [
        logs[at].dated(years[at], given) if at in logs else table for at, table in enumerate(tables)
    ]


def _drawn_together(spans: dict[int, YearSpan]) -> dict[int, int]:
    """Files of January and December are a month apart and not eleven, whenever they were copied."""
    years = {at: span.first_year for at, span in spans.items()}
    ranges = sorted((span.days(span.first_year), at) for at, span in spans.items())
    gaps, reached = [], None
    for position, ((start, end), _) in enumerate(ranges):
        if reached is not None:
            gaps.append((start - reached, position))
        reached = max(end, reached or end)
    if gaps:
        widest, position = max(gaps)
        if widest > _YEAR_DAYS / 2:
            years |= {at: years[at] - 1 for _, at in ranges[position:]}
    return years


def _on_leap_years(spans: dict[int, YearSpan], years: dict[int, int]) -> dict[int, int]:
    """Move all files back to where each 29 February exists, if there is such a place."""
    leap = [years[at] + each for at, span in spans.items() for each in span.leap_days]
    back = next((n for n in range(8) if all(calendar.isleap(year - n) for year in leap)), 0)
    return {at: year - back for at, year in years.items()}


def _note(span: YearSpan, first_year: int, given: int | None) -> str:
    first, last = first_year + span.earliest[0], first_year + span.latest[0]
    years = str(first) if first == last else f"{first} to {last}"
    if given:
        return f"its lines have no year, and are put in {years} by `year`"
    evidence = "the file's last change" if span.changed else "the file's name"
    if first_year != span.first_year:
        evidence += " and 29 February" if span.leap_days else " and the other files"
    return f"its lines have no year, so {years} was assumed from {evidence}; `year` sets another"
