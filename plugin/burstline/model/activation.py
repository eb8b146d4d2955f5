"""The paper's activation curve: the decoded state over time."""

from datetime import tzinfo

import numpy as np

from burstline.domain.results import ActivationPoint
from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.background import Background
from burstline.model.cells import Cells, Observations
from burstline.model.detector import Detection
from burstline.model.grid import chart_buckets
from burstline.model.measures import rounded
from burstline_indexer.core.times import DAY_MS, from_ms

_CHART_BUCKETS = 400


def state_steps(cells: Cells, seen: Observations, span_start: float) -> Floats:
    """When each observation begins, and when the last one ends."""
    empty = seen.first > seen.last
    starts = cells.start.take(seen.first, mode="clip")
    starts[empty] = np.where(seen.last[empty] < 0, span_start, cells.end[seen.last[empty]])
    return np.maximum.accumulate(np.append(starts, cells.end[-1]))


def activation(steps: Floats, states: Ints, edges: Floats) -> Floats:
    """The mean state in each bucket, scaled so that the highest is 100.

    `steps` bounds the observations and `edges` the buckets, both as readings of the clock. So a
    bucket in which nothing was published is 0, whatever gap runs across it.
    """
    integral = running_total(states * np.diff(steps))
    lengths = np.diff(edges)
    # A few stray documents on a holiday must not outshine a real burst.
    lengths = np.maximum(lengths, np.median(lengths[lengths > 0]) / 2)
    means = np.diff(np.interp(edges, steps, integral)) / lengths
    return 100 * means / means.max() if means.max() > 0 else means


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
