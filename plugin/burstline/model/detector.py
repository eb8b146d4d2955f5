"""The detector: from arrays and settings to scored intervals. It fetches nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from functools import partial

from burstline.domain.options import Baseline, Copies, Method, Parameters
from burstline.model.background import Background
from burstline.model.candidates import Decoder
from burstline.model.clock import wall_clock
from burstline.model.edges import refined_edges
from burstline.model.hits import ScoredHits
from burstline.model.kernels import LOOPS
from burstline.model.peaks import ScanTest
from burstline.model.placing import Interval
from burstline.model.rhythm import has_rhythm, usual_clock
from burstline.model.scans import ClockMaker, Scan, scans_of
from burstline.model.selection import Selection, select
from burstline.model.settings import DEFAULTS, Settings
from burstline.model.significance import padded_less
from burstline.model.spacings import comes_singly
from burstline.model.thresholds import Threshold
from burstline.model.volume import Volume
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.times import DAY_MS


@dataclass(frozen=True)
class Detection:
    """The selected intervals, and what is needed to measure them."""

    hits: ScoredHits
    parameters: Parameters  # With the baseline that was used.
    settings: Settings
    left_out: Sequence[int]
    scans: list[Scan]
    thresholds: list[Threshold]  # Those of the scans, or the same hits at a finer resolution.
    selection: Selection

    @property
    def intervals(self) -> list[Interval]:
        return self.selection.significant + self.selection.weaker

    @cached_property
    def backgrounds(self) -> list[Background]:
        """For each threshold, what is normal."""
        pairs = zip(self.thresholds, self.scans, strict=True)
        return [Background(own, scan.clock, self.selection.raised) for own, scan in pairs]

    @cached_property
    def unweighted(self) -> list[Background]:
        """The same for thresholds at which every hit counts as one."""
        if self.parameters.method is not Method.WEIGHTED:
            return self.backgrounds
        counted = self.hits.thresholds(Method.CORRECTED, self.left_out, self.settings)
        return [Background(each, self.scans[-1].clock, self.selection.raised) for each in counted]

    def normal_state(self, threshold: int) -> int:
        """The state from which levels count. In the paper it is that of the mean rate."""
        beta, background = self.parameters.beta, self.backgrounds[threshold]
        return 0 if self.parameters.paper else background.state(beta)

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
    volume: Volume | None = None,
    zone: tzinfo = UTC,
    left_out: Sequence[int] = (),
    settings: Settings = DEFAULTS,
) -> Detection:
    """Decode the hits at each relevance threshold, and select the intervals that pass the test.

    There must be a hit. `volume` is given if all documents are to be the baseline. `zone` is that
    of the daily rhythm. `left_out` holds the indices of near-duplicates in `hits.exact`.
    """
    settings = _suited(settings, parameters, hits.words)
    kind, baseline = _baseline(hits, parameters.baseline, volume, zone, settings)
    delta_per_ms = parameters.delta / DAY_MS
    decoder = Decoder(parameters.beta, parameters.gamma, delta_per_ms, not parameters.paper)
    thresholds = hits.thresholds(parameters.method, left_out, settings)
    LOOPS.expect(sum(len(threshold.cells) for threshold in thresholds))
    is_log = parameters.copies is Copies.ALL and settings.singly_s < math.inf
    # Whatever is small enough to pass the test must be able to be a job's run too.
    for_jobs = padded_less(settings, hits.span) if is_log else settings
    scans, clock_for = scans_of(thresholds, baseline, decoder, for_jobs)
    is_weighted = parameters.method is Method.CORRECTED and hits.relevance.min(initial=1) < 1
    weighted = hits.weighted(left_out) if is_weighted else thresholds[-1]
    every = scans[-1]
    singly = is_log and comes_singly(every.threshold.cells, every.clock)
    test = ScanTest(scans, weighted, clock_for(weighted.cells), settings, singly=singly)
    selection = select(test, parameters.alpha, hits.asked_from)
    used = replace(parameters, baseline=kind)
    return Detection(hits, used, settings, left_out, scans, thresholds, selection)


def _suited(settings: Settings, parameters: Parameters, words: int) -> Settings:
    if parameters.baseline is Baseline.UNIFORM:  # On wall time, not even a job is normal.
        settings = replace(settings, cycles=0)
    if parameters.copies is Copies.ALL:  # In a log, a few lines together can be the incident.
        caution = settings.log_caution
        padding, drift = caution * settings.padding_hits, caution * settings.drift
        settings = replace(settings, padding_hits=padding, drift=drift, placing_hits=1)
    if words > 1:  # Scores then tell which words a hit holds, and not just how short it is.
        settings = replace(settings, contrast=1.0)
    return settings


def _baseline(
    hits: ScoredHits, wanted: Baseline, volume: Volume | None, zone: tzinfo, settings: Settings
) -> tuple[Baseline, ClockMaker]:
    """The volume if it is given, else the baseline asked for or the next that the data supports."""
    if volume:
        return Baseline.VOLUME, volume.baseline(hits)
    if wanted is Baseline.UNIFORM or not has_rhythm(hits.longest_cell_ms, hits.span):
        return Baseline.UNIFORM, lambda _: wall_clock(hits.span)
    return Baseline.RHYTHM, partial(usual_clock, hits.longest_cell_ms, hits.span, zone, settings)


def refine_edges(detection: Detection, finer: ScoredHits) -> Detection:
    """Find each edge inside its bucket. `finer` has the same hits, resolved near coarse edges."""
    method, reach_ms = detection.parameters.method, detection.hits.longest_cell_ms
    thresholds = finer.thresholds(method, detection.left_out, detection.settings)
    sharp = replace(detection, hits=finer, thresholds=thresholds)

    def refined(interval: Interval) -> Interval:
        coarse = detection.thresholds[interval.threshold].cells
        return refined_edges(interval, coarse, sharp.backgrounds[interval.threshold], reach_ms)

    significant, weaker, raised = detection.selection
    selection = Selection(list(map(refined, significant)), list(map(refined, weaker)), raised)
    return replace(sharp, selection=selection)
