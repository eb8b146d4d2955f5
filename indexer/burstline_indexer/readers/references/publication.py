"""What RIS and BibTeX share: the names of an entry's fields, and its one date."""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from burstline_indexer.core.values import split_values
from burstline_indexer.dates.columns import moment_or_none
from burstline_indexer.dates.values import DateStyle

DATE, TITLE, ABSTRACT = "date", "title", "abstract"

_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}[-/.](\d\d?)(?!\d)(?:[-/.](\d\d?)(?!\d))?")
_WORD = re.compile(r"[^\W\d]{3,}")
_SMALL_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")
_DATE_CHARS = 60


def publication_date(year: str, dates: Iterable[str]) -> str | None:
    """The year, with the month and day from the fullest of `dates` that is in that year.

    A date in another year is that of something else, such as the first appearance online.
    """
    dates = [text[:_DATE_CHARS] for text in (year, *dates)]
    if (found := _YEAR.search(" ".join(dates))) is None:
        return None
    own = (text for text in dates if _YEAR.findall(text)[:1] in ([], [found[0]]))
    return max((_with_month_and_day(found[0], text) for text in own), key=len)


def _with_month_and_day(year: str, text: str) -> str:
    """As far as they are clear: 2024, 2024-03 or 2024-03-31. Of a range, the start."""
    day: str | None
    if numbers := _YEAR_FIRST.match(text):
        month, day = int(numbers[1]), numbers[2]
    else:
        month = next(filter(None, map(_month_named, _WORD.findall(text))), 0)
        day = next(iter(_SMALL_NUMBER.findall(text)), None)
    with suppress(ValueError):
        return date(int(year), month, int(day or 0)).isoformat()
    return f"{year}-{month:02}" if 1 <= month <= 12 else year


@functools.lru_cache(maxsize=256)
def _month_named(word: str) -> int:
    moment = moment_or_none(f"15 {word} 2000", DateStyle())
    return moment.month if moment and moment.day == 15 else 0


def keywords_in(texts: list[str]) -> list[str]:
    """Commas part keywords only where nothing else does, since "Korea, Republic of" is one."""
    is_commas = len(texts) == 1 and ";" not in texts[0]
    return [each for text in texts for each in split_values(text, "," if is_commas else ";")]
