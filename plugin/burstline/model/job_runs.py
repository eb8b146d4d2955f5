"""The runs of recurring jobs, and a clock that expects them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import robust_rate
from burstline.model.cells import Cells
from burstline.model.clock import Clock
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold

LEAST_LEFT = 1e-6  # So that a stream of nothing but jobs still has a baseline.


class JobRuns(NamedTuple):
    """Sorted, disjoint periods, each with the share of its hits that the job explains."""

    start: Floats
    end: Floats
    explained: Floats

    @classmethod
    def of(cls, starts: Floats, ends: Floats, explained: Floats) -> "JobRuns":
        """From periods in any order. Where two overlap, the earlier has that time."""
        order = np.flatnonzero(explained > 0)[starts[explained > 0].argsort()]
        ends = np.maximum.accumulate(ends[order])
        return cls(np.maximum(starts[order], np.append(-np.inf, ends)[:-1]), ends, explained[order])

    def share_at(self, times: Floats) -> Floats:
        """For each time, that of the run in which it lies, or 0."""
        run = np.searchsorted(self.end, times, side="right")
        is_inside = np.append(self.start, np.inf)[run] <= times
        return np.asarray(np.append(self.explained, 0)[run] * is_inside)

    def adding(self, others: "JobRuns") -> "JobRuns":
        edges = np.unique(np.concatenate((*self[:2], *others[:2])))
        shares = np.maximum(self.share_at(edges[:-1]), others.share_at(edges[:-1]))
        return JobRuns.of(edges[:-1], edges[1:], shares)

    def holds_more(self, known: "JobRuns", cells: Cells) -> bool:
        """Whether any of the cells lies in one of these runs and in no known one."""
        if not len(self.start):
            return False
        return bool(self.share_at(cells.start)[known.share_at(cells.start) == 0].any())

    def taken_from(self, cells: Cells) -> Cells:
        """The cells, less the hits that a job explains."""
        left = (1 - self.share_at(cells.start)).clip(LEAST_LEFT)
        return replace(cells, hits=cells.hits * left, mass=cells.mass * left)

    def added_to(self, clock: Clock, cells: Cells, settings: Settings) -> Clock:
        """The clock for these cells, which also advances with each hit that a job explains."""
        if not len(self.start) or not (shares := self.share_at(cells.start)).any():
            return clock
        inside = cells[np.flatnonzero(shares)]
        jobs = Threshold(0.0, replace(inside, mass=inside.mass * shares[shares > 0]))
        times = np.unique(np.concatenate((clock.times, inside.start, inside.end)).clip(*clock.span))
        rate = robust_rate(Threshold(0.0, self.taken_from(cells)), clock, settings)
        passed = np.maximum.accumulate(rate * clock.share(times) + jobs.spread_before(times))
        return Clock(times, passed / passed[-1], clock.counted)


NO_RUNS = JobRuns(*np.zeros((3, 0)))
