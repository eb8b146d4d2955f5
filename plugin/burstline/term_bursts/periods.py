"""A term's strongest period, and its strength."""

from typing import NamedTuple

import numpy as np

from burstline.discovery.seeds import is_steep, windows_of
from burstline.model.arrays import Floats, Ints
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio, padded
from burstline.term_bursts.counts import SLICES, Uses, UseTable
from burstline.term_bursts.settings import TermSettings

_FEWEST_DOCUMENTS = 2  # What one document dwells on, however long it is, is no burst.


class TermPeriod(NamedTuple):
    first: int  # A slice or a bucket,
    beyond: int  # and the one after its last.
    strength: float
    hits: int
    lift: float


class PeriodFinder:
    def __init__(self, table: UseTable, settings: TermSettings, core: Settings) -> None:
        self._table, self._settings, self._core = table, settings, core
        self._first, self._beyond = windows_of(len(table.timeline.slices))

    def in_slices(self, row: int) -> TermPeriod | None:
        table = self._table
        return self._best(table.uses.row(row), table.slice_sizes, self._first, self._beyond)

    def in_buckets(self, uses: Uses, rough: TermPeriod) -> TermPeriod | None:
        """Move each end of a run of slices to its best bucket in turn, until neither moves."""
        sizes, held = self._table.bucket_sizes, np.flatnonzero(np.diff(uses.hits))
        ends = first, beyond = tuple(self._table.timeline.edges[[rough.first, rough.beyond]])
        tried, best = set(), None
        while ends not in tried:
            tried.add(ends)
            starts, stops = held[held < beyond], held[held >= first] + 1
            best = self._best(
                uses,
                sizes,
                np.concatenate((starts, np.full(len(stops), first))),
                np.concatenate((np.full(len(starts), beyond), stops)),
            )
            if best:
                ends = first, beyond = best.first, best.beyond
        return best

    def _best(self, uses: Uses, sizes: Floats, first: Ints, beyond: Ints) -> TermPeriod | None:
        """The best of these periods, chosen as the detector places a burst."""
        settings, weights = self._settings, uses.weights
        total, lengths = weights[-1], (sizes[beyond] - sizes[first]) / sizes[-1]
        inside = weights[beyond] - weights[first]
        possible = is_steep(inside, total, lengths, settings.least_lift)
        possible &= uses.documents[beyond] - uses.documents[first] >= _FEWEST_DOCUMENTS
        possible &= uses.hits[beyond] - uses.hits[first] >= FEWEST_HITS
        possible &= lengths <= self._core.longest_share
        if not possible.any():
            return None
        first, beyond = first[possible], beyond[possible]
        lengths, inside = lengths[possible], inside[possible]
        shares = np.maximum(lengths, self._share_of_text(sizes[first] / sizes[-1], lengths))
        ratios = log_likelihood_ratio(inside, total, padded(shares, total, self._core))
        ratios *= is_steep(inside, total, shares, settings.least_lift)
        best = int(np.argmax(ratios / lengths**self._core.brevity))
        if ratios[best] <= 0:
            return None
        return TermPeriod(
            int(first[best]),
            int(beyond[best]),
            strength=float(ratios[best] / max(lengths[best] * SLICES, 1) ** settings.brevity),
            hits=round(uses.hits[beyond[best]] - uses.hits[first[best]]),
            lift=float(inside[best] / (total * shares[best])),
        )

    def _share_of_text(self, starts: Floats, lengths: Floats) -> Floats:
        """Of periods given as shares of the documents. Longer documents hold more of any term."""
        sizes, text = self._table.slice_sizes, self._table.text_sizes
        if text is None:
            return lengths
        before, through = (
            np.interp(at * sizes[-1], sizes, text) for at in (starts, starts + lengths)
        )
        return np.asarray((through - before) / text[-1])
