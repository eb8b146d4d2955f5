"""Chooses the baseline: the index's volume, the hits' own daily and weekly rhythm, or wall time."""

import math
from dataclasses import replace
from datetime import tzinfo

import numpy as np

from burstline.domain.options import Baseline
from burstline.model.arrays import Floats
from burstline.model.background import Background, Period
from burstline.model.candidates import Decoder, candidates_of
from burstline.model.cells import Cells
from burstline.model.clock import Clock, traffic_clock, wall_clock
from burstline.model.grid import Granularity, local_times
from burstline.model.hits import Histogram, ScoredHits
from burstline.model.rhythm import usual_counts
from burstline.model.selection import BurstSelector
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS

_MOST_OF_THE_INDEX = 0.8
_STOP_WORD_RELEVANCE = 0.2  # Below this a hit holds only a word that nearly every document has.
_SLOTS_MS = (5 * MINUTE_MS, 15 * MINUTE_MS, *(hours * HOUR_MS for hours in (1, 3, 6, 12, 24)))
_HITS_PER_TIME_OF_DAY = 50
_MOST_SLOTS = 200_000
_SURGE_LIFT = 2.5
_SURGE_ALPHA = 1e-4


def choose_clock(
    hits: ScoredHits, wanted: Baseline, volume: Histogram | None, zone: tzinfo
) -> tuple[Baseline, Clock]:
    """The volume if it is given, else the baseline asked for or the next that the data supports."""
    if volume is not None:
        return Baseline.VOLUME, _volume_clock(volume, hits.granularity, hits.span, zone)
    if wanted is Baseline.UNIFORM:
        return wanted, wall_clock(hits.span)
    clock = _rhythm_clock(Threshold(0.0, hits.cells), hits.longest_cell_ms, hits.span, zone)
    return (Baseline.RHYTHM, clock) if clock else (Baseline.UNIFORM, wall_clock(hits.span))


def is_most_of_index(hits: ScoredHits, documents: int, words: int) -> bool:
    """Whether the hits are most of the volume, which as a baseline would then hide every burst."""
    count = float(hits.count)
    if words > 1:
        cells, limit = hits.cells, -math.log(_STOP_WORD_RELEVANCE)
        count = cells.hits[cells.neg_log_relevance < limit * cells.hits].sum()
    return count >= _MOST_OF_THE_INDEX * documents


def _volume_clock(
    histogram: Histogram, granularity: Granularity, span: Period, zone: tzinfo
) -> Clock:
    """A clock that runs with all documents, except through surges of an otherwise regular volume.

    An outage multiplies every log line at once. A clock that kept up with it would hide it.
    """
    starts_ms, counts, width_ms = histogram
    starts, traffic = starts_ms.astype(np.float64), counts.astype(np.float64)
    ends = granularity.bucket_end(starts, width_ms)
    volume = Threshold(0.0, Cells(starts, ends, traffic, np.zeros(len(starts)), traffic))
    clock = traffic_clock(starts, ends, traffic, span, counted=True)
    cell_ms = max(width_ms, granularity.cell_ms)
    usual = _rhythm_clock(volume, cell_ms, span, zone) or wall_clock(span)
    if _is_regular(clock, volume, usual):
        clock = traffic_clock(starts, ends, _without_surges(volume, usual), span, counted=True)
    return replace(clock, holes=_holes(starts, ends))


def _rhythm_clock(traffic: Threshold, cell_ms: float, span: Period, zone: tzinfo) -> Clock | None:
    """A clock that runs with the usual traffic. None if the span is too short or coarse for it."""
    length_ms = span[1] - span[0]
    fine_enough = min(HOUR_MS, DAY_MS * _HITS_PER_TIME_OF_DAY / traffic.total)
    least_ms = max(cell_ms, fine_enough, length_ms / _MOST_SLOTS)
    slot_ms = next((width for width in _SLOTS_MS if width >= least_ms), None)
    if slot_ms is None or length_ms < (13 if slot_ms == DAY_MS else 1.9) * DAY_MS:
        return None
    starts = np.arange(span[0] // slot_ms * slot_ms, span[1], slot_ms)
    edges = np.append(starts, span[1])
    day, time_of_day = np.divmod(local_times(starts, zone).astype(np.int64), DAY_MS)
    exposure = np.diff(edges.clip(span[0])) / slot_ms
    counts = np.diff(traffic.before(edges))
    usual = usual_counts(counts, exposure, day - day[0], time_of_day // slot_ms)
    return traffic_clock(starts, edges[1:], usual, span, counted=False)


def _is_regular(clock: Clock, volume: Threshold, usual: Clock) -> bool:
    """Whether nearly all windows of equal usual traffic hold about equally many documents."""
    windows = int(min(volume.total / 20, len(volume.cells) / 2, 200))
    if windows < 12:
        return False
    edges = usual.time_at(np.linspace(0, 1, windows + 1))
    roots = np.sqrt(np.diff(clock.share(edges)) * volume.total)
    typical = np.median(roots)
    return bool(typical >= 3 and np.mean(abs(roots - typical) <= 0.2 * typical + 1) >= 0.85)


def _without_surges(volume: Threshold, usual: Clock) -> Floats:
    """The documents per cell, with each significant surge scaled down to the usual rate."""
    decoder = Decoder(beta=1.5, gamma=0.5, delta=math.inf, clock=usual, sees_silence=True)
    selector = BurstSelector([volume], usual, candidates_of([volume], decoder))
    surges = [surge for surge in selector.select(_SURGE_ALPHA, 50) if surge.p_value <= _SURGE_ALPHA]
    rate = Background(usual, [surge.period for surge in surges]).rate(volume)
    cells = volume.cells
    traffic = cells.hits.copy()
    for surge in surges:
        inside = slice(*np.searchsorted(cells.start, surge.period))
        lift = traffic[inside].sum() / (rate * usual.between(*surge.period))
        if lift >= _SURGE_LIFT:
            traffic[inside] /= lift
    return traffic


def _holes(starts: Floats, ends: Floats) -> Floats:
    """The middle of each gap between documents that is far longer than a long weekend."""
    gaps = starts[1:] - ends[:-1]
    if not len(gaps):
        return gaps
    least = max(5 * DAY_MS, 10 * np.quantile(np.diff(starts), 0.9), 0.01 * (ends[-1] - starts[0]))
    return (ends[:-1] + gaps / 2)[gaps > least]
