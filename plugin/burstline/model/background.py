"""The null model of the test: a threshold's hits on its clock, once bursts are cut out."""

import math
from collections.abc import Sequence

import numpy as np

from burstline.model.arrays import Floats, running_total
from burstline.model.candidates import Candidates
from burstline.model.clock import Clock, Period, lengths_of, total_length, union, without_cuts
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_WINDOWS, evidence, overdispersion, without_outliers
from burstline.model.thresholds import Threshold

MOST_WINDOWS = 2000
_NOTHING_LEFT = 1e-9


def robust_rate(
    threshold: Threshold, clock: Clock, settings: Settings, unseen: Sequence[Period] = ()
) -> float:
    """Hits per whole clock before any burst is known, leaving out windows that may hold one."""
    seen = Background(threshold, clock, unseen)
    counts = without_outliers(seen.window_counts(FEWEST_WINDOWS), settings)
    return max(float(counts.mean()) * FEWEST_WINDOWS / seen.share, 1.0)


class Background:
    """`total` hits remain outside the periods `cut_out`, in this `share` of the clock."""

    def __init__(self, threshold: Threshold, clock: Clock, cut_out: Sequence[Period] = ()) -> None:
        self.threshold, self.clock, self._cut_out = threshold, clock, cut_out
        periods = union(cut_out)
        self._hits = threshold.before(periods)
        lower, upper = clock.covering(periods[:, 0], periods[:, 1])
        self._shares = union(list(zip(lower.tolist(), upper.tolist(), strict=True)))
        self.share = max(1 - total_length(self._shares), _NOTHING_LEFT)
        self.total = max(threshold.total - total_length(self._hits), 1.0)

    def without(self, period: Period) -> "Background":
        return Background(self.threshold, self.clock, [*self._cut_out, period])

    @property
    def rate(self) -> float:
        """Hits per whole clock, at the remaining hits' rate. Never 0, so ratios are finite."""
        return min(self.total / self.share, self.threshold.total)

    def state(self, beta: float) -> int:
        """The decoder's state for this rate: 0 or below, since its mean rate includes bursts."""
        return round(math.log(self.rate / self.threshold.total, beta))

    def counts(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """The hits of periods that lie outside the cuts, and their shares of what remains."""
        lower, upper = self.clock.covering(starts, ends)
        hits = self.threshold.before(ends) - self.threshold.before(starts)
        return hits, (upper - lower) / self.share

    def evidence(
        self, periods: Candidates, settings: Settings, dispersion: Floats | float = 1.0
    ) -> Floats:
        hits, shares = self.counts(periods.start, periods.end)
        return evidence(hits, self.total, shares, settings, dispersion)

    def overdispersion(self, period: Period, settings: Settings, doubt: float = 0.0) -> float:
        """The allowance for how the other hits clump, in windows about as long as the period."""
        share = max(self.counts(*np.array(period)[:, None])[1][0], _NOTHING_LEFT)
        guard = settings.lull * (period[1] - period[0])  # Its own shoulders are no clumping.
        rest = self.without((period[0] - guard, period[1] + guard))
        most = min(rest.total, len(self.threshold.cells), MOST_WINDOWS)
        counts = rest.window_counts(int(min(max(1 / share, FEWEST_WINDOWS), most)))
        return settings.tail_weight * overdispersion(counts, settings, doubt)

    def window_counts(self, windows: int) -> Floats:
        """The remaining hits, in windows of equal shares."""
        edges = np.arange(windows + 1.0) * (self.share / windows)
        edges[-1] = self.share
        if len(self._shares):  # Put the cuts back, to find the windows' edges on the whole clock.
            removed = running_total(lengths_of(self._shares))
            edges += removed[(self._shares[:, 0] - removed[:-1]).searchsorted(edges)]
        passed = self.threshold.spread_before(self.clock.time_at(edges))
        left = without_cuts(passed, self._hits)
        return left[1:] - left[:-1]
