"""Opens a stream: settles the span to analyse, and the history to judge it against."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, tzinfo

import numpy as np

from burstline.detection.strays import without_strays
from burstline.detection.stream import Stream
from burstline.domain.options import Scope
from burstline.domain.results import RECENT
from burstline.domain.spans import ALL_TIME, Span
from burstline.domain.times import parse_when
from burstline.engines.base import Engine
from burstline.model.arrays import Ints
from burstline.model.grid import WEEK_MS, granularity_of
from burstline.model.settings import DEFAULTS, Settings
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import DAY_MS, MINUTE_MS, from_ms, to_ms, zone_named

_CLOCK_SKEW_MS = 5 * MINUTE_MS
# Enough history to know a weekly job, and for all of a span to be one burst.
_HISTORY_MS, _HISTORY_SPANS = 4 * WEEK_MS, 3
_FEW = 100  # A longer span is narrow too if it has fewer documents, or fewer dates.
_STRAYS = "Documents dated far from all the others were left out. A start date takes them in."


@contextmanager
def open_stream(
    engine: Engine,
    scope: Scope,
    now: datetime | None = None,
    *,
    with_history: bool = False,
    with_silence: bool = False,
    settings: Settings = DEFAULTS,
) -> Iterator[Stream]:
    """The span is the one asked for or, where that is open, the index's without its stray dates.

    `with_silence` is for finding drops: an open span then runs up to now, except in an archive.
    """
    now = now or datetime.now(UTC)
    zone: tzinfo = zone_named(scope.timezone)
    asked = asked_span(scope, zone, now)
    # For date-only documents, today is the date in the user's zone, not that in UTC.
    today = now.astimezone(zone).replace(tzinfo=UTC)
    within = asked
    with suppress(UsageError):
        within = asked.hull(asked_span(scope, UTC, today))
    with_history &= scope.start is not None
    # A wider span leaves older indices out of the view, since those may be frozen and slow.
    if with_history and scope.end is None:
        within = within.hull(_before(Span(asked.start_ms, asked.start_ms)))
    elif with_history and asked.length_ms < _HISTORY_MS:
        within = within.hull(_before(asked))
    with engine.open(scope, within) as snapshot:
        times_ms = snapshot.outermost_times(ALL_TIME)
        notes = snapshot.layout.notes
        is_dated = granularity_of(times_ms).resolution.is_calendar
        if is_dated:
            zone, now = UTC, today
            asked = asked_span(scope, zone, now)
        horizon_ms = to_ms(now) + (DAY_MS if is_dated else _CLOCK_SKEW_MS)
        first_ms = max(asked.start_ms, times_ms[0]) if len(times_ms) else horizon_ms
        if scope.end is None and first_ms < horizon_ms <= times_ms[-1]:
            notes += ("Documents dated in the future were left out.",)
            asked = Span(asked.start_ms, horizon_ms)
        if scope.start is None and first_ms == ALL_TIME.start_ms:
            notes += ("Documents dated at the very start of the year 1 were left out.",)
            asked = Span(ALL_TIME.start_ms + 1, asked.end_ms)
        is_relative = str(scope.start).startswith("now")
        if (
            is_relative
            and len(times_ms)
            and asked.holds(first_ms)
            and not snapshot.leaves_out_older()
        ):
            # What a young index never held is no silence, beside which all the rest would burst.
            asked = Span(int(first_ms), asked.end_ms)
        if asked != ALL_TIME:
            times_ms = snapshot.outermost_times(asked)
        if scope.start is None and len(times_ms):
            kept_ms = without_strays(snapshot, times_ms, late=scope.end is None)
            notes += (_STRAYS,) * bool(np.ptp(kept_ms) < np.ptp(times_ms))
            times_ms = kept_ms
        span = _closed(asked, scope, times_ms, to_ms(now))
        is_live = is_relative or to_ms(now - RECENT) < span.end_ms
        if with_silence and scope.end is None and is_live:
            span = span.hull(Span(span.start_ms, to_ms(now) + 1))
        present_ms = to_ms(now) if scope.end is None else min(span.end_ms, to_ms(now))
        stream = Stream(snapshot, scope, span, zone, present_ms, times_ms, notes, settings)
        has_history = with_history and (with_silence or len(times_ms))
        history = _history(stream) if has_history else None
        yield replace(stream, history=history) if history else stream


def _before(span: Span) -> Span:
    length_ms = max(_HISTORY_MS, _HISTORY_SPANS * span.length_ms)
    return Span(max(span.start_ms - length_ms, ALL_TIME.start_ms + 1), span.start_ms)


def _history(stream: Stream) -> Stream | None:
    """That of a narrow span. It starts with a document: what was never recorded is no silence."""
    snapshot, span = stream.snapshot, stream.span
    times = span.length_ms / granularity_of(stream.outermost_ms).cell_ms
    if span.length_ms >= _HISTORY_MS and min(times, stream.size) >= _FEW:
        return None
    times_ms = snapshot.outermost_times(span.hull(_before(span)))
    times_ms = without_strays(snapshot, times_ms, late=False) if len(times_ms) else times_ms
    earlier_ms = times_ms[times_ms < span.start_ms]
    if not len(earlier_ms):
        return None
    return replace(stream, span=Span(int(earlier_ms[0]), span.start_ms), outermost_ms=earlier_ms)


def asked_span(scope: Scope, zone: tzinfo, now: datetime) -> Span:
    def bound_ms(when: str | datetime, *, is_end: bool) -> int:
        if isinstance(when, str):
            when = parse_when(when, zone, now, round_up=is_end)
        time_ms = to_ms(when.replace(tzinfo=when.tzinfo or zone)) + is_end
        return min(max(time_ms, ALL_TIME.start_ms + 1), ALL_TIME.end_ms - 1)

    span = Span(
        ALL_TIME.start_ms if scope.start is None else bound_ms(scope.start, is_end=False),
        ALL_TIME.end_ms if scope.end is None else bound_ms(scope.end, is_end=True),
    )
    if span.start_ms >= span.end_ms:
        start, end = (from_ms(ms).astimezone(zone) for ms in (span.start_ms, span.end_ms - 1))
        raise UsageError(
            f"`start` ({start:%Y-%m-%d %H:%M}) is after `end` ({end:%Y-%m-%d %H:%M}).",
            hint="Swap them.",
        )
    return span


def _closed(asked: Span, scope: Scope, times_ms: Ints, now_ms: int) -> Span:
    """Close the open ends of a span at its first and last document.

    An end in the future is brought forward, or the time until then would count as a silence.
    """
    if len(times_ms):
        first_ms, last_ms = int(times_ms[0]), int(times_ms[-1])
    else:
        first_ms = last_ms = min(max(now_ms, asked.start_ms), asked.end_ms - 1)
    return Span(
        first_ms if scope.start is None else asked.start_ms,
        last_ms + 1 if scope.end is None else min(asked.end_ms, max(last_ms, now_ms) + 1),
    )
