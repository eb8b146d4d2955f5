"""Stray dates: a few documents, or a pile on one placeholder, that lie far from all the rest."""

import numpy as np

from burstline.domain.spans import Span
from burstline.domain.times import UNIT_MS
from burstline.engines.base import OUTERMOST, Snapshot
from burstline.model.arrays import Ints
from burstline.model.grid import granularity_of
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.times import DAY_MS

# How far from the rest a stray lies, as a share of their span. A late one must lie further, since
# a stream that has just woken up looks the same.
_EARLY_GAP, _LATE_GAP = 0.25, 1.0
_A_FEW = 5  # Or 1% of the documents if that is more, but never over a tenth of them.
_LEAST_STEPS = 10  # Of the dates' own resolution, between a stray and the rest.


def without_strays(snapshot: Snapshot, times_ms: Ints, *, late: bool) -> Ints:
    """From the outermost times of some documents, those of all but the early and `late` strays."""
    if _starts_with_a_pile(snapshot, times_ms):
        times_ms = snapshot.outermost_times(Span(int(times_ms[0]) + 1, int(times_ms[-1]) + 1))
    times_ms = _without_early(snapshot, times_ms)
    first_half, second_half = _halves(times_ms)
    if (
        late
        and first_half.length_ms > DAY_MS
        and snapshot.count(EVERYTHING, second_half) < OUTERMOST
    ):
        span = first_half.hull(second_half)
        latest = snapshot.outermost_times(span)[::-1]
        if strays := _strays(snapshot, span, latest, times_ms[0], _LATE_GAP):
            rest_ms = snapshot.outermost_times(span.cut_to(span.start_ms, latest[strays] + 1))
            return _without_early(snapshot, rest_ms)
    return times_ms


def _without_early(snapshot: Snapshot, times_ms: Ints) -> Ints:
    span = Span(int(times_ms[0]), int(times_ms[-1]) + 1)
    strays = _strays(snapshot, span, times_ms, times_ms[-1], _EARLY_GAP)
    return (
        snapshot.outermost_times(span.cut_to(times_ms[strays], span.end_ms)) if strays else times_ms
    )


def _strays(snapshot: Snapshot, span: Span, inward_ms: Ints, far_end_ms: int, share: float) -> int:
    """How many of the times, given from one end inward, lie beyond a gap that sets them apart."""
    inward_ms = inward_ms[:OUTERMOST]
    least_ms = np.maximum(share * abs(far_end_ms - inward_ms[1:]), _least_gap_ms(inward_ms))
    sizes = np.flatnonzero(abs(np.diff(inward_ms)) > least_ms) + 1
    if not len(sizes):
        return 0
    documents = snapshot.count(EVERYTHING, span)
    return int(sizes[sizes <= min(max(_A_FEW, documents // 100), documents // 10)].max(initial=0))


def _least_gap_ms(times_ms: Ints) -> int:
    """Where only years are known, a gap of a year or two sets nothing apart."""
    return max(_LEAST_STEPS * UNIT_MS[granularity_of(times_ms).resolution], DAY_MS)


def _halves(times_ms: Ints) -> tuple[Span, Span]:
    first_ms, end_ms = int(times_ms[0]), int(times_ms[-1]) + 1
    return Span(first_ms, (first_ms + end_ms) // 2), Span((first_ms + end_ms) // 2, end_ms)


def _starts_with_a_pile(snapshot: Snapshot, times_ms: Ints) -> bool:
    """Whether many documents share the first time, and the rest begin over a year later."""
    first_half, second_half = _halves(times_ms)
    if times_ms[: _A_FEW + 1].max() > times_ms[0] or first_half.length_ms < 365 * DAY_MS:
        return False
    if snapshot.count(EVERYTHING, first_half.cut_to(times_ms[0] + 1, first_half.end_ms)):
        return False
    earlier_ms, later_ms = map(snapshot.outermost_times, (first_half, second_half))
    is_far = later_ms[0] - earlier_ms[0] > _least_gap_ms(later_ms)
    return bool(earlier_ms[0] == earlier_ms[-1] and later_ms[0] < later_ms[-1] and is_far)
