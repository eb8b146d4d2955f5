"""A result's curve as the tidy rows of `--series`."""

from collections.abc import Iterator
from itertools import pairwise

from burstline.domain.results import Result
from burstline.report.views import summary
from burstline.report.views.curves import bucket_edges


def series_records(result: Result, topic: str) -> Iterator[dict[str, object]]:
    """The cells under `SERIES_FIELDS`, for each bucket."""
    times = summary.time_format(result)
    rows = [row for row in summary.significant(result) if not row.is_flare]
    for point, (start, end) in zip(result.activation, pairwise(bucket_edges(result)), strict=True):
        touching = (row.label for row in rows if row.burst.start < end and row.burst.end >= start)
        yield {
            "time": times.iso(start),
            "topic": topic,
            "hits": point.hits,
            "documents": point.documents,
            "share": point.share,
            "expected": point.expected,
            "activation": point.activation,
            "burst": int(next(touching, 0)) or None,
        }
