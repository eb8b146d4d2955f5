"""How many documents hold each term, in slices of time that hold equally many documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from burstline.detection.stream import Stream
from burstline.discovery.settings import StorySettings
from burstline.discovery.words import can_name_a_story
from burstline.domain.spans import Span
from burstline.engines.base import IndexLayout, Slice
from burstline.model.arrays import Floats, Ints
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress

_LEAST_HISTORY = 10_000  # Documents. A limit on work.


@dataclass(frozen=True)
class TermTable:
    """`before[t, s]` documents hold term t before slice s, out of `sizes_before[s]`.

    Before the first slice lies a sample of the history, if the stream has one.
    """

    layout: IndexLayout  # Says how the terms were made of words.
    terms: Sequence[str]
    edges_ms: Ints
    before: Ints
    sizes_before: Floats
    sampled: bool

    @cached_property
    def rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    @property
    def documents(self) -> float:
        return float(self.sizes_before[-1])

    def span(self, window: range) -> Span:
        return Span(int(self.edges_ms[window.start]), int(self.edges_ms[window.stop]))

    def count(self, term: str, window: range) -> tuple[int, int]:
        """How many documents hold the term inside a run of slices, and in all."""
        before = self.before[self.rows[term]]
        return int(before[window.stop] - before[window.start]), int(before[-1])


def read_terms(stream: Stream, settings: StorySettings) -> TermTable:
    source, layout = stream.snapshot.terms, stream.snapshot.layout
    if not any(document.title or document.text for document in stream.sample):
        fields = " or ".join(layout.text_fields)
        raise UsageError(
            f"The documents have no stored text in {fields}, so their words cannot be read.",
            hint="Name another `text_fields`. Without `_source`, only `burstline detect` works.",
        )
    earlier, slices = _history_slices(stream, settings), equal_slices(stream, settings.slices)
    rows: dict[str, int] = {}
    columns = []
    sizes = [0]
    with progress("Counting terms", len(earlier + slices)) as advance:
        for documents, counts in source.count_terms(earlier + slices):
            held = [rows.setdefault(term, len(rows)) for term in counts]
            columns.append((np.array(held, np.int32), np.array(list(counts.values()), np.int32)))
            sizes.append(documents)
            advance(1)
    totals = np.zeros(len(rows), np.int64)
    for places, numbers in columns:
        totals[places] += numbers
    frequent = (term for term, row in rows.items() if totals[row] >= settings.fewest_documents)
    terms = sorted(term for term in frequent if can_name_a_story(term, layout))
    kept = np.full(len(rows), len(terms))  # The rest go to a spare row.
    kept[[rows[term] for term in terms]] = np.arange(len(terms))
    table = np.zeros((len(terms) + 1, len(sizes)), np.int64)
    for column, (places, numbers) in enumerate(columns, start=1):
        table[kept[places], column] = numbers
    return TermTable(
        layout,
        terms,
        np.array([*(part.span.start_ms for part in slices), stream.span.end_ms]),
        table[:-1].cumsum(axis=1)[:, len(earlier) :],
        np.cumsum(sizes, dtype=np.float64)[len(earlier) :],
        sampled=sum(sizes[-len(slices) :]) < stream.size,
    )


def _history_slices(stream: Stream, settings: StorySettings) -> list[Slice]:
    """Slices from all over it, with enough documents for the whole span to be one story."""
    if not stream.history or not stream.history.size:
        return []
    slices = equal_slices(stream.history, settings.slices)
    wanted = max(2 * stream.size, _LEAST_HISTORY) / stream.history.size
    count = min(math.ceil(wanted * len(slices)), len(slices))
    return [slices[number * len(slices) // count] for number in range(count)]


def equal_slices(stream: Stream, count: int) -> list[Slice]:
    """Slices of about equally many documents, so that nights, weekends and holes take up none."""
    starts_ms, counts, _ = stream.volume
    before = np.concatenate(([0], np.cumsum(counts)))
    cuts = np.unique(np.searchsorted(before, np.linspace(0, before[-1], count + 1)))
    edges_ms = [stream.span.start_ms, *starts_ms[cuts[1:-1]].tolist(), stream.span.end_ms]
    return [
        Slice(Span(*ends_ms), size)
        for ends_ms, size in zip(pairwise(edges_ms), np.diff(before[cuts]).tolist(), strict=True)
    ]
