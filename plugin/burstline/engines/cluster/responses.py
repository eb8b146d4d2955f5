"""The parts of a server's answers that are read. Typed decoding is what makes paging fast."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from burstline.engines.base import Hit
from burstline.engines.links import link_in
from burstline.model.hits import Histogram, Hits
from burstline_indexer.text.column_names import TITLE_FIELDS

_T = TypeVar("_T")


class Shards(msgspec.Struct):
    total: int
    successful: int


class Clusters(msgspec.Struct):
    skipped: int = 0
    failed: int = 0


class SearchResponse(msgspec.Struct, kw_only=True):
    """What every search answers with. Subclasses add the parts that their search asks for."""

    shards: Shards = msgspec.field(name="_shards")
    clusters: Clusters = msgspec.field(name="_clusters", default_factory=Clusters)
    timed_out: bool
    pit_id: str | None = None


class TimeKey(msgspec.Struct, gc=False, array_like=True):
    """Unlike a tuple, a million of these give the garbage collector no work."""

    time_ms: int
    score: float  # A null score fails to decode.
    tiebreak: int


class TimedHit(msgspec.Struct, gc=False):
    sort: TimeKey


class SortedHit(msgspec.Struct, gc=False):
    sort: list[Any]


class SourceHit(SortedHit):
    id: str = msgspec.field(name="_id")
    index: str = msgspec.field(name="_index")
    routing: str | None = msgspec.field(name="_routing", default=None)
    source: dict[str, Any] = msgspec.field(name="_source", default={})
    matched_queries: tuple[str, ...] = ()


class Total(msgspec.Struct):
    value: int


class HitPage(msgspec.Struct, Generic[_T]):
    hits: list[_T] = []
    total: Total | None = None


class HitsResponse(SearchResponse, Generic[_T], kw_only=True):
    hits: HitPage[_T] = msgspec.field(default_factory=HitPage)


class Bucket(msgspec.Struct, gc=False):
    doc_count: int
    key: Any = None


class Aggregation(msgspec.Struct):
    buckets: list[Bucket] = []
    value: float = 0.0


class CountResponse(SearchResponse, kw_only=True):
    hits: HitPage[None] = msgspec.field(default_factory=HitPage)
    aggregations: dict[str, Aggregation] = {}

    @property
    def total(self) -> int:
        return self.hits.total.value if self.hits.total else 0

    @property
    def buckets(self) -> list[Bucket]:
        return self.aggregations.get("counts", Aggregation()).buckets


COUNTED_PARTS = (
    "hits.total.value,aggregations.*.value,"
    "aggregations.*.buckets.key,aggregations.*.buckets.doc_count"
)


def hits_of(times_ms: Sequence[int], scores: Sequence[float]) -> Hits:
    # The engine's scores are 32-bit, and thresholds that go back to it must compare alike.
    return Hits(np.array(times_ms, np.int64), np.array(scores, np.float32).astype(np.float64))


def histogram_from(buckets: Sequence[Bucket], width_ms: int) -> Histogram:
    starts_ms = np.array([bucket.key for bucket in buckets], np.int64)
    return Histogram(starts_ms, np.array([it.doc_count for it in buckets], np.int64), width_ms)


def hit_of(
    hit: SourceHit,
    text_fields: Sequence[str],
    numbered_words: bool,
    link_fields: Sequence[str] = (),
) -> Hit:
    texts = {field: " ".join(texts_at(hit.source, field)) for field in text_fields}
    titles = [field for field in texts if set(field.lower().split(".")) & TITLE_FIELDS]
    title = next((texts.pop(field) for field in titles if texts[field]), "")
    words = frozenset(map(int, hit.matched_queries if numbered_words else ()))
    score, time_ms = hit.sort[:2]
    text = " ".join(filter(None, texts.values()))
    url = link_in(link_fields, partial(texts_at, hit.source))
    return Hit(hit.id, time_ms, float(np.float32(score)), title, text, words, url)


def texts_at(value: Any, path: str) -> Iterator[str]:
    """A field may be nested, dotted or both, and hold a list. `title.en` is read from `title`."""
    if isinstance(value, list):
        for item in value:
            yield from texts_at(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            if f"{path}.".startswith(f"{key}."):
                yield from texts_at(item, path[len(key) + 1 :])
    elif value is not None:
        yield str(value)
