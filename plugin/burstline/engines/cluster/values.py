"""Counts of field values in portions of the hits, from a cluster, in few requests."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from burstline.domain.results import FieldValue
from burstline.engines.base import Held, Portion, ValueSample
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster import countable
from burstline.engines.cluster.pit import is_over_a_limit
from burstline.engines.cluster.responses import SearchResponse
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.query.dsl import any_of
from burstline.query.tree import Filter, InText
from burstline_indexer.connection import ServerError
from burstline_indexer.core.json import Json
from burstline_indexer.core.values import value_text

_SPANS_PER_REQUEST = 250  # OpenSearch allows 1,024 clauses in a query.
_FEW_FIELDS = 30  # To ask which of these are filled would save nothing.
_SAMPLE_DOCUMENTS = 100  # The most that `top_hits` gives.
_PARTS = ",".join(
    f"aggregations.*.{part}"
    for part in (
        *("doc_count", "*.hits.hits.fields", "*.hits.hits._score"),
        *("*.buckets.key", "*.buckets.key_as_string", "*.buckets.doc_count"),
    )
)


class _FilterResponse(SearchResponse, kw_only=True):
    aggregations: dict[str, Json] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class ClusterValues:
    searcher: ClusterSearcher

    def countable(self, typed: str, option: str) -> str:
        return countable.checked(self.searcher.fields, typed, option)

    def fields_in(self, portions: Sequence[Portion]) -> list[str]:
        fields = countable.usual(self.searcher.fields)
        if len(fields) <= _FEW_FIELDS:
            return fields
        filled = set()
        for batch in _batches([each._replace(min_score=0.0) for each in portions]):
            exists = {"filters": {"filters": [{"exists": {"field": it}} for it in fields]}}
            buckets = self.searcher.counted(self._selecting(batch), exists).buckets
            filled |= {field for field, it in zip(fields, buckets, strict=True) if it.doc_count}
        return sorted(filled)

    def commonest(
        self, portions: Sequence[Portion], fields: Sequence[str], most: int
    ) -> list[ValueSample]:
        forms = {field: countable.aggregated(self.searcher.fields, field) for field in fields}
        # A map costs as much as the hits do. The default first numbers every value of the field.
        aggregations: Json = {
            str(number): {"terms": {"field": form, "size": most, "execution_hint": "map"}}
            for number, form in enumerate(forms.values())
            if form
        }
        if to_read := [field for field, form in forms.items() if not form]:
            read = {"size": _SAMPLE_DOCUMENTS, "_source": False, "fields": to_read}
            aggregations["read"] = {"top_hits": read}

        def sample(answer: Json) -> ValueSample:
            counts = {
                FieldValue(field, value_text(it.get("key_as_string", it["key"]))): it["doc_count"]
                for number, field in enumerate(forms)
                for it in answer.get(str(number), {}).get("buckets", ())
            }
            hits = answer.get("read", {}).get("hits", {}).get("hits", ())
            for field in to_read:
                held = (hit.get("fields", {}).get(field, ()) for hit in hits)
                found = Counter(it for own in held for it in dict.fromkeys(map(value_text, own)))
                for value, count in found.most_common(most):
                    counts[FieldValue(field, value)] = count * answer["doc_count"] // len(hits)
            return ValueSample(answer["doc_count"], counts)

        answers = self._aggregated(list(dict.fromkeys(portions)), lambda _: aggregations)
        return [sample(answers[portion]) for portion in portions]

    def count(self, asked: Mapping[Portion, Sequence[Held]]) -> dict[Portion, list[int]]:
        def aggregations(portion: Portion) -> Json:
            sets = filter(None, asked[portion])
            filters = [{"bool": {"filter": list(map(self._holding, it))}} for it in sets]
            return {"held": {"filters": {"filters": filters}}} if filters else {}

        def counts(portion: Portion, answer: Json) -> list[int]:
            buckets = iter(answer.get("held", {}).get("buckets", ()))
            return [(next(buckets) if held else answer)["doc_count"] for held in asked[portion]]

        answers = self._aggregated(list(asked), aggregations)
        return {portion: counts(portion, answer) for portion, answer in answers.items()}

    def _aggregated(
        self, portions: Sequence[Portion], aggregations: Callable[[Portion], Json]
    ) -> dict[Portion, Json]:
        def answers(batch: Sequence[Portion]) -> dict[Portion, Json]:
            min_score = batch[0].min_score
            body: Json = {"size": 0, "query": self._selecting(batch), "aggs": {}}
            for number, portion in enumerate(batch):
                own = {"filter": self._within(portion), "aggs": aggregations(portion)}
                body["aggs"][str(number)] = own
            body |= {"min_score": min_score} if min_score else {}
            try:
                found = self.searcher.pit.search(
                    body, _FilterResponse, _PARTS, scored=min_score > 0
                )
            except ServerError as error:
                if not is_over_a_limit(error) or len(batch) == 1:
                    raise
                return answers(batch[::2]) | answers(batch[1::2])
            nothing = {"doc_count": 0}  # Where the server skipped every shard.
            return {it: found.aggregations.get(str(n), nothing) for n, it in enumerate(batch)}

        return {it: own for batch in _batches(portions) for it, own in answers(batch).items()}

    def _selecting(self, batch: Sequence[Portion]) -> Json:
        """The hits of any of these portions, which share a query and a least score."""
        query, scored = batch[0].query, batch[0].min_score > 0
        spans = [span for portion in batch for span in portion.spans]
        inside = self.searcher.selecting(
            query, [min(spans).hull(max(spans, key=max))], scored=scored
        )
        within = any_of(list(map(self._within, batch)))
        return {
            "bool": {"must": inside, "filter": dsl.on_every_shard(within) if scored else within}
        }

    def _within(self, portion: Portion) -> Json:
        in_spans = any_of(list(map(self.searcher.in_span, portion.spans)))
        in_group = [self._holding(portion.group)] if portion.group else []
        return {"bool": {"filter": [in_spans, *in_group]}}

    def _holding(self, value: FieldValue) -> Json:
        fields = self.searcher.fields
        compiler = dsl.compiler_for(self.searcher.layout, fields)
        exact = fields.exact_form(value.field)
        if exact and len(fields.types(exact)) <= 1:
            return compiler.clause(Filter(exact, (value.value,)))
        # Only a search of text passes over an index whose type cannot hold the value.
        return compiler.clause(InText(Filter(value.field, (value.value,))))


def _batches(portions: Sequence[Portion]) -> Iterator[list[Portion]]:
    """Those that one request can count."""
    alike: dict[object, list[Portion]] = {}
    for portion in portions:
        alike.setdefault((portion.query, portion.min_score), []).append(portion)
    for own in alike.values():
        batch: list[Portion] = []
        for portion in own:
            if batch and sum(len(it.spans) for it in (*batch, portion)) > _SPANS_PER_REQUEST:
                yield batch
                batch = []
            batch.append(portion)
        yield batch
