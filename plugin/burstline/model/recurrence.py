"""What recurs is normal: peaks that come every hour, day or week are put into the clock."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.candidates import Candidates
from burstline.model.cells import Cells
from burstline.model.clock import Clock
from burstline.model.grid import WEEK_MS
from burstline.model.settings import Settings
from burstline.model.significance import evidence
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, HOUR_MS

_CYCLES_MS = (HOUR_MS, DAY_MS, WEEK_MS)
_CLOCK_CHANGES_MS = (HOUR_MS, -HOUR_MS)


class JobRuns(NamedTuple):
    """Sorted, disjoint periods, each with the share of its hits that the job explains."""

    start: Floats
    end: Floats
    explained: Floats

    def share_at(self, times: Floats) -> Floats:
        """For each time, that of the run in which it lies, or 0."""
        run = np.searchsorted(self.end, times, side="right")
        is_inside = np.append(self.start, np.inf)[run] <= times
        return np.asarray(np.append(self.explained, 0)[run] * is_inside)

    def adding(self, others: "JobRuns") -> "JobRuns":
        edges = np.unique(np.concatenate((*self[:2], *others[:2])))
        shares = np.maximum(self.share_at(edges[:-1]), others.share_at(edges[:-1]))
        return JobRuns(*(column[shares > 0] for column in (edges[:-1], edges[1:], shares)))


NO_RUNS = JobRuns(*np.zeros((3, 0)))


def job_runs(
    candidates: Candidates, threshold: Threshold, clock: Clock, settings: Settings
) -> JobRuns:
    """The steep peaks that have their like in most of the nearest cycles."""
    peaks = _steep_peaks(candidates, threshold, clock, settings)
    if not len(peaks.start) or not settings.cycles:
        return NO_RUNS
    starts, ends, _ = peaks.where(peaks.start.argsort())
    lengths = ends - starts
    # Each peak is tried with each cycle that is long enough, with and without a late start.
    peak, cycle = np.nonzero(lengths[:, None] < np.array(_CYCLES_MS) / 4)
    cycles = np.array(_CYCLES_MS, np.float64)[cycle]
    slacks = np.maximum(np.outer((0, settings.jitter), cycles.clip(max=DAY_MS)), lengths[peak] / 2)
    peak, cycles, explained = np.tile(peak, 2), np.tile(cycles, 2), np.zeros(len(starts))
    windows = _Windows(threshold, starts[peak], lengths[peak], slacks.ravel())
    np.maximum.at(explained, peak, _explained(windows, cycles, clock, settings))
    # A peak may be only the densest part of its run. The lines of others go on beneath it.
    excess, floor = _Windows(threshold, starts, lengths, lengths / 2).excess(np.zeros(1))
    explained *= (excess / np.maximum(excess + floor, 1))[:, 0]
    kept = explained > 0
    starts, ends = (starts - lengths / 2)[kept], np.maximum.accumulate((ends + lengths / 2)[kept])
    return JobRuns(np.maximum(starts, np.append(-np.inf, ends[:-1])), ends, explained[kept])


def _steep_peaks(
    candidates: Candidates, threshold: Threshold, clock: Clock, settings: Settings
) -> Candidates:
    starts, ends, _ = candidates
    hits, shares = (
        threshold.before(ends) - threshold.before(starts),
        _smooth_share(clock, starts, ends - starts),
    )
    kept = (ends - starts < WEEK_MS / 4) & (hits >= 2 * threshold.total * shares)
    values = evidence(hits[kept], threshold.total, shares[kept], settings)
    return candidates.where(kept).where(candidates.where(kept).peaks(values, above=0))


def _smooth_share(clock: Clock, starts: Floats, lengths: Floats) -> Floats:
    """The clock may have learnt part of a job, so its pace over the hours around is a ceiling."""
    passed = clock.share(starts + lengths + HOUR_MS) - clock.share(starts - HOUR_MS)
    own = clock.share(starts + lengths) - clock.share(starts)
    return np.asarray(np.minimum(own, passed * lengths / (lengths + 2 * HOUR_MS)))


class _Windows(NamedTuple):
    """Periods, each widened by its slack on both sides."""

    threshold: Threshold
    start: Floats
    length: Floats
    slack: Floats

    def excess(self, shifts: Floats) -> tuple[Floats, Floats]:
        """A row for each: the hits of its shifted copies over their floor, and that floor."""
        first, width = (self.start - self.slack)[:, None], (self.length + 2 * self.slack)[:, None]
        edges = first + shifts + width * np.arange(-1, 3)[:, None, None]
        before, inside, after = np.diff(self.threshold.before(edges), axis=0)
        return inside - (before + after) / 2, (before + after) / 2


def _explained(windows: _Windows, cycles: Floats, clock: Clock, settings: Settings) -> Floats:
    """For each window and its cycle, the share of its excess that a job explains."""
    span, numbers = clock.span, np.arange(1, settings.cycles + 1)
    shifts = np.column_stack((-numbers, numbers)).ravel() * cycles[:, None]
    starts = windows.start[:, None] + shifts
    used = (span[0] <= starts + windows.slack[:, None]) & (starts < span[1])
    used &= used.cumsum(axis=1) <= settings.cycles
    count = used.sum(axis=1)
    own, (sizes, floors) = windows.excess(np.zeros(1))[0][:, 0], windows.excess(shifts)
    for change_ms in _CLOCK_CHANGES_MS:
        # A job that moved with the clocks did not also run at its old time.
        stayed = windows.excess(np.full(1, change_ms))[0].clip(0)
        moved = windows.excess(shifts + change_ms)[0] - stayed
        sizes = np.where(
            (cycles > HOUR_MS)[:, None] & (moved > stayed), np.maximum(sizes, moved), sizes
        )

    middle = (count - 1) // 2
    usual, floor = _ranked(sizes, used, middle), _ranked(floors, used, middle)
    noise = 2 * np.sqrt(floor)
    # A run at least doubles the rate. A gentler swell is the baseline's business.
    least = np.maximum(
        noise, windows.threshold.total * _smooth_share(clock, windows.start, windows.length)
    )
    recurs = (count >= 2) & (usual >= np.maximum(least, settings.fewest_hits))
    second_largest = _ranked(sizes, used, np.maximum(middle, count - 2))
    is_normal = own <= settings.job_growth * second_largest + noise
    return np.asarray(recurs * np.where(is_normal, 1, usual / np.maximum(own, 1)))


def _ranked(values: Floats, used: Flags, place: Ints) -> Floats:
    """In each row, the used value at this place from the lowest, or 0 if none is used."""
    chosen = np.sort(np.where(used, values, np.inf))[np.arange(len(used)), place.clip(0)]
    return np.where(used.any(axis=1), chosen, 0.0)


def without_runs(cells: Cells, runs: JobRuns) -> Cells:
    """The cells, less the hits that a job explains."""
    return replace(cells, mass=cells.mass * np.maximum(1 - runs.share_at(cells.start), 1e-6))


def with_runs(clock: Clock, cells: Cells, runs: JobRuns) -> Clock:
    """The clock for these cells, which also advances with each hit that a job explains."""
    if not len(runs.start) or not (shares := runs.share_at(cells.start)).any():
        return clock
    inside = cells[np.flatnonzero(shares)]
    jobs = Threshold(0.0, replace(inside, mass=inside.mass * shares[shares > 0]))
    times = np.unique(np.concatenate((clock.times, inside.start, inside.end)).clip(*clock.span))
    rate = max(cells.mass.sum() - jobs.total, 1)
    passed = np.maximum.accumulate(rate * clock.share(times) + jobs.spread_before(times))
    return Clock(times, passed / passed[-1], clock.counted)
