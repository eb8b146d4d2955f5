"""Near spellings and other fields on a cluster, for a search with no hits."""

from burstline.domain.filters import Filters
from burstline.domain.spans import Span
from burstline.engines.base import Hit
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import responses
from burstline.engines.cluster.mapping import KEYWORD_TYPES
from burstline.engines.cluster.responses import SourceHit
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.query import patterns
from burstline.query.dsl import any_of
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.connection import ServerError
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.storage import schema

_EXAMPLES = 10
_MOST_FIELDS = 300
# A pattern reads every term of a field, which only a small index can afford for a hint.
_MOST_DOCUMENTS_FOR_PATTERNS = 1_000_000


class ClusterLookup:
    def __init__(self, searcher: ClusterSearcher) -> None:
        self._searcher = searcher
        self.fields, self.layout = searcher.fields, searcher.layout

    def count(self, query: Query, filters: Filters, span: Span) -> int:
        clauses = dsl.filter_clauses(self.layout, self.fields, filters)
        clauses += [self._searcher.matching(query), self._searcher.in_span(span)]
        return self._searcher.counted({"bool": {"filter": clauses}}).total

    def near_words(self, word: str, edits: int) -> list[Hit]:
        fields = list(self.layout.text_fields)
        near = {"query": word, "fields": fields, "fuzziness": edits, "lenient": True}
        hits = self._examples({"multi_match": near}, fields)
        return [responses.hit_of(hit, fields, numbered_words=False) for hit in hits]

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        field = as_spelt(field, self.fields.capabilities)
        near = {"match": {field: {"query": value, "fuzziness": edits, "lenient": True}}}
        source = [field, field.removesuffix(".keyword")]
        hits = self._examples(any_of([near, self._holding(field, value)]), source)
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
        hits = self._examples(any_of(named), []) if named else []
        return sorted({field for hit in hits for field in hit.matched_queries})

    def _holding(self, field: str, text: str) -> Json:
        kinds = self.fields.capabilities.get(field, {})
        is_indexed = all(kinds[kind]["searchable"] for kind in self.fields.types(field))
        if not is_indexed:
            return {"match_none": {}}
        if not self.fields.types(field) <= KEYWORD_TYPES:
            return {"match": {field: {"query": text, "operator": "and", "lenient": True}}}
        if self._is_small and self.fields.types(field) != {"constant_keyword"}:
            return {"regexp": {field: patterns.holding(text)}}
        return {"term": {field: {"value": text, "case_insensitive": True}}}

    @cached_property
    def _is_small(self) -> bool:
        return self._searcher.counted({"match_all": {}}).total <= _MOST_DOCUMENTS_FOR_PATTERNS

    def _examples(self, query: Json, source: list[str]) -> list[SourceHit]:
        by_time = {self.layout.time_field: {"unmapped_type": "date", "numeric_type": "date"}}
        pit, sort = self._searcher.pit, ["_score", by_time]
        try:
            pages = pit.pages(
                query, sort, SourceHit, _EXAMPLES, scored=False, _source=source or False
            )
            return next(pages)
        except (ServerError, UsageError):  # A cluster may forbid costly queries, or keep no source.
            return []
