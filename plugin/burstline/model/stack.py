"""The cells of all thresholds, end to end, so that their candidates can be tested at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.candidates import Candidates
from burstline.model.scans import Scan


class CellRanges(NamedTuple):
    """Candidate i holds the cells of a `CellStack` from first[i] to just before beyond[i]."""

    first: Ints
    beyond: Ints
    state: Ints

    @classmethod
    def joined(cls, parts: Sequence["CellRanges"]) -> "CellRanges":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: Flags | Ints) -> "CellRanges":
        return CellRanges(self.first[kept], self.beyond[kept], self.state[kept])

    def within(self, stretches: Ints) -> "CellRanges":
        """Their pieces in these sorted, disjoint rows of (first, beyond), none of them empty."""
        opens, closes = stretches.T
        earliest = closes.searchsorted(self.first, side="right")
        pieces = opens.searchsorted(self.beyond) - earliest
        first, beyond, state = (column.repeat(pieces) for column in self)
        lying_in = np.arange(len(first)) + (earliest - pieces.cumsum() + pieces).repeat(pieces)
        first, beyond = np.maximum(first, opens[lying_in]), np.minimum(beyond, closes[lying_in])
        return CellRanges(first, beyond, state)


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

    def ranges(self, number: int, candidates: Candidates) -> CellRanges:
        cells, offset = self._cells[number], self._offsets[number]
        first = cells.start.searchsorted(candidates.start)
        beyond = cells.end.searchsorted(candidates.end, side="right")
        return CellRanges(first + offset, beyond + offset, candidates.state)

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
