"""A result's curve on the buckets that were asked for, with all documents beside its hits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np
from msgspec import structs

from burstline.detection.hit_set import HitSet
from burstline.detection.opening import asked_span
from burstline.detection.pipeline import Analysis
from burstline.detection.stream import Stream
from burstline.domain.charting import CurveOptions, TimeRange
from burstline.domain.results import ActivationPoint, Result
from burstline.domain.spans import Span
from burstline.domain.times import duration_text, interval_text
from burstline.model.activation import default_buckets
from burstline.model.answer import CurveSource
from burstline.model.arrays import Floats, Ints
from burstline.model.buckets import BucketedHits
from burstline.model.detector import Detection
from burstline.model.grid import (
    TimeBuckets,
    chart_buckets,
    granularity_of,
    interval_buckets,
    round_width,
)
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import from_ms, to_ms

_ZOOMED_BUCKETS = 200  # Fewer than over the whole span, as a short period has few hits.


def shown_buckets(
    stream: Stream, curve: CurveOptions, paper: bool
) -> Callable[[Sequence[Analysis]], TimeBuckets]:
    """A wrong interval or zoom is refused now, though a zoom's buckets depend on the analyses."""
    zoom = curve.zoom and part_of(stream, curve.zoom, "zoom")
    if zoom and curve.interval is None:
        return partial(_zoomed_buckets, zoom)
    buckets = _even_buckets(stream, zoom or stream.span, curve.interval, paper)
    return lambda analyses: buckets


def part_of(stream: Stream, asked: TimeRange, option: str) -> Span:
    """What the stream has of a range, which is read as its `start` and `end` are."""
    scope = replace(stream.scope, start=asked.start, end=asked.end)
    try:
        span = asked_span(scope, stream.zone, datetime.now(UTC))
    except UsageError:
        raise UsageError(f"`{option}` ends before it starts.", hint="Swap its ends.") from None
    if not span.overlaps(stream.span):
        first, last = (from_ms(ms).astimezone(stream.zone) for ms in stream.span)
        raise UsageError(
            f"`{option}` lies outside the span that is analysed.",
            hint=f"Keep it between {first:%Y-%m-%d %H:%M} and {last:%Y-%m-%d %H:%M}.",
        )
    return stream.span.cut_to(*span)


def _zoomed_buckets(zoom: Span, analyses: Sequence[Analysis]) -> TimeBuckets:
    """As fine as the dates and all of these analyses of one stream allow."""
    stream = analyses[0].hit_set.stream
    granularity = granularity_of(stream.outermost_ms)
    usual_ms = _even_buckets(stream, stream.span, None, paper=False).width_ms
    pooled_ms = [each.detection.hits.longest_cell_ms for each in analyses if each.detection]
    least_ms = max(zoom.length_ms / _ZOOMED_BUCKETS, granularity.cell_ms, *pooled_ms)
    return chart_buckets(zoom, min(least_ms, usual_ms), stream.zone)


def _even_buckets(stream: Stream, span: Span, interval_ms: int | None, paper: bool) -> TimeBuckets:
    granularity = granularity_of(stream.outermost_ms)
    if interval_ms is None:
        return default_buckets(span, granularity, stream.zone, paper)
    return interval_buckets(span, interval_ms, granularity, stream.zone)


def on_buckets(analysis: Analysis, buckets: TimeBuckets) -> Result:
    """The same bursts over other buckets. With no hits, the curve is flat."""
    result, hit_set, curve = analysis
    if curve is None:
        points = tuple(
            ActivationPoint(time=from_ms(start), activation=0.0, hits=0, expected=0.0)
            for start in buckets.edges_ms[:-1]
        )
        result = structs.replace(result, activation=points, bucket_s=buckets.width_ms / 1000)
    else:
        if analysis.detection:
            _check_fine_enough(hit_set.stream, analysis.detection, buckets.width_ms)
        result = curve.added_to(result, buckets)
    return with_documents(result, hit_set, curve, int(buckets.edges_ms[-1]))


def with_documents(
    result: Result, hit_set: HitSet, curve: CurveSource | None = None, end_ms: int | None = None
) -> Result:
    """Count all documents in the result's buckets, which end with the span or at `end_ms`.

    With its `curve`, the hits are counted again. The detector may have pooled them across a
    bucket's edge, and a share must be of the very same time.
    """
    if not result.activation:
        return result
    stream, points = hit_set.stream, result.activation
    span, starts_ms = stream.span, [to_ms(point.time) for point in points]
    # What lies before and after a zoom is counted as one more bucket each, and dropped.
    before = starts_ms[:1] if starts_ms[0] > span.start_ms else []
    after = [end_ms] if end_ms is not None and end_ms < span.end_ms else []
    edges_ms = np.array([span.start_ms, *before, *starts_ms[1:], *after, span.end_ms], np.int64)
    own = slice(len(before), len(before) + len(points))
    documents = stream.counts_between(EVERYTHING, edges_ms)[own].tolist()
    hits = _hits(hit_set, curve, edges_ms)[own].tolist() if curve else [p.hits for p in points]
    counted = (
        structs.replace(point, hits=matching, documents=every)
        for point, matching, every in zip(points, hits, documents, strict=True)
    )
    return structs.replace(result, activation=tuple(counted))


def _hits(hit_set: HitSet, curve: CurveSource, edges_ms: Ints) -> Ints:
    """Per bucket, without the copies that the detector left out."""
    hits, detection = hit_set.hits, curve.source
    if not isinstance(detection, Detection):
        return hit_set.stream.counts_between(hit_set.query, edges_ms)
    if not isinstance(hits, BucketedHits):
        every = np.diff(np.searchsorted(hits.exact.times_ms, edges_ms))
    elif (edges_ms[1:-1] % hits.width_ms).any():
        every = hit_set.stream.counts_between(hit_set.query, edges_ms)
    else:
        passed: Floats = detection.unweighted[-1].threshold.before(edges_ms.astype(np.float64))
        return np.diff(passed).round().astype(np.int64)
    copies_ms = hits.exact.times_ms[list(detection.left_out)]
    return np.asarray(every - np.diff(np.searchsorted(copies_ms, edges_ms)))


def _check_fine_enough(stream: Stream, detection: Detection, width_ms: int) -> None:
    """Very many hits are decoded in pools, and the activation is not known inside one."""
    usual_ms = _even_buckets(stream, stream.span, None, paper=False).width_ms
    pooled_ms = detection.hits.longest_cell_ms
    if width_ms < min(pooled_ms, usual_ms):
        least = interval_text(min(round_width(pooled_ms), usual_ms))
        raise UsageError(
            f"The interval is too fine: these hits are analysed in steps of "
            f"{duration_text(pooled_ms / 1000)}.",
            hint=f"Give `interval` at least {least}, or narrow the span with `start` and `end`.",
        )
