"""Counts of field values in portions of the hits, from the embedded engine."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np
import tantivy

from burstline.domain.results import FieldValue
from burstline.domain.spans import Span
from burstline.engines.base import Held, Portion, ValueSample, uncountable_field
from burstline.engines.embedded.compile import all_of
from burstline.engines.embedded.matches import AllMatches
from burstline.engines.embedded.searcher import EmbeddedSearcher
from burstline.engines.windows import within
from burstline.model.arrays import Flags
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.core.values import as_list, value_text
from burstline_indexer.storage.embedded_index import TIME_MS, in_storage_order, source_of
from burstline_indexer.storage.schema import BODY, TITLE

# Term counts would walk through a whole column for each portion, however few hits it has.
_SAMPLE_DOCUMENTS = 200


@dataclass(frozen=True)
class EmbeddedValues:
    index: EmbeddedSearcher

    def countable(self, typed: str, option: str) -> str:
        field = as_spelt(typed, self.index.fields.names)
        self.index.fields.check(field, option)
        if field == BODY:
            raise uncountable_field(field, option, "it is free text")
        return field

    def fields_in(self, portions: Sequence[Portion]) -> list[str]:
        return sorted([*self.index.columns, *[TITLE] * self.index.has_written_words])

    def commonest(
        self, portions: Sequence[Portion], fields: Sequence[str], most: int
    ) -> list[ValueSample]:
        return [self._commonest(portion, frozenset(fields), most) for portion in portions]

    def count(self, asked: Mapping[Portion, Sequence[Held]]) -> dict[Portion, list[int]]:
        holding = cache(self._holding)

        def counts(portion: Portion, sets: Sequence[Held]) -> list[int]:
            if kept := self.index.kept(portion.query, portion.spans):
                own = self._in_portion(kept, portion)
                holders = (self._holders(kept, portion.query, values, own) for values in sets)
                return [int(np.count_nonzero(it)) for it in holders]
            # Each span in a query takes a pass through all times, so the counts are cut instead.
            inside = self._selecting(portion, [min(portion.spans).hull(max(portion.spans))])
            selections = [all_of([inside, *map(holding, values)]) for values in sets]
            return [self._count(each, portion) for each in selections]

        return {portion: counts(portion, sets) for portion, sets in asked.items()}

    def _commonest(self, portion: Portion, fields: frozenset[str], most: int) -> ValueSample:
        found = self._addresses(portion)
        size = min(len(found), _SAMPLE_DOCUMENTS)
        values: dict[str, list[str]] = {field: [] for field in sorted(fields)}
        searcher = self.index.searcher
        for number in range(size):
            source = source_of(searcher.doc(found[number * len(found) // size]))
            for field in fields.intersection(source):
                values[field] += dict.fromkeys(map(value_text, as_list(source[field])))
        common = {
            FieldValue(field, value): count
            for field, own in values.items()
            for value, count in Counter(own).most_common(most)
        }
        return ValueSample(size, common)

    def _addresses(self, portion: Portion) -> list[tantivy.DocAddress]:
        """In storage order."""
        if kept := self.index.kept(portion.query, portion.spans):
            places = np.flatnonzero(self._in_portion(kept, portion))
            return kept.matches.at(places[kept.keys[places].argsort()]).addresses
        return in_storage_order(self._matches(self._selecting(portion, portion.spans), portion))

    def _in_portion(self, kept: AllMatches, portion: Portion) -> Flags:
        own = kept.within(portion.spans) & (kept.matches.scores >= portion.min_score)
        return self._holders(kept, portion.query, (portion.group,) if portion.group else (), own)

    def _holders(self, kept: AllMatches, query: Query, values: Held, among: Flags) -> Flags:
        """One search for a value serves every portion, and every pair that it is in."""
        for value in values:
            if value not in kept.holding:
                holds = all_of([self.index.selecting(query, [kept.span]), self._holding(value)])
                found = self.index.searcher.search(holds, max(len(kept.keys), 1), False).hits
                kept.holding[value] = kept.are_among([address for _, address in found])
            among = among & kept.holding[value]
        return among

    def _selecting(self, portion: Portion, spans: Sequence[Span]) -> tantivy.Query:
        inside = self.index.selecting(portion.query, spans)
        return all_of([inside, self._holding(portion.group)]) if portion.group else inside

    def _holding(self, value: FieldValue) -> tantivy.Query:
        [holds] = self.index.filter_queries(((value.field, value.value),))
        return tantivy.Query.const_score_query(holds, 0.0)

    def _count(self, selection: tantivy.Query, portion: Portion) -> int:
        if portion.min_score:
            return len(self._matches(selection, portion))
        ranges = [{"from": start, "to": end, "key": "in"} for start, end in sorted(portion.spans)]
        request = {"spans": {"range": {"field": TIME_MS, "ranges": ranges}}}
        buckets = self.index.searcher.aggregate(selection, request)["spans"]["buckets"]
        return sum(it["doc_count"] for it in buckets if it["key"] == "in")

    def _matches(self, selection: tantivy.Query, portion: Portion) -> list[tantivy.DocAddress]:
        addresses, times_ms, scores = self.index.scored(selection, self.index.count_of(selection))
        is_kept = within(portion.spans, times_ms) & (scores >= portion.min_score)
        return list(compress(addresses, is_kept))
