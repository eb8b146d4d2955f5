"""Clocks, and the background that is left when periods are cut out of one."""

from dataclasses import replace

import numpy as np
import pytest

from burstline.model.background import Background
from burstline.model.clock import blend, traffic_clock, wall_clock
from burstline.model.settings import DEFAULTS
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
    background = Background(threshold_of(times), WALL, cuts[:-1]).without(cuts[-1])
    assert background.share == pytest.approx(left.mean())
    assert background.total == counts.sum()
    assert background.window_counts(left.sum()) == pytest.approx(counts[left], abs=1e-6)


def test_a_blend_of_clocks_mixes_their_shares():
    mixed = blend([UNEVEN, wall_clock((0, 50))], np.array([0.75, 0.25]))
    assert mixed.share(np.array([0, 20, 25, 50])) == pytest.approx([0, 0.2875, 0.3125, 1])


def test_the_usual_rate_is_the_pace_outside_the_bursts_and_never_zero():
    def rate(*times):
        return Background(threshold_of([*times, *range(501, 599, 2)]), WALL, [(500, 600)]).rate

    assert (rate(*range(0, 1000, 10)), rate()) == pytest.approx((100, 1 / 0.9))


def test_clumping_is_measured_only_in_what_is_left():
    threshold = threshold_of([*range(0, 1000, 2), *np.repeat(np.arange(501, 1000, 20), 12)])

    def clumping(*cuts):
        return Background(threshold, WALL, cuts).overdispersion((240, 260), DEFAULTS)

    assert clumping((500, 1000)) == 0
    assert clumping() > 1
