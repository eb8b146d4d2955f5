"""Infers from a whole column of dates which language its month names are in."""

import functools
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.foreign import month_readings
from burstline_indexer.dates.locales import LANGUAGES
from burstline_indexer.dates.months import MonthReading, disagreement, likeliest

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

# Each way in which the column's values can be read, with one such value, its file and its line.
MonthEvidence = dict[tuple[MonthReading, ...], str]

_WORD = re.compile(r"[^\W\d_]{3,}")
_MAX_CHARS = 80


def has_foreign_month(value: object) -> bool:
    """English dates are told by dateutil's own words, so that they load no locale data."""
    if not isinstance(value, str) or len(value) > _MAX_CHARS:
        return False
    if not (words := _WORD.findall(value)):
        return False
    english = _english()
    has_english_month = any(english.month(word) for word in words)
    if has_english_month and all(
        english.month(word) or english.weekday(word) is not None or word.isupper() for word in words
    ):
        return False
    return bool(month_readings(value))


def month_evidence(name: str, values: Iterable[tuple[int, object]]) -> MonthEvidence:
    """Read a whole column, given as lines and values, for the languages of its month names."""
    evidence: MonthEvidence = {}
    for line, value in values:
        if isinstance(value, str) and len(value) <= _MAX_CHARS:
            readings = tuple(each._replace(places=range(0)) for each in month_readings(value))
            if readings and readings not in evidence:
                evidence[readings] = f"{value!r} ({name}, line {line})"
    return evidence


def decide_languages(
    own: MonthEvidence, of_all_files: MonthEvidence, date_format: str | None
) -> frozenset[str]:
    """A column that leaves a name in doubt is judged with the same column of the other files."""
    if date_format in LANGUAGES:
        return frozenset([date_format])
    doubts = []
    for evidence in (own, of_all_files):
        languages = _languages(evidence)
        doubts = [each for each in own if disagreement(likeliest(each, languages))]
        if not doubts:
            return languages
    readings = likeliest(doubts[0], languages)
    choices = " or ".join(f"`date_format={each.language}`" for each in readings[:4])
    raise UsageError(
        f"The name in {own[doubts[0]]} is {disagreement(readings)}, and no other date tells which.",
        hint=f"Change to {choices}." if date_format else f"Give {choices}.",
    )


def _languages(evidence: MonthEvidence) -> frozenset[str]:
    """Those that can read every value. In a mixed column, those that some value calls for."""
    groups = {frozenset(each.language for each in readings) for readings in evidence}
    if groups and (common := frozenset.intersection(*groups)):
        return common
    narrowest = (group for group in groups if not any(other < group for other in groups))
    return frozenset().union(*narrowest)


@functools.cache
def _english() -> "parserinfo":
    from dateutil.parser import parserinfo

    return parserinfo()
