"""Streams that exist only as arrays, so that thousands can be judged without indexing them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from burstline.domain.options import Scope
from burstline.domain.spans import Span
from burstline.engines.base import Hit, IndexLayout
from burstline.engines.windows import histogram_of
from burstline.model.arrays import Floats, Ints
from burstline.model.hits import Histogram, Hits
from burstline.query.parse import Query
from burstline_indexer.core.times import HOUR_MS
from burstline_indexer.text.analyzer import Analyzer

MONDAY_MS = 1_704_067_200_000  # 1 January 2024.
_LAYOUT = IndexLayout("time", (), Analyzer(), stemmed=True)
_MOST_DOCUMENTS = 2_000_000


def arrivals(
    random: np.random.Generator, count: int, days: int, *, rhythm: bool, daily: Floats | None = None
) -> Ints:
    """Sorted times. With a rhythm, office hours are ten times as busy and weekends a third.

    `daily` holds a factor for the rate of each day.
    """
    hours = np.arange(days * 24)
    busy = np.where((hours % 24 >= 8) & (hours % 24 < 18), 10, 1) * np.where(
        hours % 168 < 120, 3, 1
    )
    if daily is not None:
        busy = np.repeat(daily, 24) * (busy if rhythm else 1)
    is_even = not rhythm and daily is None
    chosen = random.choice(hours, count, p=None if is_even else busy / busy.sum())
    return np.sort(MONDAY_MS + chosen * HOUR_MS + random.integers(0, HOUR_MS, count))


def documents_of_counts(times_ms: Ints, counts: Ints) -> Ints:
    """Each time as often as its count. Counts that would not fit in memory are scaled down."""
    return np.repeat(times_ms, np.rint(counts / max(1, counts.sum() / _MOST_DOCUMENTS)).astype(int))


@dataclass(frozen=True)
class Simulated:
    """An engine and its snapshot, for one query's hits among documents with no text."""

    documents_ms: Ints
    matches: Hits
    layout: IndexLayout = _LAYOUT
    field_names = ()

    def open(self, scope: Scope, within: Span) -> AbstractContextManager[Any]:
        return nullcontext(self)

    def outermost_times(self, span: Span) -> Ints:
        return np.sort(np.concatenate((self.documents_ms[:30], self.documents_ms[-30:])))

    def count(self, query: Query, span: Span) -> int:
        return len(self._within(query, [span]).times_ms)

    def count_undated(self, query: Query) -> int:
        return 0

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        times_ms, scores = self._within(query, spans)
        return histogram_of(times_ms[scores >= min_score], width_ms)

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        return self._within(query, [span])

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        times_ms, scores = self._within(query, spans)
        best = np.argsort(-scores, kind="stable")[:limit]
        return Hits(times_ms[best], scores[best])

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        return []

    def words(self, query: Query) -> list[Any]:
        return []

    def listing(self, query: Query, span: Span) -> list[Any]:
        return []

    def _within(self, query: Query, spans: Sequence[Span]) -> Hits:
        every = Hits(self.documents_ms, np.ones(len(self.documents_ms)))
        times_ms, scores = every if query.is_everything else self.matches
        inside = np.zeros(len(times_ms), bool)
        for span in spans:
            inside[slice(*times_ms.searchsorted(span))] = True
        return Hits(times_ms[inside], scores[inside])


def unsearched(documents_ms: Ints) -> Simulated:
    """For a search with no query, where every document is a hit."""
    return Simulated(documents_ms, Hits(documents_ms, np.ones(len(documents_ms))))
