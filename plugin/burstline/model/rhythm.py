"""The usual traffic for each time of day and day of the week, robust to bursts."""

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints, median
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period, traffic_clock, union, wall_clock, without_cuts
from burstline.model.grid import local_times
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS

_SLOTS_MS = (5 * MINUTE_MS, 15 * MINUTE_MS, *(hours * HOUR_MS for hours in (1, 3, 6, 12, 24)))
_MOST_SLOTS = 200_000
_ROUNDS = 4
_DAYS_FOR_WEEKDAYS, _DAYS_FOR_THEIR_SHAPES = 13, 20  # Nearly two of each, and three.
_PRIOR_HITS = 0.5  # So that a slot that never had a hit still expects a little.
_PRIOR_HITS_OF_A_SHAPE, _PRIOR_HITS_OF_A_WEEKDAY = 50, 100


def has_rhythm(cell_ms: float, span: Period) -> bool:
    """Whether the span is long enough, and its times are fine enough, to show one."""
    least_days = 1.9 if cell_ms <= _SLOTS_MS[-2] else _DAYS_FOR_WEEKDAYS
    length_ms = span[1] - span[0]
    return cell_ms <= DAY_MS and least_days * DAY_MS <= length_ms <= _MOST_SLOTS * DAY_MS


def usual_clock(
    cell_ms: float,
    span: Period,
    zone: tzinfo,
    settings: Settings,
    cells: Cells,
    unseen: Sequence[Period] = (),
) -> Clock:
    """A clock that runs with the usual traffic of these cells, or with wall time if it has none.

    Nothing is learnt from the `unseen` periods, but the clock runs through them too.
    """
    cuts = union(unseen)
    if not has_rhythm(cell_ms, (span[0] + np.diff(cuts).sum(), span[1])):
        return wall_clock(span)
    traffic = Threshold(0.0, cells)
    fine_enough = min(HOUR_MS, DAY_MS * settings.hits_per_slot / traffic.total)
    least_ms = max(cell_ms, fine_enough, (span[1] - span[0]) / _MOST_SLOTS)
    slot_ms = next(width for width in _SLOTS_MS if width >= least_ms)
    starts = np.arange(span[0] // slot_ms * slot_ms, span[1], slot_ms)
    edges = np.append(starts, span[1])
    day, time_of_day = np.divmod(local_times(starts, zone).astype(np.int64), DAY_MS)
    exposure = np.diff(edges.clip(span[0])) / slot_ms
    counts = np.diff(traffic.before(edges))
    slots = day - day[0], time_of_day // slot_ms
    seen = np.diff(without_cuts(edges, cuts)) > np.diff(edges) / 2
    usual = usual_counts(counts, exposure, *slots, settings.usual_excess, seen)
    return traffic_clock(starts, edges[1:], usual, span, counted=False)


def usual_counts(
    counts: Floats, exposure: Floats, day: Ints, slot_of_day: Ints, excess: float, seen: Flags
) -> Floats:
    """What each slot of time usually holds.

    `day` numbers the local days from 0, and `exposure` is how much of each slot lies in the span.
    Only the slots that were `seen` are learnt from.
    """
    known = slice(None) if seen.all() else np.flatnonzero(seen)
    usual: Floats = exposure * counts[known].sum() / exposure[known].sum()
    days, day_of_week = exposure[known].sum() / (slot_of_day.max() + 1), day % 7

    def factors(groups: Ints, expected: Floats, prior: float = _PRIOR_HITS) -> Floats:
        size = int(groups.max()) + 1
        learnt = _robust_factors(counts[known], expected[known], groups[known], size, prior, excess)
        return learnt[groups]

    daily = usual * factors(slot_of_day, usual)
    if days < _DAYS_FOR_WEEKDAYS:
        return daily
    # A weekend is not a weekday scaled down, so quiet days get a shape of their own.
    weekday = factors(day_of_week, daily)
    if (is_quiet := weekday * excess < median(weekday)).any():
        daily = usual * factors(2 * slot_of_day + is_quiet, usual)
    weekly = daily * factors(day_of_week, daily, _PRIOR_HITS_OF_A_WEEKDAY)
    if days < _DAYS_FOR_THEIR_SHAPES:
        return weekly
    # Saturday night is no other night. With so few of each, only a large difference is believed.
    shape = factors(7 * slot_of_day + day_of_week, weekly, _PRIOR_HITS_OF_A_SHAPE)
    return weekly * np.where(np.maximum(shape, 1 / shape) > excess, shape, 1)


def _robust_factors(
    counts: Floats, expected: Floats, groups: Ints, size: int, prior: float, excess: float
) -> Floats:
    """Each group's ratio of counts to expected, with outlying slots winsorised."""
    ratios = counts / expected
    factors = _medians(ratios, groups, size)
    hits, totals = np.bincount(groups, counts, size), np.bincount(groups, expected, size)
    for _ in range(_ROUNDS):
        high = np.flatnonzero(ratios > (excess * factors).take(groups))  # Only these can be cut.
        usual = expected[high] * factors[groups[high]]
        ceiling = excess * usual + 2 * np.sqrt(usual) + 1.5
        kept = hits - np.bincount(groups[high], np.maximum(counts[high] - ceiling, 0), size)
        overall = kept.sum() / totals.sum()
        factors = (kept + prior) / (totals + prior / overall)
    return factors


def _medians(values: Floats, groups: Ints, size: int) -> Floats:
    """Each group's lower median, of values from 0 up."""
    # With each group lifted above the one before, one plain sort orders them all.
    lifts = np.arange(size) * (values.max() + 1)
    members = np.bincount(groups, minlength=size)
    lower_middle = members.cumsum() - members + (members - 1) // 2
    return np.asarray(np.sort(values + lifts[groups])[lower_middle.clip(0)] - lifts)
