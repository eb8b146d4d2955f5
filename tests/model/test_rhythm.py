"""The usual traffic, against the rhythm that made the counts."""

import numpy as np
import pytest

from burstline.model.rhythm import usual_counts
from burstline.model.settings import DEFAULTS


def hours_of(days):
    """Each hour's day and its hour of the day."""
    return np.divmod(np.arange(24 * days), 24)


def office(days, weekend=1.0):
    day, hour = hours_of(days)
    return np.where((hour >= 9) & (hour < 17), 1000.0, 100.0) * np.where(day % 7 >= 5, weekend, 1)


def usual(counts, exposure=1.0):
    exposure = np.ones(len(counts)) * exposure
    hours, seen = hours_of(len(counts) // 24), np.ones(len(counts), bool)
    return usual_counts(counts, exposure, *hours, DEFAULTS.usual_excess, seen)


@pytest.mark.parametrize("seed", range(3))
def test_a_daily_and_weekly_rhythm_is_recovered_from_noisy_counts(seed):
    rates = office(56, weekend=0.4)
    counts = np.random.default_rng(seed).poisson(rates).astype(float)
    assert usual(counts) == pytest.approx(rates, rel=0.2)


def test_a_weekend_with_no_office_hours_keeps_its_own_shape():
    day, hour = hours_of(28)
    rates = np.where((hour >= 9) & (hour < 17) & (day % 7 < 5), 800.0, 40.0)
    assert usual(rates) == pytest.approx(rates, rel=0.05)


def test_one_busy_night_a_week_is_part_of_the_rhythm():
    day, hour = hours_of(28)
    rates = office(28) * np.where((day % 7 == 5) & (hour < 4), 4, 1)
    assert usual(rates) == pytest.approx(rates, rel=0.2)


def test_a_burst_hardly_moves_the_usual_level_of_its_hours():
    counts = office(10)
    counts[3 * 24 + 2 : 3 * 24 + 5] *= 100
    assert usual(counts) == pytest.approx(office(10), rel=0.1)


def test_one_quiet_weekend_is_not_yet_a_weekly_rhythm():
    def saturday_over_monday(days):
        by_day = usual(office(days, weekend=0.4)).reshape(days, 24).sum(axis=1)
        return by_day[5] / by_day[0]

    assert saturday_over_monday(8) == pytest.approx(1)
    assert saturday_over_monday(14) == pytest.approx(0.4, rel=0.05)


def test_a_slot_that_the_span_cuts_expects_only_its_part():
    exposure = np.append(0.25, np.ones(24 * 4 - 1))
    assert usual(office(4) * exposure, exposure) == pytest.approx(office(4) * exposure, rel=0.02)


def test_an_hour_that_never_had_a_hit_still_expects_a_little():
    nights = usual(office(5) - 100)[office(5) == 100]
    assert 0 < nights.min() <= nights.max() < 1
