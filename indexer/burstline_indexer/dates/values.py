"""One value to a date or a time. What only a whole column can tell is in `DateStyle`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from burstline_indexer.core.times import EPOCH
from burstline_indexer.dates.english import full_year, parse_english
from burstline_indexer.dates.foreign import NUMERIC_DATE, respelt
from burstline_indexer.dates.patterns import fitted
from burstline_indexer.dates.tidying import MAX_DATE_CHARS, tidied
from burstline_indexer.dates.zones import zone_of

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
TICKS_PER_S = {"epoch_second": 1, "epoch_millis": 1000}
NAMED_FORMATS = (DAY_FIRST, MONTH_FIRST, *TICKS_PER_S)

_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_COMPACT = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])(([0-2]\d|3[01])(\d{4}|\d{6})?)?")
_ISO_AND_LETTERS = re.compile(r"([\d-]{10} [\d:.]{8,18}) ([A-Z]{3,4})")
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|\d{8}T|\d{4}-W")
_WEEKDAY = r"(?:[^\W\d]{2,9}\.?,? )?"
_DAY_AND_MONTH = re.compile(
    _WEEKDAY + r"(\d\d?)(?:[/-]|\. ?)(\d\d?)(?:[/-]|\. ?)(\d{4}|\d\d)(?![\d:])\.?(.*)"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[/-]|\. ?)(\d\d?)(?:(?:[/-]|\. ?)(\d\d?)\.?((?:\D.*)?))?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[/-](\d{4})")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_CLOCK = re.compile(r"\d:\d|\d ?[ap]\.?m\b|\dh\d", re.IGNORECASE)


@dataclass(frozen=True)
class DateStyle:
    zone: tzinfo = UTC  # For times that name none.
    format: str | None = None  # One of NAMED_FORMATS, a language, or a strptime pattern.
    languages: frozenset[str] = frozenset()  # Those that the column's month names may be in.
    in_millis: bool = False  # Numbers near 1970 are milliseconds, like the column's others.
    days_only: bool = False  # The column has no clock times, so midnight stands for a date.
    may_guess: bool = True  # Accept any order and language, to test if a value is a date.


def instant_of(value: object, style: DateStyle) -> datetime:
    """The value in UTC; a date alone is its midnight UTC in every zone. Raises ValueError."""
    return in_utc(moment_of(value, style), style.zone, style.days_only)


def in_utc(moment: date, zone: tzinfo, days_only: bool) -> datetime:
    """Convert to UTC. A time with no zone of its own is taken to be in `zone`."""
    if not isinstance(moment, datetime):
        return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    if moment.tzinfo is None:
        is_date = days_only and is_midnight(moment)
        moment = datetime.combine(moment, moment.time(), UTC if is_date else zone)
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("it is out of range") from None


def moment_of(value: object, style: DateStyle) -> date:
    """The value as it is written: a date, or a datetime with or without a zone."""
    try:
        if isinstance(value, str):
            return _from_text(value, style)
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):  # Spreadsheets hand over a time of 00:00 as a date.
            return datetime.combine(value, datetime.min.time())
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return _from_text(str(value), style)
    except OverflowError:
        raise ValueError("it is out of range") from None
    if isinstance(value, list) and len(value) == 1:
        return moment_of(value[0], style)
    raise ValueError("it is not one date")


def is_midnight(moment: datetime) -> bool:
    return not (moment.hour or moment.minute or moment.second or moment.microsecond)


def number_in(value: object) -> float | None:
    text = str(value)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def day_month_year(value: object) -> tuple[int, int, int] | None:
    """The three numbers of a date like 03/04/2024, as they stand."""
    if not isinstance(value, str) or len(value) > MAX_DATE_CHARS:
        return None
    text = unicodedata.normalize("NFKC", " ".join(value.split()))
    numbers = NUMERIC_DATE.search(text)  # A weekday or a time of day may come first.
    found = numbers and _DAY_AND_MONTH.fullmatch(numbers[0])
    return (int(found[1]), int(found[2]), int(found[3])) if found else None


def _from_text(text: str, style: DateStyle) -> date:
    if len(text) > MAX_DATE_CHARS:
        raise ValueError("it is not a date")
    if style.format and "%" in style.format:
        return _from_pattern(text, style.format, style)
    if _ISO_START.match(text):
        try:
            if text[-1].isupper() and (named := _ISO_AND_LETTERS.fullmatch(text)):  # As Postgres.
                local = datetime.fromisoformat(named[1])
                return local.replace(tzinfo=zone_of(named[2], local, style.zone))
            return datetime.fromisoformat(text) if len(text) > 10 else date.fromisoformat(text)
        except ValueError:
            pass  # It only starts like ISO, as "2024-03-01 10:00 PM" does.
    text = tidied(text)
    if (number := number_in(text)) is not None:
        return _from_number(text, number, style)
    text = text.strip()
    if style.languages and (moment := _from_foreign(text, style)):
        return moment
    try:
        return _from_spelling(text, style)
    except ValueError:
        if moment := _from_foreign(text, style):
            return moment
        raise


def _from_pattern(text: str, pattern: str, style: DateStyle) -> date:
    if pattern.endswith(" %Z"):  # strptime knows few zones, and drops the one that it reads.
        text, _, letters = text.rpartition(" ")
        return _in_zone(_from_pattern(text, pattern[:-3], style), letters, style.zone)
    moment = fitted(text, pattern, style.languages, style.may_guess)
    if "%y" in pattern:
        moment = moment.replace(year=full_year(moment.year % 100))
    return moment if re.search("%[HIXc]", pattern) else moment.date()


def _from_number(text: str, number: float, style: DateStyle) -> date:
    size = abs(number)
    if style.format in TICKS_PER_S:
        ticks_per_s = TICKS_PER_S[style.format]
    elif re.search(r"^[^eE]{1,8}[eE]", text):
        raise ValueError("a spreadsheet has rounded away its digits")
    elif number.is_integer() and 1000 <= number < 3000:
        return date(int(number), 1, 1)
    elif _COMPACT.fullmatch(text) and not (style.in_millis and len(text) == 12):
        day = text[:8].ljust(7, "0").ljust(8, "1")
        return datetime.fromisoformat(f"{day}T{text[8:]}") if text[8:] else date.fromisoformat(day)
    elif size >= 1e10:
        ticks_per_s = 10**3 if size < 1e14 else 10**6 if size < 1e17 else 10**9
    elif style.in_millis and not 5e8 < number < 5e9:
        ticks_per_s = 1000
    elif 10_000 <= number < 80_000:
        return _SERIAL_ZERO + timedelta(seconds=round(number * 86_400))
    elif size >= 1e6:
        ticks_per_s = 1
    else:
        raise ValueError("it is not a date")
    return EPOCH + timedelta(milliseconds=round(number * 1000 / ticks_per_s))


def _from_spelling(text: str, style: DateStyle) -> date:
    if found := _YEAR_FIRST.fullmatch(text):
        day, rest = date(int(found[1]), int(found[2]), int(found[3] or 1)), found[4]
    elif found := _DAY_AND_MONTH.fullmatch(text):
        first, second, year = int(found[1]), int(found[2]), int(found[3])
        is_ambiguous = first != second and max(first, second) <= 12
        if is_ambiguous and not style.may_guess and style.format not in (DAY_FIRST, MONTH_FIRST):
            raise ValueError("nothing tells whether its day or its month comes first")
        if style.format == DAY_FIRST or (style.format != MONTH_FIRST and first > 12):
            first, second = second, first
        day, rest = date(full_year(year), first, second), found[4]
    elif found := _MONTH_AND_YEAR.fullmatch(text):
        return date(int(found[2]), int(found[1]), 1)
    elif _MONTH_NAME.search(text):
        moment = parse_english(text, style.zone)
        return moment if _CLOCK.search(text) else moment.date()
    else:
        raise ValueError("it is not a date")
    if not rest:
        return day
    clock = re.sub(r"^(\d\d?)\.(\d\d)(?:\.(?=\d\d$)|$)", r"\1:\2:", rest.lstrip(" ,Tt_-"))
    if not _CLOCK.search(clock):
        raise ValueError("what follows the date is not a time of day")
    try:
        return datetime.fromisoformat(f"{day}T{clock}")
    except ValueError:
        return parse_english(f"{day} {clock.rstrip(':')}", style.zone)


def _from_foreign(text: str, style: DateStyle) -> date | None:
    if (found := respelt(text, style.languages, style.may_guess)) is None:
        return None
    day = found.day
    if not isinstance(day, str):
        day = date(full_year(day[0]), *day[1:]).isoformat()
    moment = _from_spelling(f"{day} {found.clock}".strip(), style)
    return _in_zone(moment, found.zone, style.zone) if found.zone else moment


def _in_zone(moment: date, letters: str, home: tzinfo) -> date:
    if not isinstance(moment, datetime) or moment.tzinfo:
        return moment
    return moment.replace(tzinfo=zone_of(letters, moment, home))
