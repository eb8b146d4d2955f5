"""How surprising a period's hits are, allowing for every period and rung that could be tried.

With no burst, a rung's k hits fall independently and uniformly on the clock. The chance that some
window of share f holds s of them is close to (s / f - k) times the binomial probability of s: the
leading term of the scan statistic's tail. Each size s and each rung gets a part of the error
rate, so nothing is simulated at run time. benchmarks/calibration.py checks the outcome.
"""

from collections.abc import Sequence

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.ladder import Rung
from burstline.model.tuning import T

FEWEST_HITS = 3


def log_likelihood_ratio(hits: Floats, total: Floats, share: Floats) -> Floats:
    """Of `hits` out of `total` against the binomial rate `share`; 0 where there are fewer."""
    others = total - hits
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = hits * np.log(hits / (total * share))
        outside = np.where(others > 0, others * np.log(others / (total * (1 - share))), 0)
        return np.where(hits > total * share, inside + outside, 0.0)


def surprise(hits: Floats, total: Floats, share: Floats, dispersion: float = 1.0) -> Floats:
    """-ln of how many as unlikely periods a rung with no burst has. May be negative."""
    padding = np.minimum(T.pad_share, T.pad_hits / total) + T.pad_min / total
    share = np.minimum(share + padding, 1)
    # A slight rise is no burst however many hits prove it, so test against a raised rate.
    tolerance = 1 + T.tolerance * np.minimum(hits / T.tol_hits, 1)
    share = share * tolerance / (1 + share * (tolerance - 1))
    ratio = log_likelihood_ratio(hits, total, share) / dispersion
    with np.errstate(divide="ignore", invalid="ignore"):
        windows = np.maximum(hits / share - total, 1)
        spread = np.sqrt(2 * np.pi * hits * (1 - hits / total) + 1)
        sizes = T.overlap * hits**T.size_power * (1 + (T.small / hits) ** 4)
        value = ratio - np.log(windows / spread * sizes)
    return np.where((ratio > 0) & (hits >= FEWEST_HITS), value, -np.inf)


def rung_penalties(rungs: Sequence[Rung]) -> Floats:
    """-ln of each rung's part of the error rate.

    Most goes to the high rungs, which have no evidence to spare, but only as far as their hits are
    better than the rest: the best ten hits of a common word are much like any ten.
    """
    parts = np.array([rung.total for rung in rungs]) ** -T.rung_power
    parts[-1] = max(parts[-1], T.last_part * parts.sum())
    relevance = np.array([rung.relevance for rung in rungs])
    contrast = ((1 - relevance[-1] / relevance) / T.full_contrast).clip(0.05, 1)
    contrast[-1] = 1
    return np.asarray(-np.log(parts / parts.sum() * contrast**T.contrast_power))


def p_value(surprise: float) -> float:
    """Never 0, which a reader would take for a missing value."""
    return max(float(-np.expm1(-np.exp(min(-surprise, 700)))), 1e-300)


def dispersion(counts: Floats) -> float:
    """How many times more the counts of equal windows vary than chance explains; at least 1."""
    if len(counts) < T.disp_min_windows:
        return 1.0
    middle = np.median(counts)
    spread = max(1.48 * np.median(abs(counts - middle)), np.sqrt(middle + 1))
    usual = counts[counts <= middle + T.disp_sigma * spread]  # The others may be bursts themselves.
    if not usual.any():
        return 1.0
    noise = 1 + T.disp_se * np.sqrt(2 / len(usual))
    return max(1.0, float(usual.var(ddof=1) / usual.mean() / noise))
