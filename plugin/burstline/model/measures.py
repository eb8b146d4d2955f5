"""A burst's statistics as a result shows them: hits, lift, peak, and whether it is over."""

import math

import numpy as np

from burstline.domain.results import Burst, Status
from burstline.model.arrays import running_total
from burstline.model.background import Background
from burstline.model.cells import Cells
from burstline.model.detector import Detection
from burstline.model.selection import Interval
from burstline.model.significance import neg_log_p
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import from_ms

_CLEAR_FALL = math.log(100)
_QUIET_MEAN_GAPS = 10
_QUIET_LONGEST_GAPS = 2
_LEAST_EXPECTED = 1e-9
_CLEAR_LIFT = 2.0
_CLEAR_NEG_LOG_P = math.log(1000)


def burst_of(
    detection: Detection, interval: Interval, background: Background, present_ms: int
) -> Burst:
    """The burst without its id and evidence. Its status is as of `present_ms`."""
    share = detection.decoder.clock.between(*interval.period)
    threshold = _threshold_to_count(detection, interval, background, share)
    hits = threshold.between(*interval.period)
    expected = max(background.rate(threshold) * share, _LEAST_EXPECTED)
    cells = detection.thresholds[interval.threshold].cells.within(*interval.period)
    return Burst(
        id="",
        start=from_ms(interval.start),
        end=from_ms(detection.hits.granularity.last_instant(interval.end)),
        peak=from_ms(peak_time(cells)),
        status=_status(detection, interval, background, present_ms),
        level=interval.state + 1,
        score=rounded(interval.score),
        p_value=rounded(interval.p_value),
        hits=round(hits),
        expected=rounded(expected),
        lift=rounded(hits / expected),
        min_relevance=math.floor(threshold.min_relevance * 1e4) / 1e4,
    )


def _threshold_to_count(
    detection: Detection, interval: Interval, background: Background, share: float
) -> Threshold:
    """That of all hits if the burst is clear in them, else the one with the lowest p-value."""

    def evidence(threshold: Threshold) -> float:
        hits = threshold.between(*interval.period)
        return float(neg_log_p(*np.array([hits, threshold.total, share])))

    every = detection.unweighted[-1]
    lift = every.between(*interval.period) / max(background.rate(every) * share, _LEAST_EXPECTED)
    if evidence(every) >= _CLEAR_NEG_LOG_P and lift >= _CLEAR_LIFT:
        return every
    return max(reversed(detection.unweighted), key=evidence)


def _status(
    detection: Detection, interval: Interval, background: Background, present_ms: float
) -> Status:
    threshold, clock = detection.thresholds[interval.threshold], detection.decoder.clock
    present_ms = max(present_ms, interval.end)
    if has_gone_quiet(threshold.cells.within(*interval.period), present_ms):
        return Status.ENDED
    since = threshold.between(interval.end, present_ms), clock.between(interval.end, present_ms)
    rate = threshold.between(*interval.period) / max(clock.between(*interval.period), 1e-12)
    return Status.ENDED if has_fallen(*since, rate, background.rate(threshold)) else Status.ONGOING


def rounded(value: float) -> float:
    """To four significant digits."""
    return float(f"{value:.4g}")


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
    return burst_rate <= usual_rate or ratio > _CLEAR_FALL


def has_gone_quiet(cells: Cells, present: float) -> bool:
    """Whether the wall time since a burst's last hit is far longer than the gaps within it."""
    mean_gap = (cells.end[-1] - cells.start[0]) / cells.hits.sum()
    longest_gap = np.diff(cells.start).max(initial=cells.end[-1] - cells.start[-1])
    patience = max(_QUIET_MEAN_GAPS * mean_gap, _QUIET_LONGEST_GAPS * longest_gap)
    return bool(present - cells.end[-1] > patience)
