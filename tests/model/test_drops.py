"""Drops: what falls short of the rhythm is found, and nights, weekends and clumps are not."""

from dataclasses import replace
from datetime import UTC

import numpy as np
import pytest

from burstline.domain.options import Baseline, ModelOptions
from burstline.model.drops import find_drops
from burstline.model.parameters import parameters_of
from burstline.model.settings import DEFAULTS
from tests.support.arrays import DAY, HOUR, MINUTE, near, scored

MONDAY = 4 * DAY  # Of January 1970.
OFFICE, ALWAYS, STEADY = (0, 0), (0.25, 0.5), (1, 1)  # The pace at night, and at weekends.


def lines(seed, days, paces=ALWAYS, per_hour=120):
    hours = np.arange(round(days * 24))
    night, weekend = paces
    pace = np.where((hours % 24 >= 8) & (hours % 24 < 18), 1, night)
    pace = pace * np.where(hours % 168 < 120, 1, weekend)
    random = np.random.default_rng(seed)
    chosen = np.repeat(hours, random.poisson(per_hour * pace))
    return np.sort(chosen * HOUR + random.integers(HOUR, size=len(chosen)))


def thinned(times, period, kept=0.0):
    is_inside = (period[0] <= times) & (times < period[1])
    return times[~is_inside | (np.random.default_rng(0).random(len(times)) < kept)]


def drops(times, end, **options):
    hits = replace(scored(MONDAY + times[times < end]), span=(MONDAY, MONDAY + end))
    parameters = parameters_of(ModelOptions(**options), hits)
    found = find_drops(hits, parameters, UTC, MONDAY + end, DEFAULTS)
    return [
        drop._replace(start=drop.start - MONDAY, end=drop.end - MONDAY)
        for drop in found
        if drop.p_value <= parameters.alpha
    ]


@pytest.mark.parametrize("paces", [OFFICE, ALWAYS, STEADY])
@pytest.mark.parametrize(("days", "day"), [(1, 0), (4, 2), (10, 8), (28, 17)])
def test_a_silence_is_found_from_its_last_line_to_the_next(paces, days, day):
    silence = day * DAY + 11 * HOUR, day * DAY + 13 * HOUR
    times = thinned(lines(1, days, paces), silence)
    [drop] = drops(times, times[-1] + 1)
    assert drop.period == (times[times < silence[0]][-1] + 1, times[times > silence[0]][0])
    assert (drop.hits, drop.has_recovered) == (0, True)
    if days > 1:  # One day shows no rhythm, so there the expectation is only a lower bound.
        assert drop.expected == pytest.approx(240, rel=0.2)


@pytest.mark.parametrize("paces", [OFFICE, ALWAYS])
@pytest.mark.parametrize("per_hour", [20, 600])
def test_nights_and_weekends_are_none_at_any_age_of_the_index(paces, per_hour):
    times = lines(2, 22, paces, per_hour)
    ages = [*np.arange(2.5, 9, 0.3), *np.arange(9, 22, 1.3)]
    assert [age for age in ages if drops(times, round(age * DAY), alpha=0.005)] == []


def test_a_first_saturday_at_half_the_pace_is_none_in_any_hour_but_a_silence_on_it_is():
    times = lines(11, 7, (0.25, 0.45), per_hour=400)
    assert [hour for hour in range(120, 145) if drops(times, hour * HOUR, alpha=0.005)] == []
    silence = 5 * DAY + 11 * HOUR, 5 * DAY + 12 * HOUR
    [drop] = drops(thinned(times, silence), 6 * DAY)
    assert drop.period == near(silence, 5 * MINUTE)


def test_at_most_one_stream_in_twenty_has_a_drop_by_chance():
    found = [bool(drops(lines(seed, 14, per_hour=20), 14 * DAY)) for seed in range(100)]
    assert sum(found) <= 5


@pytest.mark.parametrize("size", [3, 20])
def test_the_longer_gaps_of_lines_that_come_in_clumps_are_none(size):
    def clumped(seed):
        times = np.repeat(lines(seed, 14, per_hour=10), size)
        return np.sort(times + np.arange(len(times)) % size)

    assert sum(bool(drops(clumped(seed), 14 * DAY)) for seed in range(20)) <= 1
    silence = 9 * DAY + 8 * HOUR, 9 * DAY + 18 * HOUR
    [drop] = drops(thinned(clumped(0), silence), 14 * DAY)
    assert drop.period == near(silence, 2 * HOUR)


def test_a_fall_to_a_fifth_is_one_drop():
    period = 16 * DAY + 9 * HOUR, 16 * DAY + 15 * HOUR
    [drop] = drops(thinned(lines(3, 28), period, kept=0.2), 28 * DAY)
    assert drop.period == near(period, 20 * MINUTE)
    assert drop.hits / drop.expected == pytest.approx(0.2, abs=0.05)


def test_a_silence_up_to_the_end_is_found_within_minutes_and_goes_on():
    stop = 16 * DAY + 10 * HOUR
    times = thinned(lines(4, 28), (stop, 28 * DAY))
    assert drops(times, stop + 3 * MINUTE) == []
    for end in (stop + 15 * MINUTE, stop + DAY, 28 * DAY):
        [drop] = drops(times, end)
        assert (drop.period, drop.has_recovered) == ((times[-1] + 1, end), False)


def test_lines_that_are_still_on_their_way_are_no_silence():
    times = lines(5, 3, STEADY, per_hour=3000)
    assert drops(times, 3 * DAY + MINUTE) == []
    assert len(drops(times, 3 * DAY + 3 * MINUTE)) == 1


@pytest.mark.parametrize("cycle", [DAY, 7 * DAY])
def test_a_pause_that_recurs_is_usual_and_another_is_not(cycle):
    times = lines(6, 28, STEADY)
    times = times[(times - 10 * HOUR - 20 * MINUTE) % cycle > 40 * MINUTE]
    assert drops(times, 28 * DAY) == []
    silence = 17 * DAY + 15 * HOUR, 17 * DAY + 16 * HOUR
    [drop] = drops(thinned(times, silence), 28 * DAY)
    assert drop.period == near(silence, 5 * MINUTE)


def test_a_change_of_the_clocks_is_none():
    times = lines(7, 28, OFFICE)
    for change in (HOUR, -HOUR):
        assert drops(times + change * (times > 20 * DAY), 28 * DAY) == []


def test_what_began_late_or_came_only_once_has_no_silence():
    assert drops(thinned(lines(8, 28), (0, 15 * DAY)), 28 * DAY) == []
    assert drops(9 * DAY + np.arange(500) * 1000, 28 * DAY) == []


def test_many_silences_do_not_hide_each_other():
    hours = (1, 9), (3, 14), (8, 11), (9, 16), (11, 10), (15, 13), (17, 9), (22, 15)
    silences = [(day * DAY + hour * HOUR, day * DAY + (hour + 1) * HOUR) for day, hour in hours]
    times = lines(9, 28)
    for silence in silences:
        times = thinned(times, silence)
    found = sorted(drop.period for drop in drops(times, 28 * DAY))
    assert found == [near(silence, 5 * MINUTE) for silence in silences]


def test_on_wall_time_even_a_daily_pause_is_a_drop():
    times = lines(10, 5, STEADY)
    times = times[(times - 10 * HOUR) % DAY > 30 * MINUTE]
    assert drops(times, 5 * DAY) == []
    assert len(drops(times, 5 * DAY, baseline=Baseline.UNIFORM)) == 5
