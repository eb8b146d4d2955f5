"""Fits a value to a strptime pattern whose names may be in any language."""

import re
from collections.abc import Collection
from datetime import datetime

from burstline_indexer.dates.foreign import one_month
from burstline_indexer.dates.locales import LANGUAGES, fold, tokens_in, vocabulary_of, without_marks
from burstline_indexer.dates.months import readings_of

_NAME = re.compile(r"%[aAbB]")


def fitted(text: str, pattern: str, languages: Collection[str], may_guess: bool) -> datetime:
    """Raises ValueError. strptime alone knows the names of one language, usually English."""
    moment = None if languages else _strptime(text, pattern)
    if moment is None and _NAME.search(pattern):
        moment = _strptime(*_with_numbers(text, pattern, languages, may_guess))
    if moment := moment or _strptime(text, pattern):
        return moment
    raise ValueError(f"it does not fit `date_format={pattern}`")


def _strptime(text: str, pattern: str) -> datetime | None:
    try:
        return datetime.strptime(text, pattern)  # noqa: DTZ007 - the zone is applied later
    except (ValueError, re.error):  # The latter is for a pattern with the month twice.
        return None


def _with_numbers(
    text: str, pattern: str, languages: Collection[str], may_guess: bool
) -> tuple[str, str]:
    """The text and the pattern, with the month as a number in brackets, and no weekday."""
    tokens = tokens_in(text)
    text, pattern = without_marks(text), without_marks(pattern)
    candidates: Collection[str] = LANGUAGES
    if re.search("%[bB]", pattern):
        if not (readings := one_month(readings_of(tokens), languages, may_guess)):
            return text, pattern
        name = r"\W+".join(tokens[place] for place in readings[0].places)
        # The last one, as a weekday before it may be spelt the same.
        text = re.sub(rf"^(.*)(?<![^\W\d]){name}(?![^\W\d])\.?", rf"\1<{readings[0].month}>", text)
        pattern = re.sub(r"%[bB]\.?", "<%m>", pattern)
        candidates = [each.language for each in readings]
    if re.search("%[aA]", pattern):
        fixed = tokens_in(re.sub("%.", " ", pattern))
        weekday = r"\W+".join(
            word
            for word in tokens_in(text)
            if not word.isdecimal() and word not in fixed
            if any(fold(word) in vocabulary_of(each).weekdays for each in candidates)
        )
        text = re.sub(rf"{weekday}\.?", "<>", text, count=1) if weekday else text
        pattern = re.sub(r"%[aA]\.?", "<>", pattern)
    return text, pattern
