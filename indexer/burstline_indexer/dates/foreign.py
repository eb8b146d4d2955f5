"""Respells a date that has words of another language, so that the other readers can take it."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from burstline_indexer.dates.locales import (
    LANGUAGES,
    DateWords,
    fold,
    tokens_in,
    vocabulary_of,
    without_marks,
)
from burstline_indexer.dates.months import (
    SHORT_WORD_CHARS,
    MonthReading,
    disagreement,
    likeliest,
    readings_of,
)

NUMERIC_DATE = re.compile(r"(?<![\d:/])\d{1,4}(?:[/-]|\. ?)\d\d?(?:[/-]|\. ?)\d{1,4}(?![\d:])")
_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?)(?:[:.点點]| ?[hH] ?)(\d\d)(?:[:.分m](\d\d(?:[.,]\d+)?))?(?!\d)"
    r"(?:[分秒]| ?hr?s\b)?(?: ?([+-]\d\d?(?::?\d\d)?)(?![\d.]))?"
)
_YEAR = re.compile(r"[12]\d{3}")
# As in a whole line of a table or a log, which is tried while its format is still unknown.
_NOT_IN_A_DATE = re.compile(r'[;"=#@%$?!<>{}\[\]]|\S\||\d,[^\W\d]|[^\W\d],\w')
_MOST_WORDS, _MOST_LONG_WORDS = 12, 4


class Respelt(NamedTuple):
    day: tuple[int, int, int] | str  # Year, month and day, or numbers as they were written.
    clock: str  # With any offset in numbers.
    zone: str  # Its letters, or "".


class _Parts(NamedTuple):
    text: str
    numeric_date: str
    clock: re.Match[str] | None
    tokens: list[str]  # All else.
    clock_place: int  # The number of tokens before the clock.


def month_readings(text: str) -> tuple[MonthReading, ...]:
    """Nothing for a text that is not shaped like a date with a month's name."""
    parts = _parts(text)
    return readings_of(parts.tokens) if not parts.numeric_date and _may_be_date(parts) else ()


def one_month(
    readings: Sequence[MonthReading], languages: Collection[str], may_guess: bool
) -> list[MonthReading]:
    """The likeliest readings, which all give one month. Raises ValueError if they do not."""
    kept = likeliest(readings, languages)
    if not may_guess and (meanings := disagreement(kept)):
        raise ValueError(f"its name is {meanings}")
    return [each for each in kept if each.month == kept[0].month]


def respelt(text: str, languages: Collection[str], may_guess: bool) -> Respelt | None:
    """None unless every word and number is accounted for."""
    parts = _parts(text)
    if not _may_be_date(parts):
        return None
    month, named = 0, range(0)
    if parts.numeric_date:
        candidates = list(map(vocabulary_of, LANGUAGES))
    else:
        if not (readings := one_month(readings_of(parts.tokens), languages, may_guess)):
            return None
        month, named = readings[0].month, readings[0].places
        candidates = [vocabulary_of(each.language) for each in readings if each.places == named]
    others = {place: each for place, each in enumerate(parts.tokens) if place not in named}
    numbers = {place: each for place, each in others.items() if each.isdecimal()}
    words = {place: fold(each) for place, each in others.items() if place not in numbers}
    # After a clock, CET is a zone and not the Croatian for Thursday.
    capitals = {n for n in words if n >= parts.clock_place and parts.tokens[n].isupper()}

    def unknown_to(each: DateWords) -> dict[int, str]:
        return {
            place: parts.tokens[place]
            for place, word in words.items()
            if not each.knows(word) or (place in capitals and word in each.weekdays)
        }

    vocabulary = min(candidates, key=lambda each: len(unknown_to(each)))

    clock, clock_place = parts.clock.groups() if parts.clock else (), parts.clock_place
    if not clock and len(numbers) == (3 if month else 1):  # An hour alone: "10 Uhr", "kl. 10".
        clock_place, written_hour = numbers.popitem()
        beside = (words.get(clock_place + step, "") for step in (-1, 1))
        if not any(word in vocabulary.fillers or word in vocabulary.day_periods for word in beside):
            return None
        clock = written_hour, "00", None, None
    day = _day(list(numbers.values()), month, candidates) if month else parts.numeric_date
    if not day or (numbers and not month):
        return None

    unknown = unknown_to(vocabulary)
    if not clock:
        return Respelt(day, "", "") if _fit_a_date_alone(unknown, numbers, len(words)) else None

    # The words from the clock to the next number may hold a zone and a part of the day.
    end = min((place for place in numbers if place >= clock_place), default=len(parts.tokens))
    zones = [
        unknown.pop(place)
        for place in range(clock_place, end)
        if place in unknown and (unknown[place].isupper() or end == len(parts.tokens))
    ]
    if len(zones) > 1 or not all(map(_is_particle, unknown.values())) or len(numbers) == 1:
        return None
    near = [words[place] for place in range(clock_place - 1, end) if place in words]
    hour = _hour(int(clock[0]), near, vocabulary)
    return Respelt(day, f"{hour:02}:{clock[1]}:{clock[2] or '00'}{clock[3] or ''}", "".join(zones))


