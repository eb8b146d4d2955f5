"""The detector's inputs, made from times in milliseconds with no engine."""

from dataclasses import replace
from datetime import UTC
from functools import partial

import numpy as np
import pytest

from burstline.domain.options import ModelOptions
from burstline.domain.times import Resolution
from burstline.model.cells import Cells, Grouping
from burstline.model.detector import detect_bursts
from burstline.model.grid import Granularity
from burstline.model.hits import Histogram, Hits, ScoredHits
from burstline.model.parameters import parameters_of
from burstline.model.rhythm import usual_clock
from burstline.model.settings import DEFAULTS
from burstline.model.thresholds import Threshold
from burstline.model.volume import Volume

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
SPAN = (0, 30 * DAY)
ONE_MS = Grouping(lambda starts: starts + 1)


def threshold_of(times, relevance=1.0):
    """Hits of one relevance, each in a cell 1 wide."""
    times = np.sort(np.array(times, np.float64))
    return Threshold(0.0, ONE_MS.cells(times, np.full(len(times), relevance)))


def scored(times_ms, scores=1.0, **changes):
    order = np.argsort(times_ms, kind="stable")
    scores = np.broadcast_to(scores, len(order)).astype(np.float64)[order]
    return ScoredHits(
        exact=Hits(np.array(times_ms, np.int64)[order], scores),
        count=len(order),
        top_score=scores.max(),
        granularity=Granularity(Resolution.MILLISECOND, 1),
        span=SPAN,
        **changes,
    )


def histogram(times_ms, width_ms):
    starts_ms = np.array(times_ms, np.int64) // width_ms * width_ms
    return Histogram(*np.unique(starts_ms, return_counts=True), width_ms)


def volume_of(times_ms, width_ms=HOUR):
    starts_ms, counts, _ = histogram(times_ms, width_ms)
    starts, counts = starts_ms * 1.0, counts * 1.0
    cells = Cells(starts, starts + width_ms, counts, np.zeros(len(starts)), counts)
    return Volume(cells, partial(usual_clock, width_ms, SPAN, UTC, DEFAULTS), DEFAULTS)


def detected(hits, *, volume=None, left_out=(), settings=None, **options):
    parameters = parameters_of(ModelOptions(**options), hits)
    settings = replace(DEFAULTS, **settings or {})
    return detect_bursts(hits, parameters, volume=volume, left_out=left_out, settings=settings)


def significant(detection):
    """The periods that pass the test, best first."""
    return [it.period for it in detection.selection.significant]


def stream(seed, usual, *planted):
    """Uniform times over the span, and then `count` more in each (period, count)."""
    random = np.random.default_rng(seed)
    parts = [(SPAN, usual), *planted]
    return np.concatenate([random.integers(*period, count) for period, count in parts])


def near(period, reach=HOUR):
    return pytest.approx(period, abs=reach)
