"""Dates with English words, as dateutil reads them."""

import functools
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import TYPE_CHECKING

from burstline_indexer.dates.zones import zone_of

if TYPE_CHECKING:
    from dateutil.parser import parser

_NO_YEAR = datetime.fromisoformat("0004-01-01")


def parse_english(text: str, home: tzinfo) -> datetime:
    from dateutil.parser import ParserError

    def zone_named(name: str | None, offset_s: int | None) -> tzinfo | None:
        if offset_s is not None:
            return timezone(timedelta(seconds=offset_s))
        if name is None:
            return None
        return zone_of(name, _parser().parse(text, _NO_YEAR, ignoretz=True), home)

    try:
        moment = _parser().parse(text, _NO_YEAR, tzinfos=zone_named)
    except (ParserError, IndexError, ArithmeticError):
        raise ValueError("it is not a date") from None
    if moment.year == _NO_YEAR.year:
        raise ValueError("it has no year")
    return moment


@functools.cache
def _parser() -> "parser":
    from dateutil.parser import parser, parserinfo

    class PastYears(parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified else full_year(year)

    return parser(PastYears())


def full_year(year: int) -> int:
    """Expand a two-digit year, to one that is at most ten years in the future."""
    if year >= 100:
        return year
    return 2000 + year if 2000 + year <= datetime.now(UTC).year + 10 else 1900 + year


def is_english_date(words: list[str]) -> bool:
    """Whether they are a month, and otherwise only weekdays and zones."""
    names = _parser().info
    return any(map(names.month, words)) and all(
        names.month(word) or names.weekday(word) is not None or word.isupper() for word in words
    )
