"""Finds a column that gives as an instant what another gives as a local time."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from burstline_indexer.columns.sample import Sample
from burstline_indexer.dates.columns import has_clock, moment_or_none
from burstline_indexer.dates.values import DAY_FIRST, MONTH_FIRST, DateStyle, instant_of
from burstline_indexer.storage.schema import TIME
from burstline_indexer.text import column_names

_UTC_WORDS = frozenset(("utc", "gmt"))
_EPOCH_WORDS = frozenset(("unix", "unixtime", "epoch"))
# These say how a time is written, and not what happened then.
_FORM_WORDS = _UTC_WORDS.union(
    _EPOCH_WORDS,
    column_names.TIME,
    column_names.names(
        "at on local localtime iso s sec seconds ms millis us usec micros ns nano nanos"
    ),
)
_OWN_EVENTS = column_names.names("created create creation published posted sent event")
_WIDEST_OFFSET = timedelta(hours=14)
_OFFSET_STEP_S = 15 * 60
_ROWS_COMPARED = 60


def is_named_utc(column: str) -> bool:
    return not _UTC_WORDS.isdisjoint(column_names.words_of(column_names.unwrapped(column)))


def event_words(column: str) -> frozenset[str]:
    """What a time is the time of: start for `start_time_utc`, and nothing for `timestamp_ms`."""
    return frozenset(column_names.words_of(column_names.unwrapped(column))) - _FORM_WORDS


def is_plain_time(column: str) -> bool:
    """Whether the name can only mean the time of the record itself."""
    return event_words(column) <= _OWN_EVENTS


def instant_beside(
    sample: Sample, column: str, local: list[object], others: Iterable[str], style: DateStyle
) -> str | None:
    """`local` holds each row's time by `column`. None if that is as good as any of `others`."""
    own = _certainty(column, local, style)
    # Times that agree in the sample may part when the clocks change.
    may_agree = own == 0 and str(style.zone) == "UTC" and column != TIME
    events = event_words(column)
    certainties = {
        other: _certainty(other, sample.columns[other], style)
        for other in others
        if other != column
        and column_names.parent_of(other)
        in (column_names.parent_of(column), *column_names.OWN_PARENTS)
        and (event_words(other) == events or (is_plain_time(other) and is_plain_time(column)))
    }
    # A zone or an epoch settles it, unless the same name is there again with "utc".
    better = [
        other
        for other, certainty in certainties.items()
        if certainty > own and (own == 0 or event_words(other) == events)
    ]
    for other in sorted(better, key=lambda each: -certainties[each]):
        gaps = _offsets(local, [fields.get(other) for fields in sample.rows], other, style)
        if gaps and (may_agree or max(map(abs, gaps)) > timedelta(minutes=10)):
            return other
    return None


def _certainty(column: str, values: list[object], style: DateStyle) -> int:
    """2 for times that are named UTC, 1 for other instants, and 0 for local times and days."""
    tried = [value for value in values if value is not None][:_ROWS_COMPARED]
    if not has_clock(tried, style):
        return 0
    if is_named_utc(column):
        return 2
    moments = filter(None, (moment_or_none(value, style) for value in tried))
    return int(all(isinstance(each, datetime) and each.tzinfo for each in moments))


def _offsets(
    local: list[object], instants: list[object], name: str, style: DateStyle
) -> list[timedelta]:
    """By how much the two differ; none unless they differ by zones' offsets, row by row."""
    pairs = [(one, other) for one, other in zip(local, instants, strict=True) if one is not None]
    if any(other is None for _, other in pairs):
        return []
    pairs = pairs[:: 1 + len(pairs) // _ROWS_COMPARED]
    is_daily = not has_clock((one for one, _ in pairs), style)
    # Beside a day, `created_at` may be when the row was typed in.
    if is_daily and (_UTC_WORDS | _EPOCH_WORDS).isdisjoint(column_names.words_of(name)):
        return []
    gaps = (_gap(one, other, style) for one, other in pairs)
    offsets = [gap for gap in gaps if gap is not None and _is_offset(gap, is_daily)]
    return offsets if len(offsets) >= 0.9 * len(pairs) else []


def _gap(local: object, instant: object, style: DateStyle) -> timedelta | None:
    """It is not yet known whether the day or the month comes first, so the closer is taken."""
    gaps = []
    for order in [style.format] if style.format else [DAY_FIRST, MONTH_FIRST]:
        with suppress(ValueError):
            in_order = replace(style, format=order, zone=UTC)
            gaps.append(instant_of(instant, in_order) - instant_of(local, in_order))
    return min(gaps, key=abs, default=None)


def _is_offset(gap: timedelta, is_daily: bool) -> bool:
    if is_daily:
        return -_WIDEST_OFFSET <= gap <= _WIDEST_OFFSET + timedelta(days=1)
    # The local time may lack its seconds.
    return abs(gap) <= _WIDEST_OFFSET and (gap.total_seconds() + 1) % _OFFSET_STEP_S <= 61
