"""A result's curve on the buckets that were asked for, with all documents beside its hits."""

import numpy as np
from msgspec import structs

from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import Analysis
from burstline.detection.stream import Stream
from burstline.domain.results import ActivationPoint, Result
from burstline.domain.times import duration_text, interval_text
from burstline.model.activation import default_buckets
from burstline.model.answer import CurveSource
from burstline.model.arrays import Floats, Ints
from burstline.model.buckets import BucketedHits
from burstline.model.detector import Detection
from burstline.model.grid import TimeBuckets, granularity_of, interval_buckets, round_width
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import from_ms, to_ms


def stream_buckets(stream: Stream, interval_ms: int | None, paper: bool) -> TimeBuckets:
    """Buckets that depend on no query, so that a wrong interval is refused before any is run."""
    granularity = granularity_of(stream.outermost_ms)
    if interval_ms is None:
        return default_buckets(stream.span, granularity, stream.zone, paper)
    return interval_buckets(stream.span, interval_ms, granularity, stream.zone)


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
    return with_documents(result, hit_set, curve)


def with_documents(result: Result, hit_set: HitSet, curve: CurveSource | None = None) -> Result:
    """Count all documents in the result's buckets.

    With its `curve`, the hits are counted again. The detector may have pooled them across a
    bucket's edge, and a share must be of the very same time.
    """
    if not result.activation:
        return result
    stream, points = hit_set.stream, result.activation
    inner_ms = [to_ms(point.time) for point in points[1:]]
    edges_ms = np.array([stream.span.start_ms, *inner_ms, stream.span.end_ms], np.int64)
    documents = stream.counts_between(EVERYTHING, edges_ms).tolist()
    hits = _hits(hit_set, curve, edges_ms).tolist() if curve else [p.hits for p in points]
    counted = (
        structs.replace(point, hits=own, documents=every)
        for point, own, every in zip(points, hits, documents, strict=True)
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
    usual_ms = stream_buckets(stream, None, paper=False).width_ms
    pooled_ms = detection.hits.longest_cell_ms
    if width_ms < min(pooled_ms, usual_ms):
        least = interval_text(min(round_width(pooled_ms), usual_ms))
        raise UsageError(
            f"The interval is too fine: these hits are analysed in steps of "
            f"{duration_text(pooled_ms / 1000)}.",
            hint=f"Give `interval` at least {least}, or narrow the span with `start` and `end`.",
        )
