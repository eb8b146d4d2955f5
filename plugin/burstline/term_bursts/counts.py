"""What is known of every term's use over time, whoever counted it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from burstline.discovery.settings import DEFAULTS as STORIES
from burstline.discovery.term_table import equal_slices
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Slice
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.hits import Histogram
from burstline.term_bursts.records import Unit

SLICES = STORIES.slices


class Uses(NamedTuple):
    """Running totals over slices or buckets, for one term or with a row for each."""

    hits: Floats  # The documents or passages that hold the term.
    weights: Floats  # The same, but a very long document's passages count for less.
    documents: Floats

    @classmethod
    def of_documents(cls, before: Floats | Ints) -> "Uses":
        counts = before.astype(np.float64, copy=False)
        return cls(counts, counts, counts)

    def row(self, number: int) -> "Uses":
        return Uses(*(table[number] for table in self))


class Timeline:
    """The documents in fine buckets, on which a burst is placed, and in slices of those."""

    def __init__(self, volume: Histogram, span: Span, slices: int = SLICES) -> None:
        self.volume = volume
        self.slices: list[Slice] = equal_slices(volume, span, slices)
        inner_ms = [part.span.start_ms for part in self.slices[1:]]
        # The first bucket of each slice, and then the number of buckets.
        self.edges = np.array([0, *volume.starts_ms.searchsorted(inner_ms), len(volume.counts)])

    def buckets_of(self, times_ms: Ints) -> Ints:
        return np.maximum(self.volume.starts_ms.searchsorted(times_ms, side="right") - 1, 0)

    def totals(self, times_ms: Ints, amounts: Floats | Ints) -> Floats:
        """The running total over the buckets of amounts at these times."""
        buckets = self.buckets_of(times_ms)
        return running_total(np.bincount(buckets, amounts, len(self.volume.counts)))

    def uses(self, histogram: Histogram) -> Uses:
        return Uses.of_documents(self.totals(histogram.starts_ms, histogram.counts))


@dataclass(frozen=True, kw_only=True)
class UseTable:
    """Each term's uses by slice, in all documents or in a sample of them."""

    timeline: Timeline
    uses: Uses
    slice_sizes: Floats  # The running total of all that was counted, in the unit of the weights.
    bucket_sizes: Floats  # The same for `TermCounts.over_time`, which may count more.
    text_sizes: Floats | None = None  # The same for the words, where a document counts once.
    unit: Unit = "document"
    sampled: bool = False
    # For long documents: running totals of each term's best few documents, then of more.
    thresholds: Callable[[], Iterable[Floats]] | None = None

    @classmethod
    def of_engine(cls, timeline: Timeline, before: Ints, slice_sizes: Floats) -> "UseTable":
        bucket_sizes = running_total(timeline.volume.counts)
        return cls(
            timeline=timeline,
            uses=Uses.of_documents(before),
            slice_sizes=slice_sizes,
            bucket_sizes=bucket_sizes,
            sampled=bool(slice_sizes[-1] < bucket_sizes[-1]),
        )


class Spelling(NamedTuple):
    text: str
    documents: Sequence[Hit] = ()  # Some that hold it, best first, if it comes from their text.
    are_best: bool = False  # Whether they are the engine's best, and so no fair sample.


class TermCounts(Protocol):
    """A term is known by its row in the table."""

    @property
    def table(self) -> UseTable: ...

    def over_time(self, row: int, strongest: Span) -> Uses | None:
        """By bucket. None if the term is no word of the documents in its strongest slices."""

    def spelling(self, row: int, span: Span) -> Spelling | None:
        """The term as it was mostly written in this span."""
