"""What burstline is compared with: a weighted scan, Kleinberg's model and PELT."""

import numpy as np
import ruptures

from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.series import kleinberg

SCAN, KLEINBERG, PELT = "scan", "Kleinberg", "PELT"
SCAN_POWER = 4
_PELT_PENALTY = 3  # Times the noise variance and ln n: the modified BIC.
_PELT_HEIGHT = 2  # Times the median level.
_SIGMA_PER_MEDIAN_STEP = 1.4826 / np.sqrt(2)


def scan(weights: Floats, volume: Ints, starts_ms: Ints, width_ms: int) -> Span | None:
    """The run of bins with the highest likelihood ratio for a raised share. There is no test."""
    held = np.flatnonzero(weights)  # An empty bin at either end only lowers the ratio.
    if not len(held):
        return None
    mass, clock = (running_total(each) / each.sum() for each in (weights, volume))
    seen = mass[held + 1] - mass[held, None]
    due = clock[held + 1] - clock[held, None]
    first, last = np.nonzero((due > 0) & (seen > due + 1e-12))
    if not len(first):
        return None
    seen, due = seen[first, last], due[first, last]
    rest = np.maximum(1 - seen, 1e-300)
    best = np.argmax(seen * np.log(seen / due) + rest * np.log(rest / (1 - due)))
    return Span(int(starts_ms[held[first[best]]]), int(starts_ms[held[last[best]]]) + width_ms)


def kleinberg_bursts(times_ms: Ints) -> list[Span]:
    """At beta 2 and gamma 1. Only the outermost count, or each level would be a false alarm."""
    rows = kleinberg(times_ms, beta=2.0, gamma=1.0)
    return [Span(start, end + 1) for level, start, end in rows if level == 2]


def pelt_bursts(counts: Floats | Ints, starts_ms: Ints, width_ms: int) -> list[Span]:
    """Runs of segments at over twice the median level, the one with most excess first.

    The cost is least squares on Anscombe's root, which gives Poisson counts a variance of 1. Where
    neighbouring bins differ by more than that, the penalty grows with them.
    """
    roots = 2 * np.sqrt(counts + 3 / 8)
    sigma = max(1.0, _SIGMA_PER_MEDIAN_STEP * np.median(np.abs(np.diff(roots))))
    penalty = _PELT_PENALTY * sigma**2 * np.log(len(counts))
    # With a linear kernel this is `ruptures.Pelt(model="l2", jump=1)`, compiled.
    edges = np.array([0, *ruptures.KernelCPD("linear", min_size=1).fit_predict(roots, pen=penalty)])
    lengths = np.diff(edges)
    levels = np.repeat(np.add.reduceat(counts, edges[:-1]) / lengths, lengths)
    usual = np.median(levels)
    is_high = np.concatenate(([False], levels > _PELT_HEIGHT * usual, [False]))
    runs = np.flatnonzero(np.diff(is_high)).reshape(-1, 2).tolist()
    runs.sort(key=lambda run: -(levels[run[0] : run[1]] - usual).sum())
    return [Span(int(starts_ms[first]), int(starts_ms[end - 1]) + width_ms) for first, end in runs]
