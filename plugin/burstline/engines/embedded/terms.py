"""Terms per time slice from the embedded engine, which counts every document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tantivy

from burstline.engines.base import EVERYTHING, Hit, Span
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from burstline.engines.slices import MOST_TERMS, Slice, SliceTerms
from burstline_indexer.storage.embedded_index import ID, STEMS


@dataclass(frozen=True)
class EmbeddedTerms:
    snapshot: EmbeddedSnapshot

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        request = {"terms": {"terms": {"field": STEMS, "size": MOST_TERMS}}}
        for span, documents in slices:
            selection = self.snapshot.selecting(EVERYTHING, [span])
            buckets = self.snapshot.searcher.aggregate(selection, request)["terms"]["buckets"]
            yield SliceTerms(documents, {item["key"]: item["doc_count"] for item in buckets})

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        snapshot = self.snapshot
        parts = snapshot.phrase([term]), snapshot.selecting(EVERYTHING, [span])
        selection = tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in parts])
        hits = snapshot.searcher.search(selection, limit, count=False).hits
        ids = [snapshot.searcher.doc(address)[ID][0] for _, address in hits]
        return sorted(snapshot.documents(EVERYTHING, ids), key=lambda item: ids.index(item.id))
