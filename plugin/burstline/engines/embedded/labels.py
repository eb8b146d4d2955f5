"""Labelled documents from the embedded engine."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import Labelled, label_set, unknown_field
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.values import as_list
from burstline_indexer.storage.embedded_index import COLUMNS, TIME_MS, column_term, source_of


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
        terms = [term for term, _ in searcher.terms_with_prefix(COLUMNS, column_term(field, ""))]
        has_label = tantivy.Query.term_set_query(index.schema, COLUMNS, terms)
        selection = index.selecting(EVERYTHING, [span]).and_must_match(has_label)
        hits = searcher.search(selection, max(index.count_of(selection), 1), count=False).hits
        # In storage order, each compressed block is unpacked once.
        addresses = sorted((hit[1] for hit in hits), key=lambda at: (at.segment_ord, at.doc))

        def read(address: tantivy.DocAddress, time_ms: Any) -> Labelled:
            source = source_of(searcher.doc(address))
            text = "\n".join(source.get(name, "") for name in index.layout.text_fields)
            return Labelled(time_ms, label_set(as_list(source[field])), text)

        return len(addresses), map(read, addresses, searcher.fast_field_values(TIME_MS, addresses))
