"""The detector on logs: a handful of lines, a slow rise, and a job that is all there is."""

from dataclasses import replace

import numpy as np
import pytest

from burstline.domain.options import Copies
from burstline.model.clock import wall_clock
from burstline.model.screen import suspected_falls, suspected_rises
from burstline.model.settings import DEFAULTS
from burstline.model.spacings import comes_singly
from tests.support.arrays import DAY, HOUR, MINUTE, SPAN, detected, near, scored, stream

FEW_MINUTES = 20 * DAY, 20 * DAY + 4 * MINUTE


def in_a_log(times, end=SPAN[1]):
    hits = replace(scored(times[times < end]), span=(0, end))
    found = detected(hits, copies=Copies.ALL, alpha=0.005).selection.significant
    return [interval.period for interval in found]


def nightly(seed):
    random = np.random.default_rng(seed)
    starts = np.repeat(np.arange(30) * DAY + 2 * HOUR, random.integers(25, 36, 30))
    return starts + random.integers(5 * MINUTE, size=len(starts))


@pytest.mark.parametrize("seed", range(5))
def test_five_lines_are_a_burst_where_lines_come_singly_but_not_where_they_clump(seed):
    assert in_a_log(stream(seed, 200, (FEW_MINUTES, 5))) == [near(FEW_MINUTES, 10 * MINUTE)]
    threes = np.repeat(stream(seed, 66), 3) + np.tile([0, 500, 900], 66)
    threes = threes[abs(threes - FEW_MINUTES[0]) > DAY / 2]  # Or one might join the five.
    assert in_a_log(np.append(threes, stream(seed, 0, (FEW_MINUTES, 5)))) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_few_dozen_lines_do_not_come_singly_if_half_have_a_twin(seed):
    singles = stream(seed, 36)
    twins = np.append(singles, singles[::2] + 20_000)
    assert comes_singly(scored(singles).cells, wall_clock(SPAN))
    assert not comes_singly(scored(np.sort(twins)).cells, wall_clock(SPAN))


@pytest.mark.parametrize("seed", range(5))
def test_a_rise_of_days_in_a_sparse_log_is_not_taken_for_those_weekdays(seed):
    rise = 15 * DAY, 17 * DAY
    [found] = in_a_log(stream(seed, 700, (rise, 75)), end=17 * DAY)
    assert found == near(rise, DAY)


@pytest.mark.parametrize("night", [3, 4, 5, 13, 20])
def test_a_job_that_is_the_whole_series_is_usual_at_every_minute_of_its_run(night):
    ends = [night * DAY + 2 * HOUR + minutes * MINUTE for minutes in (1, 2, 4, 10, 25, 53, 600)]
    assert [end for seed in range(3) for end in ends if in_a_log(nightly(seed), end)] == []


def test_the_screen_sees_a_small_burst_beside_a_huge_one_and_a_job():
    outage = 9 * DAY, 9 * DAY + HOUR
    times = np.append(stream(1, 200, (FEW_MINUTES, 8), (outage, 5000)), nightly(1))
    found = suspected_rises(scored(times).cells, wall_clock(SPAN), SPAN, DEFAULTS, least=5)
    assert found[0].period == near(outage, 20 * MINUTE)
    others = [it.period for it in found if abs(it.period[0] - outage[0]) > DAY]
    assert others == [near(FEW_MINUTES, 5 * MINUTE)]


def test_the_screen_sees_a_silence_that_has_not_ended():
    times = stream(2, 5000)
    [found, *_] = suspected_falls(scored(times[times < 29 * DAY]).cells, wall_clock(SPAN), DEFAULTS)
    assert found.period == near((29 * DAY, 30 * DAY))
    assert found.evidence > 100
