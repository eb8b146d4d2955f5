"""The detector on arrays, against bursts that were planted in them."""

import numpy as np
import pytest

from burstline.domain.options import Baseline, Method
from burstline.model.detector import refine_edges
from tests.support.arrays import DAY, HOUR, MINUTE, SPAN, detected, histogram, scored, significant

SEEDS = range(5)
BURST = (10 * DAY + 17 * MINUTE, 10 * DAY + 6 * HOUR + 41 * MINUTE)


def near(period, reach=HOUR):
    return pytest.approx(period, abs=reach)


def stream(seed, usual, *planted):
    """Uniform times over the span, and then `count` more in each (period, count)."""
    random = np.random.default_rng(seed)
    parts = [(SPAN, usual), *planted]
    return np.concatenate([random.integers(*period, count) for period, count in parts])


def by_day(random, count):
    """From 9:00 to 17:00 on every day of the span."""
    return random.integers(30, size=count) * DAY + random.integers(9 * HOUR, 17 * HOUR, count)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", Method)
def test_a_planted_burst_is_the_only_one_found(seed, method):
    detection = detected(scored(stream(seed, 300, (BURST, 80))), method=method)
    assert significant(detection) == [near(BURST)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_stronger_of_two_bursts_comes_first(seed):
    later = (20 * DAY, 20 * DAY + 6 * HOUR)
    detection = detected(scored(stream(seed, 300, (BURST, 60), (later, 150))))
    assert significant(detection) == [near(later), near(BURST)]


def test_streams_with_no_burst_report_one_no_more_often_than_alpha():
    detections = [detected(scored(stream(seed, 200))) for seed in range(60)]
    assert sum(bool(significant(detection)) for detection in detections) <= 3


@pytest.mark.parametrize("seed", SEEDS)
def test_ten_good_hits_show_among_weak_ones_only_when_relevance_counts(seed):
    weak = np.random.default_rng(seed).uniform(1, 2, 3000)
    times = stream(seed, 3000, (BURST, 10))
    hits = scored(times, np.append(weak, np.full(10, 9.0)))
    assert significant(detected(hits)) == [near((times[3000:].min(), times[3000:].max()), 1)]
    assert significant(detected(hits, method=Method.KLEINBERG)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_night_at_the_pace_of_a_day_bursts_only_against_the_rhythm(seed):
    random, night = np.random.default_rng(seed), (10 * DAY + HOUR, 10 * DAY + 4 * HOUR)
    hits = scored(np.append(by_day(random, 6000), random.integers(*night, 75)))
    detection = detected(hits)
    assert detection.parameters.baseline is Baseline.RHYTHM
    assert significant(detection) == [near(night)]
    on_wall_time = detected(hits, baseline=Baseline.UNIFORM)
    assert (on_wall_time.parameters.baseline, significant(on_wall_time)) == (Baseline.UNIFORM, [])


def one_busy_day(random, per_day):
    """Hits that are a fair sample of documents, of which day 12 has 20,000, and their volume."""
    days = np.repeat(np.arange(30), np.where(np.arange(30) == 12, 20_000, per_day))
    documents = days * DAY + random.integers(DAY, size=len(days))
    return scored(random.choice(documents, 400, replace=False)), histogram(documents, HOUR)


@pytest.mark.parametrize("seed", SEEDS)
def test_hits_that_only_follow_an_irregular_volume_are_no_burst(seed):
    random = np.random.default_rng(seed)
    hits, volume = one_busy_day(random, random.permutation(np.geomspace(50, 3000, 30).astype(int)))
    detection = detected(hits, volume=volume)
    assert (detection.parameters.baseline, significant(detection)) == (Baseline.VOLUME, [])
    start, end = significant(detected(hits))[0]
    assert start < 12.5 * DAY < end


@pytest.mark.parametrize("seed", SEEDS)
def test_a_surge_of_an_otherwise_regular_volume_hides_no_burst(seed):
    hits, volume = one_busy_day(np.random.default_rng(seed), 1000)
    assert significant(detected(hits, volume=volume)) == [near((12 * DAY, 13 * DAY), 3 * HOUR)]


def test_hits_that_are_left_out_make_no_burst():
    hits = scored(np.concatenate([np.arange(0, 30 * DAY, 4 * HOUR), BURST[0] + np.arange(40)]))
    copies = np.flatnonzero(hits.exact.times_ms % HOUR).tolist()
    assert significant(detected(hits)) == [(BURST[0], BURST[0] + 40)]
    assert significant(detected(hits, left_out=copies[1:])) == []


def test_exact_hits_need_no_refining():
    detection = detected(scored(stream(0, 300, (BURST, 80))))
    assert detection.coarse_edges_ms == []
    assert refine_edges(detection) is detection


@pytest.mark.parametrize("seed", SEEDS)
def test_finer_hits_move_the_edges_of_shared_cells_to_the_true_ones(seed):
    times = stream(seed, 20_000, (BURST, 20_000))
    coarse = detected(scored(times, most_hits_apart=500), baseline=Baseline.UNIFORM)
    finer = scored(times, most_hits_apart=500, sharp_times_ms=tuple(coarse.coarse_edges_ms))
    assert significant(coarse) == [near(BURST, coarse.edge_error_ms)] != [near(BURST, 10_000)]
    assert significant(refine_edges(coarse, finer)) == [near(BURST, 10_000)]
