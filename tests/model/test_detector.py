"""The detector on arrays, against bursts that were planted in them."""

import numpy as np
import pytest

from burstline.domain.options import Baseline, Copies, Method
from burstline.model.detector import refine_edges
from tests.support.arrays import (
    DAY,
    HOUR,
    MINUTE,
    detected,
    near,
    scored,
    significant,
    stream,
)

SEEDS = range(5)
BURST = (10 * DAY + 17 * MINUTE, 10 * DAY + 6 * HOUR + 41 * MINUTE)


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


def test_hits_that_are_left_out_make_no_burst():
    hits = scored(np.concatenate([np.arange(0, 30 * DAY, 4 * HOUR), BURST[0] + np.arange(40)]))
    copies = np.flatnonzero(hits.exact.times_ms % HOUR).tolist()
    assert significant(detected(hits)) == [(BURST[0], BURST[0] + 40)]
    assert significant(detected(hits, left_out=copies[1:])) == []


def test_exact_hits_need_no_refining():
    assert detected(scored(stream(0, 300, (BURST, 80)))).coarse_edges_ms == []


@pytest.mark.parametrize("seed", SEEDS)
def test_finer_hits_move_the_edges_of_shared_cells_to_the_true_ones(seed):
    times = stream(seed, 20_000, (BURST, 20_000))
    coarse = detected(scored(times, most_hits_apart=500), baseline=Baseline.UNIFORM)
    finer = scored(times, most_hits_apart=500, sharp_times_ms=tuple(coarse.coarse_edges_ms))
    assert (
        significant(coarse) == [near(BURST, coarse.hits.longest_cell_ms)] != [near(BURST, 10_000)]
    )
    assert significant(refine_edges(coarse, finer)) == [near(BURST, 10_000)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_huge_burst_hides_no_slow_rise(seed):
    slow = (18 * DAY, 21 * DAY)
    hits = scored(stream(seed, 600, (BURST, 5000), (slow, 130)))
    detection = detected(hits, copies=Copies.ALL, alpha=0.001)  # At 0.05, chance may add a third.
    assert significant(detection) == [near(BURST), near(slow, DAY)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_few_lines_together_count_for_more_in_a_log_than_in_prose(seed):
    few = (10 * DAY, 10 * DAY + 4 * MINUTE)
    hits = scored(stream(seed, 1000, (few, 18)))
    in_log, in_prose = (detected(hits, copies=copies) for copies in (Copies.ALL, Copies.ONCE))
    assert significant(in_log) == [near(few)]
    assert in_prose.intervals[0].p_value > in_log.intervals[0].p_value


def test_slightly_better_hits_count_for_several_words_and_not_for_one():
    times = stream(0, 3000, (BURST, 10))
    scores = np.append(np.full(3000, 2.0), np.full(10, 3.0))
    assert significant(detected(scored(times, scores, words=2))) == [near(BURST, 3 * HOUR)]
    assert significant(detected(scored(times, scores, words=1))) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_among_spikes_of_every_size_only_the_largest_are_bursts(seed):
    random = np.random.default_rng(seed)
    starts = random.integers(0, 30 * DAY - MINUTE, 400)
    sizes = (300 / np.arange(1, 401) ** 0.7).astype(int)
    spikes = [((start, start + MINUTE), size) for start, size in zip(starts, sizes, strict=True)]
    hits = scored(stream(seed, 3000, (BURST, 3000), *spikes))
    found = significant(detected(hits, copies=Copies.ALL))
    assert found[0] == near(BURST)
    alone = significant(detected(hits, copies=Copies.ALL, settings={"crowd": 999}))
    assert 2 * len(found) < len(alone)


@pytest.mark.parametrize("seed", SEEDS)
def test_history_shows_a_burst_that_fills_the_span_and_its_own_are_not_listed(seed):
    earlier = (3 * DAY, 3 * DAY + HOUR)
    times = stream(seed, 300, (earlier, 200), ((30 * DAY - 2 * HOUR, 30 * DAY), 80))
    detection = detected(scored(times, asked_from=30 * DAY - HOUR))
    assert significant(detection) == [near((30 * DAY - 2 * HOUR, 30 * DAY))]
