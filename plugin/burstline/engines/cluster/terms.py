"""Terms per time slice from a cluster, with no fielddata, no script and no privilege but `read`.

`significant_text` analyses the stored text on the shards. Its own ranking is not used, since it
compares with the whole index, whatever the filters and the span.
"""

from collections.abc import Iterator, Sequence

import orjson

from burstline.domain.options import Syntax
from burstline.engines.base import EVERYTHING, Hit, Query, Span
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster.compile import Clause
from burstline.engines.cluster.mapping import listed
from burstline.engines.cluster.pit import is_over_a_limit
from burstline.engines.cluster.responses import COUNTED_PARTS, CountResponse
from burstline.engines.cluster.snapshot import ClusterSnapshot
from burstline.engines.slices import MOST_TERMS, Slice, SliceTerms
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.threads import Pool
from burstline_indexer.storage import schema

SAMPLE_DOCUMENTS = 1500  # Per slice: analysing text is the slow part.
_WITH_A_DIGIT = ".*[0-9].*"


class ClusterTerms:
    def __init__(self, snapshot: ClusterSnapshot) -> None:
        self.snapshot = snapshot
        layout = snapshot.layout
        texts = list(filter(snapshot.fields.is_text, layout.text_fields))
        self._fields = [schema.STEMS] if layout.stemmed else texts
        if not self._fields or any(field in texts for field, _ in layout.unsplit):
            raise UsageError(
                f"The index does not split {listed(layout.text_fields)} into words"
                + "".join(f": it is keyword in {listed(names)}" for _, names in layout.unsplit[:1])
                + ".",
                hint="Give --text-field a field of type text, or load the documents with "
                "`burstline index`.",
            )

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        with Pool(2) as pool:
            yield from pool.map(self._count_slice, slices)

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        clause = dsl.any_of([{"term": {field: term}} for field in self._fields])
        query = Query(orjson.dumps(clause).decode(), syntax=Syntax.DSL)
        return self.snapshot.best_documents(query, [span], limit)

    def _count_slice(self, part: Slice) -> SliceTerms:
        query = self.snapshot.selecting(EVERYTHING, [part.span], scored=False)
        if part.documents > SAMPLE_DOCUMENTS:
            query = _sampled(query, SAMPLE_DOCUMENTS / part.documents)
        responses = [self._count_field(query, field, MOST_TERMS) for field in self._fields]
        counts: dict[str, int] = {}
        for bucket in (bucket for answer in responses for bucket in answer.buckets):
            # A word of the title is mostly in the body too, so a sum would count it twice.
            counts[bucket.key] = max(bucket.doc_count, counts.get(bucket.key, 0))
        return SliceTerms(responses[0].total, counts)

    def _count_field(self, query: Clause, field: str, size: int) -> CountResponse:
        counting = {"counts": self._aggregation(field, size)}
        body = {"query": query, "size": 0, "track_total_hits": True, "aggs": counting}
        try:
            return self.snapshot.pit.search(body, CountResponse, COUNTED_PARTS, scored=False)
        except ServerError as error:
            if not is_over_a_limit(error) or size < 10:
                raise
            return self._count_field(query, field, size // 3)

    def _aggregation(self, field: str, size: int) -> Clause:
        parent = field.rpartition(".")[0]  # `title.en` is read from `title`.
        return {
            "significant_text": {
                "field": field,
                "source_fields": [parent if self.snapshot.fields.holds_values(parent) else field],
                "size": size,
                "shard_size": size,
                "min_doc_count": 1,
                "exclude": _WITH_A_DIGIT,
                "percentage": {},  # The one ranking that keeps every term.
            }
        }


def _sampled(query: Clause, share: float) -> Clause:
    random = {"seed": 0, "field": "_seq_no"}
    return {
        "function_score": {
            "query": query,
            "random_score": random,
            "boost_mode": "replace",
            "min_score": 1 - share,
        }
    }
