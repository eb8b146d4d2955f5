"""The activation curve: the decoded rate over time, beside the hits and what was expected."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import cache

import numpy as np

from burstline.domain.results import CHANCE_CEILING, ActivationPoint
from burstline.domain.spans import Span
from burstline.model.arrays import Floats, median, running_total
from burstline.model.background import Background
from burstline.model.candidates import Path
from burstline.model.cells import Cells, Observations
from burstline.model.detector import Detection
from burstline.model.grid import Granularity, TimeBuckets, chart_buckets
from burstline.model.measures import counted_by, rounded
from burstline.model.scans import Scan
from burstline.model.usual import Usual
from burstline_indexer.core.times import DAY_MS, from_ms

_CHART_BUCKETS = 400
_HIGHEST_RATE = 100  # In times the normal rate. Activation is 100 from there up.


def state_steps(cells: Cells, seen: Observations, span_start: float) -> Floats:
    """When each observation begins, and when the last one ends."""
    empty = seen.first > seen.last
    starts = cells.start.take(seen.first, mode="clip")
    starts[empty] = np.where(seen.last[empty] < 0, span_start, cells.end[seen.last[empty]])
    return np.maximum.accumulate(np.append(starts, cells.end[-1]))


def bucket_means(steps: Floats, values: Floats, edges: Floats) -> Floats:
    """The mean of the observations' values in each bucket.

    `steps` bounds the observations and `edges` the buckets, both as readings of the clock. So a
    bucket in which nothing was published is 0, whatever gap runs across it.
    """
    integral = running_total(values * np.diff(steps))
    lengths = np.diff(edges)
    if not lengths.any():
        return lengths
    # A few stray documents on a holiday must not outshine a real burst.
    lengths = np.maximum(lengths, median(lengths[lengths > 0]) / 2)
    return np.asarray(np.diff(np.interp(edges, steps, integral)) / lengths)


def _means(scan: Scan, path: Path, values: Floats, edges: Floats) -> Floats:
    if not len(values):
        return np.zeros(len(edges) - 1)
    steps = state_steps(scan.threshold.cells, path.seen, scan.clock.span[0])
    return bucket_means(scan.clock.share(steps), values, scan.clock.share(edges))


def _paper_curve(scan: Scan, edges: Floats) -> Floats:
    """The mean state, scaled so that the highest is 100."""
    means = _means(scan, scan.paths[0], scan.paths[0].states.clip(0).astype(np.float64), edges)
    return 100 * means / means.max() if means.max() > 0 else means


def _rates(detection: Detection, number: int, path: Path, edges: Floats) -> Floats:
    """The decoded rate over the normal one, as far as the hits bear it out. At least 1."""
    levels = np.maximum(path.states - detection.normal_state(number), 0)
    excess = np.expm1(np.log(detection.parameters.beta) * levels)
    rates = 1 + _means(detection.scans[number], path, excess, edges)
    hits, expected = _counts(detection.backgrounds[number], edges)
    return np.asarray(np.minimum(rates, hits / np.maximum(expected, 1e-9)).clip(1))


def _curve(detection: Detection, edges: Floats) -> Floats:
    """On one scale for all queries: only a burst that passed the test rises above the ceiling."""
    scans = detection.scans
    rates = cache(lambda number, path: _rates(detection, number, scans[number].paths[path], edges))
    curve: Floats = CHANCE_CEILING * (1 - 1 / rates(len(scans) - 1, 0))
    is_above = np.greater(*_counts(detection.unweighted[-1], edges))
    for burst in detection.selection.significant:
        number = burst.threshold
        highest = np.max([rates(number, path) for path in range(len(scans[number].paths))], axis=0)
        height = np.log(highest.clip(max=_HIGHEST_RATE)) / np.log(_HIGHEST_RATE)
        level = CHANCE_CEILING + (100 - CHANCE_CEILING) * height * is_above
        holds_hits = np.diff(detection.thresholds[number].before(edges.clip(*burst.period))) > 0
        curve = np.maximum(curve, level * holds_hits)
    return curve


def _counts(background: Background, edges: Floats) -> Floats:
    """Two rows: each bucket's hits, and the hits expected."""
    passed = background.threshold.before(edges), background.clock.share(edges) * background.rate
    return np.diff(passed)


def default_buckets(span: Span, granularity: Granularity, zone: tzinfo, paper: bool) -> TimeBuckets:
    least_ms = max(span.length_ms / _CHART_BUCKETS, granularity.cell_ms)
    if paper and span.length_ms >= 14 * DAY_MS:
        least_ms = max(least_ms, DAY_MS)  # The paper's figures are daily.
    return chart_buckets(span, least_ms, zone)


def activation_of(detection: Detection, edges: Floats) -> tuple[ActivationPoint, ...]:
    """The curve between these edges, with the counts of the bursts that pass the test."""
    asked = edges.clip(detection.hits.asked[0])
    return _points(edges, _counts(detection.unweighted[-1], asked), [_bursting(detection, edges)])


def usual_activation(
    usual: Usual, asked_from: float, groups: Sequence[Detection], edges: Floats
) -> tuple[ActivationPoint, ...]:
    """The same for hits that were not decoded together. The curve is the highest group's, or 0."""
    asked = edges.clip(asked_from)
    counts = np.diff((usual.hits.before(asked), usual.clock.share(asked) * usual.rate))
    return _points(edges, counts, [_bursting(detection, edges) for detection in groups])


def _bursting(detection: Detection, edges: Floats) -> Floats:
    """Three rows: the curve, the bursts' hits, and the hits that they were expected to have."""
    paper, alpha = detection.parameters.paper, detection.parameters.alpha
    asked = edges.clip(detection.hits.asked[0])
    curve = _paper_curve(detection.scans[-1], edges) if paper else _curve(detection, asked)
    in_bursts = np.zeros((2, len(curve)))
    for interval in (each for each in detection.intervals if each.p_value <= alpha):
        in_bursts += _counts(counted_by(detection, interval), asked.clip(*interval.period))
    return np.vstack((curve, in_bursts))


def _points(edges: Floats, counts: Floats, bursting: list[Floats]) -> tuple[ActivationPoint, ...]:
    rows = np.array(bursting).reshape(-1, 3, len(edges) - 1)
    columns = edges[:-1], rows[:, 0].max(axis=0, initial=0), *counts, *rows[:, 1:].sum(axis=0)
    return tuple(
        ActivationPoint(
            time=from_ms(time),
            activation=round(level, 2),
            hits=round(hits),
            expected=rounded(expected),
            burst_hits=round(burst_hits),
            burst_expected=rounded(burst_expected),
        )
        for time, level, hits, expected, burst_hits, burst_expected in np.array(columns).T.tolist()
    )
