"""Labelled documents from the embedded engine, and counts of a field's values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import Labelled, Slice, SliceTerms, label_set, unknown_field
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.engines.windows import histogram_of
from burstline.model.hits import Histogram
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.values import as_list
from burstline_indexer.storage.embedded_index import (
    COLUMNS,
    TIME_MS,
    addresses_of,
    column_term,
    in_storage_order,
    source_of,
)

_STEPS_PER_DOCUMENT = 10  # Reading a document takes about as long as counting so many values.


@dataclass(frozen=True)
class EmbeddedLabels:
    index: EmbeddedSearcher

    def fields(self) -> list[str]:
        return sorted(self.index.columns)

    def check(self, field: str, option: str) -> None:
        if field not in self.index.columns:
            raise unknown_field(field, option, self.fields())

    def documents(self, field: str, span: Span) -> tuple[int, Iterable[Labelled]]:
        index, searcher = self.index, self.index.searcher
        addresses = in_storage_order(self._holding(field, None, span))

        def read(address: tantivy.DocAddress, time_ms: Any) -> Labelled:
            source = source_of(searcher.doc(address))
            text = "\n".join(index.texts_of(source))
            return Labelled(time_ms, label_set(as_list(source[field])), text)

        return len(addresses), map(read, addresses, searcher.fast_field_values(TIME_MS, addresses))

    def count_cells(self, field: str, slices: Sequence[Slice]) -> Iterator[SliceTerms] | None:
        index, prefix = self.index, column_term(field, "")
        # Each slice walks through all of the values, so with many it is quicker to read them.
        if len(self._terms(field)) * len(slices) > _STEPS_PER_DOCUMENT * index.searcher.num_docs:
            return None

        def count(part: Slice) -> SliceTerms:
            inside = index.selecting(EVERYTHING, [part.span])
            found = index.searcher.terms_with_prefix(COLUMNS, prefix, inside)
            return SliceTerms(part.documents, {term[len(prefix) :]: n for term, n in found})

        return map(count, slices)

    def histogram(
        self, field: str, cells: Sequence[str] | None, span: Span, width_ms: int
    ) -> Histogram:
        times_ms = self.index.searcher.fast_field_values(TIME_MS, self._holding(field, cells, span))
        return histogram_of(np.sort(np.array(times_ms, np.int64)), width_ms)

    def _terms(self, field: str) -> list[str]:
        found = self.index.searcher.terms_with_prefix(COLUMNS, column_term(field, ""))
        return [term for term, _ in found]

    def _holding(
        self, field: str, cells: Sequence[str] | None, span: Span
    ) -> list[tantivy.DocAddress]:
        index = self.index
        terms = self._terms(field) if cells is None else [column_term(field, it) for it in cells]
        holds = tantivy.Query.term_set_query(index.schema, COLUMNS, terms)
        selection = index.selecting(EVERYTHING, [span]).and_must_match(holds)
        return addresses_of(index.searcher, selection)
