"""How surprising a period's hits are, allowing for every period and rung that could be tried.

With no burst, a rung's k hits fall independently and uniformly on the clock. The chance that some
window of share f holds s of them is close to (s / f - k) times the binomial probability of s
(Wallenstein and Neff's approximation for scan statistics). Each size s and each rung gets a part
of the error rate, and the parts add up to 1. So no simulation is needed at run time.
"""

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.tuning import T

FEWEST_HITS = 3


def log_likelihood_ratio(hits: Floats, total: Floats, share: Floats) -> Floats:
    """Of `hits` out of `total` against the binomial rate `share`; 0 where there are fewer."""
    others = total - hits
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = hits * np.log(hits / (total * share))
        outside = np.where(others > 0, others * np.log(others / (total * (1 - share))), 0)
    return np.where(hits > total * share, inside + outside, 0.0)


def padded(share: Floats, total: Floats) -> Floats:
    """Widen a period a little, since documents on one subject often come in twos and threes."""
    return np.minimum(share + (np.minimum(T.pad_share * total, T.pad_hits) + T.pad_min) / total, 1)


def surprise(hits: Floats, total: Floats, share: Floats, dispersion: float = 1.0) -> Floats:
    """-ln of the chance that a rung with no burst has as unlikely a period. May be negative."""
    share = padded(share, total)
    # A rise this small is no burst however many hits prove it, so test against the raised rate.
    share = share * T.tolerance / (1 + share * (T.tolerance - 1))
    ratio = log_likelihood_ratio(hits, total, share) / dispersion
    with np.errstate(divide="ignore", invalid="ignore"):
        windows = np.maximum(hits / share - total, 1)
        spread = np.sqrt(2 * np.pi * hits * (1 - hits / total) + 1)
        sizes = hits**T.size_power * np.log(total)
        value = ratio - np.log(windows / spread * sizes * T.overlap)
    return np.where((ratio > 0) & (hits >= FEWEST_HITS), value, -np.inf)


def p_value(surprise: float) -> float:
    """Never 0, which a reader would take for a missing value."""
    return max(float(-np.expm1(-np.exp(min(-surprise, 700)))), 1e-300)


def dispersion(counts: Floats) -> float:
    """How many times more equal windows of a stream vary than chance explains; at least 1.

    The busiest windows are cut down, since they may be bursts themselves.
    """
    if len(counts) < T.disp_min_windows or not counts.any():
        return 1.0
    kept = np.minimum(
        counts,
        np.quantile(counts, T.disp_q, method="lower") + T.disp_slack * np.sqrt(counts.mean()),
    )
    if not kept.any():
        return 1.0
    estimate = kept.var(ddof=1) / kept.mean()
    return max(1.0, float(estimate) / (1 + T.disp_se * np.sqrt(2 / len(counts))))
