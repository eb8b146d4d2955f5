"""The time axis, on the reader's clocks.

Vega knows only UTC and the computer's own zone. So marks are placed by true time, on the scale
`x`, and ticks come from a UTC scale that is shifted by the reader's offset.
"""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise

from burstline.domain.times import UNIT_MS, YEAR_MS, Resolution
from burstline.report.charts import Chart
from burstline.report.drawing.vega import Spec, constants, encode, epoch_ms, expr, signals
from burstline_indexer.core.times import DAY_MS, HOUR_MS

_EPOCH = datetime.fromtimestamp(0, UTC)
_FIRST_MONDAY_MS = 4 * DAY_MS
_PROBES_APART_MS, _MOST_PROBES = 14 * DAY_MS, 3000
_SHORT_PX, _LONG_PX = 200, 760  # An axis outside these lengths gets no fewer ticks, or no more.
_SPILL_PX = 28  # How far the room of the first and the last label may reach past the axis.
# Weeks say more than steps of four days, once there are enough of them.
_HAS_WEEKS = f"steps[finest].ms == {4 * DAY_MS} && span(view) >= {21 * DAY_MS}"
# For each unit: the steps between ticks, their labels' format, and the room that one needs.
_LADDER = {
    Resolution.MILLISECOND: ((10, 50, 200, 500), "%H:%M:%S.%L", 98),
    Resolution.SECOND: ((1, 2, 5, 10, 15, 30), "%H:%M:%S", 70),
    Resolution.MINUTE: ((1, 2, 5, 10, 15, 30), "%H:%M", 56),
    Resolution.HOUR: ((1, 2, 3, 6, 12), "%H:%M", 56),
    Resolution.DAY: ((1, 2, 4, 7, 14), "%-d %b", 56),
    Resolution.MONTH: ((1, 2, 3, 6), "%b %Y", 70),
    Resolution.YEAR: ((1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000), "%Y", 50),
}
_MOMENTS = {Resolution.YEAR: "%Y", Resolution.MONTH: "%b %Y", Resolution.DAY: "%-d %b %Y"}


def time_scales(chart: Chart) -> Spec:
    """The signal `view` is the period shown, and `viewText` gives it in words."""
    start, end = epoch_ms(chart.start), epoch_ms(chart.end)
    whole = [start, end] if end > start else [start - 1000, start + 1000]
    analysed = list(map(epoch_ms, chart.analysed or ())) or whole
    steps, zone = _steps(chart.times.resolution), chart.times.zone_name
    changes, offsets = clock_changes(start, end, chart.times.zone)
    moment = _MOMENTS.get(chart.times.resolution, "%-d %b %Y, %H:%M")
    if not chart.times.resolution.is_calendar:
        moment += f"' + (span(view) < {HOUR_MS} ? ':%S' : '') + '"
    return {
        "signals": [
            *constants(view=whole, steps=steps, zone=f" ({zone})" * bool(zone)),
            *signals(
                finest=f"scale('step', span(view) / clamp(plotWidth, {_SHORT_PX}, {_LONG_PX}))",
                step=f"steps[finest + ({_HAS_WEEKS} ? 1 : 0)]",
                # Short steps run on evenly through a change of the clocks. Longer ones stay round.
                isEven=f"step.ms <= {2 * HOUR_MS}",
                shift="scale('offset', view[0])",
                first=_on_clock(f"clamp(view[0], {analysed[0]}, max(view[0], {analysed[1]}))"),
                last=_on_clock(f"clamp(view[1] - 1, view[0], max(view[0], {analysed[1]}))"),
                viewText=_both_ends(f"'{moment}'", " – "),
                timeTitle=_title(chart.times.resolution),
            ),
        ],
        "scales": [
            {"name": "x", "domain": expr("view"), "range": [0, expr("plotWidth")], "zero": False},
            {"name": "offset", "type": "threshold", "domain": changes, "range": offsets},
            {
                "name": "step",
                "type": "threshold",
                "domain": [step["ms"] / step["px"] for step in steps[:-1]],
                "range": list(range(len(steps))),
            },
            {
                "name": "clock",
                "type": "utc",
                "domain": [
                    expr("view[0] + shift - step.phase - step.middle"),
                    expr(
                        "view[1] + (isEven ? shift : scale('offset', view[1]))"
                        " - step.phase - step.middle"
                    ),
                ],
                "range": [0, expr("plotWidth")],
            },
        ],
    }


