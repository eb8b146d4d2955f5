"""What recurs is normal, and a run that is far too large is not."""

import numpy as np
import pytest

from burstline.domain.options import Baseline, Copies
from burstline.model.clock import Clock
from burstline.model.recurrence import _Baseline
from tests.support.arrays import DAY, HOUR, MINUTE, detected, near, scored, significant, stream

SEEDS = pytest.mark.parametrize("seed", range(3))
CYCLES = pytest.mark.parametrize("cycle", [HOUR, 6 * HOUR, DAY, 7 * DAY])


def runs_of(cycle, first=2 * HOUR + 17 * MINUTE):
    return [(start, start + 3 * MINUTE) for start in range(first % cycle, 30 * DAY, cycle)]


def bursts(seed, runs, *planted, usual=2000, **options):
    sizes = np.random.default_rng(seed).integers(25, 36, len(runs))
    times = stream(seed, usual, *zip(runs, sizes, strict=True), *planted)
    return significant(detected(scored(times), copies=Copies.ALL, **options))


@SEEDS
@CYCLES
@pytest.mark.parametrize("usual", [0, 2000, 40_000])
def test_a_job_is_no_burst_but_a_tenfold_run_is(seed, cycle, usual):
    runs = runs_of(cycle)
    large = runs[len(runs) * 2 // 3]
    assert bursts(seed, runs, usual=usual) == []
    [(start, end)] = bursts(seed, runs, (large, 270), usual=usual)
    # A burst's last gap closes on the next hit, which with no other lines is in the next run.
    assert (start, end if usual else large[1]) == near(large, 30 * MINUTE)


@SEEDS
def test_a_huge_burst_does_not_make_the_job_one(seed):
    outage = (20 * DAY + 9 * HOUR, 20 * DAY + 10 * HOUR)
    assert bursts(seed, runs_of(DAY), (outage, 30_000)) == [near(outage)]


@pytest.mark.parametrize("seed", range(10))
def test_office_hours_are_no_job_that_could_explain_a_burst_in_them(seed):
    days = [((day * DAY + 9 * HOUR, day * DAY + 15 * HOUR), 60) for day in range(30)]
    times = stream(seed, 200, *days, (days[20][0], 120))
    assert significant(detected(scored(times))) == [near(days[20][0], 6 * HOUR)]


@SEEDS
def test_on_wall_time_every_run_is_a_burst(seed):
    assert len(bursts(seed, runs_of(DAY), baseline=Baseline.UNIFORM)) == 30


@SEEDS
@pytest.mark.parametrize("day", [15, 29])
def test_a_job_that_moves_with_the_clocks_stays_normal(seed, day):
    runs = runs_of(DAY)[:day] + runs_of(DAY, HOUR + 17 * MINUTE)[day:]
    assert bursts(seed, runs) == []


@SEEDS
def test_a_job_on_weekdays_that_starts_a_few_minutes_late_stays_normal(seed):
    delays = np.random.default_rng(seed).integers(10 * MINUTE, size=30)
    runs = [np.add(run, delay) for run, delay in zip(runs_of(DAY), delays, strict=True)]
    assert bursts(seed, [run for day, run in enumerate(runs) if day % 7 < 5]) == []


@SEEDS
def test_an_incident_an_hour_after_the_job_is_not_taken_for_it(seed):
    incident = tuple(np.add(runs_of(DAY)[20], HOUR))
    assert bursts(seed, runs_of(DAY), (incident, 40)) == [near(incident, 30 * MINUTE)]


@SEEDS
def test_a_job_whose_lines_are_the_best_hits_is_normal_at_every_threshold(seed):
    times = stream(seed, 3000, *((run, 30) for run in runs_of(DAY)))
    scores = np.append(np.ones(3000), np.random.default_rng(seed).uniform(5, 9, 900))
    detection = detected(scored(times, scores, words=2), copies=Copies.ALL)
    assert len(detection.thresholds) > 5
    assert significant(detection) == []


@pytest.mark.parametrize("length", [HOUR // 2, 3 * HOUR, 9 * DAY])
def test_the_slowest_baseline_expects_no_more_even_past_the_ends_of_the_span(length):
    random = np.random.default_rng(0)
    starts, ends = np.sort(random.uniform(-0.1 * length, 1.1 * length, (2, 5000)), axis=0)
    passed = np.append(0, random.uniform(1, 2, 99).cumsum())
    baseline = _Baseline(Clock(np.linspace(0, length, 100), passed / passed[-1]), 1000)
    least, expected = baseline.slowest().expected(starts, ends), baseline.expected(starts, ends)
    assert (expected / 2 <= least).all()
    assert (least <= expected * 1.001).all()
