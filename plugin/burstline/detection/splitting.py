"""Reads the hits of every value of a field, in requests that all the values share."""

from typing import NamedTuple

import numpy as np

from burstline.detection.fetching import MOST_HITS_TO_PAGE
from burstline.detection.stream import MOST_BUCKETS, Stream
from burstline.domain.options import Fetch
from burstline.domain.results import FieldValue
from burstline.domain.spans import Span
from burstline.model.cells import Cells, Grouping
from burstline.model.grid import Granularity, round_width
from burstline.model.hits import Hits
from burstline.model.significance import FEWEST_HITS
from burstline.query.parse import Query

MOST_VALUES = 10_000
_BUCKETS_OF_ALL_VALUES = 200_000
_FEWEST_BUCKETS = 100
_FINE_BUCKETS = 60


class GroupHits(NamedTuple):
    group: FieldValue
    cells: Cells
    exact: Hits | None  # None where the engine counted them in buckets.


class SplitHits(NamedTuple):
    groups: list[GroupHits]  # Without those that have too few hits for any finding.
    values: int
    hits: int  # Of those values.
    is_whole: bool  # Whether there are no other values.


def split_hits(
    stream: Stream, query: Query, field: str, count: int, granularity: Granularity, fetch: Fetch
) -> SplitHits:
    """The query has `count` hits in the stream and its history."""
    source, span = stream.snapshot.groups, stream.with_history
    sizes = list(source.values(field, query, span, MOST_VALUES + 1).items())
    is_whole, sizes = len(sizes) <= MOST_VALUES, sizes[:MOST_VALUES]
    values = [value for value, size in sizes if size >= FEWEST_HITS]
    if not values:
        groups = []
    elif fetch is Fetch.HITS or (fetch is Fetch.AUTO and count <= MOST_HITS_TO_PAGE):
        groups = [
            GroupHits(FieldValue(field, value), cells_of(hits, granularity), hits)
            for value, hits in zip(
                values, source.hits(field, values, query, span, count), strict=True
            )
        ]
    else:
        groups = _in_buckets(stream, query, field, values, granularity)
    groups = [each for each in groups if len(each.cells)]
    held = source.count(field, [value for value, _ in sizes], query, span)
    return SplitHits(groups, len(sizes), held, is_whole)


def cells_of(hits: Hits, granularity: Granularity) -> Cells:
    times_ms = hits.times_ms.astype(np.float64)
    return Grouping(granularity.cell_end).cells(times_ms, np.ones(len(times_ms)))


def _in_buckets(
    stream: Stream, query: Query, field: str, values: list[str], granularity: Granularity
) -> list[GroupHits]:
    """The last buckets are narrow, so that what has just begun is seen however wide the rest."""
    span = stream.with_history
    buckets = min(max(_BUCKETS_OF_ALL_VALUES / len(values), _FEWEST_BUCKETS), MOST_BUCKETS)
    width_ms = round_width(max(span.length_ms / buckets, granularity.cell_ms))
    fine_ms = round_width(max(width_ms / _FINE_BUCKETS, granularity.cell_ms))
    recent_ms = max((span.end_ms // width_ms - 1) * width_ms, span.start_ms)
    parts = (Span(span.start_ms, recent_ms), width_ms), (Span(recent_ms, span.end_ms), fine_ms)
    columns: list[list[np.ndarray]] = [[] for _ in values]
    for part, wanted_ms in (each for each in parts if each[0].length_ms):
        found = stream.snapshot.groups.histograms(field, values, query, part, wanted_ms)
        for own, (starts_ms, counts, used_ms) in zip(columns, found, strict=True):
            starts = starts_ms.astype(np.float64)
            edges = np.clip([starts, granularity.bucket_end(starts, used_ms)], *part)
            own.append(np.vstack([edges, counts, np.zeros(len(counts)), counts]))
    return [
        GroupHits(FieldValue(field, value), Cells(*np.concatenate(own, axis=1)), None)
        for value, own in zip(values, columns, strict=True)
    ]
