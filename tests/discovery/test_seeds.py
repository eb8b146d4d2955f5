"""The screen of all terms at once."""

import numpy as np
import pytest

from burstline.discovery.seeds import is_steep, scan_windows, windows_of
from burstline.model.settings import DEFAULTS
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio


@pytest.mark.parametrize("slices", [1, 7, 64])
@pytest.mark.parametrize("size_spread", [1, 60])
def test_each_term_gets_the_first_of_its_best_runs(slices, size_spread):
    chance = np.random.default_rng(slices)
    rates = chance.exponential(1, (300, 1)) * chance.choice([0.3, 5], (300, slices), p=[0.9, 0.1])
    before = np.pad(chance.poisson(rates).cumsum(axis=1), ((0, 0), (1, 0)))
    before = before[before[:, -1] > 0]
    sizes = np.pad(chance.integers(100, 100 + size_spread, slices).cumsum(), (1, 0)).astype(float)
    first, beyond = windows_of(slices)
    shares = (sizes[beyond] - sizes[first]) / sizes[-1]
    hits, totals = (before[:, beyond] - before[:, first]).astype(float), before[:, -1:]
    counts = is_steep(hits, totals, shares, 2) & (hits >= FEWEST_HITS)
    counts &= shares <= DEFAULTS.longest_share
    ratios = np.where(counts, log_likelihood_ratio(hits, totals, shares), 0)

    scan = scan_windows(before, sizes, 2, DEFAULTS)

    assert scan.ratios == pytest.approx(ratios.max(axis=1))
    bursts, best = scan.ratios > 0, ratios.argmax(axis=1)
    assert bursts.any() == (slices > 1)
    assert np.array_equal(scan.first[bursts], first[best][bursts])
    assert np.array_equal(scan.beyond[bursts], beyond[best][bursts])
