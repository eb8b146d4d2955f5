"""Reads every hit in time windows, so that the engine's work stays linear in the hits."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from burstline.domain.spans import Span
from burstline.engines.base import Snapshot, check_count
from burstline.model.arrays import Ints, group_starts
from burstline.model.grid import round_width
from burstline.model.hits import Histogram, Hits
from burstline.query.parse import Query
from burstline_indexer.core.progress import progress
from burstline_indexer.core.threads import Pool

READERS = 4
_PLANNING_BUCKETS_PER_WINDOW = 50  # With fewer, windows are less full, and so more are needed.


def plan_windows(
    snapshot: Snapshot, query: Query, span: Span, count: int, size: int
) -> Iterator[Span]:
    """Cut a span with `count` hits into windows of up to `size`, as far as ties allow."""
    length_ms = span.length_ms
    if count <= size or length_ms == 1:
        yield span
        return
    buckets = min(_PLANNING_BUCKETS_PER_WINDOW * count / size, 5000)
    wanted_ms = round_width(length_ms / buckets)
    starts_ms, counts, width_ms = snapshot.histogram(query, [span], wanted_ms)
    opened_ms, held = span.start_ms, 0
    for bucket_ms, bucket_count in zip(starts_ms.tolist(), counts.tolist(), strict=True):
        bucket = span.cut_to(bucket_ms, bucket_ms + width_ms)
        if held and held + bucket_count > size:
            yield Span(opened_ms, bucket.start_ms)
            opened_ms, held = bucket.start_ms, 0
        if bucket_count > size and bucket != span:
            yield from plan_windows(snapshot, query, bucket, bucket_count, size)
            opened_ms = bucket.end_ms
        else:
            held += bucket_count
    if held:
        yield Span(opened_ms, span.end_ms)


def read_windows(windows: Sequence[Span], count: int, read: Callable[[Span], Hits]) -> Hits:
    """Join the windows' hits, and check that there are as many as matched."""
    parts = []
    with progress("Reading hits", count) as advance, Pool(READERS) as readers:
        for part in (readers.map if len(windows) > 1 else map)(read, windows):
            parts.append(part)
            advance(len(part.times_ms))
    hits = joined(parts)
    check_count(count, len(hits.times_ms))
    return hits


def joined(parts: Sequence[Hits]) -> Hits:
    return Hits(
        np.concatenate([np.zeros(0, np.int64), *(part.times_ms for part in parts)]),
        np.concatenate([np.zeros(0), *(part.scores for part in parts)]),
    )


def histogram_of(times_ms: Ints, width_ms: int) -> Histogram:
    """Count sorted times."""
    buckets_ms = times_ms // width_ms * width_ms
    starts = group_starts(buckets_ms)
    return Histogram(buckets_ms[starts], np.diff(starts, append=len(times_ms)), width_ms)


def within(spans: Sequence[Span], times_ms: Ints) -> NDArray[np.bool_]:
    """Which of the times lie in one of these disjoint spans."""
    return np.asarray(np.searchsorted(np.ravel(sorted(spans)), times_ms, side="right") % 2 == 1)
