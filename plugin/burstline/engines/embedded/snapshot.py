"""The `Snapshot` protocol on the embedded engine."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence

import numpy as np
import tantivy

from burstline.domain.spans import Span
from burstline.engines.base import OUTERMOST, Hit, ListedHit, WordShare, best_first
from burstline.engines.embedded.groups import EmbeddedGroups
from burstline.engines.embedded.labels import EmbeddedLabels
from burstline.engines.embedded.lines import EmbeddedLines
from burstline.engines.embedded.lookup import EmbeddedLookup
from burstline.engines.embedded.matches import AllMatches, Matches
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.engines.embedded.terms import EmbeddedTerms
from burstline.engines.embedded.values import EmbeddedValues
from burstline.engines.fields import no_terms_error
from burstline.engines.memo import memo_of
from burstline.engines.windows import histogram_of, joined, plan_windows, read_windows
from burstline.model.arrays import Ints
from burstline.model.grid import round_width
from burstline.model.hits import Histogram, Hits
from burstline.model.relevance import relevance_of
from burstline.query.parse import Query
from burstline.query.tree import leaves_of
from burstline_indexer.core.text import listed
from burstline_indexer.storage.embedded_index import ID, source_of
from burstline_indexer.storage.embedded_words import written_words

_MOST_BUCKETS = 60_000
_RELEVANCE_STEP = 0.05  # Every load moves the scores a little, which is no change in the hits.


class EmbeddedSnapshot(EmbeddedSearcher):
    @property
    def lookup(self) -> EmbeddedLookup:
        return EmbeddedLookup(self)

    @property
    def terms(self) -> EmbeddedTerms:
        return EmbeddedTerms(self)

    @property
    def labels(self) -> EmbeddedLabels:
        return EmbeddedLabels(self)

    @property
    def groups(self) -> EmbeddedGroups:
        return EmbeddedGroups(self)

    @property
    def values(self) -> EmbeddedValues:
        return EmbeddedValues(self)

    @property
    def lines(self) -> EmbeddedLines:
        return EmbeddedLines(self)

    @property
    def field_names(self) -> Collection[str]:
        return self.fields.names

    def leaves_out_older(self) -> bool:
        return False

    def outermost_times(self, span: Span) -> Ints:
        def read() -> Ints:
            orders = (tantivy.Order.Asc, tantivy.Order.Desc)
            ends = [self._by_time(self.in_span(span), OUTERMOST, order) for order in orders]
            return np.sort(self._times(ends[0] + ends[1]))

        return memo_of(self).get(("outermost", span), read)

    def count(self, query: Query, span: Span) -> int:
        def search() -> int:
            return self.count_of(self.selecting(query, [span]))

        return memo_of(self).get(("size", span), search) if query.is_everything else search()

    def count_undated(self, query: Query) -> int:
        return 0  # The indexer rejects a row with no time.

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        if min_score:
            hits = joined([self.hits(query, s, self.count(query, s)) for s in sorted(spans)])
            return histogram_of(hits.times_ms[hits.scores >= min_score], width_ms)
        selection = self.selecting(query, spans)
        count = self.count_of(selection)
        if count <= self.limits.window_hits:
            return histogram_of(self._times(self._by_time(selection, count)), width_ms)
        # tantivy allocates every bucket between the first and the last, even empty ones.
        length_ms = max(span.end_ms for span in spans) - min(span.start_ms for span in spans)
        if length_ms / width_ms > _MOST_BUCKETS and len(spans) > 1:
            parts = [self.histogram(query, [span], width_ms) for span in sorted(spans)]
            times_ms = np.concatenate([np.repeat(part.starts_ms, part.counts) for part in parts])
            return histogram_of(times_ms, max(part.width_ms for part in parts))
        width_ms = max(width_ms, round_width(length_ms / _MOST_BUCKETS))
        return self.counted_by_time(selection, width_ms)

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        windows = list(plan_windows(self, query, span, count, self.limits.window_hits))

        def read(window: Span) -> Hits:
            found = self._window(query, window)
            if len(windows) == 1:
                self.keep(query, AllMatches(span, found))
            return found.hits

        return read_windows(windows, count, read)

    def digests(self, queries: Sequence[Query], span: Span) -> list[Hashable]:
        """tantivy numbers no writes, so a replaced hit shows by its time or its score."""

        def digest(query: Query) -> Hashable:
            times_ms, scores = self.hits(query, span, self.count(query, span))
            steps = np.rint(relevance_of(scores, scores.max(initial=0)) / _RELEVANCE_STEP)
            return hash((times_ms.tobytes(), steps.tobytes()))

        return list(map(digest, queries))

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        return self._best(query, spans, limit).hits

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        return best_first(self._read_documents(query, self._best(query, spans, limit)))

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[ListedHit]:
        count = self.count(query, span)
        for window in plan_windows(self, query, span, count, self.limits.window_hits):
            for address, time_ms, score in zip(*self._window(query, window), strict=True):
                stored = self.searcher.doc(address)
                terms = Counter(self.terms_of(source_of(stored))) if with_terms else None
                yield ListedHit(stored[ID][0], int(time_ms), float(score), terms)

    def query_terms(self, query: Query) -> Counter[str]:
        if self.layout.unsplit:
            raise no_terms_error(f"{listed(dict(self.layout.unsplit))} is not split into words")
        split = self.layout.analyzer.stems if self.layout.stemmed else written_words().analyze
        return Counter(split(query.wanted_text))

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        # Unlike `doc_freq`, a count leaves deleted documents out.
        counts = [self.count_of(self.holding(term)) for term in terms]
        return np.array(counts, np.int64), self.searcher.num_docs

    def _window(self, query: Query, window: Span) -> Matches:
        return self.in_time_order(self.selecting(query, [window]))

    def words(self, query: Query) -> list[WordShare]:
        documents = max(self.searcher.num_docs, 1)
        return [
            WordShare(word.text, self.count_of(self.compiled(word)) / documents)
            for word in leaves_of(self.tree_of(query))
        ]

    def _best(self, query: Query, spans: Sequence[Span], limit: int) -> Matches:
        if not query.is_everything and (kept := self.kept(query, spans)):
            return kept.matches.best(np.flatnonzero(kept.within(spans)), limit)
        selection = self.selecting(query, spans)
        if query.is_everything:
            addresses = self._by_time(selection, limit)
            return Matches(addresses, self._times(addresses), np.ones(len(addresses)))
        # tantivy breaks ties by storage order, so read past the last tie and sort them by time.
        found = self.scored(selection, 2 * limit)
        if len(found.scores) == 2 * limit and found.scores[-1] == found.scores[limit - 1]:
            found = self.scored(selection, self.count_of(selection))
        return found.best(np.arange(len(found.scores)), limit)
