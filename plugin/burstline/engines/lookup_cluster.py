"""Near spellings and other fields on a cluster, for a search with no hits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from burstline.engines import answers, dsl, word_patterns
from burstline.engines.answers import Counted, WithText
from burstline.engines.base import Found, Layout, Query, Span
from burstline.engines.dsl import Clause
from burstline.engines.fields import KEYWORD_TYPES, Fields, as_spelt
from burstline.engines.point_in_time import PointInTime
from burstline.options import Filters
from burstline_indexer import schema
from burstline_indexer.connection import ServerError
from burstline_indexer.errors import UsageError

_EXAMPLES = 10
_MOST_FIELDS = 300
# A pattern reads every term of a field, which only a small index can afford for a hint.
_MOST_DOCUMENTS_FOR_PATTERNS = 1_000_000


@dataclass(frozen=True)
class ClusterLookup:
    pit: PointInTime
    fields: Fields
    layout: Layout
    count: Callable[[Query, Filters, Span], int]

    def near_words(self, word: str, edits: int) -> list[Found]:
        fields = list(self.layout.text_fields)
        near = {"query": word, "fields": fields, "fuzziness": edits, "lenient": True}
        hits = self._examples({"multi_match": near}, fields)
        return [answers.found_of(hit, fields, numbered_words=False) for hit in hits]

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        field = as_spelt(field, self.fields.capabilities)
        near = {"match": {field: {"query": value, "fuzziness": edits, "lenient": True}}}
        source = [field, field.removesuffix(".keyword")]
        hits = self._examples(dsl.any_of([near, self._holding(field, value)]), source)
        return [text for hit in hits for text in answers.texts_at(hit.source, field)]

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
        total = self.pit.search(counting, Counted, answers.COUNTED_PARTS, scored=False).total
        return total <= _MOST_DOCUMENTS_FOR_PATTERNS

    def _examples(self, query: Clause, source: list[str]) -> list[WithText]:
        sort = [
            "_score",
            {self.layout.time_field: {"unmapped_type": "date", "numeric_type": "date"}},
        ]
        try:
            pages = self.pit.pages(
                query, sort, WithText, _EXAMPLES, scored=False, _source=source or False
            )
            return next(pages)
        except (ServerError, UsageError):  # A cluster may forbid costly queries, or keep no source.
            return []