def _fit_a_date_alone(unknown: dict[int, str], numbers: dict[int, str], word_count: int) -> bool:
    """Whether the words that no locale lists are mere particles, as in "le 3 mars 2024 r."."""
    if not numbers:  # The date is in numbers, which ordinary text holds too.
        return not unknown or (
            word_count == 1 and len(word := min(unknown.values())) <= 3 and _is_particle(word)
        )
    is_whole = len(numbers) == 2 and sum(place > max(numbers) for place in unknown) <= 1
    return not unknown or (is_whole and all(map(_is_particle, unknown.values())))


def _parts(text: str) -> _Parts:
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), without_marks(text))
    date = NUMERIC_DATE.search(text)
    if date and date.start() and not re.search(r"\d{4}|[/-]", date[0]) and _YEAR.search(text):
        date = None  # It is a time of day with dots, as in "3. maj 2024 10.10.00".
    rest = f"{text[: date.start()]} {text[date.end() :]}" if date else text
    clock = _CLOCK.search(rest)
    before = tokens_in(rest[: clock.start()] if clock else rest)
    after = tokens_in(rest[clock.end() :]) if clock else []
    return _Parts(text, date[0] if date else "", clock, before + after, len(before))


def _may_be_date(parts: _Parts) -> bool:
    """Tells most other text from a date without the locale data, which is slow to load."""
    numbers = [each for each in parts.tokens if each.isdecimal()]
    words = [each for each in parts.tokens if not each.isdecimal()]
    long_words = sum(len(word) > SHORT_WORD_CHARS for word in words)
    has_letters = words or (parts.clock and any(map(str.isalpha, parts.clock[0])))
    if not has_letters or len(words) > _MOST_WORDS or long_words > _MOST_LONG_WORDS:
        return False
    if _NOT_IN_A_DATE.search(parts.text):
        return False
    if any(len(each) > 2 and not _YEAR.fullmatch(each) for each in numbers):
        return False
    if parts.numeric_date:
        # After a clock comes no more than "Uhr MESZ" or "de la tarde", and a zone comes last.
        after = parts.tokens[parts.clock_place :]
        is_short = len(after) <= 3 and all(len(word) <= 3 for word in after[:-1])
        return len(numbers) <= 1 and is_short and (bool(parts.clock) or long_words <= 2)
    if len(numbers) == 1:
        return len(numbers[0]) == 4 and len(words) <= 3 and long_words <= 1
    return 2 <= len(numbers) <= 3


def _day(
    numbers: list[str], month: int, candidates: list[DateWords]
) -> tuple[int, int, int] | None:
    years = [each for each in numbers if len(each) == 4]
    days = [each for each in numbers if len(each) < 4]
    if not years and len(days) == 2 and len(days[1]) == 2:
        if all(each.starts_with_year for each in candidates):
            return None  # Either number might be the year.
        years = [days.pop()]
    if len(years) != 1 or len(days) > 1:
        return None
    return int(years[0]), month, int(days[0]) if days else 1


def _is_particle(word: str) -> bool:
    """A short word such as "le", "um" or the "er" of "1er". Capitals could be a zone."""
    return len(word) <= SHORT_WORD_CHARS if word.islower() else word.istitle() and len(word) <= 3


def _hour(hour: int, words: list[str], vocabulary: DateWords) -> int:
    """The hour on a 24-hour clock, where a word such as "pm" or "abends" says which is meant."""
    period = max((word for word in words if word in vocabulary.day_periods), key=len, default=None)
    if period is None or hour > 12:
        return hour
    fitting = {hour % 12, hour % 12 + 12} & vocabulary.day_periods[period]
    if len(fitting) != 1:
        raise ValueError("its hour does not fit its part of the day")
    return fitting.pop()
