"""Terms per time slice from the embedded engine, which counts every document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tantivy import DocAddress

from burstline.domain.spans import Span
from burstline.engines.base import MOST_TERMS, Hit, Slice, SliceTerms
from burstline.engines.embedded.searcher import EmbeddedSearcher, all_of
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.storage.embedded_index import ID, STEMS, TIME_MS


@dataclass(frozen=True)
class EmbeddedTerms:
    index: EmbeddedSearcher

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        request = {"terms": {"terms": {"field": STEMS, "size": MOST_TERMS}}}
        for span, documents in slices:
            selection = self.index.selecting(EVERYTHING, [span])
            buckets = self.index.searcher.aggregate(selection, request)["terms"]["buckets"]
            yield SliceTerms(documents, {item["key"]: item["doc_count"] for item in buckets})

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        index = self.index
        selection = all_of([index.phrase([term]), index.selecting(EVERYTHING, [span])])
        ids = self._ids(index.searcher.search(selection, limit, count=False).hits)
        return sorted(index.documents(EVERYTHING, ids), key=lambda item: ids.index(item.id))

    def sample(self, query: Query, part: Slice, most: int) -> list[Hit]:
        index = self.index
        selection = index.selecting(query, [part.span])
        hits = index.searcher.search(selection, max(part.documents, 1), False, TIME_MS).hits
        if len(hits) > most:
            hits = [hits[number * len(hits) // most] for number in range(most)]
        return index.documents(EVERYTHING, self._ids(hits))

    def _ids(self, hits: Sequence[tuple[Any, DocAddress]]) -> list[str]:
        return [self.index.searcher.doc(address)[ID][0] for _, address in hits]
