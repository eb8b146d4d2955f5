"""The documents that a search covers, whatever the query: their span, volume and a sample."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import astuple

from burstline.detection.log_signs import are_log_lines, has_log_field
from burstline.detection.masked_view import MaskedSnapshot, Masker
from burstline.detection.terms import Vocabulary
from burstline.domain.options import Scope
from burstline.domain.results import FieldValue
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Snapshot
from burstline.engines.memo import Memo, memo_of
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.cells import Cells
from burstline.model.clock import Period
from burstline.model.grid import Granularity, granularity_of, round_width
from burstline.model.hits import Histogram
from burstline.model.rhythm import usual_clock
from burstline.model.settings import DEFAULTS, Settings
from burstline.model.volume import Volume
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.times import DAY_MS, from_ms

_T = TypeVar("_T")

MOST_BUCKETS = 6000
SAMPLE_SIZE = 120
_SAMPLE_SLICES = 30
_MOST_FINE_BUCKETS = 20_000


def _kept(compute: Callable[["Stream"], _T]) -> cached_property[_T]:
    """An attribute that is kept in the stream's memo."""

    @wraps(compute)
    def kept(stream: "Stream") -> _T:
        return stream.memo.get(compute, lambda: compute(stream))

    return cached_property(kept)


@dataclass(frozen=True)
class Stream:
    """Several queries can share one stream, and with it one view of the index and its volume."""

    unmasked: Snapshot
    scope: Scope
    span: Span
    zone: tzinfo  # UTC for date-only documents, whose days belong to no zone.
    present_ms: int  # The moment for which a burst is ongoing or ended.
    outermost_ms: Ints
    notes: tuple[str, ...]
    settings: Settings = DEFAULTS
    history: "Stream | None" = None  # The time before the span, against which that is judged.
    _counts: dict[tuple[Query, bytes], Ints] = field(default_factory=dict)
    _groups: dict[FieldValue, "Stream"] = field(default_factory=dict)
    _whole: "Stream | None" = None  # For a group, whose sample and vocabulary it shares.

    @property
    def snapshot(self) -> Snapshot:
        return MaskedSnapshot(self.unmasked, self._masker)

    @property
    def _masker(self) -> Masker:
        stream, names = self._whole or self, self.unmasked.field_names
        # A hint may read lines from outside the stream, whose own sample may be empty.
        return Masker(lambda: has_log_field(names) or not stream.size or stream.is_log)

    @cached_property
    def memo(self) -> Memo:
        """For what depends on no query. A later stream of the same documents may have it too."""
        spans = tuple((it.span, it.outermost_ms.tobytes()) for it in self.parts)
        return memo_of(self.unmasked, spans, self.zone, self.settings)

    @property
    def parts(self) -> list["Stream"]:
        return [self.history, self] if self.history else [self]

    @property
    def with_history(self) -> Span:
        return self.span.hull(self.parts[0].span)

    def of_group(self, group: FieldValue | None) -> "Stream":
        """The documents that also hold the group's value, as a filter on it would give them."""
        if group is None:
            return self
        if group not in self._groups:
            self._groups[group] = replace(
                self,
                unmasked=self.unmasked.narrowed(group.field, group.value),
                scope=replace(self.scope, filters=(*self.scope.filters, astuple(group))),
                history=self.history and self.history.of_group(group),
                _counts={},
                _groups={},
                _whole=self,
            )
        return self._groups[group]

    def cells_of(self, histograms: Sequence[Histogram], granularity: Granularity) -> Cells:
        """One histogram for each of the parts, as cells that do not reach from one into another."""
        columns = []
        for part, (starts_ms, counts, width_ms) in zip(self.parts, histograms, strict=True):
            starts = starts_ms.astype(np.float64)
            ends = granularity.bucket_end(starts, width_ms)
            beyond = np.inf if part is self else self.span.start_ms
            columns.append([starts.clip(part.span.start_ms), ends.clip(max=beyond), counts])
        start, end, documents = np.concatenate(columns, axis=1)
        return Cells(start, end, documents, np.zeros(len(start)), documents)

    def volume_over(self, granularity: Granularity, span: Period) -> Volume:
        """All documents, with the history's, as a baseline for hits of this granularity."""

        def made() -> Volume:
            histograms = [part.volume for part in self.parts]
            cells = self.cells_of(histograms, granularity)
            cell_ms = max(granularity.cell_ms, *(each.width_ms for each in histograms))
            rhythm = partial(usual_clock, cell_ms, span, self.zone, self.settings)
            return Volume(cells, rhythm, self.settings)

        return self.memo.get((Volume, granularity, span), made)

    @_kept
    def size(self) -> int:
        return self.snapshot.count(EVERYTHING, self.span) if len(self.outermost_ms) else 0

    @_kept
    def volume(self) -> Histogram:
        """All documents over time."""
        return self.histogram(EVERYTHING, self.size, granularity_of(self.outermost_ms))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self._whole:
            return self._whole.vocabulary
        # Only the sample's words are kept, or the vocabulary would grow with each query.
        analyzer, sample = self.unmasked.layout.analyzer, self.unmasked_sample
        return self.memo.get(Vocabulary, lambda: Vocabulary(analyzer, sample)).copy()

    @_kept
    def sample(self) -> list[Hit]:
        """Documents from all over the stream."""
        return self._whole.sample if self._whole else self._masker.hits(self.unmasked_sample)

    @_kept
    def unmasked_sample(self) -> list[Hit]:
        if self._whole:
            return self._whole.unmasked_sample
        starts_ms, counts, width_ms = self.volume
        slices = spread_slices(starts_ms, starts_ms + width_ms, counts, SAMPLE_SIZE, self.span)
        return sample_of(slices, partial(self.unmasked.best_documents, EVERYTHING))

    @_kept
    def is_log(self) -> bool:
        """By its fields or its lines. The history speaks for a span that has only a few."""
        if not any(hit.line for hit in self.unmasked_sample):
            return False
        if has_log_field(self.unmasked.field_names):
            return True
        if self.history and self.size < min(SAMPLE_SIZE, self.history.size):
            return self.history.is_log
        return are_log_lines(self.unmasked_sample, self.span, self.vocabulary)

    def result_fields(self) -> dict[str, Any]:
        """The fields in which a `Result` and a `Discovery` both say what was searched."""
        layout = self.snapshot.layout
        return {
            "index": self.scope.index,
            "complete": layout.complete,
            "start": from_ms(self.span.start_ms),
            "end": from_ms(self.span.end_ms - 1),
            "timezone": self.scope.timezone,
            "filters": self.scope.filters,
            "time_field": layout.time_field,
            "text_fields": layout.text_fields,
        }

    def histogram(self, query: Query, count: int, granularity: Granularity) -> Histogram:
        """A query's `count` matches over time, as finely as a few thousand buckets allow."""
        length_ms = self.outermost_ms[-1] - self.outermost_ms[0] if count else 0
        if min(count, length_ms / granularity.cell_ms) <= MOST_BUCKETS:
            return self.snapshot.histogram(query, [self.span], 1)
        coarse = self.snapshot.histogram(query, [self.span], round_width(length_ms / MOST_BUCKETS))
        # Long holes, or one stray date, would leave few buckets for the time that matters.
        finer_ms = round_width(len(coarse.counts) * coarse.width_ms / MOST_BUCKETS)
        if finer_ms * 4 > coarse.width_ms:
            return coarse
        return self.snapshot.histogram(query, [self.span], finer_ms)

    def counts_between(self, query: Query, edges_ms: Ints) -> Ints:
        """The exact number of matches between each two edges, which lie in the span."""
        key = query, edges_ms.tobytes()
        if query.is_everything:
            known = self.volume if self.size else None
            return self.memo.get(key, lambda: self._counted(query, edges_ms, known))
        if key not in self._counts:
            self._counts[key] = self._counted(query, edges_ms)
        return self._counts[key]

    def _counted(self, query: Query, edges_ms: Ints, known: Histogram | None = None) -> Ints:
        """Engines count in fixed widths from 1970, so it takes one that divides every edge."""
        span, inner_ms = Span(int(edges_ms[0]), int(edges_ms[-1])), edges_ms[1:-1]
        if not len(inner_ms):
            return np.array([self.snapshot.count(query, span)], np.int64)
        width_ms = math.gcd(DAY_MS, *inner_ms.tolist())
        is_affordable = min(self.size, span.length_ms / width_ms) <= _MOST_FINE_BUCKETS
        if is_affordable and (known is None or (inner_ms % known.width_ms).any()):
            known = self.snapshot.histogram(query, [span], width_ms)
        if known is None or (inner_ms % known.width_ms).any():
            middle = len(edges_ms) // 2
            halves = edges_ms[: middle + 1], edges_ms[middle:]
            return np.concatenate([self._counted(query, half) for half in halves])
        buckets = np.searchsorted(inner_ms, known.starts_ms, side="right")
        return np.bincount(buckets, known.counts, len(edges_ms) - 1).astype(np.int64)


