"""Each relevance threshold's clock, paths and candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from burstline.model.background import Background
from burstline.model.candidates import Candidates, Decoder, Path, joined, runs_of
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period
from burstline.model.recurrence import NO_RUNS, JobRuns, job_runs, with_runs, without_runs
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import HOUR_MS

ClockMaker = Callable[[Cells], Clock]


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

    def new_runs(scan: Scan) -> JobRuns | None:
        found = job_runs(scan.candidates, scan.threshold, scan.clock, settings)
        starts = scan.threshold.cells.start
        return (
            found
            if len(found.start) and found.share_at(starts)[runs.share_at(starts) == 0].any()
            else None
        )

    for threshold in reversed(thresholds):
        scan_on = partial(_scan, threshold, decoder=decoder, settings=settings)
        scan = scan_on(clock_for(threshold.cells))
        if found := new_runs(scan):
            # Where the baseline has learnt the job, only some runs show. On whole hours most do,
            # and the rest once the baseline is fitted without them.
            runs = runs.adding(found).adding(new_runs(scan_on(clock.coarsened(HOUR_MS))) or NO_RUNS)
            if threshold is thresholds[-1]:
                clock = baseline(without_runs(every, runs))
            scan = scan_on(clock_for(threshold.cells))
            if found := new_runs(scan):
                runs = runs.adding(found)
                scan = scan_on(clock_for(threshold.cells))
        scans.append(scan)
    return scans[::-1], clock_for


def _scan(threshold: Threshold, clock: Clock, decoder: Decoder, settings: Settings) -> Scan:
    paths = decoder.paths(threshold, clock, settings)
    floors = 0, int(paths[-1].states.min(initial=0))
    runs = [runs_of(*pair, threshold, clock, settings) for pair in zip(paths, floors, strict=True)]
    return Scan(threshold, clock, paths, joined(runs))
