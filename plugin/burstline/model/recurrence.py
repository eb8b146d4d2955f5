"""What recurs is normal: finds the runs of jobs that come every hour, day or week."""

from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats
from burstline.model.background import robust_rate
from burstline.model.candidates import Candidates, CellRanges, highest
from burstline.model.clock import Clock, Period, wall_clock
from burstline.model.comparables import CLOCK_CHANGES_MS, nearest_shifts, ranked
from burstline.model.grid import WEEK_MS
from burstline.model.job_runs import NO_RUNS, JobRuns
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_HITS, evidence
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, HOUR_MS

_CYCLES_MS = np.array([HOUR_MS, DAY_MS, WEEK_MS], np.float64)
_RUNS_IN_A_CYCLE = 4  # So many of the longest run would fill its cycle.
_LONGEST_RUNS_MS = _CYCLES_MS / _RUNS_IN_A_CYCLE


class Recurring(NamedTuple):
    normal: JobRuns
    grown: JobRuns  # Runs so large that the job explains only a part.


NOTHING = Recurring(NO_RUNS, NO_RUNS)


class _Baseline(NamedTuple):
    clock: Clock
    rate: float

    def expected(self, starts: Floats, ends: Floats) -> Floats:
        """The clock may have learnt part of a job, so its pace an hour around is a ceiling."""
        times = np.array((starts - HOUR_MS, starts, ends, ends + HOUR_MS))
        early, start, end, late = self.clock.share(times)
        around = (late - early) * ((ends - starts) / (ends - starts + 2 * HOUR_MS))
        return np.asarray(self.rate * np.minimum(end - start, around))

    def slowest(self) -> "_Baseline":
        """One that keeps to this one's lowest pace. It expects no more, and is quicker to read."""
        pace = (np.diff(self.clock.shares) / np.diff(self.clock.times)).min()
        first, last = self.clock.span
        return _Baseline(wall_clock((first, last)), self.rate * pace * (last - first))


class _Windows(NamedTuple):
    """Periods, each widened by its slack on both sides."""

    threshold: Threshold
    start: Floats
    end: Floats
    slack: Floats

    def where(self, kept: Flags) -> "_Windows":
        return _Windows(self.threshold, self.start[kept], self.end[kept], self.slack[kept])

    def excess(self, shifts: Floats) -> tuple[Floats, Floats]:
        """For each and each shift, its hits over the floor on either side, and that floor."""
        first, width = self.start - self.slack, self.end - self.start + 2 * self.slack
        # The four edges stand side by side, as a search is quicker near the one before it.
        edges = (first[:, None] + shifts)[..., None] + width[:, None, None] * np.arange(-1, 3)
        early, start, end, late = self.threshold.before(edges).transpose(2, 0, 1)
        floor = (start - early + (late - end)) / 2
        return end - start - floor, floor


def find_runs(
    ranges: CellRanges, threshold: Threshold, clock: Clock, settings: Settings
) -> Recurring:
    """The steep peaks that have their like in most of the nearest cycles."""
    starts, ends, _ = ranges.periods(threshold.cells)
    ranges = ranges.where(ends - starts < _LONGEST_RUNS_MS[-1])
    if not settings.cycles or not len(ranges.first):
        return NOTHING
    baseline = _Baseline(clock, robust_rate(threshold, clock, settings))
    starts, ends, _ = _steep_peaks(ranges, threshold, baseline, settings)
    # Each peak is tried with each cycle that is long enough, with and without a late start.
    peak, cycle = np.nonzero((ends - starts)[:, None] < _LONGEST_RUNS_MS)
    if not len(peak):
        return NOTHING
    cycles, slack = _CYCLES_MS[cycle], (ends - starts) / 2
    late = settings.jitter * np.minimum(cycles, DAY_MS)
    is_wider = late > slack[peak]
    slacks = np.concatenate((slack[peak], late[is_wider]))
    peak, cycles = np.append(peak, peak[is_wider]), np.append(cycles, cycles[is_wider])
    windows = _Windows(threshold, starts[peak], ends[peak], slacks)
    explained = np.zeros(len(starts))
    np.maximum.at(explained, peak, _explained(windows, cycles, baseline, settings))
    if not explained.any():
        return NOTHING

    # A peak may be only the densest part of its run, and other lines go on beneath it.
    excess, floor = _Windows(threshold, starts, ends, slack).excess(np.zeros(1))
    shares = explained * (excess / np.maximum(excess + floor, 1))[:, 0]
    runs = starts - slack, ends + slack
    return Recurring(
        *(JobRuns.of(*runs, shares * kind) for kind in (explained == 1, explained < 1))
    )