def time_axis(orient: str, offset_px: float = 0) -> Spec:
    clock = "(time(datum.value) + step.phase)"
    time = f"({clock} - (isEven ? shift : scale('offset', {clock} - shift)))"
    x = f"scale('x', {time} + step.middle)"
    overhang = f"(step.px / 2 - {_SPILL_PX})"
    inside = f"clamp({x}, {overhang}, plotWidth - {overhang})"
    reading = _on_clock(time)
    text = (
        f"step.ms >= {DAY_MS} ? utcFormat({clock}, step.format)"
        f" : utcFormat({reading}, ({reading}) % {DAY_MS} ? step.format : '%-d %b')"
    )
    return {
        "scale": "clock",
        "orient": orient,
        "offset": offset_px,
        "tickCount": expr("step.ticks"),
        "labelOverlap": "greedy",
        "labelSeparation": 3,
        "title": expr("timeTitle"),
        "titleY": 24 if orient == "bottom" else -23,
        "encode": {"ticks": encode(x=expr(x)), "labels": encode(x=expr(inside), text=expr(text))},
    }


def clock_changes(start_ms: int, end_ms: int, zone: tzinfo) -> tuple[list[int], list[int]]:
    """When the zone's offset changes, and the offsets before, between and after, all in ms."""

    def offset_ms(time_ms: int) -> int:
        offset = (_EPOCH + timedelta(milliseconds=time_ms)).astimezone(zone).utcoffset()
        return round(offset.total_seconds() * 1000) if offset else 0

    apart_ms = max(_PROBES_APART_MS, (end_ms - start_ms) // _MOST_PROBES)
    changes, offsets = [], [offset_ms(start_ms)]
    for before, after in pairwise([*range(start_ms, end_ms, apart_ms), end_ms]):
        if (offset := offset_ms(after)) != offsets[-1]:
            times = range(before, after)
            changes.append(before + bisect_left(times, True, key=lambda t: offset_ms(t) == offset))
            offsets.append(offset)
    return changes, offsets


def _steps(resolution: Resolution) -> list[Spec]:
    """Finest first. A date is a whole cell of the axis, so its tick stands in the middle."""
    finest_ms = UNIT_MS[resolution] if resolution.is_calendar else 0
    steps = []
    for unit, (counts, pattern, label_px) in _LADDER.items():
        for count in counts if UNIT_MS[unit] >= finest_ms else ():
            length_ms = count * UNIT_MS[unit]
            is_fixed = UNIT_MS[unit] <= DAY_MS
            interval, every = ("milliseconds", length_ms) if is_fixed else (str(unit), count)
            steps.append(
                {
                    "ms": length_ms,
                    "px": label_px,
                    "format": pattern,
                    "ticks": {"interval": interval, "step": every},
                    "phase": _FIRST_MONDAY_MS * (is_fixed and length_ms >= 7 * DAY_MS),
                    "middle": finest_ms // 2 * (unit is resolution),
                }
            )
    return steps


def _on_clock(time: str) -> str:
    return f"{time} + scale('offset', {time})"


def _both_ends(pattern: str, dash: str) -> str:
    first, last = (f"utcFormat({end}, {pattern})" for end in ("first", "last"))
    return f"({first} == {last} ? {first} : {first} + '{dash}' + {last})"


def _title(resolution: Resolution) -> str:
    """It gives what the ticks leave out: the year, the date or the zone."""
    years, days = _both_ends("'%Y'", "–"), _both_ends("'%-d %b %Y'", " – ")
    is_yearly = "true" if resolution is Resolution.YEAR else f"span(view) > {7 * YEAR_MS}"
    return (
        f"{is_yearly} ? 'Year' : (step.ms >= {DAY_MS} ? 'Date, ' + {years} : 'Time, ' + {days})"
        " + zone"
    )
