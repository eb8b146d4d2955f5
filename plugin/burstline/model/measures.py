"""A burst's statistics as a result shows them: hits, lift, peak, and whether it is over."""

import math

import numpy as np

from burstline.domain.results import Burst, BurstKind, Status
from burstline.model.arrays import running_total
from burstline.model.background import Background
from burstline.model.cells import Cells
from burstline.model.detector import Detection
from burstline.model.drops import Drop
from burstline.model.grid import Granularity
from burstline.model.placing import Interval
from burstline.model.significance import CLEAR_ODDS, evidence
from burstline_indexer.core.times import from_ms

_QUIET_MEAN_GAPS = 10
_QUIET_LONGEST_GAPS = 2
_LEAST_EXPECTED = 1e-9
_CLEAR_LIFT = 2.0


def burst_of(detection: Detection, interval: Interval, present_ms: int) -> Burst:
    """The part of a burst that was asked for, without its id and evidence."""
    period = max(interval.start, detection.hits.asked[0]), interval.end
    counted, own = counted_by(detection, interval), detection.backgrounds[interval.threshold]
    hits = counted.threshold.between(*period)
    expected = max(counted.rate * counted.clock.between(*period), _LEAST_EXPECTED)
    return Burst(
        id="",
        start=from_ms(period[0]),
        end=from_ms(max(detection.hits.granularity.last_instant(interval.end), period[0])),
        peak=from_ms(peak_time(own.threshold.cells.within(*period))),
        status=_status(own, interval, present_ms),
        level=max(interval.state - detection.normal_state(interval.threshold), 1) + 1,
        score=rounded(interval.score),
        p_value=rounded(interval.p_value),
        hits=round(hits),
        expected=rounded(expected),
        lift=rounded(hits / expected),
        min_relevance=math.floor(counted.threshold.min_relevance * 1e4) / 1e4,
    )


def drop_of(drop: Drop, granularity: Granularity) -> Burst:
    """A drop in the form of a burst, without its id."""
    return Burst(
        id="",
        kind=BurstKind.DROP,
        start=from_ms(drop.start),
        end=from_ms(max(granularity.last_instant(drop.end), drop.start)),
        peak=from_ms(
            drop.start + (drop.end - drop.start) // granularity.cell_ms // 2 * granularity.cell_ms
        ),
        status=Status.ENDED if drop.has_recovered else Status.ONGOING,
        level=0,
        score=rounded(drop.score),
        p_value=rounded(drop.p_value),
        hits=round(drop.hits),
        expected=rounded(drop.expected),
        lift=rounded(drop.hits / drop.expected),
    )


def counted_by(detection: Detection, interval: Interval) -> Background:
    """The threshold of all hits if the burst is clear in them, else that of most evidence."""

    def evidence_in(background: Background) -> float:
        threshold, share = background.threshold, background.clock.between(*interval.period)
        hits = np.array(threshold.between(*interval.period))
        return float(evidence(hits, threshold.total, np.array(share), detection.settings))

    every = detection.unweighted[-1]
    expected = every.rate * every.clock.between(*interval.period)
    is_steep = every.threshold.between(*interval.period) >= _CLEAR_LIFT * expected
    if is_steep and evidence_in(every) >= math.log(CLEAR_ODDS):
        return every
    return max(reversed(detection.unweighted), key=evidence_in)


def _status(background: Background, interval: Interval, present_ms: float) -> Status:
    threshold, clock = background.threshold, background.clock
    present_ms = max(present_ms, interval.end)
    if has_gone_quiet(threshold.cells.within(*interval.period), present_ms):
        return Status.ENDED
    since = threshold.between(interval.end, present_ms), clock.between(interval.end, present_ms)
    rate = threshold.between(*interval.period) / max(clock.between(*interval.period), 1e-12)
    return Status.ENDED if has_fallen(*since, rate, background.rate) else Status.ONGOING


def rounded(value: float) -> float:
    """To four significant digits."""
    return float(value and f"{value:.4g}")


def peak_time(cells: Cells) -> float:
    """The middle of the shortest stretch that holds a fifth of the hits."""
    totals = running_total(cells.mass)
    wanted = min(max(totals[-1] / 5, 3), totals[-1])
    beyond = np.searchsorted(totals, totals[:-1] + wanted * (1 - 1e-9))
    firsts = np.flatnonzero(beyond <= len(cells))
    beyond = beyond[firsts]
    density = (totals[beyond] - totals[firsts]) / (cells.end[beyond - 1] - cells.start[firsts])
    best = int(density.argmax())
    middle = (totals[firsts[best]] + totals[beyond[best]]) / 2
    return float(cells.start[np.searchsorted(totals, middle) - 1])


def has_fallen(hits_since: float, share_since: float, burst_rate: float, usual_rate: float) -> bool:
    """Whether the hits since a burst's end are far likelier at the usual rate than the burst's."""
    ratio = (burst_rate - usual_rate) * share_since - hits_since * math.log(burst_rate / usual_rate)
    return burst_rate <= usual_rate or ratio > math.log(CLEAR_ODDS)


def has_gone_quiet(cells: Cells, present: float) -> bool:
    """Whether the wall time since a burst's last hit is far longer than the gaps within it."""
    mean_gap = (cells.end[-1] - cells.start[0]) / cells.hits.sum()
    longest_gap = np.diff(cells.start).max(initial=cells.end[-1] - cells.start[-1])
    patience = max(_QUIET_MEAN_GAPS * mean_gap, _QUIET_LONGEST_GAPS * longest_gap)
    return bool(present - cells.end[-1] > patience)
