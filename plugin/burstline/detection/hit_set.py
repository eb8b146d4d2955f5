"""One read of a query's hits, which any number of model settings can then judge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from burstline.detection.buckets import BucketedHits
from burstline.detection.stream import SAMPLE_SIZE, Stream, sample_of, spread_slices
from burstline.domain.options import Fetch, Method
from burstline.engines.base import Hit, Hits, Listed, Query, Span, Word
from burstline.model.arrays import Floats
from burstline.model.cells import Cells, Grouping
from burstline.model.grid import Granularity
from burstline.model.relevance import WEIGHT_POWER, relevance_of
from burstline.model.thresholds import Threshold, upper_thresholds

BEST_DOCUMENTS = 150
EVIDENCE_DOCUMENTS = 40
_CELLS_OF_A_SPAN = 5000


@dataclass(frozen=True)
class HitSet:
    """`exact` holds every hit or, if the engine counted them in `buckets`, only the best."""

    stream: Stream
    query: Query
    count: int
    granularity: Granularity
    top_score: float
    exact: Hits  # Oldest first.
    best_in: Callable[[Sequence[Span], int], list[Hit]]  # By the scores in `exact`.
    listing: Callable[[], Iterable[Listed]]  # Every hit with its id, scored likewise.
    buckets: BucketedHits | None = None
    most_hits_apart: float = 50_000
    sharp_times_ms: tuple[float, ...] = ()
    _fetched: dict[Span, list[Hit]] = field(default_factory=dict)

    @property
    def fetch(self) -> Fetch:
        return Fetch.BUCKETS if self.buckets else Fetch.HITS

    @property
    def span(self) -> tuple[float, float]:
        """The stream's span, grown to hold the whole cell of its last document."""
        last_ms = self.stream.outermost_ms[-1:].astype(np.float64)
        start_ms, end_ms = self.stream.span
        return float(start_ms), float(max([end_ms, *self.granularity.cell_end(last_ms)]))

    @property
    def blur_ms(self) -> float:
        """The longest that one of its cells can be."""
        if self.buckets:
            return max(self.granularity.cell_ms, self.buckets.width_ms)
        is_many = self.count > self.most_hits_apart
        return max(self.granularity.cell_ms, self._grouping.longest if is_many else 0)

    @cached_property
    def relevance(self) -> Floats:
        return relevance_of(self.exact.scores, self.top_score)

    @cached_property
    def cells(self) -> Cells:
        """Of every hit."""
        if self.buckets:
            return self.buckets.thresholds()[-1].cells
        return self._grouping.cells(self._times_ms, self.relevance)

    @cached_property
    def best_documents(self) -> list[Hit]:
        return self.best_in([self.stream.span], BEST_DOCUMENTS)

    @cached_property
    def sample(self) -> list[Hit]:
        """Hits from all over the span."""
        if self.count <= BEST_DOCUMENTS:
            return self.best_documents
        if self.query.is_everything:
            return self.stream.sample
        cells = self.cells
        slices = spread_slices(cells.start, cells.end, cells.hits, SAMPLE_SIZE, self.stream.span)
        return sample_of(slices, self.best_in)

    @cached_property
    def words(self) -> list[Word]:
        return self.stream.snapshot.words(self.query)

    def relevance_of(self, document: Hit) -> float:
        return float(relevance_of(np.array([document.score]), self.top_score)[0])

    def documents_in(self, start_ms: float, end_ms: float) -> list[Hit]:
        """The best hits of a period."""
        span = self.stream.span.cut_to(start_ms, end_ms)
        known = [item for item in self.best_documents if span[0] <= item.time_ms < span[1]]
        if len(known) >= EVIDENCE_DOCUMENTS or self.count <= BEST_DOCUMENTS:
            return known[:EVIDENCE_DOCUMENTS]
        if span not in self._fetched:
            self._fetched[span] = self.best_in([span], EVIDENCE_DOCUMENTS)
        return self._fetched[span]

    def ladder(self, method: Method, left_out: Sequence[int] = ()) -> list[Threshold]:
        """The rungs that a method looks at, without the `exact` hits at these places."""
        times_ms, relevance = self._times_ms, self.relevance
        gone = self.exact.times_ms[list(left_out)], relevance[list(left_out)]
        if left_out:
            times_ms, relevance = np.delete(times_ms, left_out), np.delete(relevance, left_out)
        if method is Method.WEIGHTED and self.buckets:
            return [self.buckets.weighted(*gone)]
        if method is Method.WEIGHTED:
            weights = relevance**WEIGHT_POWER
            mass = weights * weights.sum() / (weights**2).sum()
            return [Threshold(0.0, self._grouping.cells(times_ms, relevance, mass))]
        if self.buckets:
            lower = self.buckets.thresholds(*gone)
        else:
            cells = self._grouping.cells(times_ms, relevance) if left_out else self.cells
            lower = [Threshold(0.0, cells)]
        if method is Method.KLEINBERG:
            return lower[-1:]
        return upper_thresholds(times_ms, relevance, lower[0].total, self._grouping) + lower

    def finer_around(self, edges_ms: Sequence[float]) -> "HitSet":
        """The same hits, told apart as finely as can be near these times."""
        buckets = self.buckets and self.buckets.finer_around(edges_ms)
        return replace(self, buckets=buckets, sharp_times_ms=tuple(edges_ms))

    @property
    def _times_ms(self) -> Floats:
        return self.exact.times_ms.astype(np.float64)

    @property
    def _grouping(self) -> Grouping:
        longest_ms = (self.span[1] - self.span[0]) / _CELLS_OF_A_SPAN
        return Grouping(
            self.granularity.cell_end, self.most_hits_apart, longest_ms, self.sharp_times_ms
        )
