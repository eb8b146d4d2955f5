"""The scan test, against known values and a simulation."""

import math
from dataclasses import replace

import numpy as np
import pytest

from burstline.model.settings import DEFAULTS
from burstline.model.significance import (
    USUAL_BAR,
    crowd_discount,
    evidence,
    log_likelihood_ratio,
    may_exceed,
    overdispersion,
    p_value,
    threshold_penalties,
)
from tests.support.arrays import threshold_of


def surprise(hits, total, share, *clumping):
    return float(evidence(*np.array([hits, total, share], float), DEFAULTS, *clumping))


@pytest.mark.parametrize(("hits", "total", "share"), [(8, 20, 0.1), (3, 1000, 1e-4), (5, 5, 0.3)])
def test_the_ratio_is_that_of_two_binomial_likelihoods(hits, total, share):
    def likelihood(rate):
        return rate**hits * (1 - rate) ** (total - hits)

    expected = math.log(likelihood(hits / total) / likelihood(share))
    assert log_likelihood_ratio(*np.array([hits, total, share])) == pytest.approx(expected)


def test_a_lull_is_no_evidence():
    assert log_likelihood_ratio(np.array([0.0, 4, 10]), 100, 0.1).tolist() == [0, 0, 0]


def test_two_hits_are_never_a_burst_and_three_can_be():
    assert p_value(surprise(2, 10, 1e-9)) == 1
    assert p_value(surprise(3, 5, 1e-9)) < 0.05


def test_a_slight_rise_is_no_burst_however_many_hits_prove_it():
    assert p_value(surprise(125_000, 1_000_000, 0.1)) > 0.2
    assert p_value(surprise(200_000, 1_000_000, 0.1)) < 1e-6


def test_more_hits_a_shorter_period_and_less_clumping_each_add_evidence():
    usual = surprise(20, 200, 0.02, 2)
    assert math.isfinite(usual)
    assert usual < min(
        surprise(21, 200, 0.02, 2), surprise(20, 200, 0.01, 2), surprise(20, 200, 0.02, 1)
    )


@pytest.mark.parametrize("total", [30, 100])
def test_the_best_window_of_uniform_hits_passes_rarely_but_not_never(total):
    times = np.sort(np.random.default_rng(total).random((1000, total)))
    best = np.max(
        [
            evidence(
                np.float64(size), total, times[:, size - 1 :] - times[:, : 1 - size], DEFAULTS
            ).max(1)
            for size in range(3, total // 2)
        ],
        axis=0,
    )
    passed = np.mean([p_value(value) <= 0.05 for value in best])
    assert 0.01 <= passed <= 0.05


def test_a_p_value_is_the_poisson_chance_of_at_least_one_such_period():
    assert p_value(0) == pytest.approx(1 - 1 / math.e)
    assert p_value(math.log(1e6)) == pytest.approx(1e-6, rel=1e-5)
    assert p_value(-math.inf) == 1
    assert 0 < p_value(1e6) < 1e-200


def test_thresholds_share_one_error_rate_and_the_best_hits_get_it_only_if_they_are_better():
    def parts(*relevance):
        sizes = zip((5, 50, 500), relevance, strict=True)
        return np.exp(-threshold_penalties([threshold_of(range(n), r) for n, r in sizes], DEFAULTS))

    distinct, alike = parts(1, 0.5, 0.1), parts(1, 0.98, 0.95)
    assert (distinct.sum(), alike.sum()) == pytest.approx((1, 1))
    assert (distinct.argmax(), alike.argmax()) == (0, 2)


@pytest.mark.parametrize("clump", [1, 2, 4])
def test_dispersion_is_the_size_of_the_clumps(clump):
    counts = clump * np.random.default_rng(clump).poisson(30, 2000).astype(float)
    assert 1 + overdispersion(counts, DEFAULTS) == pytest.approx(clump, rel=0.1)


def test_dispersion_ignores_a_burst_and_needs_enough_windows():
    assert overdispersion(np.array([10.0] * 30 + [500]), DEFAULTS) == 0
    assert overdispersion(np.array([0.0, 40] * 3), DEFAULTS) == 0
    assert overdispersion(np.array([0.0, 40] * 10), DEFAULTS) > 10


def test_only_a_crowd_that_reaches_up_from_chance_raises_the_bar():
    def passing(peaks):
        peaks = np.sort(peaks)[::-1]
        return np.count_nonzero(peaks * crowd_discount(peaks, 0, DEFAULTS) >= USUAL_BAR)

    chance = -np.log(np.arange(1, 200))
    assert passing([*chance, *np.linspace(100, 200, 50)]) == 50
    assert 1 <= passing(1000 / np.arange(1, 2000)) <= 5


@pytest.mark.parametrize("least", [-np.inf, -1.0, 0.5, USUAL_BAR, 30.0])
def test_the_screen_keeps_all_that_would_pass_and_drops_some_rises(least):
    random, size = np.random.default_rng(0), 50_000
    totals = np.ceil(10 ** random.uniform(0.5, 6, size))
    shares = np.append(10 ** random.uniform(-6, 0, size // 2), random.random(size // 2))
    spreads = random.uniform(-1, 12, size) * np.sqrt(totals * shares * (1 - shares) + 0.1)
    hits = np.rint(totals * shares + spreads).clip(0, totals)
    unpadded = replace(DEFAULTS, drift=0, padding_hits=0)  # Where the evidence is highest.
    passes = evidence(hits, totals, shares, unpadded) > least
    kept = may_exceed(np.full(size, least), hits, totals, shares, unpadded)
    assert passes.sum() > 1000
    assert kept[passes].all()
    assert (~kept & (hits > totals * shares)).any() == (least > 0)
