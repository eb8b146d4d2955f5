"""The documents that a search covers, whatever the query: their span, volume and a sample."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property, partial
from typing import Any

import numpy as np

from burstline.detection.terms import Vocabulary
from burstline.domain.options import Scope
from burstline.domain.spans import ALL_TIME, Span
from burstline.domain.times import parse_when
from burstline.engines.base import Engine, Hit, Snapshot
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.grid import Granularity, granularity_of, round_width
from burstline.model.hits import Histogram
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import DAY_MS, MINUTE_MS, from_ms, to_ms, zone_named

MOST_BUCKETS = 6000
SAMPLE_SIZE = 120
_SAMPLE_SLICES = 30
_CLOCK_SKEW_MS = 5 * MINUTE_MS


@dataclass(frozen=True)
class Stream:
    """Several queries can share one stream, and with it one view of the index and its volume."""

    snapshot: Snapshot
    scope: Scope
    span: Span
    zone: tzinfo  # UTC for date-only documents, whose days belong to no zone.
    present_ms: int  # The moment for which a burst is ongoing or ended.
    outermost_ms: Ints
    notes: tuple[str, ...]

    @cached_property
    def size(self) -> int:
        return self.snapshot.count(EVERYTHING, self.span) if len(self.outermost_ms) else 0

    @cached_property
    def volume(self) -> Histogram:
        """All documents over time."""
        return self.histogram(EVERYTHING, self.size, granularity_of(self.outermost_ms))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.snapshot.layout.analyzer)

    @cached_property
    def sample(self) -> list[Hit]:
        """Documents from all over the stream."""
        starts_ms, counts, width_ms = self.volume
        slices = spread_slices(starts_ms, starts_ms + width_ms, counts, SAMPLE_SIZE, self.span)
        return sample_of(slices, partial(self.snapshot.best_documents, EVERYTHING))

    def result_fields(self) -> dict[str, Any]:
        """The fields in which a `Result` and a `Discovery` both say what was searched."""
        layout = self.snapshot.layout
        return {
            "index": self.scope.index,
            "complete": layout.complete,
            "start": from_ms(self.span.start_ms),
            "end": from_ms(self.span.end_ms - 1),
            "timezone": self.scope.timezone,
            "filters": self.scope.filters,
            "time_field": layout.time_field,
            "text_fields": layout.text_fields,
        }

    def histogram(self, query: Query, count: int, granularity: Granularity) -> Histogram:
        """A query's `count` matches over time, as finely as a few thousand buckets allow."""
        length_ms = self.outermost_ms[-1] - self.outermost_ms[0] if count else 0
        if min(count, length_ms / granularity.cell_ms) <= MOST_BUCKETS:
            return self.snapshot.histogram(query, [self.span], 1)
        coarse = self.snapshot.histogram(query, [self.span], round_width(length_ms / MOST_BUCKETS))
        # Long holes, or one stray date, would leave few buckets for the time that matters.
        finer_ms = round_width(len(coarse.counts) * coarse.width_ms / MOST_BUCKETS)
        if finer_ms * 4 > coarse.width_ms:
            return coarse
        return self.snapshot.histogram(query, [self.span], finer_ms)


def spread_slices(
    starts_ms: Floats | Ints, ends_ms: Floats | Ints, counts: Floats | Ints, size: int, span: Span
) -> list[Span]:
    """Short spans that hold about `size` of these counted documents, evenly spread among them.

    Unlike a random sample, they pick the same documents on any engine and any number of shards.
    """
    totals = running_total(counts)
    if totals[-1] <= size:
        return [span]
    ranks = (np.arange(_SAMPLE_SLICES) + 0.5) * totals[-1] / _SAMPLE_SLICES
    first = np.searchsorted(totals, ranks, side="right") - 1
    beyond = ranks + size / _SAMPLE_SLICES - 1
    last = np.minimum(np.searchsorted(totals, beyond, side="right"), len(counts)) - 1
    # Times may sit on the very start of their bucket, so each slice begins there.
    part = np.minimum((size / _SAMPLE_SLICES) / counts[first], 1)
    ends = starts_ms[last] + np.ceil(part * (ends_ms[last] - starts_ms[last]))
    slices = map(span.cut_to, starts_ms[first], ends)
    return sorted({part for part in slices if part.start_ms < part.end_ms}) or [span]


def sample_of(
    slices: Sequence[Span], best_in: Callable[[Sequence[Span], int], list[Hit]]
) -> list[Hit]:
    """The documents of these slices or, if that is far too many, a few of each."""
    found = best_in(slices, 2 * SAMPLE_SIZE)
    by_slice = [[item for item in found if a <= item.time_ms < b] for a, b in slices]
    if len(found) < 2 * SAMPLE_SIZE or 2 * sum(map(bool, by_slice)) > len(slices):
        return found
    # A slice cannot be narrower than one time, which hundreds of documents may share.
    each = math.ceil(SAMPLE_SIZE / len(slices))
    return [
        item
        for part, known in zip(slices, by_slice, strict=True)
        for item in known[:each] or best_in([part], each)
    ]


@contextmanager
def open_stream(engine: Engine, scope: Scope, now: datetime | None = None) -> Iterator[Stream]:
    """The span is the one asked for or, where that is open, the index's."""
    now = now or datetime.now(UTC)
    zone: tzinfo = zone_named(scope.timezone)
    asked = _asked_span(scope, zone, now)
    # For date-only documents, today is the date in the user's zone, not that in UTC.
    today = now.astimezone(zone).replace(tzinfo=UTC)
    within = asked
    with suppress(UsageError):
        within = asked.hull(_asked_span(scope, UTC, today))
    with engine.open(scope, within) as snapshot:
        times_ms = snapshot.outermost_times(ALL_TIME)
        notes = snapshot.layout.notes
        is_dated = granularity_of(times_ms).resolution.is_calendar
        if is_dated:
            zone, now = UTC, today
            asked = _asked_span(scope, zone, now)
        horizon_ms = to_ms(now) + (DAY_MS if is_dated else _CLOCK_SKEW_MS)
        first_ms = max(asked.start_ms, times_ms[0]) if len(times_ms) else horizon_ms
        if scope.end is None and first_ms < horizon_ms <= times_ms[-1]:
            notes += ("Documents dated in the future were left out.",)
            asked = Span(asked.start_ms, horizon_ms)
        if scope.start is None and first_ms == ALL_TIME.start_ms:
            notes += ("Documents dated at the very start of the year 1 were left out.",)
            asked = Span(ALL_TIME.start_ms + 1, asked.end_ms)
        if asked != ALL_TIME:
            times_ms = snapshot.outermost_times(asked)
        span = _closed(asked, scope, times_ms, to_ms(now))
        present_ms = to_ms(now) if scope.end is None else min(span.end_ms, to_ms(now))
        yield Stream(snapshot, scope, span, zone, present_ms, times_ms, notes)


def _asked_span(scope: Scope, zone: tzinfo, now: datetime) -> Span:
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
