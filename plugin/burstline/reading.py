"""One read of a query's hits, which any number of model settings can then judge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from burstline.buckets import Buckets
from burstline.engines.base import Found, Hits, Listed, Query, Span, Word
from burstline.grid import Grain
from burstline.model.arrays import Floats
from burstline.model.cells import Cells, cells_of
from burstline.model.ladder import Rung, upper_rungs
from burstline.model.relevance import WEIGHT_POWER, relevance_of
from burstline.options import Fetch, Method
from burstline.stream import SAMPLE_SIZE, Stream, spread_slices

BEST_DOCUMENTS = 150
EVIDENCE_DOCUMENTS = 40


@dataclass(frozen=True)
class Reading:
    """`exact` holds every hit or, if the engine counted them in `buckets`, only the best."""

    stream: Stream
    query: Query
    count: int
    grain: Grain
    top_score: float
    exact: Hits  # Oldest first.
    best_in: Callable[[Sequence[Span], int], list[Found]]  # By the scores in `exact`.
    listing: Callable[[], Iterable[Listed]]  # Every hit with its id, scored likewise.
    buckets: Buckets | None = None
    _fetched: dict[Span, list[Found]] = field(default_factory=dict)

    @property
    def fetch(self) -> Fetch:
        return Fetch.BUCKETS if self.buckets else Fetch.HITS

    @property
    def span(self) -> tuple[float, float]:
        """The stream's span, grown to hold the whole cell of its last document."""
        last_ms = self.stream.outermost_ms[-1:].astype(np.float64)
        start_ms, end_ms = self.stream.span
        return float(start_ms), float(max([end_ms, *self.grain.cell_end(last_ms)]))

    @cached_property
    def relevance(self) -> Floats:
        return relevance_of(self.exact.scores, self.top_score)

    @cached_property
    def cells(self) -> Cells:
        """Of every hit."""
        if self.buckets:
            return self.buckets.rungs()[-1].cells
        return cells_of(self.exact.times_ms.astype(np.float64), self.relevance, self.grain.cell_end)

    @cached_property
    def best_documents(self) -> list[Found]:
        return self.best_in([self.stream.span], BEST_DOCUMENTS)

    @cached_property
    def sample(self) -> list[Found]:
        """Hits from all over the span."""
        if self.count <= BEST_DOCUMENTS:
            return self.best_documents
        if self.query.is_everything:
            return self.stream.sample
        cells = self.cells
        slices = spread_slices(cells.start, cells.end, cells.hits, SAMPLE_SIZE, self.stream.span)
        return self.best_in(slices, 2 * SAMPLE_SIZE)

    @cached_property
    def words(self) -> list[Word]:
        return self.stream.snapshot.words(self.query)

    def relevance_of(self, document: Found) -> float:
        return float(relevance_of(np.array([document.score]), self.top_score)[0])

    def documents_in(self, start_ms: float, end_ms: float) -> list[Found]:
        """The best hits of a period."""
        whole = self.stream.span
        span = Span(max(int(start_ms), whole.start_ms), min(int(end_ms), whole.end_ms))
        known = [item for item in self.best_documents if span[0] <= item.time_ms < span[1]]
        if len(known) >= EVIDENCE_DOCUMENTS or self.count <= BEST_DOCUMENTS:
            return known[:EVIDENCE_DOCUMENTS]
        if span not in self._fetched:
            self._fetched[span] = self.best_in([span], EVIDENCE_DOCUMENTS)
        return self._fetched[span]

    def ladder(self, method: Method, left_out: Sequence[int] = ()) -> list[Rung]:
        """The rungs that a method looks at, without the `exact` hits at these places."""
        kept = np.ones(len(self.relevance), bool)
        kept[list(left_out)] = False
        times_ms, relevance = self.exact.times_ms[kept].astype(np.float64), self.relevance[kept]
        cell_end = self.grain.cell_end
        if self.buckets:
            gone = self.exact.times_ms[~kept], self.relevance[~kept]
            if method is Method.WEIGHTED:
                return [self.buckets.weighted(*gone)]
            lower = self.buckets.rungs(*gone)
        elif method is Method.WEIGHTED:
            weights = relevance**WEIGHT_POWER
            mass = weights * weights.sum() / (weights**2).sum()
            return [Rung(0.0, cells_of(times_ms, relevance, cell_end, mass))]
        else:
            lower = [Rung(0.0, cells_of(times_ms, relevance, cell_end) if left_out else self.cells)]
        if method is Method.KLEINBERG:
            return lower[-1:]
        return upper_rungs(times_ms, relevance, lower[0].total, cell_end) + lower
