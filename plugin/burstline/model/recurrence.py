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
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, HOUR_MS

# Each cycle, and how far a change of the clocks moves it.
_CYCLES_MS = ((HOUR_MS, 0), (DAY_MS, 0), (DAY_MS, HOUR_MS), (DAY_MS, -HOUR_MS), (WEEK_MS, 0))


class JobRuns(NamedTuple):
    """Sorted, disjoint periods, each with the share of its hits that the job explains."""

    start: Floats
    end: Floats
    explained: Floats

    def share_of(self, cells: Cells) -> Floats:
        """For each cell, that of the run in which it lies, or 0."""
        run = np.searchsorted(self.end, cells.start, side="right")
        is_inside = np.append(self.start, np.inf)[run] <= cells.start
        return np.asarray(np.append(self.explained, 0)[run] * is_inside)

    def adding(self, others: "JobRuns") -> "JobRuns":
        """With those of the others that overlap none of these."""
        ended = np.searchsorted(self.end, others.start, side="right")
        is_new = ended == np.searchsorted(self.start, others.end)
        rows = np.concatenate((np.array(self), np.array(others)[:, is_new]), axis=1)
        return JobRuns(*rows[:, rows[0].argsort()])


NO_RUNS = JobRuns(*np.zeros((3, 0)))


def job_runs(peaks: Candidates, threshold: Threshold, clock: Clock, settings: Settings) -> JobRuns:
    """The peaks that have their like in most of the nearest cycles."""
    starts, ends, _ = peaks.where(peaks.start.argsort())
    cycles, moves = np.array(_CYCLES_MS, np.float64).T
    peak, cycle = np.nonzero((ends - starts)[:, None] < cycles / 4)
    periods = np.array([starts[peak], ends[peak]])
    shares = _explained(periods, cycles[cycle], moves[cycle], threshold, clock, settings)
    explained = np.zeros(len(starts))
    np.maximum.at(explained, peak, shares)
    return JobRuns(*(column[explained > 0] for column in (starts, ends, explained)))


def _explained(
    periods: Floats,
    cycles: Floats,
    moves: Floats,
    threshold: Threshold,
    clock: Clock,
    settings: Settings,
) -> Floats:
    """For each period and its cycle, the share of its hits that a job explains: 0 if none does."""
    slack = np.maximum(settings.jitter * cycles, (periods[1] - periods[0]) / 2)
    first, width = (periods[0] - slack)[:, None], (periods[1] - periods[0] + 2 * slack)[:, None]

    def excess(shifts: Floats) -> tuple[Floats, Floats]:
        """The hits of the shifted windows over those on either side, and the latter."""
        edges = first + shifts + width * np.arange(-1, 3)[:, None, None]
        before, inside, after = np.diff(threshold.before(edges), axis=0)
        return inside - (before + after) / 2, (before + after) / 2

    numbers = np.arange(1, settings.cycles + 1)
    shifts = np.column_stack((-numbers, numbers)).ravel() * cycles[:, None] + moves[:, None]
    middles = first + width / 2 + shifts
    used = (clock.span[0] <= middles) & (middles < clock.span[1])
    used &= used.cumsum(axis=1) <= settings.cycles
    count = used.sum(axis=1)
    sizes, floors = excess(shifts)
    own = excess(np.zeros(1))[0][:, 0]
    # A job that has moved did not also run at its old time.
    sizes -= excess(moves[:, None])[0].clip(0) * (moves != 0)[:, None]

    middle = (count - 1) // 2
    usual, floor = _ranked(sizes, used, middle), _ranked(floors, used, middle)
    noise = 2 * np.sqrt(floor)
    recurs = (count >= 2) & (usual >= np.maximum(noise, settings.fewest_hits))
    # A gentle daily swell is the baseline's business.
    expected = np.diff(clock.share(periods), axis=0)[0] * threshold.total
    recurs &= usual >= expected
    second_largest = _ranked(sizes, used, np.maximum(middle, count - 2))
    is_normal = own <= settings.job_growth * second_largest + noise
    return np.asarray(recurs * np.where(is_normal, 1, usual / np.maximum(own, 1)))


def _ranked(values: Floats, used: Flags, place: Ints) -> Floats:
    """In each row, the used value at this place from the lowest, or 0 if none is used."""
    chosen = np.sort(np.where(used, values, np.inf))[np.arange(len(used)), place.clip(0)]
    return np.where(used.any(axis=1), chosen, 0.0)


def with_runs(clock: Clock, cells: Cells, runs: JobRuns) -> Clock:
    """The clock for these cells, which also advances with each hit that a job explains."""
    if not len(runs.start) or not (shares := runs.share_of(cells)).any():
        return clock
    inside = cells[np.flatnonzero(shares)]
    jobs = Threshold(0.0, replace(inside, mass=inside.mass * shares[shares > 0]))
    times = np.unique(np.concatenate((clock.times, inside.start, inside.end)).clip(*clock.span))
    between_runs = 1 - (clock.share(runs.end) - clock.share(runs.start)).sum()
    rate = max(cells.mass.sum() - inside.mass.sum(), 1) / max(between_runs, 0.5)
    passed = np.maximum.accumulate(rate * clock.share(times) + jobs.spread_before(times))
    return Clock(times, passed / passed[-1], clock.counted)
