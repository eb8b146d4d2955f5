"""From candidates given by hand to one interval per story, and to its edges."""

import math
from dataclasses import replace

import numpy as np
import pytest

from burstline.model.background import Background
from burstline.model.candidates import Candidates, CellRanges, highest
from burstline.model.clock import traffic_clock, wall_clock
from burstline.model.edges import refined_edges
from burstline.model.peaks import ScanTest
from burstline.model.placing import Interval
from burstline.model.scans import Scan
from burstline.model.selection import ranked_after, select
from burstline.model.settings import DEFAULTS
from burstline.model.stack import CellStack
from tests.support.arrays import threshold_of

CLOCK = wall_clock((0, 100_000))
STEADY = range(50, 100_000, 200)


def candidates_of(periods):
    starts, ends = np.array(list(periods), float).T
    return Candidates(starts, ends, np.ones(len(starts), np.int64))


def ranges_of(periods, cells):
    starts, ends, states = candidates_of(periods)
    first, beyond = cells.start.searchsorted(starts), cells.end.searchsorted(ends, side="right")
    return CellRanges(first, beyond, states)


def selected(planted, periods=None, alpha=0.05, clock=CLOCK):
    """`planted` maps a period to the step of its hits. Those are the candidates, unless given."""
    times = [*STEADY, *(time for period, step in planted.items() for time in range(*period, step))]
    threshold = threshold_of(times)
    scan = Scan(threshold, clock, None, DEFAULTS)
    ranges = ranges_of(periods or planted, threshold.cells)
    vars(scan).update(candidates=ranges, unbroken=ranges)
    return select(ScanTest([scan], threshold, clock, DEFAULTS), alpha, -math.inf)


def chosen(*arguments, **options):
    """To the nearest 100, since a period that was cut is trimmed to its hits."""
    found = selected(*arguments, **options).significant
    return [(round(it.start, -2), round(it.end, -2)) for it in found]


def test_of_overlapping_candidates_the_one_that_fits_the_burst_is_kept():
    burst = (10_000, 11_000)
    assert chosen({burst: 10}, [(5000, 20_000), (10_200, 10_600), burst, (10_500, 13_000)]) == [
        burst
    ]


def test_stories_come_best_first():
    weak, strong, middling = (10_000, 11_000), (40_000, 41_000), (70_000, 71_000)
    assert chosen({weak: 20, strong: 5, middling: 10}) == [strong, middling, weak]


def test_a_short_lull_is_bridged_and_a_long_one_is_not():
    first, soon, late = (10_000, 11_000), (11_200, 12_200), (13_000, 14_000)
    assert chosen({first: 8, soon: 10}) == [(10_000, 12_200)]
    assert chosen({first: 8, late: 10}) == [first, late]


@pytest.mark.parametrize(("hole", "rows"), [(800, 1), (5000, 2)])
def test_a_weekend_with_no_documents_is_bridged_and_a_long_hole_is_not(hole, rows):
    starts, ends = np.array([0.0, 11_000 + hole]), np.array([11_000.0, 100_000])
    clock = traffic_clock(starts, ends, ends - starts, (0, 100_000), counted=False)
    assert (
        len(chosen({(10_000, 11_000): 8, (starts[1].astype(int), 12_000 + hole): 10}, clock=clock))
        == rows
    )


def test_a_fading_tail_neither_lengthens_its_story_nor_is_a_second_one():
    story, tail = (10_000, 11_000), (11_000, 13_000)
    assert selected({tail: 25}).significant[0].p_value < 1e-6
    assert chosen({story: 2, tail: 25}) == [story]


def test_a_new_rise_in_a_tail_is_a_burst_of_its_own():
    story, tail, rise = (10_000, 11_000), (11_000, 21_000), (17_000, 17_100)
    found = selected({story: 1, tail: 15, rise: 1})
    rows = [it.period for each in found.significant for it in (each, *each.flares)]
    assert rows == [story, pytest.approx(rise, abs=1)]


