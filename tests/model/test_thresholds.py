"""Relevance thresholds, from single hits and from buckets."""

import numpy as np
import pytest

from burstline.domain.options import Baseline, Method
from burstline.model.buckets import BandCounts, BucketedHits, ScoreBand
from burstline.model.hits import Hits
from burstline.model.relevance import WEIGHT_POWER
from burstline.model.settings import DEFAULTS
from burstline.model.thresholds import Threshold, upper_thresholds
from tests.support.arrays import (
    DAY,
    HOUR,
    ONE_MS,
    SPAN,
    detected,
    histogram,
    scored,
    significant,
    threshold_of,
)

BURST = (10 * DAY, 10 * DAY + 6 * HOUR)


def sizes(relevance):
    times = np.arange(len(relevance), dtype=float)
    return [
        it.total
        for it in upper_thresholds(times, np.array(relevance), len(times), ONE_MS, DEFAULTS)
    ]


def test_a_threshold_counts_from_a_start_up_to_but_not_including_an_end():
    threshold = threshold_of([10, 20, 20, 30])
    assert threshold.total == 4
    assert threshold.before(np.array([10, 11, 20, 21, 99])).tolist() == [0, 1, 1, 3, 4]
    assert (threshold.between(10, 30), threshold.between(11, 31)) == (3, 3)
    assert threshold.spread_before(np.array([0, 20.25, 25, 99])).tolist() == [0, 1.5, 3, 4]


def test_a_thresholds_relevance_is_the_geometric_mean():
    cells = ONE_MS.cells(np.array([1.0, 1, 2]), np.array([1, 0.5, 0.25]))
    assert Threshold(0.0, cells).relevance == pytest.approx(0.5)


def test_each_threshold_holds_exactly_the_hits_that_reach_it():
    relevance = np.random.default_rng(0).uniform(0.01, 1, 200)
    times = np.arange(200.0)
    thresholds = upper_thresholds(times, relevance, 200, ONE_MS, DEFAULTS)
    assert [it.total for it in thresholds] == [5, 10, 20, 40, 80]
    for it in thresholds:
        assert it.cells.start.tolist() == times[relevance >= it.min_relevance].tolist()


def test_equal_hits_are_never_parted_and_nearly_all_hits_are_no_threshold():
    assert sizes([1.0] * 12 + [0.5] * 30 + [0.1] * 100) == [12, 42]
    assert sizes([1.0] * 80 + [0.5] * 20) == sizes([1.0] * 100) == []


def both_ways(seed):
    """The same hits, one by one and as an engine would count them by the hour.

    The best 40 are known exactly, and all others score 4 or 1, so that a band's mean is exact too.
    """
    random = np.random.default_rng(seed)
    times = np.concatenate([random.integers(*SPAN, 3000), random.integers(*BURST, 400)])
    scores = random.choice([1.0, 4.0], len(times), p=[0.7, 0.3])
    scores[random.choice(len(times), 40, replace=False)] = random.uniform(5, 10, 40)
    single = scored(times, scores)
    times, scores = single.exact
    starts_ms = histogram(times, HOUR).starts_ms
    bucket = np.searchsorted(starts_ms, times, side="right") - 1
    bands, at_least = [], []
    for min_score, score in ((2.0, 4.0), (0.0, 1.0)):
        relevance = score / single.top_score
        weight = relevance**WEIGHT_POWER
        bands.append(ScoreBand(min_score, -np.log(relevance), weight, weight**2))
        at_least.append(np.bincount(bucket, scores >= min_score))
    bucketed = BucketedHits(
        exact=Hits(times[scores > 4], scores[scores > 4]),
        count=single.count,
        top_score=single.top_score,
        granularity=single.granularity,
        span=SPAN,
        width_ms=HOUR,
        bands=bands,
        counts=BandCounts(starts_ms * 1.0, starts_ms + float(HOUR), np.array(at_least)),
    )
    return single, bucketed


def hourly(cells):
    hours = (cells.start // HOUR).astype(int)
    columns = (cells.hits, cells.neg_log_relevance, cells.mass)
    return np.array([np.bincount(hours, column, 30 * 24) for column in columns])


@pytest.mark.parametrize("copies", [0, 7])
@pytest.mark.parametrize("method", Method)
def test_buckets_hold_the_sums_of_the_single_hits(method, copies):
    single, bucketed = both_ways(0)
    places = np.flatnonzero(single.exact.scores > 4)[:copies].tolist()
    expected = single.thresholds(method, places, DEFAULTS)[-1]
    found = bucketed.thresholds(method, list(range(copies)), DEFAULTS)[-1]
    assert found.cells.hits.sum() == 3400 - copies
    assert hourly(found.cells) == pytest.approx(hourly(expected.cells))


def test_a_band_is_a_threshold_below_those_of_the_exact_hits():
    single, bucketed = both_ways(0)
    *upper, band, _ = bucketed.thresholds(Method.CORRECTED, (), DEFAULTS)
    expected = single.thresholds(Method.CORRECTED, (), DEFAULTS)
    assert [it.total for it in upper] == [5, 10, 20]
    assert [it.min_relevance for it in upper] == [it.min_relevance for it in expected[:3]]
    assert band.min_relevance == 2 / single.top_score
    assert hourly(band.cells) == pytest.approx(hourly(expected[-2].cells))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", Method)
def test_buckets_and_single_hits_give_the_same_burst_to_a_bucket(seed, method):
    for hits in both_ways(seed):
        detection = detected(hits, method=method, baseline=Baseline.UNIFORM)
        assert significant(detection) == [pytest.approx(BURST, abs=HOUR)]
