"""Builds and sends the searches of one point in time: by query, span and filters."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

from burstline.domain.filters import Filters
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import Hit, IndexLayout, best_first
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import responses
from burstline.engines.cluster.mapping import FieldCaps
from burstline.engines.cluster.pit import SOURCE_IS_OFF, TIEBREAK, PointInTime
from burstline.engines.cluster.responses import CountResponse, SourceHit
from burstline.engines.cluster.scoring import ScoringClause, scoring_clause
from burstline.engines.links import link_fields
from burstline.model.hits import Histogram
from burstline.query.dsl import any_of
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.storage import schema

_COUNTS_PER_REQUEST = 500
NANOSECOND_DATES = Span(0, 9_223_372_036_854)  # `date_nanos` rejects any bound outside these.


class ClusterSearcher:
    def __init__(
        self,
        pit: PointInTime,
        fields: FieldCaps,
        layout: IndexLayout,
        filters: Filters,
        leaves_out_older: Callable[[], bool],
    ) -> None:
        self.pit = pit
        self.fields = fields
        self.leaves_out_older = leaves_out_older
        self._layout = layout
        self._filters = dsl.filter_clauses(layout, fields, filters)
        self._time = layout.time_field
        self._has_nanoseconds = "date_nanos" in fields.types(self._time)
        # Sort keys. OpenSearch loses tied hits between pages without the last.
        self.time_order = [self.by_time(), "_score", TIEBREAK]
        self._score_order = ["_score", self.by_time(), TIEBREAK]
        self._matching: dict[Query, Json] = {}
        self._scoring: dict[Query, ScoringClause] = {}
        # Learnt from the answers as they come.
        self._multi_valued = False
        self._has_unreachable_dates = False
        self._extent: Span | None = None  # Set if all documents have a time, and pass the filters.
        self._documents = 0  # In the extent.

    @property
    def layout(self) -> IndexLayout:
        missing = {"shards": self.pit.missing_shards, "remote clusters": self.pit.missing_clusters}
        notes = [f"Unavailable {what} were left out: {n}." for what, n in missing.items() if n]
        if not notes:
            return self._layout
        return replace(self._layout, notes=(*self._layout.notes, *notes), complete=False)

    def narrowed(self, field: str, value: str) -> Self:
        clauses = dsl.filter_clauses(self._layout, self.fields, ((field, value),))
        narrower = copy(self)
        narrower._filters, narrower._extent = [*self._filters, *clauses], None
        return narrower

    def selecting(
        self, query: Query, spans: Sequence[Span], *, scored: bool, with_words: bool = False
    ) -> Json:
        """The matches in these spans that pass the filters. `with_words` is for `Hit.words`."""
        if scored:
            scoring = self._scoring_clause(query)
            matching = scoring.with_words if with_words else scoring.plain
        else:
            matching = self.matching(query)
        # The server is much faster without a filter, so leave out one that every document passes.
        if self._hold_everything(spans):
            return matching if scored else {"constant_score": {"filter": matching}}
        in_spans = any_of(list(map(self.in_span, spans)))
        narrowing = {"bool": {"filter": [*self._filters, in_spans]}}
        if scored:
            return {"bool": {"must": matching, "filter": dsl.on_every_shard(narrowing)}}
        return {"bool": {"filter": [matching, narrowing]}}

    def _hold_everything(self, spans: Sequence[Span]) -> bool:
        return bool(self._extent and any(span.covers(self._extent) for span in spans))

    def matching(self, query: Query) -> Json:
        """For counting, where scores do not matter."""
        if query not in self._matching:
            self._check(query)
            self._matching[query] = dsl.matching(self._layout, self.fields, query)
        return self._matching[query]

    def _scoring_clause(self, query: Query) -> ScoringClause:
        if query not in self._scoring:
            self._check(query)
            self._scoring[query] = scoring_clause(
                self.pit, self._layout, self.fields, query, self._count_each
            )
        return self._scoring[query]

    def _check(self, query: Query) -> None:
        for condition in query.conditions if query.is_native else ():
            self.fields.check_condition(condition, self._layout.text_fields)

    def _count_each(self, clauses: Sequence[Json]) -> tuple[list[int], int]:
        """In the whole index: the documents that match each clause, and all documents."""
        counts: list[int] = []
        total = 0
        for first in range(0, len(clauses), _COUNTS_PER_REQUEST):
            batch = {"filters": {"filters": clauses[first : first + _COUNTS_PER_REQUEST]}}
            answer = self.counted({"match_all": {}}, batch)
            counts += [bucket.doc_count for bucket in answer.buckets]
            total = answer.total
        return counts, total

    def in_span(self, span: Span) -> Json:
        limits = NANOSECOND_DATES if self._has_nanoseconds else ALL_TIME
        start_ms, end_ms = (min(max(bound, limits.start_ms), limits.end_ms) for bound in span)
        if span == ALL_TIME:
            return {"exists": {"field": self._time}}
        if span.start_ms < 0 and self._has_unreachable_dates:
            raise UsageError(
                "The indices mix date_nanos with dates before 1970.",
                hint="Search them apart, or give `start=1970`.",
            )
        inside = dsl.time_range(self._time, Span(start_ms, end_ms))
        if not self._multi_valued:
            return inside
        earlier = dsl.time_range(self._time, Span(limits.start_ms, start_ms))
        return {"bool": {"filter": inside, "must_not": earlier}}

    def by_time(self, order: str = "asc") -> Json:
        # Without these, nanoseconds mix with milliseconds, and an index that lacks the field fails.
        rule = {"order": order, "mode": "min", "numeric_type": "date", "unmapped_type": "date"}
        return {self._time: rule}

    def documents_of(
        self, query: Query, selection: Json, limit: int | None, order: Sequence[Json] = ()
    ) -> list[Hit]:
        """`order` chooses others than the best. Its keys are the score and the time."""
        sort = [*order, TIEBREAK] if order else self._score_order
        fields = self.layout.text_fields
        parents = {field.rpartition(".")[0] for field in fields}  # `title.en` is read from `title`.
        source = [*fields, *sorted(filter(self.fields.holds_values, parents)), *self._link_fields]
        pages_of = partial(self.pit.pages, selection, sort, SourceHit, limit)
        try:
            pages = list(pages_of(_source=source or False))
        except UsageError as error:
            if SOURCE_IS_OFF not in str(error):
                raise
            # Asking for part of a source that is off is an error. Asking for all of it is not.
            pages = list(pages_of(_source=True))
        is_plain, links = not query.is_native, self._link_fields
        return best_first(responses.hit_of(hit, fields, is_plain, links) for hit in chain(*pages))

    @cached_property
    def _link_fields(self) -> list[str]:
        """Where burstline loaded the articles, any column may hold the link."""
        is_own = self.fields.is_text(schema.STEMS)
        names = set(self.fields.named()) - {*schema.OWN_FIELDS, *self._layout.text_fields}
        return link_fields(tuple(sorted(names)), of_any_name=is_own)

    def date_histogram(self, width_ms: int) -> Json:
        buckets = {"field": self._time, "fixed_interval": f"{width_ms}ms", "min_doc_count": 1}
        return {"date_histogram": {**buckets, "format": "epoch_millis"}}

    def counted_by_time(
        self, query: Json, width_ms: int, min_score: float = 0.0
    ) -> tuple[Histogram, int]:
        """The histogram and the number of matches, which is less if some have several times."""
        answer = self.counted(query, self.date_histogram(width_ms), min_score)
        return responses.histogram_from(answer.buckets, width_ms), answer.total

    def counted(self, query: Json, by: Json | None = None, min_score: float = 0.0) -> CountResponse:
        body: dict[str, Any] = {"query": query, "size": 0, "track_total_hits": True}
        if by:
            body["aggs"] = {"counts": by}
        if min_score:
            body["min_score"] = min_score
        return self.pit.search(body, CountResponse, responses.COUNTED_PARTS, scored=min_score > 0)
