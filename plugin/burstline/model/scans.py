"""Each relevance threshold's clock, paths and candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from burstline.model.background import Background
from burstline.model.candidates import Candidates, Decoder, Path, joined, runs_of
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period
from burstline.model.recurrence import NO_RUNS, JobRuns, job_runs, with_runs
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold

ClockMaker = Callable[[Cells], Clock]
_PASSES = 2


@dataclass(frozen=True)
class Scan:
    threshold: Threshold
    clock: Clock
    paths: list[Path]  # The corrected one first.
    candidates: Candidates

    def background(self, cut_out: Sequence[Period] = ()) -> Background:
        return Background(self.threshold, self.clock, cut_out)


def scans_of(
    thresholds: Sequence[Threshold], baseline: ClockMaker, decoder: Decoder, settings: Settings
) -> tuple[list[Scan], ClockMaker]:
    """The scans, on clocks that expect what recurs, and a maker of such clocks for other cells.

    A few best hits cannot show that a job recurs, so each threshold inherits the runs below it.
    """
    every = thresholds[-1].cells
    clock, runs, scans = baseline(every), NO_RUNS, []

    def clock_for(cells: Cells) -> Clock:
        return with_runs(clock, cells, runs)

    for threshold in reversed(thresholds):
        scan = _scan(threshold, clock_for(threshold.cells), decoder, settings)
        # A baseline that had learnt part of a job shows its fainter runs only once it is refitted.
        for _ in range(_PASSES):
            known, runs = runs, runs.adding(_runs_in(scan, settings))
            if len(runs.start) == len(known.start):
                break
            others = np.flatnonzero(runs.share_of(every) == 0)
            if threshold is thresholds[-1] and len(others):
                clock = baseline(every[others])
            scan = _scan(threshold, clock_for(threshold.cells), decoder, settings)
        scans.append(scan)
    return scans[::-1], clock_for


def _scan(threshold: Threshold, clock: Clock, decoder: Decoder, settings: Settings) -> Scan:
    paths = decoder.paths(threshold, clock, settings)
    floors = 0, int(paths[-1].states.min(initial=0))
    runs = [runs_of(*pair, threshold, clock, settings) for pair in zip(paths, floors, strict=True)]
    return Scan(threshold, clock, paths, joined(runs))


def _runs_in(scan: Scan, settings: Settings) -> JobRuns:
    peaks = scan.candidates.peaks(scan.background().evidence(scan.candidates, settings), above=0)
    if not len(peaks) or not settings.cycles:
        return NO_RUNS
    return job_runs(scan.candidates.where(peaks), scan.threshold, scan.clock, settings)
