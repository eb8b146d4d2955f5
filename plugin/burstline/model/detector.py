"""The detector: from arrays and settings to scored intervals. It fetches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from functools import cached_property

from burstline.domain.options import Method, Parameters
from burstline.model.arrays import Ints
from burstline.model.baseline import choose_clock
from burstline.model.candidates import Decoder, candidates_of
from burstline.model.cells import Observations
from burstline.model.edges import refined_edges
from burstline.model.hits import Histogram, ScoredHits
from burstline.model.kernels import LOOPS
from burstline.model.selection import BurstSelector, Interval
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS

MOST_BURSTS = 200
_MOST_UNTESTED = 25
_STEPS_PER_CELL = 12


@dataclass(frozen=True)
class Detection:
    """The selected intervals, and what is needed to measure them and to find their flares."""

    hits: ScoredHits
    parameters: Parameters  # With the baseline that was used.
    left_out: Sequence[int]
    decoder: Decoder
    thresholds: list[Threshold]
    selector: BurstSelector
    intervals: list[Interval]  # Best first. If none is significant, the best is here all the same.
    edge_error_ms: float  # The test sees whole buckets, of the volume or of the hits.

    @cached_property
    def path(self) -> tuple[Observations, Ints]:
        """The observations of all hits, and their states."""
        seen = self.decoder.observe(self.thresholds[-1].cells)
        return seen, self.decoder.states(self.thresholds[-1].cells, seen)

    @cached_property
    def unweighted(self) -> list[Threshold]:
        """Thresholds at which every hit counts as one."""
        if self.parameters.method is Method.WEIGHTED:
            return self.hits.thresholds(Method.CORRECTED, self.left_out)
        return self.thresholds

    @property
    def coarse_edges_ms(self) -> list[float]:
        """The edges that lie in cells which are wider than the times' resolution."""
        if self.hits.longest_cell_ms <= self.hits.granularity.cell_ms:
            return []
        return [edge for interval in self.intervals for edge in interval.period]


def detect_bursts(
    hits: ScoredHits,
    parameters: Parameters,
    *,
    volume: Histogram | None = None,
    zone: tzinfo = UTC,
    left_out: Sequence[int] = (),
) -> Detection:
    """Decode the hits at each relevance threshold, and select the intervals that pass the test.

    There must be a hit. `volume` counts all documents, if they are to be the baseline. `zone` is
    that of the daily rhythm. `left_out` holds the indices of near-duplicates in `hits.exact`.
    """
    LOOPS.expect(_STEPS_PER_CELL * max(len(hits.cells), len(hits.exact.scores)))
    baseline, clock = choose_clock(hits, parameters.baseline, volume, zone)
    delta_per_ms = parameters.delta / DAY_MS
    decoder = Decoder(parameters.beta, parameters.gamma, delta_per_ms, clock, not parameters.paper)
    thresholds = hits.thresholds(parameters.method, left_out)
    selector = BurstSelector(thresholds, clock, candidates_of(thresholds, decoder))
    alpha = parameters.alpha
    intervals = selector.select(alpha, MOST_BURSTS if alpha < 1 else _MOST_UNTESTED)
    used = replace(parameters, baseline=baseline)
    error_ms = max(hits.longest_cell_ms, volume.width_ms if volume else 0)
    return Detection(hits, used, left_out, decoder, thresholds, selector, intervals, error_ms)


def refine_edges(detection: Detection, finer: ScoredHits | None = None) -> Detection:
    """Find each edge inside its bucket. `finer` has the same hits, resolved near coarse edges."""
    if detection.edge_error_ms <= detection.hits.granularity.cell_ms:
        return detection
    thresholds = detection.thresholds
    if finer:
        thresholds = finer.thresholds(detection.parameters.method, detection.left_out)
    clock = detection.decoder.clock
    intervals = refined_edges(detection.intervals, thresholds, clock, detection.edge_error_ms)
    return replace(detection, thresholds=thresholds, intervals=intervals)
