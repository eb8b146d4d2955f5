"""The null model of the test: the clock and the hits that remain once bursts are cut out."""

from collections.abc import Sequence

import numpy as np

from burstline.model.arrays import Floats, running_total
from burstline.model.clock import Clock
from burstline.model.significance import dispersion
from burstline.model.thresholds import Threshold

Period = tuple[float, float]  # The end is exclusive.

_WANTED_WINDOWS, _MOST_WINDOWS = 16, 2000
_LEAST_WINDOW_HITS = 2
_NOTHING_LEFT = 1e-9


class Background:
    """The stream outside the periods `cut_out`. `share` is the part of the clock that remains."""

    def __init__(self, clock: Clock, cut_out: Sequence[Period]) -> None:
        self.clock = clock
        self._periods = _union(cut_out)
        self._shares = _union(list(zip(*clock.covering(*self._periods.T), strict=True)))
        self.share = max(1 - float(np.diff(self._shares).sum()), _NOTHING_LEFT)

    def without(self, period: Period) -> "Background":
        return Background(self.clock, [*map(tuple, self._periods), period])

    def total(self, threshold: Threshold) -> float:
        return threshold.total - float(np.diff(threshold.before(self._periods)).sum())

    def rate(self, threshold: Threshold) -> float:
        """Hits per whole clock, at the remaining hits' rate. Never 0, so ratios are finite."""
        if self.share == _NOTHING_LEFT:
            return threshold.total
        return min(max(self.total(threshold), 1.0) / self.share, threshold.total)

    def hits(self, threshold: Threshold, starts: Floats, ends: Floats) -> Floats:
        """The hits of each period, not counting those that are cut out."""
        cuts = threshold.before(self._periods)
        lower, upper = (_without_cuts(threshold.before(times), cuts) for times in (starts, ends))
        return upper - lower

    def shares(self, starts: Floats, ends: Floats) -> Floats:
        """Each period's share of the remaining clock."""
        lower, upper = (_without_cuts(s, self._shares) for s in self.clock.covering(starts, ends))
        return (upper - lower) / self.share

    def dispersion(self, threshold: Threshold, share: float) -> float:
        """The overdispersion of the remaining hits, in windows about as long as `share`."""
        most = min(self.total(threshold) / _LEAST_WINDOW_HITS, len(threshold.cells) / 2)
        windows = int(min(max(1 / max(share, _NOTHING_LEFT), _WANTED_WINDOWS), most, _MOST_WINDOWS))
        edges = np.linspace(0, self.share, windows + 1)
        # Put the cuts back, to find the windows' edges on the whole clock.
        cut_at = _without_cuts(self._shares[:, 0], self._shares)
        edges += running_total(np.diff(self._shares)[:, 0])[np.searchsorted(cut_at, edges)]
        passed = threshold.spread_before(self.clock.time_at(edges))
        return dispersion(np.diff(_without_cuts(passed, threshold.before(self._periods))))


def _union(periods: Sequence[Period]) -> Floats:
    """Sorted, disjoint rows of (from, to)."""
    merged: list[Period] = []
    for start, end in sorted(periods):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return np.array(merged, np.float64).reshape(-1, 2)


def _without_cuts(values: Floats, cuts: Floats) -> Floats:
    """Positions on a line from which the sorted, disjoint (from, to) rows of `cuts` are removed."""
    if not len(cuts):
        return values
    removed = np.repeat(running_total(cuts[:, 1] - cuts[:, 0]), 2)[1:-1]
    return np.asarray(values - np.interp(values, cuts.ravel(), removed))
