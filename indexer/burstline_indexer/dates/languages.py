"""Infers from a whole column of dates which language its month names are in."""

import re
from collections.abc import Iterable

from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.english import is_english_date
from burstline_indexer.dates.foreign import month_readings
from burstline_indexer.dates.locales import LANGUAGES
from burstline_indexer.dates.months import MonthReading, disagreement, likeliest
from burstline_indexer.dates.tidying import MAX_DATE_CHARS, tidied

# Each way in which the column's values can be read, with one such value, its file and its line.
MonthEvidence = dict[tuple[MonthReading, ...], str]

_WORD = re.compile(r"[^\W\d_]{3,}")


def has_foreign_month(value: object) -> bool:
    """English dates are told by dateutil's own words, so that they load no locale data."""
    if not isinstance(value, str) or len(value) > MAX_DATE_CHARS:
        return False
    words = _WORD.findall(value)
    return bool(words and not is_english_date(words) and month_readings(tidied(value)))


def month_evidence(name: str, values: Iterable[tuple[int, object]]) -> MonthEvidence:
    """Read a whole column, given as lines and values, for the languages of its month names."""
    evidence: MonthEvidence = {}
    for line, value in values:
        if isinstance(value, str) and len(value) <= MAX_DATE_CHARS:
            readings = tuple(
                each._replace(places=range(0)) for each in month_readings(tidied(value))
            )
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
