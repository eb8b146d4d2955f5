"""The embedded engine: tantivy on a folder, with no server."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import orjson
import tantivy
from tantivy import DocAddress, Occur

from burstline.domain.options import Filters, Match, Search, Syntax, filter_values, unicode_forms
from burstline.engines.base import (
    ALL_TIME,
    Histogram,
    Hit,
    Hits,
    IndexLayout,
    Listed,
    Query,
    Span,
    Word,
    plain_terms,
)
from burstline.engines.cluster.mapping import as_spelt, listed, unknown_field
from burstline.engines.embedded.lookup import EmbeddedLookup
from burstline.engines.windows import histogram_of, joined, plan_windows, read_windows
from burstline.model.arrays import Floats, Ints
from burstline.model.grid import round_width
from burstline_indexer.core.errors import MissingIndexError, UsageError
from burstline_indexer.storage import embedded_index, schema
from burstline_indexer.storage.embedded_index import COLUMNS, ID, SOURCE, STEMS, TIME_MS
from burstline_indexer.text.analyzer import shared_analyzer

_WINDOW_HITS = 50_000
_OUTERMOST = 30
_MOST_BUCKETS = 60_000
_TEXT_FIELDS = (schema.TITLE, schema.BODY)


@dataclass(frozen=True)
class EmbeddedEngine:
    data_dir: Path

    @contextmanager
    def open(self, search: Search, within: Span = ALL_TIME) -> Iterator["EmbeddedSnapshot"]:
        patterns = search.index.split(",")
        known = embedded_index.list_indices(self.data_dir)
        names = [name for name in known if any(fnmatchcase(name, part) for part in patterns)]
        if not names:
            raise MissingIndexError(search.index)
        if len(names) > 1 or len(patterns) > 1:
            raise UsageError(
                f"The embedded engine searches one index at a time, and has {listed(names)}.",
                hint="Name one, load the files into one index, or use a cluster.",
            )
        yield EmbeddedSnapshot(*embedded_index.open_index(self.data_dir, names[0]), search)


class EmbeddedSnapshot:
    def __init__(
        self, index: tantivy.Index, meta: embedded_index.IndexMeta, search: Search
    ) -> None:
        if search.time_field not in (None, schema.TIME):
            raise unknown_field(search.time_field or "", "--time-field", [schema.TIME])
        if set(search.text_fields) not in (set(), set(_TEXT_FIELDS), {STEMS}):
            raise UsageError(
                f"The embedded engine cannot search {listed(search.text_fields)} alone.",
                hint="Leave --text-field out: title and body are searched together.",
            )
        self.searcher = index.searcher()
        self.schema = index.schema
        self.columns = meta.columns
        self.layout = IndexLayout(
            schema.TIME,
            _TEXT_FIELDS,
            shared_analyzer(meta.language),
            stemmed=True,
            counts_by_score=False,
        )
        self._filters = self._filter_queries(search.filters)

    @property
    def lookup(self) -> EmbeddedLookup:
        def count(query: Query, filters: Filters, span: Span) -> int:
            passing = self._filter_queries(filters)
            return self._count(_all_of([self._matching(query), self._in(span), *passing]))

        return EmbeddedLookup(self.searcher, self.schema, self.columns, self.layout, count)

    def leaves_out_older(self) -> bool:
        return False

    def selecting(self, query: Query, spans: Sequence[Span]) -> tantivy.Query:
        """The matches in these spans that pass the filters."""
        narrowing = _all_of([*self._filters, _any_of(list(map(self._in, spans)))])
        return _all_of([self._matching(query), tantivy.Query.const_score_query(narrowing, 0.0)])

    def outermost_times(self, span: Span) -> Ints:
        orders = (tantivy.Order.Asc, tantivy.Order.Desc)
        ends = [self._by_time(self._in(span), _OUTERMOST, order) for order in orders]
        return np.sort(self._times(ends[0] + ends[1]))

    def count(self, query: Query, span: Span) -> int:
        return self._count(self.selecting(query, [span]))

    def count_undated(self, query: Query) -> int:
        return 0  # The indexer rejects a row with no time.

    def histogram(
        self, query: Query, spans: Sequence[Span], width_ms: int, min_score: float = 0.0
    ) -> Histogram:
        if min_score:
            hits = joined([self.hits(query, s, self.count(query, s)) for s in sorted(spans)])
            return histogram_of(hits.times_ms[hits.scores >= min_score], width_ms)
        selection = self.selecting(query, spans)
        count = self._count(selection)
        if count <= _WINDOW_HITS:
            return histogram_of(self._times(self._by_time(selection, count)), width_ms)
        # tantivy allocates every bucket between the first and the last, even empty ones.
        length_ms = max(span.end_ms for span in spans) - min(span.start_ms for span in spans)
        if length_ms / width_ms > _MOST_BUCKETS and len(spans) > 1:
            parts = [self.histogram(query, [span], width_ms) for span in sorted(spans)]
            times_ms = np.concatenate([np.repeat(part.starts_ms, part.counts) for part in parts])
            return histogram_of(times_ms, max(part.width_ms for part in parts))
        width_ms = max(width_ms, round_width(length_ms / _MOST_BUCKETS))
        request = {"histogram": {"field": TIME_MS, "interval": width_ms, "min_doc_count": 1}}
        buckets = self.searcher.aggregate(selection, {"counts": request})["counts"]["buckets"]
        starts_ms = np.array([round(bucket["key"]) for bucket in buckets], np.int64)
        counts = np.array([bucket["doc_count"] for bucket in buckets], np.int64)
        return Histogram(starts_ms, counts, width_ms)

    def hits(self, query: Query, span: Span, count: int) -> Hits:
        windows = list(plan_windows(self, query, span, count, _WINDOW_HITS))
        return read_windows(windows, count, lambda window: Hits(*self._window(query, window)[1:]))

    def best_hits(self, query: Query, spans: Sequence[Span], limit: int) -> Hits:
        return Hits(*self._best(query, spans, limit)[1:])

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        return self._found(query, *self._best(query, spans, limit))

    def listing(self, query: Query, span: Span, *, with_terms: bool = False) -> Iterator[Listed]:
        for window in plan_windows(self, query, span, self.count(query, span), _WINDOW_HITS):
            for address, time_ms, score in zip(*self._window(query, window), strict=True):
                stored = self.searcher.doc(address)
                source = orjson.loads(stored[SOURCE][0]) if with_terms else None
                terms = source and Counter(source.get(STEMS, "").split())
                yield Listed(stored[ID][0], int(time_ms), float(score), terms)

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        chosen = tantivy.Query.const_score_query(
            tantivy.Query.term_set_query(self.schema, ID, ids), 0.0
        )
        return self._found(query, *self._scored(_all_of([self._matching(query), chosen]), len(ids)))

    def query_terms(self, query: Query) -> Counter[str]:
        return Counter(self.layout.analyzer.stems(query.text))

    def document_frequencies(self, terms: Sequence[str]) -> tuple[Ints, int]:
        # Unlike `doc_freq`, a count leaves deleted documents out.
        counts = [self._count(self.phrase([term])) for term in terms]
        return np.array(counts, np.int64), self.searcher.num_docs

    def _window(self, query: Query, window: Span) -> tuple[list[DocAddress], Ints, Floats]:
        selection = self.selecting(query, [window])
        addresses, times_ms, scores = self._scored(selection, self._count(selection))
        order = np.lexsort((-scores, times_ms))
        return [addresses[i] for i in order.tolist()], times_ms[order], scores[order]

    def _found(
        self, query: Query, addresses: list[DocAddress], times_ms: Ints, scores: Floats
    ) -> list[Hit]:
        is_plain = query.syntax is Syntax.PLAIN and not query.is_everything
        terms = plain_terms(self.layout.analyzer, query) if is_plain else {}
        phrases = [f" {' '.join(term)} " for term in terms]
        found = []
        for address, time_ms, score in zip(addresses, times_ms, scores, strict=True):
            stored = self.searcher.doc(address)
            source = orjson.loads(stored[SOURCE][0])
            stems = f" {source.get(STEMS, '')} "
            words = frozenset(number for number, phrase in enumerate(phrases) if phrase in stems)
            title, text = (source.get(field, "") for field in _TEXT_FIELDS)
            found.append(Hit(stored[ID][0], int(time_ms), float(score), title, text, words))
        return sorted(found, key=lambda item: (-item.score, item.time_ms, item.id))

    def words(self, query: Query) -> list[Word]:
        documents = max(self.searcher.num_docs, 1)
        return [
            Word(word, self._count(self.phrase(term)) / documents)
            for term, word in plain_terms(self.layout.analyzer, query).items()
        ]

    def phrase(self, stems: Sequence[str]) -> tantivy.Query:
        if len(stems) == 1:
            return tantivy.Query.term_query(self.schema, STEMS, stems[0])
        return tantivy.Query.phrase_query(self.schema, STEMS, list(stems))

    def _filter_queries(self, filters: Filters) -> list[tantivy.Query]:
        queries = []
        spelt = tuple((as_spelt(field, self.columns), value) for field, value in filters)
        for field, values in filter_values(spelt).items():
            if field not in self.columns:
                raise unknown_field(field, "--filter", self.columns)
            forms = (form for value in values for form in unicode_forms(value))
            terms = [embedded_index.column_term(field, form) for form in forms]
            queries.append(tantivy.Query.term_set_query(self.schema, COLUMNS, terms))
        return queries

    def _in(self, span: Span) -> tantivy.Query:
        kind = tantivy.FieldType.Integer
        return tantivy.Query.range_query(self.schema, TIME_MS, kind, *span, include_upper=False)

    def _matching(self, query: Query) -> tantivy.Query:
        if query.is_everything:
            return tantivy.Query.const_score_query(tantivy.Query.all_query(), 1.0)
        if query.syntax is not Syntax.PLAIN:
            raise UsageError(
                f"The embedded engine cannot run --syntax {query.syntax}.",
                hint="Use plain words with --match all and --filter, or a cluster with --url.",
            )
        words = [self.phrase(term) for term in plain_terms(self.layout.analyzer, query)]
        return _all_of(words) if query.match is Match.ALL else _any_of(words)

    def _best(
        self, query: Query, spans: Sequence[Span], limit: int
    ) -> tuple[list[DocAddress], Ints, Floats]:
        selection = self.selecting(query, spans)
        if query.is_everything:
            addresses = self._by_time(selection, limit)
            return addresses, self._times(addresses), np.ones(len(addresses))
        # tantivy breaks ties by storage order, so read past the last tie and sort them by time.
        addresses, times_ms, scores = self._scored(selection, 2 * limit)
        if len(scores) == 2 * limit and scores[-1] == scores[limit - 1]:
            addresses, times_ms, scores = self._scored(selection, self._count(selection))
        order = np.lexsort((times_ms, -scores))[:limit]
        return [addresses[i] for i in order], times_ms[order], scores[order]

    def _scored(
        self, selection: tantivy.Query, limit: int
    ) -> tuple[list[DocAddress], Ints, Floats]:
        hits = self.searcher.search(selection, max(limit, 1), count=False).hits
        addresses = [address for _, address in hits]
        return addresses, self._times(addresses), np.array([score for score, _ in hits], float)

    def _by_time(
        self, selection: tantivy.Query, limit: int, order: tantivy.Order = tantivy.Order.Asc
    ) -> list[DocAddress]:
        answer = self.searcher.search(selection, max(limit, 1), False, TIME_MS, order=order)
        return [address for _, address in answer.hits]

    def _times(self, addresses: list[DocAddress]) -> Ints:
        return np.array(self.searcher.fast_field_values(TIME_MS, addresses), np.int64)

    def _count(self, selection: tantivy.Query) -> int:
        count: int = self.searcher.search(selection, 1).count  # type: ignore[attr-defined]  # Not in its stubs.
        return count


def _all_of(queries: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Must, query) for query in queries])


def _any_of(queries: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])
