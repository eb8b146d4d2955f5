"""Terms per time slice from the embedded engine, which counts every document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import MOST_TERMS, Hit, Slice, SliceTerms, best_first
from burstline.engines.embedded.compile import all_of
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.threads import Pool
from burstline_indexer.storage.embedded_index import STEMS, TIME_MS, addresses_of, source_of


@dataclass(frozen=True)
class EmbeddedTerms:
    index: EmbeddedSearcher

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        count = self._count_stems if self.index.layout.stemmed else self._count_written_words

        def counted(part: Slice) -> SliceTerms:
            return SliceTerms(part.documents, count(self.index.selecting(EVERYTHING, [part.span])))

        with Pool(2) as pool:  # tantivy counts the next slice while Python takes in the last.
            yield from pool.map(counted, slices)

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        index = self.index
        selection = all_of([index.holding(term), index.selecting(EVERYTHING, [span])])
        hits = index.searcher.search(selection, limit, count=False).hits
        return index.documents_at([address for _, address in hits])

    def sample(self, query: Query, part: Slice, most: int) -> list[Hit]:
        index = self.index
        selection = index.selecting(query, [part.span])
        hits = index.searcher.search(selection, max(part.documents, 1), False, TIME_MS).hits
        if len(hits) > most:
            hits = [hits[number * len(hits) // most] for number in range(most)]
        return best_first(index.documents_at([address for _, address in hits]))

    def _count_stems(self, selection: tantivy.Query) -> dict[str, int]:
        terms = {"field": STEMS, "size": MOST_TERMS}
        if wordless := self.index.layout.analyzer.wordless:
            terms["exclude"] = wordless
        request = {"terms": {"terms": terms}}
        buckets = self.index.searcher.aggregate(selection, request)["terms"]["buckets"]
        return {item["key"]: item["doc_count"] for item in buckets}

    def _count_written_words(self, selection: tantivy.Query) -> dict[str, int]:
        """Only the stems are a fast field, so these are counted from the documents."""
        index = self.index
        addresses = addresses_of(index.searcher, selection)
        sources = (source_of(index.searcher.doc(address)) for address in addresses)
        counts = Counter(term for source in sources for term in set(index.terms_of(source)))
        return dict(counts.most_common(MOST_TERMS))
