"""Lays a chart out as SVG, for a page or for a figure.

Across, everything is placed in percent and no text is scaled, so a page's drawing fits any width
with no script. The script only moves these parts, and never has to know about time zones. A figure
knows its width, which lets it label its bands in words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from burstline.report.charts import Band, Chart, Lane, Panel, Series
from burstline.report.drawing.flags import FLAG_PX, Flag, placed_flags
from burstline.report.drawing.legend import LegendKey, legend_of
from burstline.report.drawing.lettering import cut, halved, text_px
from burstline.report.drawing.paths import Plotting, curves_of, points_of
from burstline.report.drawing.pens import PENS
from burstline.report.drawing.templating import fill
from burstline.report.drawing.ticks import axis_title, fitting_ticks, round_top, time_ticks
from burstline.report.wording import figure, percent_text
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import shortened

PATH_UNITS = 1000  # Across a page's plotting area.
LINE_PX = 17  # Of a lane that is a line of a table.
_TITLE_PX, _MARKS_PX, _FLAG_ROW_PX, _GAP_PX, _LANE_PX, _AXIS_PX = 24, 20, 15, 16, 36, 24
_AXIS_TITLE_PX, _VALUE_TITLE_PX = 18, 36
_COLUMN_GAP_PX, _NARROWEST_COLUMN_PX, _WIDEST_COLUMN_PX, _NARROWEST_PLOT_PX = 14, 65, 220, 60
_LANES_WITH_ONE_AXIS = 12
_COLUMNS_SHARE = 0.6  # Of a figure's width, at most.
_PAGE_PX, _PAGE_FONT = 800, 1.15  # A page's usual width, and how much wider its font may be.


class FigureRoom(NamedTuple):
    """The room that a figure has."""

    width_px: float  # With what stands left of the plotting area.
    stretch: float = 1  # Of the panels' heights, or of the lanes' if there is no panel.
    flag_rows: int = 4


@dataclass(frozen=True)
class Drawing:
    svg: Markup
    height_px: int
    left_px: int  # What the value axis or the lanes' columns need, left of the plotting area.
    legend: Sequence[LegendKey]
    data: dict[str, Any]  # What the page's script needs for hover and zoom.


def draw(chart: Chart, frame: FigureRoom | None = None) -> Drawing:
    edges = [round(chart.share(time), 6) for time in (*chart.buckets, chart.end)]
    columns = _columns(chart, frame)
    values_px = max(map(_value_axis_px, chart.panels), default=0)
    left_px = max(-columns[0]["left"] if columns else 0, values_px)
    if frame:
        frame = frame._replace(width_px=frame.width_px - left_px)
        if frame.width_px < _NARROWEST_PLOT_PX:
            raise UsageError(
                "The figure is too narrow for its columns.", hint="Give `size` a greater width."
            )
    has_top_axis = len(chart.lanes) > _LANES_WITH_ONE_AXIS and not chart.panels
    y = _AXIS_PX * has_top_axis
    panels, lanes = [], []
    for number, panel in enumerate(chart.panels):
        is_repeat = number > 0 and panel.bands == chart.panels[number - 1].bands
        panels.append(_panel(chart, panel, edges, y, frame, labelled=not is_repeat))
        y = panels[-1]["top"] + panels[-1]["height"] + _GAP_PX
    if columns and not has_top_axis:
        y += _AXIS_PX
    lanes_top = y
    for lane in chart.lanes:
        lanes.append(_line(chart, lane, y, frame) if columns else _lane(chart, lane, y, frame))
        y += lanes[-1]["height"]
    floor = y if lanes else y - _GAP_PX
    depths = [
        [(round(chart.share(time), 6), label) for time, label in ticks]
        for ticks in time_ticks(chart.start, chart.end, chart.times)
    ]
    svg = fill(
        "chart.svg.j2",
        panels=panels,
        lanes=lanes,
        columns=columns,
        lanes_top=lanes_top,
        ticks=fitting_ticks(
            depths, frame.width_px if frame else _PAGE_PX - left_px * bool(columns)
        ),
        axes=[_AXIS_PX - 8] * has_top_axis + [floor + 18],
        axis_title=axis_title(*(chart.analysed or (chart.start, chart.end)), chart.times),
        floor=floor,
        left=left_px,
        values_px=values_px,
        width=frame.width_px if frame else PATH_UNITS,
        flag_px=FLAG_PX,
        pens=PENS,
    )
    data = {
        "edges": edges,
        "ticks": depths,
        "buckets": _bucket_names(chart),
        "series": [
            [_series_name(chart, panel, series), [_value_text(v, panel) for v in series.values]]
            for panel in chart.panels
            for series in panel.series
        ],
    }
    legend = legend_of(chart, [point for panel in panels for point in panel["points"]])
    return Drawing(svg, round(floor + _AXIS_PX + _AXIS_TITLE_PX), left_px, legend, data)


def _panel(
    chart: Chart,
    panel: Panel,
    edges: list[float],
    y: int,
    frame: FigureRoom | None,
    *,
    labelled: bool,
) -> dict[str, Any]:
    height = int(panel.height_px * frame.stretch) if frame else panel.height_px
    top = _top(panel)
    shares = (0, 0.5, 1) if height >= 60 and (panel.in_percent or top % 2 == 0) else (0, 1)
    marked = {
        colour: _touched(chart, [band for band in panel.bands if band.kind in kinds])
        for colour, kinds in (("violet", ("drop",)), ("orange", ("burst", "flare", "ongoing")))
    }
    plotting = Plotting(edges, frame.width_px if frame else PATH_UNITS, height, top)
    bands = _bands(chart, panel.bands)
    title, flags, flags_px = _heading(panel.title, bands if labelled else [], y, frame)
    has_marks = labelled and not frame and any(band.label for band in panel.bands)
    runs = groupby(range(len(chart.buckets)), panel.missing.__getitem__)
    gaps = (list(run) for is_missing, run in runs if is_missing)
    return {
        "title": title,
        "axis_title": halved(panel.axis_title or panel.series[0].name, height + 14, 11),
        "y": y,
        "top": y + _TITLE_PX + flags_px + has_marks * _MARKS_PX,
        "height": height,
        "grid": [((1 - it) * height, _axis_text(it * top, panel)) for it in shares],
        "gaps": [(edges[run[0]], edges[run[-1] + 1]) for run in gaps],
        "curves": curves_of(panel, marked, plotting),
        "points": list(points_of(panel, plotting)),
        "bands": bands,
        "has_marks": has_marks,
        "flags": flags,
    }


def _touched(chart: Chart, bands: Sequence[Band]) -> list[bool]:
    buckets = pairwise((*chart.buckets, chart.end))
    return [any(it.start < end and it.end >= start for it in bands) for start, end in buckets]


def _top(panel: Panel) -> float:
    values = (value or 0 for series in panel.series for value in panel.solid(series))
    return round_top(panel.top or max(values, default=0))


def _value_axis_px(panel: Panel) -> int:
    labels = (_axis_text(share * _top(panel), panel) for share in (0.5, 1))
    return _VALUE_TITLE_PX + round(_PAGE_FONT * max(map(text_px, labels)))


def _lane(chart: Chart, lane: Lane, y: int, frame: FigureRoom | None) -> dict[str, Any]:
    bands = _bands(chart, lane.bands)
    title, flags, flags_px = _heading(lane.title, bands, y, frame)
    # Where several topics number their bursts, the page's cards refer to those numbers.
    has_marks = not frame and bool(lane.colour and bands)
    bar_y = y + 19 + flags_px + has_marks * _FLAG_ROW_PX
    stretch = max(frame.stretch, 1) if frame and not chart.panels else 1
    return {
        "title": title,
        "y": y,
        "bar_y": bar_y,
        "height": bar_y - y - 19 + int(_LANE_PX * stretch),
        "bands": bands,
        "colour": lane.colour,
        "has_marks": has_marks,
        "flags": flags,
    }


def _line(chart: Chart, lane: Lane, y: int, frame: FigureRoom | None) -> dict[str, Any]:
    height = int(LINE_PX * frame.stretch) if frame and not chart.panels else LINE_PX
    bands = _bands(chart, lane.bands)
    return {"bar_y": y + (height - 8) / 2, "height": height, "bands": bands, "colour": lane.colour}


def _heading(
    title: str, bands: Sequence[dict[str, Any]], y: int, frame: FigureRoom | None
) -> tuple[str, list[tuple[Flag, int]], int]:
    """The title as it fits, each flag with its baseline, and the height that the flags add."""
    if frame is None:
        return shortened(title, 130), [], 0
    title = cut(title, frame.width_px, 13, bold=True)
    stems = [(each["band"], each["middle"] * frame.width_px) for each in bands]
    flags = placed_flags(stems, frame.width_px, text_px(title, 13, bold=True), frame.flag_rows)
    rows = sorted({0, *(flag.row for flag in flags)})
    placed = [(flag, y + 13 + rows.index(flag.row) * _FLAG_ROW_PX) for flag in flags]
    return title, placed, (len(rows) - 1) * _FLAG_ROW_PX


def _columns(chart: Chart, frame: FigureRoom | None) -> list[dict[str, Any]]:
    """The lanes' text, left of the plotting area. The widest columns give way first."""
    if not chart.columns:
        return []
    rows = [[it.header for it in chart.columns], *([it.title, *it.cells] for it in chart.lanes)]
    texts = [list(column) for column in zip(*rows, strict=True)]
    font = 1 if frame else _PAGE_FONT
    widths = [max(text_px(it, bold=not n) for n, it in enumerate(column)) for column in texts]
    room_px = _COLUMNS_SHARE * (frame.width_px if frame else _PAGE_PX)
    room_px -= (len(widths) + 1) * _COLUMN_GAP_PX
    limits = range(_WIDEST_COLUMN_PX, _NARROWEST_COLUMN_PX, -5)
    fitting = (px for px in limits if sum(min(width, px) for width in widths) <= room_px)
    limit_px = next(fitting, _NARROWEST_COLUMN_PX)
    texts = [[cut(text, limit_px) for text in column] for column in texts]
    spans = [round(min(width, limit_px) * font) + _COLUMN_GAP_PX for width in widths]
    spans.append(_COLUMN_GAP_PX)  # The first tick's label reaches over the timeline's edge.
    return [
        {
            "left": -sum(spans[n:]),
            "x": -sum(spans[n + 1 :]) - _COLUMN_GAP_PX if column.numeric else -sum(spans[n:]),
            "anchor": "end" if column.numeric else "start",
            "header": texts[n][0],
            "cells": texts[n][1:],
        }
        for n, column in enumerate(chart.columns)
    ]


def _bands(chart: Chart, bands: Sequence[Band]) -> list[dict[str, Any]]:
    placed: list[dict[str, Any]] = []
    for band in bands:
        if band.end >= chart.start and band.start <= chart.end:
            left, right = round(chart.share(band.start), 6), round(chart.share(band.end), 6)
            middle = (left + right) / 2
            room = min((abs(middle - other["middle"]) for other in placed), default=1)
            placed.append(
                {"band": band, "left": left, "right": right, "middle": middle, "room": room}
            )
    return placed


def _bucket_names(chart: Chart) -> list[str]:
    ends = pairwise((*chart.buckets, chart.end))
    return [chart.times.period(start, end - timedelta(milliseconds=1)) for start, end in ends]


def _series_name(chart: Chart, panel: Panel, series: Series) -> str:
    namesakes = sum(other.name == series.name for each in chart.panels for other in each.series)
    return series.name if namesakes == 1 else f"{panel.title}: {series.name}"


def _value_text(value: float | None, panel: Panel) -> str:
    if value is None:
        return "–"
    if panel.in_percent:
        return percent_text(value)
    return f"{value:,.0f}" if value == int(value) else figure(value)


def _axis_text(value: float, panel: Panel) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}" + "%" * panel.in_percent
