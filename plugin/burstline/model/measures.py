"""Turns a detection into result records: each burst's statistics, and the activation curve."""

import math
from datetime import tzinfo

import numpy as np

from burstline.domain.results import ActivationPoint, Burst, Status
from burstline.domain.spans import Span
from burstline.model.activation import activation, state_steps
from burstline.model.background import Background
from burstline.model.detector import Detection
from burstline.model.grid import chart_buckets
from burstline.model.selection import Interval
from burstline.model.significance import neg_log_p
from burstline.model.status import has_fallen, has_gone_quiet, peak_time
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS, from_ms

_CHART_BUCKETS = 400
_LEAST_EXPECTED = 1e-9
_CLEAR_LIFT = 2.0
_CLEAR_NEG_LOG_P = math.log(1000)


def measured(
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


def activation_of(
    detection: Detection, background: Background, span: Span, zone: tzinfo
) -> tuple[tuple[ActivationPoint, ...], float]:
    """The curve, and the width of its buckets in seconds."""
    clock = detection.decoder.clock
    start_ms, end_ms = span
    least_ms = max(span.length_ms / _CHART_BUCKETS, detection.hits.granularity.cell_ms)
    if detection.parameters.paper and span.length_ms >= 14 * DAY_MS:
        least_ms = max(least_ms, DAY_MS)  # The paper's figures are daily.
    edges, width_ms = chart_buckets(start_ms, end_ms, least_ms, zone)
    threshold = detection.thresholds[-1]
    seen, states = detection.path
    levels = np.zeros(len(edges) - 1)
    if len(states):
        steps = state_steps(threshold.cells, seen, start_ms)
        levels = activation(clock.share(steps), states, clock.share(edges))
    counted = detection.unweighted[-1]  # Like `expected`, it leaves out near-duplicates.
    hits = np.diff(counted.before(edges))
    expected = np.diff(clock.share(edges)) * background.rate(counted)
    rows = zip(*(column.tolist() for column in (edges[:-1], levels, hits, expected)), strict=True)
    points = (
        ActivationPoint(
            time=from_ms(time), activation=round(level, 2), hits=round(n), expected=rounded(usual)
        )
        for time, level, n, usual in rows
    )
    return tuple(points), width_ms / 1000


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
