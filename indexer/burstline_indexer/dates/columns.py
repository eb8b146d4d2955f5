"""Infers from a whole column of dates its day and month order, language, unit and precision."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.locales import LANGUAGES
from burstline_indexer.dates.values import (
    DAY_FIRST,
    MONTH_FIRST,
    NAMED_FORMATS,
    DateStyle,
    day_month_year,
    is_midnight,
    moment_of,
    number_in,
)

ORDER_HINT = (
    f"Give `date_format={DAY_FIRST}`, `date_format={MONTH_FIRST}`, or a pattern like %d/%m/%Y."
)


@dataclass(frozen=True)
class OrderEvidence:
    """Signs of whether the day or the month comes first, each quoted with its file and line."""

    proofs: dict[str, str]  # For each order, a date that fits no other.
    ambiguous: str | None  # A date that the two orders read differently.


def check_format(date_format: str | None) -> None:
    if date_format is None or date_format in (*NAMED_FORMATS, *LANGUAGES):
        return
    with suppress(ValueError, re.error):
        example = datetime.fromisoformat("2001-02-03T04:05:06Z").strftime(date_format)
        if "%" in date_format and moment_of(example, DateStyle(format=date_format)).year == 2001:
            return
    raise UsageError(
        f"`date_format` {date_format!r} is not a date pattern with a year.",
        hint="Change it to a strptime pattern like '%d/%m/%Y %H:%M', a language like de, or "
        f"{', '.join(NAMED_FORMATS)}.",
    )


def moment_or_none(value: object, style: DateStyle) -> date | None:
    try:
        return moment_of(value, style)
    except ValueError:
        return None


def is_spelt_date(value: object) -> bool:
    """Whether a value parses as a date and is not a bare number."""
    if isinstance(value, str) and "\t" in value:  # A line that was split at something else.
        return False
    return number_in(value) is None and moment_or_none(value, DateStyle()) is not None


def fit_style(values: Sequence[object], style: DateStyle) -> DateStyle:
    """Settle the unit of numbers, and whether there are clock times, from a sample."""
    numbers = filter(None, map(number_in, values))
    # Milliseconds have 12 or 13 digits; a date such as 202403011030 has a year at the front.
    in_millis = any(1e10 <= abs(each) < 1e14 and not 1.8e11 <= each < 2.1e11 for each in numbers)
    style = replace(style, in_millis=in_millis)
    return replace(style, days_only=not has_clock(values, style))


def has_clock(values: Iterable[object], style: DateStyle) -> bool:
    moments = (moment_or_none(value, style) for value in values)
    return any(isinstance(each, datetime) and not is_midnight(each) for each in moments)


def order_evidence(name: str, values: Iterable[tuple[int, object]]) -> OrderEvidence:
    """Read a whole column, given as lines and values, for signs of which number is the day."""
    proofs: dict[str, str] = {}
    ambiguous = None
    firsts, lasts = set(), set()
    for line, value in values:
        if (numbers := day_month_year(value)) is None:
            continue
        first, second, last = numbers
        firsts.add(first)
        lasts.add(last)
        example = f"{value!r} ({name}, line {line})"
        if 12 < first <= 31 and 1 <= second <= 12:
            proofs.setdefault(DAY_FIRST, example)
        elif 12 < second <= 31 and 1 <= first <= 12:
            proofs.setdefault(MONTH_FIRST, example)
        elif first != second and first <= 12 and second <= 12:
            ambiguous = ambiguous or example
    if DAY_FIRST in proofs and max(lasts) <= 31 and len(firsts) <= 2 and len(lasts) > 2:
        raise UsageError(
            f"Dates like {proofs[DAY_FIRST]} may start with the year or with the day.",
            hint=f"Give a pattern like `date_format=%y/%m/%d`, or `date_format={DAY_FIRST}`.",
        )
    return OrderEvidence(proofs, ambiguous)


def decide_order(own: OrderEvidence, proven_elsewhere: Iterable[str]) -> str | None:
    """A column that proves no order takes that of the same column in the load's other files."""
    if len(own.proofs) > 1:
        raise UsageError(
            f"The dates put the day first in {own.proofs[DAY_FIRST]} "
            f"and the month first in {own.proofs[MONTH_FIRST]}.",
            hint=ORDER_HINT,
        )
    orders = set(own.proofs or proven_elsewhere)
    if len(orders) == 1:
        return orders.pop()
    if own.ambiguous:
        raise UsageError(
            f"No date tells whether the day or the month comes first in {own.ambiguous}.",
            hint=ORDER_HINT,
        )
    return None