def test_a_steep_burst_just_after_a_tail_is_no_part_of_it():
    story, tail, new = (10_000, 11_000), (11_000, 21_000), (22_000, 22_100)
    assert chosen({story: 1, tail: 15, new: 2}) == [story, new]


def test_a_short_rise_just_before_a_burst_is_its_onset_and_a_long_one_its_own_row():
    burst = (20_000, 21_000)
    assert chosen({(19_200, 20_000): 15, burst: 1}) == [(19_200, 21_000)]
    assert chosen({(12_000, 20_000): 40, burst: 1}) == [burst, (12_000, 20_000)]


def test_with_nothing_significant_the_likeliest_is_given_with_its_p_value():
    slight, slighter = (10_000, 10_961), (50_000, 50_901)  # Each ends with its last hit.
    weak = {slighter: 150, slight: 80}
    significant, [interval], _ = selected(weak)
    assert (significant, interval.period, interval.p_value > 0.05) == ([], slight, True)
    assert [it.period for it in selected(weak, alpha=1).weaker] == [slight, slighter]


@pytest.mark.parametrize(("start", "is_flare"), [(16_000, True), (10_000, False)])
def test_a_rise_inside_a_story_is_a_flare_unless_it_is_the_first_rush(start, is_flare):
    story, rise = (10_000, 20_000), (start, start + 300)
    [interval] = selected({story: 12, rise: 2}).significant
    assert interval.period == pytest.approx(story, abs=20)
    assert [it.period for it in interval.flares] == [pytest.approx(rise, abs=2)] * is_flare


def test_later_intervals_keep_their_order_below_every_earlier_one():
    def scoring(score, *flares):
        return Interval(0, 1, 0, 1, 0.01, score, flares)

    ranked = ranked_after([scoring(9, scoring(4))], [scoring(100, scoring(50)), scoring(10)])
    assert [it.score for it in (*ranked, *ranked[1].flares)] == [9, 2, 0.2, 1]
    assert ranked_after([], [scoring(100)]) == [scoring(100)]


@pytest.mark.parametrize("seed", range(10))
def test_candidates_outside_the_cuts_agree_with_a_mask(seed):
    random = np.random.default_rng(seed)
    cuts = np.sort(random.choice(100, 8, replace=False)).reshape(-1, 2)
    periods = np.sort([random.choice(101, 2, replace=False) for _ in range(20)])
    expected = []
    for start, end in periods:
        left = np.zeros(102, int)
        left[start + 1 : end + 1] = 1
        for first, beyond in cuts:
            left[first + 1 : beyond + 1] = 0
        expected += np.flatnonzero(np.diff(left)).reshape(-1, 2).tolist()
    threshold = threshold_of(range(100))
    stack = CellStack([Scan(threshold, CLOCK, None, DEFAULTS)] * 2)
    both = stack.joined(dict.fromkeys((0, 1), ranges_of(periods, threshold.cells)))
    pieces = both.within(stack.stretches(cuts * 1.0))
    assert np.column_stack(stack.periods(pieces)[:2]).tolist() == expected * 2
    assert stack.numbers(pieces).tolist() == [0] * len(expected) + [1] * len(expected)
    assert stack.counts(pieces)[0].tolist() == [end - start for start, end in expected * 2]


def test_peaks_are_the_best_that_do_not_overlap():
    candidates = candidates_of([(0, 10), (2, 4), (4, 6), (5, 12), (12, 13), (20, 30)])
    assert highest(*candidates[:2], np.array([3.0, 5, 1, 4, 2, 0]), above=0).tolist() == [1, 3, 4]


def moved(times, period, reach):
    """The edges were found in cells as wide as `reach`."""
    interval = Interval(*period, threshold=0, state=1, p_value=0.01, score=5.0)
    starts = np.arange(*period, reach)
    coarse = replace(
        threshold_of(starts).cells,
        start=np.append(starts[:-1], period[1] - reach) * 1.0,
        end=starts + reach * 1.0,
    )
    found = refined_edges(interval, coarse, Background(threshold_of(times), CLOCK, [period]), reach)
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
