"""The terms that passed the test, strongest first, measured no more finely than the order needs."""

import heapq
from collections.abc import Iterator

import numpy as np

from burstline.detection.stream import Stream
from burstline.domain.spans import Span
from burstline.model.arrays import Floats
from burstline.model.grid import granularity_of
from burstline.term_bursts.checking import CheckedTerm, PlacedTerm, TermChecker
from burstline.term_bursts.counts import TermCounts
from burstline.term_bursts.periods import PeriodFinder, TermPeriod
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.core.times import DAY_MS

# A brief burst is diluted in its slice, so it is stronger in buckets: up to about so many times.
_GAIN_IN_BUCKETS = 2.0

_Known = TermPeriod | PlacedTerm | CheckedTerm | None


def strongest_first(
    stream: Stream, counts: TermCounts, ratios: Floats, checker: TermChecker, settings: TermSettings
) -> Iterator[CheckedTerm]:
    """Of the terms with a likelihood ratio above 0, which bounds their strength in slices.

    Only the term that could still be the strongest takes the next, costlier step.
    """
    table, finder = counts.table, PeriodFinder(counts.table, settings, stream.settings)
    gain = _GAIN_IN_BUCKETS * table.bucket_sizes[-1] / table.slice_sizes[-1]
    slices = table.timeline.slices
    heap: list[tuple[float, int, _Known]] = [
        (-gain * float(ratios[row]), row, None) for row in np.flatnonzero(ratios).tolist()
    ]
    heapq.heapify(heap)
    while heap:
        _, row, known = heapq.heappop(heap)
        match known:
            case None:
                if rough := finder.in_slices(row):
                    heapq.heappush(heap, (-gain * rough.strength, row, rough))
            case TermPeriod(first, beyond):
                uses = counts.over_time(row, slices[first].span.hull(slices[beyond - 1].span))
                if uses and (period := finder.in_buckets(uses, known)):
                    span = _span(stream, counts, period)
                    placed = PlacedTerm(row, period, span, round(uses.hits[-1]))
                    heapq.heappush(heap, (-period.strength, row, placed))
            case PlacedTerm():
                spelling = counts.spelling(row, known.span)
                if spelling and (checked := checker.checked(known, spelling)):
                    heapq.heappush(heap, (-checked.strength, row, checked))
            case CheckedTerm():
                yield known


def _span(stream: Stream, counts: TermCounts, period: TermPeriod) -> Span:
    """Through the last instant of its last bucket, where a date or a year counts whole."""
    starts_ms, _, width_ms = counts.table.timeline.volume
    granularity = granularity_of(stream.outermost_ms)
    start_ms = max(int(starts_ms[period.first]), stream.span.start_ms)
    last_ms = min(starts_ms[period.beyond - 1] + width_ms - 1, stream.outermost_ms[-1])
    if granularity.resolution.is_calendar:
        day = np.array([last_ms - last_ms % DAY_MS], np.float64)
        last_ms = granularity.last_instant(granularity.cell_end(day)[0])
    return Span(start_ms, int(last_ms) + 1)
