"""The cells of all thresholds, end to end, so that their candidates can be tested at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from burstline.model.arrays import Floats, Ints
from burstline.model.candidates import Candidates, CellRanges
from burstline.model.scans import Scan


class CellStack:
    """A threshold is known by its number in `scans`."""

    def __init__(self, scans: Sequence[Scan]) -> None:
        self._cells = cells = [scan.threshold.cells for scan in scans]
        sizes = np.array(list(map(len, cells)))
        self._offsets = sizes.cumsum() - sizes
        self._numbers = np.arange(len(scans)).repeat(sizes)
        self._start = np.concatenate([own.start for own in cells])
        self._end = np.concatenate([own.end for own in cells])
        self._hits_before = np.concatenate([scan.threshold.totals[:-1] for scan in scans])
        self._hits_through = np.concatenate([scan.threshold.totals[1:] for scan in scans])
        self._lower, self._upper = np.concatenate([scan.covered for scan in scans], axis=1)

    def joined(self, by_number: Mapping[int, CellRanges]) -> CellRanges:
        """From ranges of each threshold's own cells."""
        return CellRanges.joined([it.shifted(self._offsets[n]) for n, it in by_number.items()])

    def stretches(self, cuts: Floats) -> Ints:
        """The runs of cells that start outside the sorted, disjoint rows of `cuts`."""
        edges = np.concatenate(([-np.inf], cuts.ravel(), [np.inf]))
        bounds = np.array([own.start.searchsorted(edges) for own in self._cells])
        rows: Ints = (bounds + self._offsets[:, None]).reshape(-1, 2)
        return rows[rows[:, 0] < rows[:, 1]]

    def numbers(self, ranges: CellRanges) -> Ints:
        return self._numbers[ranges.first]

    def periods(self, ranges: CellRanges) -> Candidates:
        return Candidates(self._start[ranges.first], self._end[ranges.beyond - 1], ranges.state)

    def counts(self, ranges: CellRanges) -> tuple[Floats, Floats]:
        """Their hits, and their shares of the clock."""
        first, last = ranges.first, ranges.beyond - 1
        hits = self._hits_through[last] - self._hits_before[first]
        return hits, self._upper[last] - self._lower[first]
