"""A panel as a Vega group: its value axis, its curves and its points."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from burstline.report.charts import Panel, Series
from burstline.report.drawing.lettering import halved, text_px
from burstline.report.drawing.pens import PENS, Palette
from burstline.report.drawing.points import points_of
from burstline.report.drawing.rows import ChartRow
from burstline.report.drawing.templating import inert
from burstline.report.drawing.vega import Spec, dataset, encode, epoch_ms, expr, field, fields, mark

VALUE_TITLE_PX = 28
_STROKE_PX = {"area": 1.2, "bars": 0.6, "line": 1, "trend": 1.6}
_MARKED_KINDS = {"violet": ("drop",), "orange": ("burst", "flare", "ongoing")}
_SPILL_PX = 2  # Of a line along the top or the floor, which clipping must spare.

Values = Sequence[float | None]
Corner = tuple[int, float | None]  # The number of a bucket's edge, and a value. None is a break.


def scale_top(panel: Panel) -> float:
    values = (value or 0 for series in panel.series for value in panel.solid(series))
    return round_top(panel.top or max(values, default=0))


def round_top(highest: float) -> float:
    """At least `highest`, and round when halved. Vega's `nice` would waste a third of a panel."""
    size = 10.0 ** math.floor(math.log10(highest or 1))
    return next(m * size for m in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if m * size >= highest)


def value_labels_px(panel: Panel) -> float:
    top = scale_top(panel)
    labels = (f"{value:g}" if value < 1000 else "000k" for value in (top / 2, top))
    return 8 + max(text_px(label + "%" * panel.in_percent) for label in labels)


def curve_look(shape: str, colour: str, palette: Palette) -> Spec:
    fill = {"area": palette[f"{colour}-tint"], "bars": palette[colour]}.get(shape)
    look = {"stroke": palette[colour], "strokeWidth": _STROKE_PX[shape]}
    extras = {"fill": fill, "strokeDash": list(PENS[colour].dash)}
    return look | {name: value for name, value in extras.items() if value}


def panel_group(panel: Panel, row: ChartRow, edges: Sequence[int], palette: Palette) -> Spec:
    top, marks = scale_top(panel), []
    data: list[Spec] = []
    for role, corners, look in _curves(panel, top, edges, palette):
        is_trend = role == "trend"
        time = "(edges[datum[0]] + edges[datum[0] + 1]) / 2" if is_trend else "edges[datum[0]]"
        data.append(dataset(f"curve{len(data)}", corners))
        line = mark(
            "line",
            role,
            data[-1]["name"],
            x={"scale": "x", "signal": time},
            y=field("1", "y"),
            defined=expr("datum[1] != null"),
            interpolate="linear" if is_trend else "step-after",
            **look,
        )
        marks.append(line | {"clip": expr("isZoomed")})
    if points := list(points_of(panel, top, edges, palette)):
        data.append(dataset("points", points, "inrange(datum.time, view)"))
        y = {"scale": "y", "field": "value", "offset": field("drop")}
        looks = fields("shape", "size", "fill", "stroke", "strokeWidth")
        marks.append(mark("symbol", "point", "points", x=field("time", "x"), y=y, **looks))
    title = halved(panel.axis_title or panel.series[0].name, row.height + 14, 11)
    y_range = [row.height + _SPILL_PX, _SPILL_PX]
    return {
        "type": "group",
        "aria": False,
        "encode": encode(
            y=row.y - _SPILL_PX, width=expr("plotWidth"), height=row.height + 2 * _SPILL_PX
        ),
        "signals": [{"name": "valueTitle", "value": list(map(inert, title))}],
        "data": data,
        "scales": [{"name": "y", "domain": [0, top], "range": y_range, "clamp": True}],
        "axes": [_value_axis(panel, top, row.height, len(title))],
        "marks": marks,
    }


def _value_axis(panel: Panel, top: float, height_px: float, title_lines: int) -> Spec:
    has_middle = height_px >= 60 and (panel.in_percent or top % 2 == 0)
    label = f"format(datum.value, '{'~s' if top >= 1000 else '~r'}')" + " + '%'" * panel.in_percent
    return {
        "scale": "y",
        "orient": "left",
        "values": [0, top / 2, top] if has_middle else [0, top],
        "grid": True,
        "gridScale": "x",
        "ticks": False,
        "labelPadding": 7,
        "title": expr("isNarrow ? '' : valueTitle"),
        "titleX": expr(f"{12 * title_lines - 1} - valuesWidth"),
        "encode": {"labels": encode(text=expr(label))},
    }


def _curves(
    panel: Panel, top: float, edges: Sequence[int], palette: Palette
) -> Iterator[tuple[str, list[Corner], Spec]]:
    """Each is one Vega line, since a rectangle for each bucket would be slow to draw."""
    if any(missing := panel.missing):
        gaps = [top if is_missing else None for is_missing in missing]
        yield "gap", _steps(gaps, is_filled=True), {"fill": palette["hatch"]}
    digits = 3 - math.floor(math.log10(top))
    for series in panel.series:
        values = [value and round(value, digits) for value in panel.solid(series)]
        for colour, shown in _coloured(panel, series, values, edges):
            if any(value is not None for value in shown):
                is_filled = series.shape != "line"
                is_trend = series.shape == "trend"
                corners = list(enumerate(shown)) if is_trend else _steps(shown, is_filled)
                yield series.shape, corners, curve_look(series.shape, colour, palette)


def _coloured(
    panel: Panel, series: Series, values: Values, edges: Sequence[int]
) -> Iterator[tuple[str, Values]]:
    """All its values in its own colour, and over them those that bursts and drops touch."""
    yield series.colour, values
    for colour, kinds in _MARKED_KINDS.items() if series.shape in ("area", "bars") else ():
        touched: list[float | None] = [None] * len(values)
        for band in panel.bands:
            if band.kind in kinds:
                first, after = (bisect_right(edges, epoch_ms(it)) for it in (band.start, band.end))
                buckets = slice(max(first - 1, 0), after)
                touched[buckets] = values[buckets]
        yield colour, touched


def _steps(values: Values, is_filled: bool) -> list[Corner]:
    """A value holds until the next corner. Filled steps begin and end on the floor."""
    corners: list[Corner] = []
    edge, before = 0, None
    for value, run in groupby([*values, None]):
        if value is not None:
            corners += [(edge, 0)] * (is_filled and before is None) + [(edge, value)]
        elif before is not None:
            corners += [(edge, 0 if is_filled else before), (edge, None)]
        edge, before = edge + len(list(run)), value
    return corners
