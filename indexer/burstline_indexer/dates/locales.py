"""The words that each language writes in a date, from the Unicode CLDR.

Any short text with numbers is tried for a month's name, so those come from ICU, which loads every
language in a moment. The other words come from Babel, one language at a time.
"""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

# Thai and Persian are left out, as their years are not those of the Gregorian calendar.
LANGUAGES = (
    "af", "ar", "az", "be", "bg", "bs", "ca", "cs", "cy", "da", "de", "el", "en", "es", "et", "eu",
    "fi", "fr", "ga", "gl", "he", "hi", "hr", "hu", "hy", "id", "is", "it", "ja", "ka", "kk", "ko",
    "lt", "lv", "mk", "ms", "nl", "no", "pl", "pt", "ro", "ru", "sk", "sl", "sq", "sr", "sv", "sw",
    "ta", "tr", "uk", "vi", "zh",
)  # fmt: skip
# Regions and scripts with names of their own, such as Jänner and setiembre.
_VARIANTS = ("ar_DZ", "ar_MA", "ar_SY", "de_AT", "es_PE", "fr_CA", "sr_Latn", "zh_Hant")
_MARKS = re.compile("[\u0300-\u036f\u061c\u064b-\u065f\u200b-\u200f\u202a-\u202e]")
# To `re`, the vowel signs of Hindi and Tamil are no letters.
_TOKEN = re.compile(r"\d+|(?:[^\W\d_]|[\u0900-\u0963\u0b82-\u0bd7])+")
_INITIALS = re.compile(r"(?<![^\s\d])([^\W\d])\. ?([^\W\d])(?![^\s.,])")  # As in "p. m."
_PATTERN_FIELD = re.compile(r"'([^']*)'|[A-Za-z]+")
_SHORTEST_CLIPPED = 3


@dataclass(frozen=True)
class MonthNames:
    """Names are folded, and one of two words is joined."""

    listed: dict[str, int]
    clipped: dict[str, int]  # Abbreviations that the CLDR lacks.


@dataclass(frozen=True)
class DateWords:
    """The folded words that stand around a month's name."""

    weekdays: set[str]
    day_periods: dict[str, set[int]]  # The hours that a word such as "abends" covers.
    fillers: set[str]  # Such as "de", "Uhr" and "г".
    starts_with_year: bool

    def knows(self, word: str) -> bool:
        return word in self.weekdays or word in self.fillers or word in self.day_periods


def without_marks(text: str) -> str:
    """Without accents, which exports often drop, and without marks of writing direction."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFKD", text)))


def tokens_in(text: str) -> list[str]:
    """Words and numbers, in their own letter case."""
    return _TOKEN.findall(_INITIALS.sub(r"\1\2", without_marks(text)))


def fold(word: str) -> str:
    return word.casefold().replace("ı", "i")


def locales(language: str) -> list["Locale"]:
    from babel import Locale

    return list(map(Locale.parse, _variants(language)))


@functools.cache
def month_names(language: str) -> MonthNames:
    names = {pair for variant in _variants(language) for pair in _month_names(variant)}
    clipped = ((each, month) for name, month in names for each in _clippings(name))
    return MonthNames(_unambiguous(names), _unambiguous(clipped))


@functools.cache
def vocabulary_of(language: str) -> DateWords:
    variants = locales(language)
    weekdays = {
        word
        for locale in variants
        for _, name in _names(locale.days, ("wide", "abbreviated", "short"))
        for word in _words(name)
    }
    fillers = {word for locale in variants for text in _fillers(locale) for word in _words(text)}
    periods: dict[str, set[int]] = defaultdict(set, am=set(range(12)), pm=set(range(12, 24)))
    for locale in variants:
        for period, name in _names(locale.day_periods, ("wide", "abbreviated")):
            *others, word = sorted(_words(name), key=len)
            periods[word].update(_hours_of(locale, period))
            fillers.update(others)
    return DateWords(
        weekdays=weekdays,
        day_periods=dict(periods),
        fillers=fillers,
        starts_with_year=variants[0].date_formats["long"].pattern.startswith("y"),
    )


def _names(table: Any, widths: Iterable[str]) -> Iterator[tuple[Any, str]]:
    for context in ("format", "stand-alone"):
        for width in widths:
            yield from table[context][width].items()


def _words(text: str) -> list[str]:
    return [fold(token) for token in tokens_in(text)]


def _variants(language: str) -> list[str]:
    return [language, *(each for each in _VARIANTS if each.startswith(f"{language}_"))]


def _month_names(locale: str) -> Iterator[tuple[str, int]]:
    from icu4py.messageformat import MessageFormat

    forms = MessageFormat("{day,date,long}|{day,date,MMMM|MMM|LLLL|LLL}", locale)
    for month in range(1, 13):
        in_a_date, *names = forms.format({"day": datetime(2024, month, 15, tzinfo=UTC)}).split("|")
        for words in map(_words, names):
            if not words[0].isdecimal():  # 3月 is read as a number.
                is_after_particle = len(words) > 1 and len(words[0]) <= 2 < len(words[1])  # de març
                yield "".join(words[1:] if is_after_particle else words), month
        # Hebrew and Basque join a preposition to the name.
        yield from (
            (word, month) for word in _words(in_a_date) if "".join(_words(names[0])) in word
        )


def _clippings(name: str) -> Iterator[str]:
    """The starts of a name, and its consonants if there are three, as in Mrz."""
    yield from (name[:length] for length in range(_SHORTEST_CLIPPED, len(name)))
    if len(consonants := name[0] + re.sub("[aeiou]", "", name[1:])) == _SHORTEST_CLIPPED:
        yield consonants


def _unambiguous(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    months: dict[str, set[int]] = defaultdict(set)
    for name, month in pairs:
        months[name].add(month)
    return {name: min(found) for name, found in months.items() if len(found) == 1}


def _fillers(locale: "Locale") -> Iterator[str]:
    """The fixed words of the locale's patterns, and its words for an hour."""
    from babel.units import format_unit

    patterns = [*locale.date_formats.values(), *locale.time_formats.values()]
    patterns += [*locale.datetime_formats.values()]
    patterns += [locale.datetime_skeletons.get(name, "") for name in ("H", "Hm", "yMMMM")]
    for pattern in patterns:
        yield _PATTERN_FIELD.sub(
            lambda found: f" {found[1] or ''} ", re.sub(r"\d", "", str(pattern))
        )
    for length in ("long", "short"):
        yield re.sub(r"\d", "", format_unit(20, "duration-hour", length, locale=locale))


def _hours_of(locale: "Locale", period: str) -> Iterator[int]:
    if period in ("am", "pm"):
        yield from range(12) if period == "am" else range(12, 24)
    for rule in locale.day_period_rules.get(None, {}).get(period, ()):
        start = rule.get("from", rule.get("at", 0)) // 3600
        length = (rule["before"] // 3600 - start) % 24 if "before" in rule else 1
        yield from (hour % 24 for hour in range(start, start + length))
