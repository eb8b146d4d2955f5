"""Each relevance threshold's clock, paths and candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from burstline.model.arrays import Floats
from burstline.model.background import Background
from burstline.model.candidates import CellRanges, Decoder, Path
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period
from burstline.model.job_runs import NO_RUNS
from burstline.model.recurrence import Recurring, find_runs
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_HITS
from burstline.model.thresholds import Threshold
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.times import HOUR_MS

ClockMaker = Callable[[Cells], Clock]


@dataclass(frozen=True)
class Scan:
    threshold: Threshold
    clock: Clock
    decoder: Decoder
    settings: Settings

    @cached_property
    def paths(self) -> list[Path]:
        """The corrected one first."""
        return self.decoder.paths(self.threshold, self.clock)

    @cached_property
    def candidates(self) -> CellRanges:
        return self._runs(self.paths)

    @cached_property
    def unbroken(self) -> CellRanges:
        """Further places for a burst, since at a low gamma one long gap cuts a run in two."""
        return self._runs([self.decoder.coarse().path(self.threshold.cells, self.paths[-1].seen)])

    @cached_property
    def covered(self) -> tuple[Floats, Floats]:
        """The shares of the clock between which each cell lies."""
        return self.clock.covering(self.threshold.cells.start, self.threshold.cells.end)

    def _runs(self, paths: list[Path]) -> CellRanges:
        """The runs of these paths that could be bursts."""
        runs, totals = CellRanges.joined([path.runs() for path in paths]), self.threshold.totals
        runs = runs.where(totals[runs.beyond] - totals[runs.first] >= FEWEST_HITS)
        (lower, upper), (opens, closes) = self.covered, self.clock.span
        starts, ends, _ = runs.periods(self.threshold.cells)
        shares = upper[runs.beyond - 1] - lower[runs.first] + (ends - starts) / (closes - opens)
        return runs.where(shares / 2 <= self.settings.longest_share)

    def background(self, cut_out: Sequence[Period] = ()) -> Background:
        return Background(self.threshold, self.clock, cut_out)


def scans_of(
    thresholds: Sequence[Threshold], baseline: ClockMaker, decoder: Decoder, settings: Settings
) -> tuple[list[Scan], ClockMaker]:
    """The scans, on clocks that expect what recurs, and a maker of such clocks for other cells.

    A few best hits cannot show that a job recurs, so each threshold inherits the normal runs of
    those below it.
    """
    clock, runs, scans = baseline(thresholds[-1].cells), NO_RUNS, []

    def runs_in(scan: Scan) -> Recurring:
        return find_runs(scan.candidates, scan.threshold, scan.clock, settings)

    for threshold in reversed(thresholds):
        cells, grown = threshold.cells, NO_RUNS
        scan_on = partial(Scan, threshold, decoder=decoder, settings=settings)
        scan = scan_on(runs.added_to(clock, cells, settings))
        for is_first in (True, False):
            found = runs_in(scan)
            if not found.normal.holds_more(runs, cells):
                break
            runs, grown = runs.adding(found.normal), grown.adding(found.grown)
            if is_first:
                # Where the baseline has learnt the job, only some runs show. On whole hours most
                # do, and the rest once the baseline is fitted without them.
                runs = runs.adding(runs_in(scan_on(clock.coarsened(HOUR_MS))).normal)
                clock = baseline(runs.taken_from(thresholds[-1].cells))
            scan = scan_on(runs.adding(grown).added_to(clock, cells, settings))
        scans.append(scan)
    return scans[::-1], lambda cells: runs.added_to(clock, cells, settings)
