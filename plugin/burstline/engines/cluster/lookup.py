"""Near spellings and other fields on a cluster, for a search with no hits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from burstline.domain.options import Filters
from burstline.engines import word_patterns
from burstline.engines.base import Hit, IndexLayout, Query, Span
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import responses
from burstline.engines.cluster.compile import Clause
from burstline.engines.cluster.mapping import KEYWORD_TYPES, FieldCaps, as_spelt
from burstline.engines.cluster.pit import PointInTime
from burstline.engines.cluster.responses import CountResponse, SourceHit
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage import schema

_EXAMPLES = 10
_MOST_FIELDS = 300
# A pattern reads every term of a field, which only a small index can afford for a hint.
_MOST_DOCUMENTS_FOR_PATTERNS = 1_000_000


@dataclass(frozen=True)
class ClusterLookup:
    pit: PointInTime
    fields: FieldCaps
    layout: IndexLayout
    count: Callable[[Query, Filters, Span], int]

    def near_words(self, word: str, edits: int) -> list[Hit]:
        fields = list(self.layout.text_fields)
        near = {"query": word, "fields": fields, "fuzziness": edits, "lenient": True}
        hits = self._examples({"multi_match": near}, fields)
        return [responses.found_of(hit, fields, numbered_words=False) for hit in hits]

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        field = as_spelt(field, self.fields.capabilities)
        near = {"match": {field: {"query": value, "fuzziness": edits, "lenient": True}}}
        source = [field, field.removesuffix(".keyword")]
        hits = self._examples(dsl.any_of([near, self._holding(field, value)]), source)
        return [text for hit in hits for text in responses.texts_at(hit.source, field)]

    def fields_holding(self, text: str) -> list[str]:
        unnamed = (schema.STEMS, self.layout.time_field)
        fields = [field for field in self.fields.named() if field not in unnamed]
        fields.sort(key=lambda field: not self.fields.is_text(field))
        clauses = {field: self._holding(field, text) for field in fields[:_MOST_FIELDS]}
        for field in filter(self.fields.is_text, self.fields.capabilities):
            if path := self.fields.parent_of_type(field, {"nested"}):
                inner = self._holding(field, text)
                clauses[field] = {"nested": {"path": path, "query": inner, "ignore_unmapped": True}}
        named = [{"bool": {"filter": clause, "_name": field}} for field, clause in clauses.items()]
        hits = self._examples(dsl.any_of(named), []) if named else []
        return sorted({field for hit in hits for field in hit.matched_queries})

    def _holding(self, field: str, text: str) -> Clause:
        kinds = self.fields.capabilities.get(field, {})
        is_indexed = all(kinds[kind]["searchable"] for kind in self.fields.types(field))
        if not is_indexed:
            return {"match_none": {}}
        if not self.fields.types(field) <= KEYWORD_TYPES:
            return {"match": {field: {"query": text, "operator": "and", "lenient": True}}}
        if self._is_small and self.fields.types(field) != {"constant_keyword"}:
            return {"regexp": {field: word_patterns.holding(text)}}
        return {"term": {field: {"value": text, "case_insensitive": True}}}

    @cached_property
    def _is_small(self) -> bool:
        counting = {"query": {"match_all": {}}, "size": 0, "track_total_hits": True}
        total = self.pit.search(
            counting, CountResponse, responses.COUNTED_PARTS, scored=False
        ).total
        return total <= _MOST_DOCUMENTS_FOR_PATTERNS

    def _examples(self, query: Clause, source: list[str]) -> list[SourceHit]:
        sort = [
            "_score",
            {self.layout.time_field: {"unmapped_type": "date", "numeric_type": "date"}},
        ]
        try:
            pages = self.pit.pages(
                query, sort, SourceHit, _EXAMPLES, scored=False, _source=source or False
            )
            return next(pages)
        except (ServerError, UsageError):  # A cluster may forbid costly queries, or keep no source.
            return []
