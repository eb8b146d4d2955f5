"""The paper's relevance: the cosine of the tf-idf vectors of query and document."""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from burstline.domain.spans import Span
from burstline.engines.base import Hit, ListedHit, Snapshot, best_first, check_count
from burstline.model.hits import Hits
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress


class CosineHits:
    """Every hit of a query, scored by cosine. tf is the raw count and idf is ln(N / df)."""

    def __init__(
        self, snapshot: Snapshot, query: Query, span: Span, count: int, *, scores_any_word: bool
    ) -> None:
        """With `scores_any_word`, a query word that every document holds has a small idf, not 0."""
        if query.is_native or query.has_prefix:
            other = "a prefix" if query.has_prefix else f"`syntax={query.syntax}`"
            raise UsageError(
                f"The cosine needs a query of plain words, not {other}.",
                hint="Add `relevance=bm25`.",
            )
        self._snapshot, self._query = snapshot, query
        asked = snapshot.query_terms(query)
        columns = {term: number for number, term in enumerate(asked)}
        # A sparse matrix with a row per hit.
        terms, counts, sizes, times_ms = array("i"), array("i"), array("q"), array("q")
        self._ids: list[str] = []
        with progress("Reading terms", count) as advance:
            for hit in snapshot.listing(query, span, with_terms=True):
                held = hit.term_counts or Counter[str]()
                terms.extend([columns.setdefault(term, len(columns)) for term in held])
                counts.extend(held.values())
                sizes.append(len(held))
                times_ms.append(hit.time_ms)
                self._ids.append(hit.id)
                advance(1)
        check_count(count, len(self._ids))

        frequencies, total = snapshot.document_frequencies(list(columns))
        idf = np.log(max(total, 1) / frequencies.clip(1)) * (frequencies > 0)
        if scores_any_word:
            idf[: len(asked)][frequencies[: len(asked)] == total] = np.log1p(0.5 / max(total, 1))
        query_weights = np.zeros(len(columns))
        query_weights[: len(asked)] = idf[: len(asked)] * list(asked.values())
        rows = np.repeat(np.arange(count), sizes)
        weights = idf[terms] * counts
        products = np.bincount(rows, weights * query_weights[terms], count)
        norms = np.sqrt(np.bincount(rows, weights**2, count)) * np.linalg.norm(query_weights)
        cosines = np.divide(products, norms, out=np.zeros(count), where=norms > 0)
        # Rounded, so that the order in which an engine lists the terms cannot break a tie.
        self.hits = Hits(np.array(times_ms, np.int64), cosines.round(12))

    def listing(self, span: Span) -> list[ListedHit]:
        every = map(ListedHit, self._ids, *(column.tolist() for column in self.hits))
        return [hit for hit in every if span.holds(hit.time_ms)]

    def best_in(self, spans: Sequence[Span], limit: int) -> list[Hit]:
        times_ms, cosines = self.hits
        inside = np.unique(np.concatenate([np.arange(*times_ms.searchsorted(s)) for s in spans]))
        best = inside[np.argsort(-cosines[inside], kind="stable")[:limit]]
        scores = {(self._ids[i], int(times_ms[i])): float(cosines[i]) for i in best}
        found = [
            replace(item, score=scores[item.identity])
            for item in self._snapshot.documents(self._query, [id_ for id_, _ in scores])
            if item.identity in scores
        ]
        return best_first(found)