def spread_slices(
    starts_ms: Floats | Ints, ends_ms: Floats | Ints, counts: Floats | Ints, size: int, span: Span
) -> list[Span]:
    """Short spans that hold about `size` of these counted documents, evenly spread among them.

    Unlike a random sample, they pick the same documents on any engine and any number of shards.
    """
    totals = running_total(counts)
    if totals[-1] <= size:
        return [span]
    ranks = (np.arange(_SAMPLE_SLICES) + 0.5) * totals[-1] / _SAMPLE_SLICES
    first = np.searchsorted(totals, ranks, side="right") - 1
    beyond = ranks + size / _SAMPLE_SLICES - 1
    last = np.minimum(np.searchsorted(totals, beyond, side="right"), len(counts)) - 1
    # Times may sit on the very start of their bucket, so each slice begins there.
    part = np.minimum((size / _SAMPLE_SLICES) / counts[first], 1)
    ends = starts_ms[last] + np.ceil(part * (ends_ms[last] - starts_ms[last]))
    slices = map(span.cut_to, starts_ms[first], ends)
    return sorted({part for part in slices if part.start_ms < part.end_ms}) or [span]


def sample_of(
    slices: Sequence[Span], best_in: Callable[[Sequence[Span], int], list[Hit]]
) -> list[Hit]:
    """The documents of these slices or, if that is far too many, a few of each."""
    found = best_in(slices, 2 * SAMPLE_SIZE)
    by_slice = [[item for item in found if a <= item.time_ms < b] for a, b in slices]
    if len(found) < 2 * SAMPLE_SIZE or 2 * sum(map(bool, by_slice)) > len(slices):
        return found
    # A slice cannot be narrower than one time, which hundreds of documents may share.
    each = math.ceil(SAMPLE_SIZE / len(slices))
    return [
        item
        for part, known in zip(slices, by_slice, strict=True)
        for item in known[:each] or best_in([part], each)
    ]
