"""`decode` and `kleinberg`: the model on a caller's own times, with no engine."""

import math
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import numpy as np

from burstline.domain.options import ModelOptions
from burstline.model.arrays import Floats, Ints
from burstline.model.gaps import level_rows, states_of_gaps
from burstline.model.grid import granularity_of
from burstline.model.kernels import LOOPS
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import DAY_MS


class _Timeline(NamedTuple):
    times: Floats  # Sorted.
    order: Ints | None  # Where each came from, if the input was not sorted.
    cell_end: Callable[[Floats], Floats]
    per_delta_unit: float


def decode(
    times: Any,
    relevance: Any = None,
    beta: float = 1.1,
    gamma: float = 0.01,
    delta: float = math.inf,
) -> Ints:
    """The state of each gap between the times, oldest first.

    `times` are numbers (delta is then per that unit) or datetimes (per day), in any order, as a
    list, array or Series. `relevance` holds one value in (0, 1] for each.
    """
    return _decode(_timeline(times), relevance, beta, gamma, delta)


def kleinberg(times: Any, beta: float = 2.0, gamma: float = 1.0) -> list[tuple[int, Any, Any]]:
    """Kleinberg's nested bursts as (level, start, end), as R's `bursts` lists them.

    Level 1 is the baseline. The ends are members of `times`.
    """
    line = _timeline(times)
    states = _decode(line, None, beta, gamma, math.inf)
    if not len(line.times):
        return []
    is_numeric_array = isinstance(times, np.ndarray) and times.dtype.kind != "M"
    members = times.tolist() if is_numeric_array else list(times)
    order = range(len(members)) if line.order is None else line.order
    rows = level_rows(line.times, states)
    return [(level, members[order[first]], members[order[last]]) for level, first, last in rows]


def _decode(line: _Timeline, relevance: Any, beta: float, gamma: float, delta: float) -> Ints:
    ModelOptions(beta=beta, gamma=gamma, delta=delta)  # Refuses values that make no model.
    if relevance is not None:
        relevance = _checked_relevance(relevance, len(line.times))
        relevance = relevance if line.order is None else relevance[line.order]
    LOOPS.compile_from_now_on()
    delta = delta / line.per_delta_unit
    return states_of_gaps(line.times, relevance, line.cell_end, beta, gamma, delta)


def _checked_relevance(relevance: Any, size: int) -> Floats:
    hint = "Give one number in (0, 1] per time: divide the scores by the highest."
    try:
        values = np.asarray(relevance, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError("The relevance is not a list of numbers.", hint=hint) from error
    if values.shape != (size,):
        raise UsageError(f"There are {size} times and {values.size} relevance values.", hint=hint)
    if size and not (values.min() > 0 and values.max() <= 1):
        raise UsageError("A relevance value lies outside (0, 1].", hint=hint)
    return values


def _timeline(times: Any) -> _Timeline:
    values = as_times(times)
    order = None if (values[1:] >= values[:-1]).all() else np.argsort(values, kind="stable")
    values = values if order is None else values[order]
    is_dated = values.dtype.kind == "M"
    if len(values) and not np.isfinite(values[[0, -1]]).all():  # Sorting puts any at the ends.
        raise UsageError("A time is missing or infinite.", hint="Drop such times first.")
    if is_dated:
        in_ms = values.astype("datetime64[ms]")
        if (in_ms == values).all():
            return _Timeline(in_ms.astype(np.float64), order, _end_of_dated_cell, DAY_MS)
        days = (values - values[0]) / np.timedelta64(1, "D")
        return _Timeline(days, order, _end_of_numeric_cell, 1)
    # Nanoseconds since 1970 do not fit a float, but their differences do.
    exact = values - values[:1] if values.dtype.kind in "iu" else values
    return _Timeline(exact.astype(np.float64, copy=False), order, _end_of_numeric_cell, 1)


def as_times(times: Any) -> Any:
    """Numbers or datetime64 in UTC."""
    values = np.asarray(times)
    if values.dtype.kind == "O" and all(isinstance(time, date) for time in values.flat):
        values = np.array([_without_zone(time) for time in values.flat], "datetime64[us]")
    if values.ndim != 1 or values.dtype.kind not in "iufM":
        raise UsageError(
            "The times are not a flat list of numbers or datetimes.",
            hint="Parse any text first, and drop missing times.",
        )
    return values.astype(np.int64, copy=False) if values.dtype.kind in "iu" else values


def _without_zone(time: date) -> date | None:
    if time != time:  # pandas' missing time is a datetime too.
        return None
    if isinstance(time, datetime) and time.tzinfo:
        return time.astimezone(UTC).replace(tzinfo=None)
    return time


def _end_of_dated_cell(starts_ms: Floats) -> Floats:
    return granularity_of(starts_ms.astype(np.int64)).cell_end(starts_ms)


def _end_of_numeric_cell(starts: Floats) -> Floats:
    """Whole numbers are known to their common step, and others to their smallest gap."""
    gaps = np.diff(starts)
    if not len(gaps):
        return starts + 1
    whole = gaps.max() < 2**53 and (gaps == np.rint(gaps)).all()
    ends: Floats = starts + (np.gcd.reduce(gaps.astype(np.int64)) if whole else gaps.min())
    # Rounding must leave no sliver of empty time between neighbouring cells.
    np.copyto(ends[:-1], starts[1:], where=np.isclose(gaps, ends[0] - starts[0], 1e-6, 0))
    return ends
