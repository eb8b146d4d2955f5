"""Draws a chart as SVG.

Across, everything is placed in percent and no text is scaled, so one drawing fits any width with
no script. The page's script only moves these parts, and never has to know about time zones.
"""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise
from typing import Any

from markupsafe import Markup

from burstline.report.charts import Band, Chart, Panel, Series
from burstline.report.document import Report
from burstline.report.drawing.templating import fill
from burstline.report.drawing.ticks import round_top, time_ticks
from burstline.report.wording import figure
from burstline_indexer.core.text import shortened

WIDTH_PX = 1000  # Of the plotting area in a file, and the unit of every path.
COLOURS = {
    "blue": "#2563c9",
    "orange": "#e8710a",
    "green": "#1a8a5a",
    "grey": "#9aa5b4",
    "ink": "#1c2430",
}
# Opaque, since a band that showed through an area would turn it muddy.
_TINTS = {
    "blue": "#b5caed",
    "orange": "#f7cfac",
    "green": "#b1d7c7",
    "grey": "#dde0e5",
    "ink": "#b2b5b9",
}
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_WIDE_FONTS = "'Noto Sans CJK JP', 'Hiragino Sans', 'Yu Gothic', "
_TITLE_PX, _BAND_LABELS_PX, _GAP_PX, _LANE_PX, _AXIS_PX = 24, 20, 16, 36, 24
_MOST_STATIC_TICKS = 9
_LANES_WITH_ONE_AXIS = 12


@dataclass(frozen=True)
class Drawing:
    svg: Markup
    height_px: int
    data: dict[str, Any]  # What the page's script needs for hover and zoom.


def draw(chart: Chart) -> Drawing:
    edges = [round(chart.share(time), 6) for time in (*chart.buckets, chart.end)]
    rows = []
    y = _AXIS_PX if len(chart.lanes) > _LANES_WITH_ONE_AXIS else 0
    axes = [y - 10] if y else []
    for number, panel in enumerate(chart.panels):
        repeated = number > 0 and panel.bands == chart.panels[number - 1].bands
        labelled = not repeated and any(band.label for band in panel.bands)
        top = y + _TITLE_PX + labelled * _BAND_LABELS_PX
        rows.append(_panel(chart, panel, edges) | {"y": y, "top": top, "labelled": labelled})
        y = top + panel.height_px + _GAP_PX
    lanes = [
        {
            "title": shortened(lane.title, 130),
            "y": y + n * _LANE_PX,
            "bands": _bands(chart, lane.bands),
        }
        for n, lane in enumerate(chart.lanes)
    ]
    floor = y + len(lanes) * _LANE_PX if lanes else y - _GAP_PX
    depths = [
        [(round(chart.share(time), 6), label) for time, label in ticks]
        for ticks in time_ticks(chart.start, chart.end, chart.times)
    ]
    ticks = ([depths[0]] + [ticks for ticks in depths if len(ticks) <= _MOST_STATIC_TICKS])[-1]
    svg = fill(
        "chart.svg.j2",
        panels=rows,
        lanes=lanes,
        ticks=ticks,
        axes=[*axes, floor + 18],
        floor=floor,
        lanes_top=y,
        width=WIDTH_PX,
        colours=COLOURS,
        tints=_TINTS,
    )
    data = {
        "edges": edges,
        "ticks": depths,
        "buckets": _bucket_names(chart),
        "series": [
            [_series_name(chart, panel, series), [_value_text(value) for value in series.values]]
            for panel in chart.panels
            for series in panel.series
        ],
    }
    return Drawing(svg, floor + _AXIS_PX, data)


def render(report: Report) -> Markup:
    """The report's picture on white, with its heading."""
    chart, title, subtitle = report.picture or (None, report.answer, report.scope)
    titles, subtitles = _wrapped(title, 110), _wrapped(subtitle, 146)
    top = 30 + 24 * len(titles) + 19 * len(subtitles)
    drawing = draw(chart) if chart else None
    return fill(
        "plot.svg.j2",
        # Left to itself, the PNG renderer falls back on a thin serif for these scripts.
        fonts=_WIDE_FONTS + _FONTS
        if _wide_count(title + (drawing.svg if drawing else ""))
        else _FONTS,
        titles=titles,
        subtitles=subtitles,
        drawing=drawing,
        top=top,
        width=WIDTH_PX,
        height=top + (drawing.height_px if drawing else 0) + 14,
    )


def _panel(chart: Chart, panel: Panel, edges: list[float]) -> dict[str, Any]:
    highest = max((value for series in panel.series for value in series.values), default=0)
    top = panel.top or round_top(highest)
    shares = (0, 0.5, 1) if panel.height_px >= 80 and top % 2 == 0 else (0, 1)
    bursts = [band for band in panel.bands if band.kind != "candidate"]
    bursting = [
        any(band.start < end and band.end >= start for band in bursts)
        for start, end in pairwise((*chart.buckets, chart.end))
    ]
    curves = []
    for series in panel.series:
        heights = [round(panel.height_px * (1 - min(v / top, 1)), 1) for v in series.values]
        floor = None if series.shape == "line" else panel.height_px
        curves.append((series.shape, series.colour, _path(heights, edges, floor)))
        if floor:  # The buckets that a burst touches take its colour.
            runs = [
                list(run) for on, run in groupby(range(len(heights)), bursting.__getitem__) if on
            ]
            paths = [_path(heights[r[0] : r[-1] + 1], edges[r[0] : r[-1] + 2], floor) for r in runs]
            curves.append((series.shape, "orange", "".join(paths)))
    return {
        "title": panel.title,
        "height": panel.height_px,
        "grid": [((1 - share) * panel.height_px, _axis_text(share * top)) for share in shares],
        "series": panel.series,
        "curves": curves,
        "bands": _bands(chart, panel.bands),
    }


def _path(heights: list[float], edges: list[float], floor: int | None) -> str:
    """Steps, since a value holds for its whole bucket. With a floor, they close down to it."""
    runs = groupby(zip(heights, edges[1:], strict=True), key=lambda step: step[0])
    steps = "".join(f"V{y:g}H{list(run)[-1][1] * WIDTH_PX:g}" for y, run in runs)
    left = f"{edges[0] * WIDTH_PX:g}"
    return f"M{left} {floor}{steps}V{floor}" if floor else f"M{left} {heights[0]:g}{steps}"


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


def _value_text(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) else figure(value)


def _axis_text(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _wrapped(text: str, columns: int) -> list[str]:
    """SVG does not wrap text. Wide scripts take two columns a character."""
    return textwrap.wrap(text, max(columns // 2, columns - _wide_count(text)))


def _wide_count(text: str) -> int:
    return sum(unicodedata.east_asian_width(character) in "WF" for character in text)
