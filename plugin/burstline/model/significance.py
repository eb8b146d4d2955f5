"""The scan statistic: a period's p-value, corrected for every period and threshold tried.

With no burst, a threshold's k hits fall independently and uniformly on the clock. The chance that
some window of share f holds s of them is close to (s / f - k) times the binomial probability of s:
the leading term of the scan statistic's tail. Each size s and each threshold gets a part of the
error rate, so nothing is simulated at run time. benchmarks/scoreboard/null.py checks the outcome.
"""

from collections.abc import Sequence

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.thresholds import Threshold

FEWEST_HITS = 3

# Documents on one subject often come in twos and threes, so every period is widened a little.
_PADDING_SHARE = 0.005
_MOST_PADDING_HITS = 2.0
_LEAST_PADDING_HITS = 0.07
# A slight rise is no burst however many hits prove it, so the test is against a raised rate.
_TOLERATED_RISE = 0.25
_HITS_FOR_FULL_TOLERANCE = 40
# Windows of neighbouring sizes mostly hold the same hits. These were fitted on simulated streams.
_SIZES_FACTOR, _SIZES_POWER = 0.72, 0.3
_SMALL_LONE_THRESHOLD = 20

_LEAST_PART_FOR_ALL_HITS = 0.01
_UNUSED_PART_FOR_ALL_HITS = 0.3
_FULL_CONTRAST, _CONTRAST_POWER = 0.75, 6

_FEWEST_WINDOWS = 8
_OUTLIER_SPREADS = 4


def log_likelihood_ratio(hits: Floats, total: Floats, share: Floats) -> Floats:
    """Of `hits` out of `total` against the binomial rate `share`; 0 where there are fewer."""
    others = total - hits
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = hits * np.log(hits / (total * share))
        outside = np.where(others > 0, others * np.log(others / (total * (1 - share))), 0)
        return np.where(hits > total * share, inside + outside, 0.0)


def neg_log_p(hits: Floats, total: Floats, share: Floats, dispersion: float = 1.0) -> Floats:
    """-ln of the expected number of periods as extreme, if there is no burst. May be negative."""
    padding = np.minimum(_PADDING_SHARE, _MOST_PADDING_HITS / total) + _LEAST_PADDING_HITS / total
    share = np.minimum(share + padding, 1)
    tolerance = 1 + _TOLERATED_RISE * np.minimum(hits / _HITS_FOR_FULL_TOLERANCE, 1)
    share = share * tolerance / (1 + share * (tolerance - 1))
    ratio = log_likelihood_ratio(hits, total, share) / dispersion
    with np.errstate(divide="ignore", invalid="ignore"):
        windows = np.maximum(hits / share - total, 1)
        spread = np.sqrt(2 * np.pi * hits * (1 - hits / total) + 1)
        sizes = _SIZES_FACTOR * hits**_SIZES_POWER
        value = ratio - np.log(windows / spread * sizes)
    return np.where((ratio > 0) & (hits >= FEWEST_HITS), value, -np.inf)


def threshold_penalties(thresholds: Sequence[Threshold]) -> Floats:
    """-ln of each threshold's part of the error rate, as in a weighted Bonferroni correction.

    Most goes to the high thresholds, whose few hits give the least power, but only as far as those
    hits are more relevant than the rest: the best ten hits of a common word are much like any ten.
    """
    if len(thresholds) == 1:  # The fitted constants assume several correlated thresholds.
        return np.log1p([_SMALL_LONE_THRESHOLD / max(thresholds[0].total, 1)])
    parts = 1 / np.array([threshold.total for threshold in thresholds])
    parts[-1] = max(parts[-1], _LEAST_PART_FOR_ALL_HITS * parts.sum())
    relevance = np.array([threshold.relevance for threshold in thresholds])
    contrast = ((1 - relevance[-1] / relevance) / _FULL_CONTRAST).clip(0.05, 1)
    contrast[-1] = 1
    parts *= contrast**_CONTRAST_POWER / parts.sum()
    parts[-1] += _UNUSED_PART_FOR_ALL_HITS * (1 - parts.sum())
    return np.asarray(-np.log(parts))


def p_value(neg_log_p: float) -> float:
    """The chance of at least one such period. Never 0, which would look like a missing value."""
    return max(float(-np.expm1(-np.exp(min(-neg_log_p, 700)))), 1e-300)


def dispersion(counts: Floats) -> float:
    """Overdispersion: the variance-to-mean ratio of counts in equal windows, and at least 1."""
    if len(counts) < _FEWEST_WINDOWS:
        return 1.0
    middle = np.median(counts)
    spread = max(1.48 * np.median(abs(counts - middle)), np.sqrt(middle + 1))
    usual = counts[counts <= middle + _OUTLIER_SPREADS * spread]  # Outliers may be bursts.
    if not usual.any():
        return 1.0
    noise = 1 + np.sqrt(2 / len(usual)) / 4  # A quarter of the estimate's standard error.
    return max(1.0, float(usual.var(ddof=1) / usual.mean() / noise))
