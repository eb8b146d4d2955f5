"""Finds the column, or the few columns, that hold each row's time."""

import re
from collections.abc import Iterable

from burstline_indexer.columns.instants import (
    instant_beside,
    is_named_utc,
)
from burstline_indexer.columns.sample import NoArticlesError, Sample
from burstline_indexer.columns.time_ranks import (
    VALUES_TRIED,
    TimeRank,
    first_choices,
    likeliest,
    share_parsed,
    time_ranks,
)
from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.columns import has_clock, moment_or_none
from burstline_indexer.dates.values import DateStyle, instant_of, moment_of
from burstline_indexer.readers.rows import FlatRow, spelling_in
from burstline_indexer.text import column_names

_CLOCK_ALONE = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([AP]M)?\s?(Z|[A-Z]+|[+-][\d:]+)?", re.I)
_MOST_PAIRED = 20  # Each choice is compared with every column of dates.


def choose_time(sample: Sample, wanted: str | None, style: DateStyle) -> tuple[str, ...]:
    """The time's columns: one timestamp; a date and a time of day; or year, month and day."""
    ranks = {} if wanted else time_ranks(sample, style)
    column = sample.named(wanted, "time_field") if wanted else _guess(sample, ranks, style)
    if share_parsed(sample.columns[column], style) == 0:
        raise _unreadable(sample, column, style, UsageError)
    return _at_its_best(sample, column, ranks, style)


def may_have_time(sample: Sample) -> bool:
    """Whether a column holds dates, or is named as if it did."""
    return any(map(column_names.is_time_name, sample.columns)) or bool(
        time_ranks(sample, DateStyle())
    )


def time_value(fields: FlatRow, columns: tuple[str, ...]) -> object:
    """The row's time, with its parts put together."""
    first = spelling_in(fields, columns[0])
    value = None if first is None else fields[first]
    if len(columns) == 1 or value is None:
        return value
    parts = [str(value)]
    for column in columns[1:]:
        if column not in fields:
            break
        parts.append(str(fields[column]))
    return ("-" if column_names.key_of(columns[1]) == "month" else " ").join(parts)


def _at_its_best(
    sample: Sample, column: str, others: Iterable[str], style: DateStyle
) -> tuple[str, ...]:
    """The column with its other parts, or else the one that gives the same time as an instant."""
    columns = _with_other_parts(sample, column, style)
    if not (others := [other for other in others if other != column]):
        return columns
    local = [time_value(fields, columns) for fields in sample.rows]
    instant = instant_beside(sample, column, local, others, style)
    return (instant,) if instant else columns


def _guess(sample: Sample, ranks: dict[str, TimeRank], style: DateStyle) -> str:
    choices = first_choices(sample, ranks, style)
    if not choices:
        for column in sample.columns:
            if column_names.key_of(column) in column_names.TIME:
                raise _unreadable(sample, column, style, NoArticlesError)
        raise sample.lacks("no column of dates", "time_field")
    if finest := _agreed(sample, choices, style):
        return finest
    if len(choices) <= _MOST_PAIRED:
        best = (_at_its_best(sample, column, ranks, style)[0] for column in choices)
        choices = list(dict.fromkeys(best))
    choices = likeliest(choices)
    if finest := _agreed(sample, choices, style):
        return finest
    raise sample.undecided("time", choices, "time_field")


def _agreed(sample: Sample, choices: list[str], style: DateStyle) -> str | None:
    """Columns that give the same times are not ambiguous: the most precise one is used."""
    finest = max(choices, key=lambda column: len(set(map(str, sample.columns[column]))))
    with_clock = (each for each in [finest, *choices] if has_clock(sample.columns[each], style))
    finest = next(with_clock, finest)
    others = (other for other in choices if other != finest)
    return finest if all(_agree(sample, finest, other, style) for other in others) else None


def _agree(sample: Sample, finest: str, other: str, style: DateStyle) -> bool:
    """Whether two columns give the same instants, or the same days if `other` has only dates."""
    same_instant = has_clock(sample.columns[other], style)
    for fields in sample.rows[:VALUES_TRIED]:
        try:
            one, two = (instant_of(fields.get(column), style) for column in (finest, other))
        except ValueError:
            continue
        day = moment_of(fields[finest], style).timetuple()[:3]
        if abs((one - two).total_seconds()) >= 1 if same_instant else day != two.timetuple()[:3]:
            return False
    return True


def _with_other_parts(sample: Sample, column: str, style: DateStyle) -> tuple[str, ...]:
    """The column, with any month and day columns or time-of-day column that complete it."""
    if has_clock(sample.columns[column], style):
        return (column,)
    by_key = {column_names.key_of(name): name for name in sample.columns}
    if column_names.key_of(column) in column_names.YEAR and "month" in by_key:
        options = [(column, *(by_key[key] for key in ("month", "day") if key in by_key))]
    else:
        options = [
            (column, name)
            for name, values in sample.columns.items()
            if set(column_names.words_of(name)) & column_names.CLOCK
            and _qualifier_of(name) in ("", _qualifier_of(column))
            and _CLOCK_ALONE.fullmatch(str(values[len(values) // 2]))
        ]
        options.sort(key=lambda columns: is_named_utc(columns[1]) != is_named_utc(column))
    for columns in options:
        values = [time_value(fields, columns) for fields in sample.rows[:VALUES_TRIED]]
        if sum(moment_or_none(value, style) is not None for value in values) > len(values) / 2:
            return columns
    return (column,)


def _qualifier_of(column: str) -> str:
    """The name without its time words: "start" for both "Start Date" and "Start Time"."""
    common = column_names.TIME | column_names.CLOCK | {"utc", "gmt"}
    return "".join(word for word in column_names.words_of(column) if word not in common)


def _unreadable(
    sample: Sample, column: str, style: DateStyle, kind: type[UsageError]
) -> UsageError:
    value = next(each for each in sample.columns[column] if not moment_or_none(each, style))
    try:
        moment_of(value, style)
    except ValueError as error:
        reason = str(error)
    advice = "Change `date_format` to" if style.format else "Give `date_format`"
    return kind(
        f"{sample.name} has no dates in {column!r}. It holds {str(value)[:80]!r}: {reason}.",
        hint=f"{advice} a pattern like '%d/%m/%Y %H:%M' or epoch_second, "
        "or change the column that is read as `time_field`.",
    )
