"""The scan statistic: a period's evidence, allowing for every period and threshold tried.

With no burst, a threshold's k hits fall independently and uniformly on the clock. The chance that
some window of share f holds s of them is close to (s / f - k) times the binomial probability of s:
the leading term of the scan statistic's tail. Evidence is -ln of that, so nothing is simulated at
run time. The scoreboard checks the outcome on streams with no burst.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.arrays import Flags, Floats, median
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import SECOND_MS

FEWEST_HITS = 3  # In a burst.
FEWEST_WINDOWS = 16  # To measure a variance in.
CLEAR_ODDS = 100  # For one rate over another, as when a burst is said to be over.
_MAD_TO_SD = 1.48


def log_likelihood_ratio(hits: Floats, total: Floats | float, share: Floats) -> Floats:
    """Of `hits` out of `total` against the binomial rate `share`; 0 where there are fewer."""
    others, expected = total - hits, total * share
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = hits * np.log(hits / expected)
        outside = np.where(others > 1e-9, others * np.log(others / (total * (1 - share))), 0.0)
        return np.where(hits > expected, inside + outside, 0.0)


def padded(share: Floats, total: Floats | float, settings: Settings) -> Floats:
    padding = np.minimum(settings.padding_share, settings.padding_hits / total)
    if settings.singly_share < 1:
        padding = np.minimum(padding, np.maximum(settings.singly_share, share))
    return np.asarray(np.minimum(share + padding, 1))


def padded_less(settings: Settings, span: tuple[float, float]) -> Settings:
    """The settings for hits that come singly."""
    return replace(settings, singly_share=settings.singly_s * SECOND_MS / (span[1] - span[0]))


def evidence(
    hits: Floats,
    total: Floats | float,
    share: Floats,
    settings: Settings,
    dispersion: Floats | float = 1.0,
) -> Floats:
    """-ln of the expected number of periods as extreme, if there is no burst. May be negative."""
    share = padded(share, total, settings)
    # A slight rise is no burst however many hits prove it, as any real rate drifts. Over
    # much of the span, some of the drift averages out.
    drifting = settings.drift and settings.drift**2 * total * share * (1 - share) ** 2
    variance = np.maximum(dispersion, 1 + drifting)
    ratio = log_likelihood_ratio(hits, total, share) / variance
    with np.errstate(divide="ignore", invalid="ignore"):
        windows = hits / share - total
        spread = np.sqrt(2 * np.pi * hits * (1 - hits / total) + 1)
        tries = settings.lengths * np.maximum(windows / spread / np.sqrt(variance), 1)
    value = ratio - np.log(tries)
    return np.where((ratio > 0) & (hits >= FEWEST_HITS), value, -np.inf)


def may_exceed(
    least: Floats, hits: Floats, total: Floats, share: Floats, settings: Settings
) -> Flags:
    """False only where the evidence cannot. It needs no logarithm, so it makes a quick screen.

    The log-likelihood ratio is at most half of chi-squared, taken with the smaller of the variances
    at the expected share and at the observed one.
    """
    excess = hits - total * share
    variance = np.minimum(total * share * (1 - share), hits * (1 - hits / total))
    least_ratio = np.maximum(least + math.log(settings.lengths), 0)
    return np.asarray((excess > 0) & (excess**2 >= 2 * variance * least_ratio))


def deficit_ratio(hits: Floats, expected: Floats, drift: float) -> Floats:
    """The log-likelihood ratio of too few hits: Poisson, or with drift negative binomial."""
    size = 1 / max(drift, 1e-4) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        own = np.where(hits > 0, hits * np.log(hits / expected), 0)
    ratio = own + (hits + size) * np.log1p((expected - hits) / (hits + size))
    return np.where(hits < expected, ratio, 0.0)


def deficit_evidence(
    hits: Floats, expected: Floats, total: float, drift: float, settings: Settings
) -> Floats:
    """As `evidence`, for a drop. For a silence it is that of the longest of `total` gaps."""
    ratio = deficit_ratio(hits, expected, drift)
    with np.errstate(divide="ignore", invalid="ignore"):
        windows = total * (1 - hits / expected)
        spread = np.sqrt((2 * np.pi * hits + 1) * (1 + drift**2 * expected))
        value = ratio - np.log(settings.lengths * np.maximum(windows / spread, 1))
    return np.where(ratio > 0, value, -np.inf)


def p_value(evidence: float) -> float:
    """The chance of at least one such period. Never 0, which would look like a missing value."""
    return max(float(-np.expm1(-np.exp(min(-evidence, 700)))), 1e-300)


def p_values_of(evidences: Floats) -> Floats:
    return np.array([p_value(value) for value in evidences.tolist()])


def adjusted(p_values: Floats, tests: int | None = None) -> Floats:
    """Benjamini-Hochberg: for each test, the least false discovery rate at which it passes.

    `tests` is how many were made, if the p-values are only the smallest.
    """
    order = np.argsort(-p_values)
    factors = np.maximum((tests or len(order)) / np.arange(len(order), 0, -1), 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(p_values[order] * factors)
    return q_values.clip(max=1)


def bar(alpha: float) -> float:
    """The evidence whose p-value is `alpha`."""
    return -math.log(-math.log1p(-alpha)) if alpha < 1 else -math.inf


USUAL_BAR = bar(DEFAULT_ALPHA)


def threshold_penalties(thresholds: Sequence[Threshold], settings: Settings) -> Floats:
    """-ln of each threshold's part of the error rate, as in a weighted Bonferroni correction.

    Most goes to the high thresholds, whose few hits give the least power, but only as far as those
    hits are better than the rest. What they leave goes to all hits.
    """
    parts = np.array([1 / threshold.total for threshold in thresholds])
    relevance = np.array([threshold.relevance for threshold in thresholds])
    parts *= (1 - settings.contrast * relevance[-1] / relevance).clip(0) / parts.sum()
    parts[-1] = 1 - parts.sum()
    return np.asarray(-np.log(parts.clip(1e-9)))


def without_outliers(counts: Floats, settings: Settings) -> Floats:
    """Of counts in equal windows, those that are not high enough to be bursts."""
    middle = median(counts)
    spread = max(_MAD_TO_SD * median(abs(counts - middle)), math.sqrt(middle + 1))
    return np.asarray(counts[counts <= middle + settings.outlier_spreads * spread])


def overdispersion(counts: Floats, settings: Settings, doubt: float = 0.0) -> float:
    """By how much the variance-to-mean ratio of counts in equal windows exceeds 1.

    `doubt` is how many of its standard errors to take off.
    """
    usual = without_outliers(counts, settings)
    if 2 * len(usual) < FEWEST_WINDOWS or not (mean := usual.sum() / len(usual)):
        return 0.0
    deviations = usual - mean
    by_chance = 1 + doubt * math.sqrt(2 / (len(usual) - 1))
    return max(float(deviations @ deviations / (len(usual) - 1) / mean) - by_chance, 0.0)


def crowd_discount(peaks: Floats, penalty: float, settings: Settings) -> float:
    """What evidence is multiplied by where spikes of every size are common, as in tweets.

    `peaks` holds the evidence of disjoint periods, highest first. By chance the k-th would have
    -ln k. While the k-th of those that fail has more, the bar rises. Bursts that stand clear of
    the crowd never raise it, however many they are.
    """
    usual = raised = USUAL_BAR + penalty
    while len(failed := peaks[peaks < raised]) >= settings.crowd:
        excess = failed[settings.crowd - 1] + math.log(settings.crowd)
        if usual + settings.crowd_margin * excess <= raised:
            break
        raised = usual + settings.crowd_margin * excess
    return usual / raised
