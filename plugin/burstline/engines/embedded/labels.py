"""Labelled documents from the embedded engine, and counts of a field's values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import (
    MOST_TERMS,
    CellsByStem,
    Labelled,
    Slice,
    SliceTerms,
    label_set,
    unknown_field,
)
from burstline.engines.embedded.compile import all_of
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.engines.windows import histogram_of
from burstline.model.hits import Histogram
from burstline.query import patterns
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.threads import Pool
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

    def documents(
        self, field: str, span: Span, cells: Sequence[str] | None = None
    ) -> tuple[int, Iterable[Labelled]]:
        index, searcher = self.index, self.index.searcher
        addresses = in_storage_order(addresses_of(searcher, self._holding(field, cells, span)))

        def read(address: tantivy.DocAddress, time_ms: Any) -> Labelled:
            source = source_of(searcher.doc(address))
            text = "\n".join(index.texts_of(source))
            return Labelled(time_ms, label_set(as_list(source[field])), text)

        return len(addresses), map(read, addresses, searcher.fast_field_values(TIME_MS, addresses))

    def cells_by_stem(self, field: str, span: Span) -> CellsByStem | None:
        index, prefix = self.index, column_term(field, "")
        if not (index.layout.stemmed and index.has_written_words):  # Format 1 cannot aggregate.
            return None
        inside = index.selecting(EVERYTHING, [span])
        documents = self._cell_counts(field, inside)
        own = {"field": COLUMNS, "include": f"(?s){patterns.exactly(prefix)}.*", "size": MOST_TERMS}

        def with_stem(stem: str) -> list[str]:
            selection = all_of([index.holding(stem), inside])
            found = index.searcher.aggregate(selection, {"cells": {"terms": own}})["cells"]
            return [bucket["key"][len(prefix) :] for bucket in found["buckets"]]

        return CellsByStem(documents, with_stem) if len(documents) <= MOST_TERMS else None

    def count_cells(self, field: str, slices: Sequence[Slice]) -> Iterator[SliceTerms] | None:
        index = self.index
        # Each slice walks through all of the values, so with many it is quicker to read them.
        if len(self._terms(field)) * len(slices) > _STEPS_PER_DOCUMENT * index.searcher.num_docs:
            return None

        def count(part: Slice) -> SliceTerms:
            inside = index.selecting(EVERYTHING, [part.span])
            return SliceTerms(part.documents, self._cell_counts(field, inside))

        def counted() -> Iterator[SliceTerms]:
            with Pool(2) as pool:
                yield from pool.map(count, slices)

        return counted()

    def histogram(
        self, field: str, cells: Sequence[str] | None, span: Span, width_ms: int
    ) -> Histogram:
        searcher = self.index.searcher
        addresses = addresses_of(searcher, self._holding(field, cells, span))
        times_ms = searcher.fast_field_values(TIME_MS, addresses)
        return histogram_of(np.sort(np.array(times_ms, np.int64)), width_ms)

    def _cell_counts(self, field: str, selection: tantivy.Query) -> dict[str, int]:
        prefix = column_term(field, "")
        found = self.index.searcher.terms_with_prefix(COLUMNS, prefix, selection)
        return {term[len(prefix) :]: count for term, count in found if count}

    def _terms(self, field: str) -> list[str]:
        found = self.index.searcher.terms_with_prefix(COLUMNS, column_term(field, ""))
        return [term for term, _ in found]

    def _holding(self, field: str, cells: Sequence[str] | None, span: Span) -> tantivy.Query:
        index = self.index
        terms = self._terms(field) if cells is None else [column_term(field, it) for it in cells]
        holds = tantivy.Query.term_set_query(index.schema, COLUMNS, terms)
        return index.selecting(EVERYTHING, [span]).and_must_match(holds)
