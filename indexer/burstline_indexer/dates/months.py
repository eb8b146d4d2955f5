"""Which month the words of a date name, in each language that could have written them."""

import functools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from burstline_indexer.dates.locales import LANGUAGES, fold, month_names, vocabulary_of

# Articles and prepositions, which the locale data lacks, are no longer than this.
SHORT_WORD_CHARS = 4


class MonthReading(NamedTuple):
    language: str
    month: int
    is_clipped: bool
    places: range  # Of the name, among the tokens.


def readings_of(tokens: Sequence[str]) -> tuple[MonthReading, ...]:
    """One for each language that has the month's name, and knows the most of the long words."""
    # Only a small number can be part of a name, as in "tháng 3". Dropping others helps the cache.
    keys = ("0" if each.isdecimal() and int(each) > 12 else fold(each) for each in tokens)
    return _readings(tuple(keys))


def likeliest(readings: Sequence[MonthReading], languages: Collection[str]) -> list[MonthReading]:
    """Those in the column's languages if there are any, and then those with a listed name."""
    kept = [each for each in readings if each.language in languages] or list(readings)
    return [each for each in kept if not each.is_clipped] or kept


def disagreement(readings: Sequence[MonthReading]) -> str | None:
    """Such as "month 10 in hr and month 11 in cs, pl", or None if they agree."""
    months = sorted({each.month for each in readings})
    if len(months) < 2:
        return None
    return " and ".join(
        f"month {month} in {', '.join(each.language for each in readings if each.month == month)}"
        for month in months
    )


@functools.lru_cache(maxsize=4096)
def _readings(words: tuple[str, ...]) -> tuple[MonthReading, ...]:
    unknown_words = {}
    for language in LANGUAGES:
        if reading := _reading(words, language):
            others = (word for place, word in enumerate(words) if place not in reading.places)
            unknown = [word for word in others if not vocabulary_of(language).knows(word)]
            # In "mar 5 ago", a language that lacks "ago" must not take the weekday for the month.
            if _all_month_names().isdisjoint(unknown):
                unknown_words[reading] = sum(len(word) > SHORT_WORD_CHARS for word in unknown)
    fewest = min(unknown_words.values(), default=0)
    return tuple(reading for reading, count in unknown_words.items() if count == fewest)


def _reading(words: tuple[str, ...], language: str) -> MonthReading | None:
    found: list[MonthReading] = []
    names, place = month_names(language), 0
    while place < len(words):
        pair = "".join(word.lstrip("0") for word in words[place : place + 2])
        is_pair = pair != words[place] and not words[place].isdecimal() and pair in names.listed
        name, end = (pair, place + 2) if is_pair else (words[place], place + 1)
        if month := names.listed.get(name) or names.clipped.get(name):
            found.append(MonthReading(language, month, name not in names.listed, range(place, end)))
        place = end
    # "mar" is both Tuesday and March in several languages.
    certain = [
        each for each in found if words[each.places.start] not in vocabulary_of(language).weekdays
    ]
    found = certain or found[-1:]
    return found[0] if len(found) == 1 else None


@functools.cache
def _all_month_names() -> frozenset[str]:
    return frozenset(name for each in LANGUAGES for name in month_names(each).listed)
