"""How many documents hold each term, in slices of time that hold equally many documents."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from burstline.detection.stream import Stream
from burstline.discovery.settings import StorySettings
from burstline.discovery.words import can_name_a_story
from burstline.domain.spans import Span
from burstline.engines.base import IndexLayout, Slice, SliceTerms
from burstline.model.arrays import Floats, Ints
from burstline.model.hits import Histogram
from burstline_indexer.core.caching import cached_property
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

    @cached_property
    def totals(self) -> dict[str, int]:
        """How many documents hold each term."""
        return dict(zip(self.terms, self.before[:, -1].tolist(), strict=True))

    @property
    def documents(self) -> float:
        return float(self.sizes_before[-1])

    def span(self, window: range) -> Span:
        return Span(int(self.edges_ms[window.start]), int(self.edges_ms[window.stop]))

    def count(self, term: str, window: range) -> tuple[int, int]:
        """How many documents hold the term inside a run of slices, and in all."""
        before = self.before[self.rows[term]]
        return int(before[window.stop] - before[window.start]), int(before[-1])


def check_text(stream: Stream) -> None:
    if not any(document.title or document.text for document in stream.sample):
        fields = " or ".join(stream.snapshot.layout.text_fields)
        raise UsageError(
            f"The documents have no stored text in {fields}, so their words cannot be read.",
            hint="Name another `text_fields`. Without `_source`, only `burstline detect` works.",
        )


def read_terms(stream: Stream, settings: StorySettings) -> TermTable:
    source, layout = stream.snapshot.terms, stream.snapshot.layout
    check_text(stream)
    earlier = _history_slices(stream, settings)
    slices = equal_slices(stream.volume, stream.span, settings.slices)
    terms, before, sizes_before = tabulated(
        source.count_terms(earlier + slices),
        len(earlier + slices),
        settings.fewest_documents,
        lambda term: can_name_a_story(term, layout),
    )
    return TermTable(
        layout,
        terms,
        np.array([*(part.span.start_ms for part in slices), stream.span.end_ms]),
        before[:, len(earlier) :],
        sizes_before[len(earlier) :],
        sampled=bool(sizes_before[-1] - sizes_before[len(earlier)] < stream.size),
    )


def tabulated(
    counted: Iterable[SliceTerms], slices: int, fewest: int, is_wanted: Callable[[str], bool]
) -> tuple[list[str], Ints, Floats]:
    """The terms of at least `fewest` documents, with `before` and `sizes_before` as in a table."""
    rows: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    columns = []
    sizes = [0]
    with progress("Counting terms", slices) as advance:
        for documents, counts in counted:
            places = np.fromiter(map(rows.__getitem__, counts), np.int32, len(counts))
            columns.append((places, np.fromiter(counts.values(), np.int64, len(counts))))
            sizes.append(documents)
            advance(1)
    totals = np.zeros(len(rows), np.int64)
    for places, numbers in columns:
        totals[places] += numbers
    terms = sorted(filter(is_wanted, itertools.compress(rows, (totals >= fewest).tolist())))
    kept = np.full(len(rows), len(terms))  # The rest go to a spare row.
    kept[[rows[term] for term in terms]] = np.arange(len(terms))
    # Each slice lies together in memory, as it is filled and scanned whole.
    table = np.zeros((len(sizes), len(terms) + 1), np.int64)
    for number, (places, numbers) in enumerate(columns, start=1):
        table[number, kept[places]] = numbers
        table[number] += table[number - 1]
    return terms, table[:, :-1].T, np.cumsum(sizes, dtype=np.float64)


def _history_slices(stream: Stream, settings: StorySettings) -> list[Slice]:
    """Slices from all over it, with enough documents for the whole span to be one story."""
    if not stream.history or not stream.history.size:
        return []
    slices = equal_slices(stream.history.volume, stream.history.span, settings.slices)
    wanted = max(2 * stream.size, _LEAST_HISTORY) / stream.history.size
    count = min(math.ceil(wanted * len(slices)), len(slices))
    return [slices[number * len(slices) // count] for number in range(count)]


def equal_slices(volume: Histogram, span: Span, count: int) -> list[Slice]:
    """Slices of about equally many documents, so that nights, weekends and holes take up none."""
    starts_ms, counts, _ = volume
    before = np.concatenate(([0], np.cumsum(counts)))
    cuts = np.unique(np.searchsorted(before, np.linspace(0, before[-1], count + 1)))
    edges_ms = [span.start_ms, *starts_ms[cuts[1:-1]].tolist(), span.end_ms]
    return [
        Slice(Span(*ends_ms), size)
        for ends_ms, size in zip(
            itertools.pairwise(edges_ms), np.diff(before[cuts]).tolist(), strict=True
        )
    ]
