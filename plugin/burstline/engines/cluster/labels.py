"""Labelled documents from a cluster, and counts of a field's values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from burstline.domain.spans import Span
from burstline.engines.base import (
    MOST_TERMS,
    CellsByStem,
    IndexLayout,
    Labelled,
    Slice,
    SliceTerms,
    label_set,
)
from burstline.engines.cluster.countable import aggregated
from burstline.engines.cluster.pit import SOURCE_IS_OFF, TIEBREAK, is_over_a_limit
from burstline.engines.cluster.responses import SortedHit
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.engines.cluster.terms import largest_buckets
from burstline.model.hits import Histogram
from burstline.query.dsl import any_of
from burstline.query.parse import EVERYTHING
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.core.threads import Pool, read_ahead
from burstline_indexer.core.values import value_text
from burstline_indexer.storage.schema import STEMS


class _FieldsHit(SortedHit):
    fields: dict[str, list[Any]] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class ClusterLabels:
    searcher: ClusterSearcher

    def fields(self) -> list[str]:
        layout = self.searcher.layout
        taken = (layout.time_field, *layout.text_fields, STEMS)
        return [field for field in self.searcher.fields.named() if field not in taken]

    def check(self, field: str, option: str) -> None:
        self.searcher.fields.check(field, option)

    def documents(
        self, field: str, span: Span, cells: Sequence[str] | None = None
    ) -> tuple[int, Iterable[Labelled]]:
        layout = self.searcher.layout
        query = self._holding(field, cells, span)
        # Unlike the source, `fields` resolves aliases, sub-fields and any date format.
        time = {"field": layout.time_field, "format": "epoch_millis"}
        wanted = [field, *layout.text_fields, time]

        def read() -> Iterator[Labelled]:
            pages = self.searcher.pit.pages(
                query, [TIEBREAK], _FieldsHit, scored=False, fields=wanted, _source=False
            )
            try:
                for page in read_ahead(pages):
                    yield from (_labelled(hit.fields, field, layout) for hit in page)
            except UsageError as error:  # OpenSearch refuses, where Elasticsearch gives no fields.
                raise _no_source() if SOURCE_IS_OFF in str(error) else error from None

        return self.searcher.counted(query).total, read()

    def cells_by_stem(self, field: str, span: Span) -> CellsByStem | None:
        if not self.searcher.layout.stemmed or not (exact := self._countable(field, span)):
            return None
        holding = self._holding(exact, None, span)

        def cells(*clauses: Json) -> dict[str, int]:
            every = {"terms": {"field": exact, "size": MOST_TERMS, "shard_size": MOST_TERMS}}
            found = self.searcher.counted({"bool": {"filter": [holding, *clauses]}}, every).buckets
            return {value_text(bucket.key): bucket.doc_count for bucket in found}

        try:
            documents = cells()
        except ServerError as error:
            if is_over_a_limit(error):
                return None
            raise
        if len(documents) == MOST_TERMS:
            return None
        return CellsByStem(documents, lambda stem: list(cells({"term": {STEMS: stem}})))

    def count_cells(self, field: str, slices: Sequence[Slice]) -> Iterator[SliceTerms] | None:
        searcher = self.searcher
        if not (exact := self._countable(field, slices[0].span.hull(slices[-1].span))):
            return None

        def count(part: Slice) -> SliceTerms:
            query = self._holding(exact, None, part.span)
            found = largest_buckets(searcher, query, "terms", {"field": exact}).buckets
            return SliceTerms(part.documents, {value_text(it.key): it.doc_count for it in found})

        def counted() -> Iterator[SliceTerms]:
            with Pool(2) as pool:
                yield from pool.map(count, slices)

        return counted()

    def histogram(
        self, field: str, cells: Sequence[str] | None, span: Span, width_ms: int
    ) -> Histogram:
        return self.searcher.counted_by_time(self._holding(field, cells, span), width_ms)[0]

    def _countable(self, field: str, span: Span) -> str | None:
        """The field or its keyword twin, if an aggregation on that sees all of its values."""
        searcher = self.searcher
        exact = aggregated(searcher.fields, field)
        if not exact or searcher.fields.types(exact) == {"boolean"}:  # Its keys are 0 and 1.
            return None
        if exact == field:
            return exact
        # The keyword twin of a text lacks the values that are longer than its ignore_above.
        sizes = {searcher.counted(self._holding(it, None, span)).total for it in (field, exact)}
        return exact if len(sizes) == 1 else None

    def _holding(self, field: str, cells: Sequence[str] | None, span: Span) -> Json:
        holds: Json = {"exists": {"field": field}}
        if cells is not None:
            exact, starts = self.searcher.fields.exact_form(field), range(0, len(cells), MOST_TERMS)
            holds = any_of([{"terms": {exact: cells[at : at + MOST_TERMS]}} for at in starts])
        inside = self.searcher.selecting(EVERYTHING, [span], scored=False)
        return {"bool": {"filter": [inside, holds]}}


def _labelled(held: dict[str, list[Any]], field: str, layout: IndexLayout) -> Labelled:
    if layout.time_field not in held:
        raise _no_source()
    time_ms = min(int(time.partition(".")[0]) for time in held[layout.time_field])
    texts = (str(text) for name in layout.text_fields for text in held.get(name, ()))
    return Labelled(time_ms, label_set(held.get(field, ())), "\n".join(texts))


def _no_source() -> UsageError:
    return UsageError(
        "The index does not keep the source of its documents.",
        hint="Labels and their words can be read only from an index that does.",
    )
