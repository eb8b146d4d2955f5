"""Log lines on a cluster, by the words or the spelling of their templates."""

from collections.abc import Sequence
from dataclasses import dataclass

from burstline.domain.limits import Limits
from burstline.domain.spans import Span
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.engines.lines import LogLine, Sieve
from burstline.model.hits import Histogram
from burstline.query import patterns
from burstline.query.dsl import any_of, in_indices
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json

_COUNTS_PER_REQUEST = 100


@dataclass(frozen=True)
class ClusterLines:
    searcher: ClusterSearcher
    by_stems = False

    @property
    def limits(self) -> Limits:
        return self.searcher.pit.limits

    def latest(
        self,
        query: Query,
        span: Span,
        limit: int,
        *,
        within: Sieve | None = None,
        without: Sequence[Sieve] = (),
    ) -> list[LogLine]:
        has_text = any_of([{"exists": {"field": it}} for it in self.searcher.layout.text_fields])
        wanted = [self._selecting(query, span), self._clause(within) if within else has_text]
        selection = {"bool": {"filter": wanted, "must_not": list(map(self._clause, without))}}
        return sorted(self._read(selection, limit, "desc"), reverse=True)

    def extremes(
        self, query: Query, span: Span, sieve: Sieve, limit: int, marks: Sequence[str]
    ) -> list[LogLine]:
        if not self._split_fields:
            return []
        held = {"must": self._clause(sieve), "filter": self._selecting(query, span)}
        marked = held | {"should": self._holding(" ".join(marks), "or")}
        return self._read({"bool": held}, limit, "asc") + self._read(
            {"bool": marked}, limit, "desc"
        )

    def takes(self, clauses: int) -> bool:
        """The limit is a setting, or follows from the heap, and `read` may see neither."""
        field = self.searcher.layout.text_fields[0]
        terms = [{"term": {field: f"\0{number}"}} for number in range(clauses)]
        try:
            self.searcher.counted({"bool": {"should": terms}})
        except (ServerError, UsageError):
            return False
        return True

    def counts(self, query: Query, asked: Sequence[tuple[Sieve, Span]]) -> list[int]:
        counts: list[int] = []
        for first in range(0, len(asked), _COUNTS_PER_REQUEST):
            batch = asked[first : first + _COUNTS_PER_REQUEST]
            spans = sorted({span for _, span in batch})
            selection = self._selecting(query, spans[0].hull(max(spans, key=lambda it: it.end_ms)))
            clauses = [
                {"bool": {"filter": [self._clause(sieve), self.searcher.in_span(span)]}}
                for sieve, span in batch
            ]
            answer = self.searcher.counted(selection, {"filters": {"filters": clauses}})
            counts += [bucket.doc_count for bucket in answer.buckets]
        return counts

    def histogram(self, sieve: Sieve, span: Span, width_ms: int) -> Histogram:
        selection = {"bool": {"filter": [self._clause(sieve), self._selecting(EVERYTHING, span)]}}
        return self.searcher.counted_by_time(selection, width_ms)[0]

    def _selecting(self, query: Query, span: Span) -> Json:
        return self.searcher.selecting(query, [span], scored=False)

    def _read(self, selection: Json, limit: int, by_score: str) -> list[LogLine]:
        order = [{"_score": by_score}, self.searcher.by_time("desc")]
        hits = self.searcher.documents_of(EVERYTHING, selection, limit, order)
        return [LogLine(hit.time_ms, hit.line) for hit in hits]

    @property
    def _split_fields(self) -> list[str]:
        return list(filter(self.searcher.fields.is_text, self.searcher.layout.text_fields))

    def _clause(self, sieve: Sieve) -> Json:
        choices = [self._in_text(sieve)] if self._split_fields else []
        for field, indices in self.searcher.layout.unsplit:
            spelt = any_of([{"regexp": {field: each}} for each in sieve.regexps])
            absent = [{"regexp": {field: patterns.holding(word)}} for word in sieve.absent]
            choices.append({"bool": {"filter": [in_indices(indices), spelt], "must_not": absent}})
        return any_of(choices)

    def _in_text(self, sieve: Sieve) -> Json:
        absent = list(map(self._holding, sieve.absent))
        return {"bool": {"must": self._holding(" ".join(sieve.words)), "must_not": absent}}

    def _holding(self, words: str, operator: str = "and") -> Json:
        options = {"type": "cross_fields", "operator": operator, "lenient": True}
        return {"multi_match": {"query": words, "fields": self._split_fields, **options}}
