"""From candidates given by hand to one interval per story, and to its edges."""

import math
from dataclasses import replace

import numpy as np
import pytest

from burstline.model.candidates import Candidates
from burstline.model.clock import wall_clock
from burstline.model.edges import refined_edges
from burstline.model.selection import BurstSelector, Interval
from tests.support.arrays import threshold_of

CLOCK = wall_clock((0, 100_000))
STEADY = range(50, 100_000, 200)


def selector(planted, periods=None, clock=CLOCK):
    """`planted` maps a period to the step of its hits. Those are the candidates, unless given."""
    times = [*STEADY, *(time for period, step in planted.items() for time in range(*period, step))]
    starts, ends = np.array(list(periods or planted), float).T
    zeros = np.zeros(len(starts), np.int64)
    return BurstSelector([threshold_of(times)], clock, Candidates(zeros, starts, ends, zeros + 1))


def chosen(selector, alpha=0.05, most=10):
    return [interval.period for interval in selector.select(alpha, most)]


def test_of_overlapping_candidates_the_one_that_fits_the_burst_is_kept():
    burst = (10_000, 11_000)
    candidates = [(5000, 20_000), (10_200, 10_600), burst, (10_500, 13_000)]
    assert chosen(selector({burst: 10}, candidates)) == [burst]


def test_stories_come_best_first_and_no_more_than_asked():
    weak, strong, middling = (10_000, 11_000), (40_000, 41_000), (70_000, 71_000)
    three = selector({weak: 20, strong: 5, middling: 10})
    assert chosen(three) == [strong, middling, weak]
    assert chosen(three, most=2) == [strong, middling]


def test_a_short_lull_is_bridged_and_a_long_one_or_a_hole_is_not():
    first, soon, late = (10_000, 11_000), (11_300, 12_300), (13_000, 14_000)
    assert chosen(selector({first: 8, soon: 10})) == [(10_000, 12_300)]
    assert chosen(selector({first: 8, late: 10})) == [first, late]
    holed = replace(CLOCK, holes=np.array([11_150.0]))
    assert chosen(selector({first: 8, soon: 10}, clock=holed)) == [first, soon]


def test_a_fading_tail_neither_lengthens_its_story_nor_is_a_second_one():
    story, tail = (10_000, 11_000), (11_000, 13_000)
    assert selector({tail: 25}).select(0.05, 10)[0].p_value < 1e-6
    assert chosen(selector({story: 2, tail: 25})) == [story]


def test_what_fills_most_of_the_span_is_its_normal_state():
    assert chosen(selector({(0, 40_000): 20})) == [(0, 40_000)]
    assert chosen(selector({(0, 60_000): 20})) == []


def test_with_nothing_significant_the_likeliest_is_given_with_its_p_value():
    slight, slighter = (10_000, 11_000), (50_000, 51_000)
    weak = selector({slighter: 200, slight: 100})
    [interval] = weak.select(0.05, 10)
    assert (interval.period, interval.p_value > 0.05) == (slight, True)
    assert chosen(weak, alpha=1) == [slight, slighter]


@pytest.mark.parametrize(("start", "is_flare"), [(16_000, True), (10_000, False)])
def test_a_rise_inside_a_story_is_a_flare_unless_it_is_the_first_rush(start, is_flare):
    story, rise = (10_000, 20_000), (start, start + 300)
    inside = selector({story: 20, rise: 2})
    [interval] = inside.select(0.05, 10)
    assert interval.period == story
    assert [flare.period for flare in inside.flares(interval, 0.05)] == [rise] * is_flare


def moved(times, period, reach):
    interval = Interval(*period, threshold=0, state=1, p_value=0.01, score=5.0)
    [found] = refined_edges([interval], [threshold_of(times)], CLOCK, reach)
    assert replace(found, start=period[0], end=period[1]) == interval
    return found.period


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("period", [(9700, 12_300), (10_300, 11_700)])
def test_edges_move_to_the_likeliest_change_points(seed, period):
    random = np.random.default_rng(seed)
    times = np.append(random.integers(100_000, size=1000), random.integers(10_000, 12_000, 200))

    def count(start, end):
        return ((start <= times) & (times < end)).sum()

    length = period[1] - period[0]
    rate, usual = count(*period) / length, (len(times) - count(*period)) / (100_000 - length)

    def likelihood(edges):
        return count(*edges) * math.log(rate / usual) - (rate - usual) * (edges[1] - edges[0])

    starts, ends = (times[(edge - 500 <= times) & (times < edge + 500)] for edge in period)
    likeliest = max(((start, end + 1) for start in starts for end in ends), key=likelihood)
    assert moved(times, period, 500) == likeliest == pytest.approx((10_000, 12_000), abs=150)


def test_an_edge_moves_no_further_than_its_reach():
    times = [*STEADY, *range(10_000, 12_000, 10)]
    assert moved(times, (10_500, 11_500), 100) == (10_400, 11_591)


def test_a_period_that_is_no_faster_than_the_rest_keeps_its_edges():
    assert moved(STEADY, (10_060, 12_040), 500) == (10_060, 12_040)
