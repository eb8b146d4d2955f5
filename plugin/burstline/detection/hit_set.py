"""One read of a query's hits, on which any number of model settings can run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from burstline.detection.buckets import recount_around
from burstline.detection.stream import SAMPLE_SIZE, Stream, sample_of, spread_slices
from burstline.domain.options import Relevance
from burstline.domain.spans import Span
from burstline.engines.base import Hit, ListedHit, WordShare
from burstline.model.buckets import BucketedHits
from burstline.model.hits import ScoredHits
from burstline.model.relevance import relevance_of
from burstline.query.parse import Query
from burstline_indexer.core.caching import cached_property

BEST_DOCUMENTS = 150
EVIDENCE_DOCUMENTS = 40


@dataclass(frozen=True)
class HitSet:
    """The arrays that the detector takes, and the means to fetch documents as evidence."""

    stream: Stream
    query: Query
    hits: ScoredHits  # With those of the stream's history.
    count: int  # Without those.
    relevance: Relevance
    best_in: Callable[[Sequence[Span], int], list[Hit]]  # By the scores in `hits`.
    listing: Callable[[], Iterable[ListedHit]]  # Every hit with its id, scored likewise.
    takes_sample: bool = True  # If not, the best documents stand in for a sample.
    _fetched: dict[Span, list[Hit]] = field(default_factory=dict)

    @cached_property
    def best_documents(self) -> list[Hit]:
        return self.best_in([self.stream.span], BEST_DOCUMENTS)

    @cached_property
    def sample(self) -> list[Hit]:
        """Hits from all over the span."""
        if self.count <= BEST_DOCUMENTS or not self.takes_sample:
            return self.best_documents
        if self.query.is_everything:
            return self.stream.sample
        cells = self.hits.cells.within(*self.hits.asked)
        slices = spread_slices(cells.start, cells.end, cells.hits, SAMPLE_SIZE, self.stream.span)
        return sample_of(slices, self.best_in)

    @cached_property
    def words(self) -> list[WordShare]:
        return self.stream.snapshot.words(self.query)

    def relevance_of(self, document: Hit) -> float:
        return float(relevance_of(np.array([document.score]), self.hits.top_score)[0])

    def documents_in(self, start_ms: float, end_ms: float) -> list[Hit]:
        """The best hits of a period."""
        span = self.stream.span.cut_to(start_ms, end_ms)
        known = [item for item in self.best_documents if span.holds(item.time_ms)]
        if len(known) >= EVIDENCE_DOCUMENTS or self.count <= BEST_DOCUMENTS:
            return known[:EVIDENCE_DOCUMENTS]
        if span not in self._fetched:
            self._fetched[span] = self.best_in([span], EVIDENCE_DOCUMENTS)
        return self._fetched[span]

    def finer_around(self, edges_ms: Sequence[float]) -> ScoredHits:
        """The same hits, at the finest resolution available near these times."""
        if isinstance(self.hits, BucketedHits):
            return recount_around(self.stream, self.query, self.hits, edges_ms)
        return replace(self.hits, sharp_times_ms=tuple(edges_ms))
