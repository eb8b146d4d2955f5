"""Counts of terms in documents that were read."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from burstline.domain.spans import Span
from burstline.model.arrays import Floats, Ints, group_starts, running_total
from burstline.term_bursts.counts import Timeline, Uses, UseTable

_FIRST_THRESHOLD = 4


class Entries(NamedTuple):
    """A sparse table, sorted by row: so many passages of a document hold a term."""

    rows: Ints
    documents: Ints
    hits: Ints


class Occurrences:
    """Each document counts once. The timeline may hold others, which have none of the terms."""

    def __init__(self, timeline: Timeline, times_ms: Ints, entries: Entries) -> None:
        self._timeline, self._times_ms, self._entries = timeline, times_ms, entries
        self._starts = entries.rows.searchsorted(np.arange(entries.rows.max(initial=-1) + 2))
        self._slices = timeline.edges.searchsorted(timeline.buckets_of(times_ms), side="right")
        sizes = running_total(timeline.volume.counts)
        self.table = UseTable(
            timeline=timeline,
            uses=Uses.of_documents(self._by_slice(np.ones(len(entries.rows)))),
            slice_sizes=sizes[timeline.edges],
            bucket_sizes=sizes,
        )

    def over_time(self, row: int) -> Uses:
        own = self._own(row)
        return Uses.of_documents(self._by_bucket(own, np.ones(own.stop - own.start)))

    def best_documents(self, row: int, span: Span, most: int) -> Ints:
        """Documents of the span that hold the term. None fits better, so they are spread out."""
        documents = self._inside(self._entries.documents[self._own(row)], span)
        return documents[:: len(documents) // (most + 1) + 1][:most]

    def _own(self, row: int) -> slice:
        return slice(*self._starts[row : row + 2])

    def _inside(self, documents: Ints, span: Span) -> Ints:
        times_ms = self._times_ms[documents]
        return documents[(span.start_ms <= times_ms) & (times_ms < span.end_ms)]

    def _by_bucket(self, own: slice, amounts: Floats | Ints) -> Floats:
        return self._timeline.totals(self._times_ms[self._entries.documents[own]], amounts)

    def _by_slice(self, amounts: Floats | Ints) -> Floats:
        terms, columns = len(self._starts) - 1, len(self._timeline.edges)
        # Each slice lies together in memory, so that the scan needs no copy.
        cells = self._slices[self._entries.documents] * terms + self._entries.rows
        table = np.bincount(cells, amounts, columns * terms).astype(np.float64, copy=False)
        by_slice = table.reshape(columns, terms)
        return by_slice.cumsum(axis=0, out=by_slice).T


class PassageOccurrences(Occurrences):
    """Each document counts by its `passages`, up to the number at the quantile `full_weight`.

    With no such cap, the subjects of one enormous report would outrank all others.
    """

    def __init__(
        self,
        timeline: Timeline,
        times_ms: Ints,
        entries: Entries,
        passages: Ints,
        full_weight: float,
    ) -> None:
        super().__init__(timeline, times_ms, entries)
        lengths = np.minimum(passages, np.quantile(passages, full_weight))
        self._rates = entries.hits / passages[entries.documents]
        self._weights = self._rates * lengths[entries.documents]
        sizes = timeline.totals(times_ms, lengths)
        hits, weights = self._by_slice(entries.hits), self._by_slice(self._weights)
        self.table = replace(
            self.table,
            uses=Uses(hits, weights, self.table.uses.documents),
            slice_sizes=sizes[timeline.edges],
            bucket_sizes=sizes,
            unit="passage",
            thresholds=self._thresholds,
        )

    def over_time(self, row: int) -> Uses:
        own = self._own(row)
        hits, weights = (
            self._by_bucket(own, it[own]) for it in (self._entries.hits, self._weights)
        )
        return Uses(hits, weights, super().over_time(row).documents)

    def best_documents(self, row: int, span: Span, most: int) -> Ints:
        own = self._own(row)
        order = np.argsort(-self._rates[own], kind="stable")
        return self._inside(self._entries.documents[own][order], span)[:most]

    def _thresholds(self) -> Iterator[Floats]:
        """Each term's best 4, 6, 9... documents, as the detector thresholds a query's hits."""
        rows, rates = self._entries.rows, self._rates
        falling = rates[np.lexsort((-rates, rows))]
        size = _FIRST_THRESHOLD
        while size == _FIRST_THRESHOLD or 2 * size <= len(self._times_ms):
            # Ties all count. Breaking them by order would favour neighbours in time.
            least = falling[np.minimum(self._starts[:-1] + size, self._starts[1:]) - 1]
            yield self._by_slice((rates >= least[rows]).astype(np.float64))
            size += size // 2


def frequent_entries(
    terms: Ints, passages: Ints, sizes: Ints, fewest_documents: int
) -> tuple[Ints, Entries]:
    """Tabulate uses of `terms` in `passages`, of which each document has `sizes` in turn.

    Gives the terms that enough documents hold, in the order of their rows, and their entries.
    """
    owners = np.repeat(np.arange(len(sizes)), sizes)
    size = max(len(owners), 1)
    pairs = np.sort(terms * size + passages)
    pairs = pairs[group_starts(pairs)]
    pairs += (owners - np.arange(len(owners)))[pairs % size]  # Now of a term and a document.
    starts = group_starts(pairs)
    hits = np.diff(starts, append=len(pairs))
    terms, documents = np.divmod(pairs[starts], size)
    holders = np.bincount(terms)
    is_frequent = holders >= fewest_documents
    frequent, kept = np.flatnonzero(is_frequent), is_frequent[terms]
    rows = np.arange(len(frequent)).repeat(holders[frequent])
    return frequent, Entries(rows, documents[kept], hits[kept])
