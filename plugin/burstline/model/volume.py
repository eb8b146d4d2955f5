"""All documents over time as a baseline: which of their rises and falls are harmless."""

import math

import numpy as np

from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.arrays import Floats, group_starts, running_total
from burstline.model.background import Background
from burstline.model.candidates import Decoder
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period, blend, overlap, traffic_clock, wall_clock
from burstline.model.hits import ScoredHits
from burstline.model.job_runs import LEAST_LEFT
from burstline.model.peaks import ScanTest
from burstline.model.scans import ClockMaker, scans_of
from burstline.model.selection import MOST_BURSTS
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_WINDOWS, USUAL_BAR
from burstline.model.thresholds import Threshold
from burstline_indexer.core.caching import cached_property

_DECODER = Decoder(beta=1.5, gamma=0.5, delta=math.inf)
_ROUNDS = 30
_MOST_WINDOWS = 200


def is_most_of_index(hits: ScoredHits, documents: int, settings: Settings) -> bool:
    """Whether the hits are most of the volume, which as a baseline would then hide every burst."""
    count = float(hits.count)
    if hits.words > 1:
        cells, limit = hits.cells, -math.log(settings.weak_relevance)
        count = cells.hits[cells.neg_log_relevance < limit * cells.hits].sum()
    return count >= settings.most_of_index * documents


class Volume:
    """It depends on no query, so several can share it."""

    def __init__(self, documents: Cells, rhythm: ClockMaker, settings: Settings) -> None:
        self._all, self._usual = Threshold(0.0, documents), rhythm(documents)
        self._rhythm, self._settings = rhythm, settings

    @cached_property
    def _surges(self) -> list[tuple[Period, float]]:
        """One-off rises of a volume that otherwise keeps to its rhythm, each with its lift."""
        settings = self._settings
        if not _is_regular(self._all, self._usual, settings):
            return []
        [scan], _ = scans_of([self._all], self._rhythm, _DECODER, settings)
        test = ScanTest([scan], self._all, scan.clock, settings)
        periods = [each.period for each in test.passing(DEFAULT_ALPHA, [], MOST_BURSTS)]
        rate = scan.background(periods).rate
        lifts = [self._all.between(*it) / (rate * scan.clock.between(*it)) for it in periods]
        return [pair for pair in zip(periods, lifts, strict=True) if pair[1] >= settings.steep]

    def baseline(self, hits: ScoredHits) -> ClockMaker:
        """An outage multiplies every log line, and a clock that kept up with it would hide it."""
        cells = self._all.cells
        traffic = cells.hits.copy()
        for period, lift in self._surges:
            if not _is_pile(cells.within(*period), hits):
                traffic[slice(*np.searchsorted(cells.start, period))] /= lift
        # Hits are documents too, so in windows of only a few they would always fit the volume.
        windows = running_total(cells.hits)[:-1] // self._settings.hits_per_slot
        edges = np.append(cells.start[group_starts(windows)], hits.span[1])

        def per_bucket(own: Cells) -> Floats:
            buckets = (np.searchsorted(cells.start, own.start, side="right") - 1).clip(0)
            return np.bincount(buckets, own.hits, len(cells)).astype(np.float64)

        every_hit = per_bucket(hits.cells)

        def clock_for(own: Cells) -> Clock:
            """Hits that are left out of `own`, such as a job's, leave the volume too."""
            left = 1 - (every_hit - per_bucket(own)) / cells.hits
            kept = traffic * left.clip(LEAST_LEFT, 1)
            counted = traffic_clock(cells.start, cells.end, kept, hits.span, counted=True)
            return _best_blend([counted, self._usual, wall_clock(hits.span)], own, edges)

        return clock_for

    def explains(self, period: Period, hits: Threshold) -> bool:
        """Whether the hits of a period rose only because all documents did."""
        documents = np.diff(self._all.spread_before(np.array(period)))[0]
        usual = documents * hits.total / self._all.total
        in_surge = any(overlap(period, surge) for surge, _ in self._surges)
        return bool(in_surge and hits.between(*period) <= self._settings.usual_excess * usual)


def _best_blend(clocks: list[Clock], cells: Cells, edges: Floats) -> Clock:
    """The mixture of clocks that the hits fit best, or the first if that is as good.

    Most words follow the volume. One that keeps its own rate while a source is missing, or through
    every night, has not risen. Expectation-maximisation finds the weights.
    """
    hits = np.diff(Threshold(0.0, cells).before(edges))
    shares = np.diff([clock.share(edges) for clock in clocks])[:, hits > 0]
    hits, weights = hits[hits > 0], np.full(len(clocks), 1 / len(clocks))
    for _ in range(_ROUNDS):
        weights *= shares @ (hits / (weights @ shares)) / hits.sum()
    gain = hits @ np.log(weights @ shares / np.maximum(shares[0], 1e-300))
    return blend(clocks, weights) if gain > USUAL_BAR else clocks[0]


def _is_regular(volume: Threshold, usual: Clock, settings: Settings) -> bool:
    """Whether nearly all windows of equal usual traffic hold about equally many documents."""
    windows = int(min(volume.total / settings.hits_per_slot, len(volume.cells) / 2, _MOST_WINDOWS))
    if windows < FEWEST_WINDOWS:
        return False
    counts = Background(volume, usual).window_counts(windows)
    typical = np.median(counts)
    is_near = abs(counts - typical) <= (settings.usual_excess - 1) * typical + np.sqrt(typical)
    return bool(typical > 0 and is_near.mean() >= settings.regular_share)


def _is_pile(surge: Cells, hits: ScoredHits) -> bool:
    """Whether most of it has one and the same time, as on a placeholder date.

    Where its buckets are wider than one time, the hits in them tell.
    """
    sizes = surge.hits
    if (surge.end - surge.start).max() > hits.granularity.cell_ms:
        times_ms = hits.exact.times_ms
        inside = slice(*np.searchsorted(times_ms, (surge.start[0], surge.end[-1])))
        sizes = np.unique(times_ms[inside], return_counts=True)[1].astype(np.float64)
    return bool(2 * sizes.max(initial=0) > sizes.sum())