def _steep_peaks(
    ranges: CellRanges, threshold: Threshold, baseline: _Baseline, settings: Settings
) -> Candidates:
    starts, ends, _ = candidates = ranges.periods(threshold.cells)
    hits = threshold.totals[ranges.beyond] - threshold.totals[ranges.first]
    could = hits >= 1.99 * baseline.slowest().expected(starts, ends)  # With room for rounding.
    candidates, hits = candidates.where(could), hits[could]
    expected = baseline.expected(candidates.start, candidates.end)
    kept = hits >= 2 * expected
    values = evidence(hits[kept], threshold.total, expected[kept] / threshold.total, settings)
    steep = candidates.where(kept)
    if not len(peaks := highest(steep.start, steep.end, values, above=0)):
        return steep.where(peaks)
    # A peak that spans two daily runs would hide both, so far denser ones inside it count too.
    lengths, hits = steep.end - steep.start, hits[kept]
    brief = highest(steep.start, steep.end, np.where(lengths < _LONGEST_RUNS_MS[1], values, 0), 0)
    in_order = peaks[steep.start[peaks].argsort()]
    around = in_order[(steep.start[in_order].searchsorted(steep.start[brief], "right") - 1).clip(0)]
    is_run = hits[brief] / lengths[brief] > _RUNS_IN_A_CYCLE * hits[around] / lengths[around]
    return steep.where(np.union1d(peaks, brief[is_run]))


def _explained(
    windows: _Windows, cycles: Floats, baseline: _Baseline, settings: Settings
) -> Floats:
    """For each window and its cycle, the share of its excess that a job explains."""
    shifts, used = _nearest(windows, cycles, baseline.clock.span, settings.cycles)
    own, (sizes, floors) = windows.excess(np.zeros(1))[0][:, 0], windows.excess(shifts)
    daily = cycles > HOUR_MS
    sizes[daily] = np.maximum(sizes[daily], _moved(windows.where(daily), shifts[daily]))

    count = used.sum(axis=1)
    middle = (count - 1) // 2
    usual, floor = ranked(sizes, used, middle), ranked(floors, used, middle)
    noise = 2 * np.sqrt(floor)
    # A run at least doubles the rate, beyond any swell that the baseline knows, like office hours.
    _, start, end, slack = windows
    swell = (baseline.expected(start - slack, end + slack) - floor).clip(0)
    least = np.maximum(noise, baseline.expected(start, end) + swell).clip(FEWEST_HITS)
    second_largest = ranked(sizes, used, np.maximum(middle, count - 2))
    is_normal = own <= settings.job_growth * second_largest + noise
    shares = np.where(is_normal, 1, usual / np.maximum(own, 1))
    return np.where((count >= 2) & (usual >= least), shares, 0.0)


def _moved(windows: _Windows, shifts: Floats) -> Floats:
    """The excess an hour before or after each shift, if the job moved there with the clocks."""
    changes = np.array(CLOCK_CHANGES_MS, np.float64)
    # Such a job did not also run at its old time.
    stayed = np.maximum(windows.excess(changes)[0], 0).T[..., None]
    moved = np.array([windows.excess(shifts + change)[0] for change in changes]) - stayed
    return np.asarray(np.where(moved > stayed, moved, -np.inf).max(axis=0))


def _nearest(windows: _Windows, cycles: Floats, span: Period, most: int) -> tuple[Floats, Flags]:
    """For each window, the `most` nearest shifts by whole cycles, and which stay in the span."""
    shifts = nearest_shifts(cycles, most)
    inside = (span[0] < windows.end[:, None] + shifts) & (windows.start[:, None] + shifts < span[1])
    chosen = np.arange(len(shifts))[:, None], (~inside).argsort(kind="stable")[:, :most]
    return shifts[chosen], inside[chosen]
