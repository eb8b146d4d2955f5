"""A caller's own series of counts, as hits that have no text and no scores."""

from datetime import datetime
from typing import Any

import numpy as np

from burstline.domain.spans import ALL_TIME
from burstline.model.arrays import Floats, Ints
from burstline.model.buckets import UNSCORED, BandCounts, BucketedHits
from burstline.model.grid import Granularity, granularity_of
from burstline.model.hits import Hits
from burstline.model.series import as_times
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import SECOND_MS

_UNEVEN = 1.5  # A step this many times the usual one has skipped rows.
_MOST_COUNTED = 2.0**53


def counted_hits(times: Any, counts: Any) -> BucketedHits:
    """Each count lasts until the next time. Rows that are left out count as 0."""
    times_ms, values = _checked_times(times), _checked_counts(counts)
    if len(times_ms) != len(values) or not len(values):
        raise UsageError(
            f"There are {len(times_ms):,} times and {len(values):,} counts.",
            hint="Give one count for each time, and at least one.",
        )
    if not (times_ms[:-1] < times_ms[1:]).all():
        times_ms, row = np.unique(times_ms, return_inverse=True)
        values = np.bincount(row, values).astype(np.float64)
    starts = times_ms.astype(np.float64)
    granularity, steps = granularity_of(times_ms), np.diff(starts)
    ends = granularity.cell_end(starts)
    if len(steps):
        usual = np.quantile(steps, 0.1, method="lower")
        ends = np.maximum(ends, starts + usual)
        ends[:-1] = np.where(steps < _UNEVEN * usual, starts[1:], ends[:-1])
        granularity = Granularity(granularity.resolution, int(usual))
    return BucketedHits(
        exact=Hits(np.zeros(0, np.int64), np.zeros(0)),
        count=int(values.sum()),
        top_score=0.0,
        granularity=granularity,
        span=(float(starts[0]), float(ends[-1])),
        width_ms=granularity.cell_ms,
        bands=[UNSCORED],
        counts=BandCounts(starts, ends, values[None]),
    )


def _checked_times(times: Any) -> Ints:
    given = np.asarray(times)
    if given.ndim == 1 and len(given) and all(isinstance(time, str) for time in given):
        try:
            given = np.array([datetime.fromisoformat(time) for time in given])
        except ValueError as error:
            raise UsageError(f"A time is not ISO 8601: {error}.", hint="Parse it first.") from error
    values = as_times(given)
    if not np.isfinite(values).all():
        raise UsageError("A time is missing or infinite.", hint="Drop such rows first.")
    is_dated = values.dtype.kind == "M"
    times_ms = (
        values.astype("datetime64[ms]").astype(float) if is_dated else values * 1.0 * SECOND_MS
    )
    if len(times_ms) and not (ALL_TIME.holds(times_ms.min()) and ALL_TIME.holds(times_ms.max())):
        raise UsageError(
            "A time lies outside the years 1 to 9999.",
            hint="Give datetimes, or numbers that are seconds since 1970.",
        )
    return np.asarray(np.rint(times_ms), np.int64)


def _checked_counts(counts: Any) -> Floats:
    hint = "Give a flat list of whole numbers from 0 up, and drop rows whose count is missing."
    try:
        values = np.asarray(counts, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError("The counts are not a list of numbers.", hint=hint) from error
    if values.ndim != 1:
        raise UsageError("The counts are not a flat list.", hint=hint)
    if len(wrong := np.flatnonzero(~(values >= 0) | (values != np.rint(values)))):
        raise UsageError(f"The count at position {wrong[0]} is {values[wrong[0]]}.", hint=hint)
    if values.sum() > _MOST_COUNTED:
        raise UsageError("The counts are too large to add up.", hint="Count in larger units.")
    return values
