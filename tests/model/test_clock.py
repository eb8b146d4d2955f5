"""Clocks, and the background that is left when periods are cut out of one."""

from dataclasses import replace

import numpy as np
import pytest

from burstline.model.background import Background
from burstline.model.clock import traffic_clock, wall_clock
from tests.support.arrays import threshold_of

# A quarter of the traffic from 10 to 20, and the rest from 30 to 40.
UNEVEN = traffic_clock(*np.array([[10.0, 30], [20, 40], [5, 15]]), (0, 50), counted=False)
WALL = wall_clock((0, 1000))


def test_a_wall_clock_runs_evenly_and_stops_at_the_ends_of_its_span():
    assert wall_clock((100, 300)).share(np.array([0, 150, 300, 900])).tolist() == [0, 0.25, 1, 1]


def test_a_traffic_clock_runs_inside_its_buckets_and_rests_between_them():
    times = np.array([0, 10, 15, 20, 25, 30, 35, 40, 50])
    assert UNEVEN.share(times).tolist() == [0, 0, 0.125, 0.25, 0.25, 0.25, 0.625, 1, 1]
    assert UNEVEN.between(15, 35) == 0.5
    assert UNEVEN.position(np.array([20, 40])).tolist() == [12.5, 50]
    assert UNEVEN.time_at(np.array([0.125, 0.625])).tolist() == [15, 35]


def test_a_counted_clock_charges_a_period_for_every_bucket_that_it_touches():
    periods = np.array([15.0, 10]), np.array([35.0, 20])
    assert np.array(UNEVEN.covering(*periods)).T.tolist() == [[0.125, 0.625], [0, 0.25]]
    counted = replace(UNEVEN, counted=True)
    assert np.array(counted.covering(*periods)).T.tolist() == [[0, 1], [0, 0.25]]


@pytest.mark.parametrize("seed", range(10))
def test_the_background_agrees_with_a_mask_of_what_is_left(seed):
    random = np.random.default_rng(seed)
    times = random.integers(1000, size=300)
    cuts = [(start, start + random.integers(100)) for start in random.integers(900, size=6)]
    left = np.ones(1000, bool)
    for start, end in cuts:
        left[start:end] = False
    counts = np.bincount(times, minlength=1000) * left
    starts, ends = periods = np.sort(random.integers(1001, size=(2, 20)), axis=0)
    slices = [slice(*period) for period in periods.T]

    background, threshold = Background(WALL, cuts[:-1]).without(cuts[-1]), threshold_of(times)
    assert background.share == pytest.approx(left.mean())
    assert background.total(threshold) == counts.sum()
    assert background.hits(threshold, starts, ends) == pytest.approx(
        [counts[part].sum() for part in slices]
    )
    assert background.shares(starts, ends) == pytest.approx(
        [left[part].sum() / left.sum() for part in slices]
    )


def test_the_usual_rate_is_the_pace_outside_the_bursts_and_never_zero():
    burst, without_it = range(501, 599, 2), Background(WALL, [(500, 600)])
    assert without_it.rate(threshold_of([*range(0, 1000, 10), *burst])) == pytest.approx(100)
    assert without_it.rate(threshold_of(burst)) == pytest.approx(1 / 0.9)


def test_clumping_is_measured_only_in_what_is_left():
    steady = np.arange(0, 1000, 2)
    clumps = np.repeat(np.arange(501, 1000, 20), 12)
    threshold = threshold_of([*steady, *clumps])
    assert Background(WALL, []).dispersion(threshold, 0.02) > 2
    assert Background(WALL, [(500, 1000)]).dispersion(threshold, 0.02) == 1
    assert Background(WALL, [(0, 500)]).dispersion(threshold, 0.02) > 2
