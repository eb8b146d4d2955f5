"""Finds a reading's stories under one set of parameters."""

from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from burstline.detection.coverage import missing_words
from burstline.detection.duplicates import places_of_copies, repeats_are_routine
from burstline.detection.hit_set import HitSet
from burstline.domain.options import Copies, Method
from burstline.domain.results import Parameters
from burstline.domain.times import DAY_MS
from burstline.model.arrays import Ints
from burstline.model.baseline import choose_clock
from burstline.model.candidates import Decoder, candidates_of
from burstline.model.cells import Observations
from burstline.model.edges import sharpened
from burstline.model.kernels import expect_steps
from burstline.model.selection import BurstSelector, Interval
from burstline.model.thresholds import Threshold

MOST_BURSTS = 200
MOST_UNTESTED = 25
_STEPS_PER_CELL = 12
_MISLEADING_SHARE = 0.2


@dataclass(frozen=True)
class Detection:
    hit_set: HitSet
    parameters: Parameters
    decoder: Decoder
    left_out: list[int]  # The places of copies in `reading.exact`.
    thresholds: list[Threshold]
    selector: BurstSelector
    intervals: list[Interval]  # Best first. If none is significant, the best is here all the same.

    @cached_property
    def path(self) -> tuple[Observations, Ints]:
        """The observations of all hits, and their states."""
        seen = self.decoder.observe(self.thresholds[-1].cells)
        return seen, self.decoder.states(self.thresholds[-1].cells, seen)

    @cached_property
    def unweighted(self) -> list[Threshold]:
        """Rungs in which every hit counts as one."""
        if self.parameters.method is Method.WEIGHTED:
            return self.hit_set.ladder(Method.CORRECTED, self.left_out)
        return self.thresholds

    def missing_words(self, interval: Interval) -> list[str]:
        if self.parameters.paper:
            return []
        hits = self.thresholds[interval.threshold].cells.within(*interval.period).hits.sum()
        return missing_words(self.hit_set, interval.period, hits)


def judge(hit_set: HitSet, parameters: Parameters) -> Detection:
    """Settle the baseline and the copies. The reading must hold a hit."""
    expect_steps(_STEPS_PER_CELL * max(len(hit_set.cells), len(hit_set.exact.scores)))
    baseline, clock = choose_clock(hit_set, parameters.baseline)
    copies = parameters.copies
    if copies is Copies.AUTO:
        copies = Copies.ALL if repeats_are_routine(hit_set) else Copies.ONCE
    parameters = structs.replace(parameters, baseline=baseline, copies=copies)
    alpha = parameters.alpha
    delta_per_ms = parameters.delta / DAY_MS
    decoder = Decoder(parameters.beta, parameters.gamma, delta_per_ms, clock, not parameters.paper)

    def without(left_out: list[int]) -> Detection:
        thresholds = hit_set.ladder(parameters.method, left_out)
        selector = BurstSelector(thresholds, clock, candidates_of(thresholds, decoder))
        intervals = selector.intervals(alpha, MOST_BURSTS if alpha < 1 else MOST_UNTESTED)
        return _with_sharp_edges(
            Detection(hit_set, parameters, decoder, left_out, thresholds, selector, intervals)
        )

    if copies is Copies.ALL:
        return without([])
    left_out = places_of_copies(hit_set, hit_set.best_documents)
    detection = without(sorted(left_out))
    misleading = _misleading_copies(detection)
    return without(sorted(left_out | misleading)) if misleading else detection


def _misleading_copies(detection: Detection) -> set[int]:
    """A weakly matching story can be re-sent too. Its text is seen once it looks like a burst."""
    hit_set, known = detection.hit_set, set(detection.left_out)
    misleading: set[int] = set()
    for interval in detection.intervals:
        documents = hit_set.documents_in(*interval.period)
        unseen = places_of_copies(hit_set, documents) - known
        if len(unseen) >= _MISLEADING_SHARE * detection.thresholds[interval.threshold].between(
            *interval.period
        ):
            misleading |= unseen
    return misleading


def _with_sharp_edges(detection: Detection) -> Detection:
    """The test sees whole buckets, of the volume or of the hits. Find each edge inside its own."""
    hit_set, thresholds, clock = detection.hit_set, detection.thresholds, detection.decoder.clock
    reach_ms = max(hit_set.blur_ms, hit_set.stream.volume.width_ms if clock.counted else 0)
    if hit_set.blur_ms > hit_set.granularity.cell_ms and detection.intervals:
        finer = hit_set.finer_around(
            [edge for interval in detection.intervals for edge in interval.period]
        )
        thresholds = finer.ladder(detection.parameters.method, detection.left_out)
    if reach_ms <= hit_set.granularity.cell_ms:
        return detection
    return replace(
        detection,
        thresholds=thresholds,
        intervals=sharpened(detection.intervals, thresholds, clock, reach_ms),
    )
