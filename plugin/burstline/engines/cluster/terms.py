"""Terms per time slice from a cluster, with no fielddata, no script and no privilege but `read`.

`significant_text` analyses the stored text on the shards. Its scores are not used, since they
compare with the whole index, whatever the filters and the span.
"""

from collections.abc import Iterator, Sequence

from burstline.domain.options import Syntax
from burstline.domain.spans import Span
from burstline.engines.base import MOST_TERMS, Hit, Slice, SliceTerms
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster.pit import is_over_a_limit
from burstline.engines.cluster.responses import CountResponse
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json, to_json
from burstline_indexer.core.text import listed
from burstline_indexer.core.threads import Pool
from burstline_indexer.storage import schema

_WITH_A_DIGIT = ".*[0-9].*"
# Both keep every term. Ranking looks each one up in the whole index, which doubles the time, so
# it is left for when some must go: then those stay that are most peculiar to the slice.
_UNRANKED: Json = {
    "gnd": {"background_is_superset": False},
    "background_filter": {"match_none": {}},
}
_RANKED: Json = {"percentage": {}}


class ClusterTerms:
    def __init__(self, searcher: ClusterSearcher) -> None:
        self.searcher, self._do_all_fit = searcher, True
        layout = searcher.layout
        wordless = layout.stemmed and layout.analyzer.wordless
        self._unwanted = f"{_WITH_A_DIGIT}|{wordless}" if wordless else _WITH_A_DIGIT
        texts = list(filter(searcher.fields.is_text, layout.text_fields))
        self._fields = [schema.STEMS] if layout.stemmed else texts
        if not self._fields or any(field in texts for field, _ in layout.unsplit):
            raise UsageError(
                f"The index does not split {listed(layout.text_fields)} into words"
                + "".join(f": it is keyword in {listed(names)}" for _, names in layout.unsplit[:1])
                + ".",
                hint="Give `text_fields` a field of type text, or load the documents with "
                "`burstline index`.",
            )

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        with Pool(2) as pool:
            yield from pool.map(self._count_slice, slices)

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        query = Query(to_json(dsl.term_clause(self._fields, term)).decode(), syntax=Syntax.DSL)
        selection = self.searcher.selecting(query, [span], scored=True)
        return self.searcher.documents_of(query, selection, limit)

    def sample(self, query: Query, part: Slice, most: int) -> list[Hit]:
        return self.searcher.documents_of(EVERYTHING, self._sampling(query, part, most), None)

    def _sampling(self, query: Query, part: Slice, most: int) -> Json:
        selection = self.searcher.selecting(query, [part.span], scored=False)
        if part.documents <= most:
            return selection
        sampling = {
            "query": selection,
            "random_score": {"seed": 0, "field": "_seq_no"},
            "boost_mode": "replace",
            "min_score": 1 - most / part.documents,
        }
        return {"function_score": sampling}

    def _count_slice(self, part: Slice) -> SliceTerms:
        # Analysing text is the slow part.
        query = self._sampling(EVERYTHING, part, self.searcher.pit.limits.sample_documents)
        found = [self._count_field(query, field) for field in self._fields]
        counts: dict[str, int] = {}
        for bucket in (bucket for answer in found for bucket in answer.buckets):
            # A word of the title is mostly in the body too, so a sum would count it twice.
            counts[bucket.key] = max(bucket.doc_count, counts.get(bucket.key, 0))
        return SliceTerms(found[0].total, counts)

    def _count_field(self, query: Json, field: str) -> CountResponse:
        parent = field.rpartition(".")[0]  # `title.en` is read from `title`.
        aggregation = {
            "field": field,
            "source_fields": [parent if self.searcher.fields.holds_values(parent) else field],
            "min_doc_count": 1,
            "exclude": self._unwanted,
        }
        if self._do_all_fit and (found := self._all_terms(query, aggregation)):
            return found
        self._do_all_fit = False
        return largest_buckets(self.searcher, query, "significant_text", aggregation | _RANKED)

    def _all_terms(self, query: Json, aggregation: Json) -> CountResponse | None:
        """None if they are too many for one answer."""
        sized = aggregation | _UNRANKED | {"size": MOST_TERMS, "shard_size": MOST_TERMS}
        try:
            found = self.searcher.counted(query, {"significant_text": sized})
        except ServerError as error:
            if is_over_a_limit(error):
                return None
            raise
        return found if len(found.buckets) < MOST_TERMS else None


def largest_buckets(
    searcher: ClusterSearcher, query: Json, kind: str, aggregation: Json, size: int = MOST_TERMS
) -> CountResponse:
    """An aggregation with as many buckets as the cluster allows."""
    try:
        return searcher.counted(query, {kind: aggregation | {"size": size, "shard_size": size}})
    except ServerError as error:
        if not is_over_a_limit(error) or size < 10:
            raise
        return largest_buckets(searcher, query, kind, aggregation, size // 3)
