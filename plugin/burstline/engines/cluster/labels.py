"""Labelled documents from a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from burstline.domain.spans import Span
from burstline.engines.base import IndexLayout, Labelled, label_set
from burstline.engines.cluster.pit import SOURCE_IS_OFF, TIEBREAK
from burstline.engines.cluster.responses import SortedHit
from burstline.engines.cluster.searcher import ClusterSearcher
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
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

    def documents(self, field: str, span: Span) -> tuple[int, Iterable[Labelled]]:
        layout = self.searcher.layout
        inside = self.searcher.selecting(EVERYTHING, [span], scored=False)
        query = {"bool": {"filter": [inside, {"exists": {"field": field}}]}}
        # Unlike the source, `fields` resolves aliases, sub-fields and any date format.
        time = {"field": layout.time_field, "format": "epoch_millis"}
        wanted = [field, *layout.text_fields, time]

        def read() -> Iterator[Labelled]:
            pages = self.searcher.pit.pages(
                query, [TIEBREAK], _FieldsHit, scored=False, fields=wanted, _source=False
            )
            try:
                yield from (_labelled(hit.fields, field, layout) for page in pages for hit in page)
            except UsageError as error:  # OpenSearch refuses, where Elasticsearch gives no fields.
                raise _no_source() if SOURCE_IS_OFF in str(error) else error from None

        return self.searcher.counted(query).total, read()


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
