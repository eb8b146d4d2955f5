"""A chart as one Vega spec, for a page or for a figure.

A page's spec fits whatever `width` it is given. Its script zooms by setting the signal `view`, and
highlights a band by setting `selected`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from burstline.report.charts import Chart, Lane, Panel
from burstline.report.drawing import bands, headings, vega
from burstline.report.drawing.keys import KEY_ROW_PX, key_columns, keys_of, legend
from burstline.report.drawing.panels import VALUE_TITLE_PX, panel_group, value_labels_px
from burstline.report.drawing.pens import ON_PAPER, ON_SCREEN, Palette
from burstline.report.drawing.rows import ChartRow, floor_px, has_top_axis, height_px
from burstline.report.drawing.time_axis import time_axis, time_scales
from burstline.report.drawing.vega import Spec, by_width, encode, expr, fields, joined, signals

FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
PAGE_PX = 950  # A page's usual width.
OVERHANG_PX = 14  # Of the first and the last tick's label.
_PAGE_FONT_SCALE = 1.15  # How much wider than Helvetica a browser's font may be.
_NARROW_PX, _ROOMY_PX, _FAIR_PLOT_PX, _UNDER_KEYS_PX = 520, 760, 155, 6


class Gutter(NamedTuple):
    """What stands left of the plotting area."""

    values_px: int  # The value axes, with their titles.
    column_ends: Sequence[int]

    @property
    def width_px(self) -> int:
        return max(self.values_px, OVERHANG_PX + max(self.column_ends, default=0))


def gutter_of(chart: Chart, width_px: float, font_scale: float = 1) -> Gutter:
    labels = (VALUE_TITLE_PX + font_scale * value_labels_px(panel) for panel in chart.panels)
    ends = headings.column_ends(chart, width_px / font_scale, font_scale)
    return Gutter(round(max(labels, default=0)), ends)


def keys_height_px(chart: Chart, width_px: float) -> int:
    """In a figure."""
    keys = keys_of(chart, ON_PAPER)
    rows = math.ceil(len(keys) / _fitting_columns(keys, width_px))
    return rows * KEY_ROW_PX + _UNDER_KEYS_PX * bool(keys)


def page_spec(chart: Chart, rows: Sequence[ChartRow]) -> Spec:
    gutter, keys = gutter_of(chart, PAGE_PX, _PAGE_FONT_SCALE), keys_of(chart, ON_SCREEN)
    ends = [end + OVERHANG_PX for end in reversed(gutter.column_ends)]
    columns = by_width([(end + _FAIR_PLOT_PX, end) for end in ends] or [(0, 0)])
    most = f"max(width / 2, width - {_FAIR_PLOT_PX})"
    layout = signals(
        isNarrow=f"width < {_NARROW_PX}",
        wrapsTitles=f"width < {_ROOMY_PX}",
        valuesWidth=f"{gutter.values_px} - (isNarrow ? {VALUE_TITLE_PX} : 0)",
        left=f"max(valuesWidth, min({columns}, {most}), {OVERHANG_PX})",
        plotWidth=f"width - left - {OVERHANG_PX}",
        outdent=f"isNarrow && {len(chart.panels)} ? left : 0",
        keyColumns=by_width(key_columns(keys, _PAGE_FONT_SCALE) or [(0, 1)]),
        keysHeight=f"ceil({len(keys)} / keyColumns) * {KEY_ROW_PX} + {_UNDER_KEYS_PX * bool(keys)}",
        top="keysHeight",
        height=f"top + {height_px(rows)}",
        isZoomed="view[0] > edges[0] || view[1] < peek(edges)",
    )
    parts = joined(
        {"signals": [*layout, *vega.constants(inset=0, selected=None, fontSlack=1)]},
        _drawing(chart, rows, gutter, _PAGE_FONT_SCALE, bands.page_labels(ON_SCREEN), ON_SCREEN),
        legend(keys, ON_SCREEN) if keys else {},
    )
    return whole_spec(parts, ON_SCREEN, FONTS) | {"width": PAGE_PX}


def still_spec(page: Spec, width_px: int) -> Spec:
    """A page's chart for drawing beforehand, when the browser's font is not known."""
    slack = {"value": _PAGE_FONT_SCALE}
    changed = [it | slack if it["name"] == "fontSlack" else it for it in page["signals"]]
    return page | {"width": width_px, "signals": changed}


def figure_parts(
    chart: Chart, rows: Sequence[ChartRow], inset_px: float, top_px: float, width_px: float
) -> Spec:
    """The legend and the chart, with their top left corner at `inset_px` and `top_px`."""
    gutter, keys = gutter_of(chart, width_px), keys_of(chart, ON_PAPER)
    keys_px = keys_height_px(chart, width_px)
    layout = vega.constants(
        isNarrow=False,
        wrapsTitles=True,
        fontSlack=1,
        valuesWidth=gutter.values_px,
        left=gutter.width_px,
        plotWidth=width_px - gutter.width_px - OVERHANG_PX,
        outdent=0,
        keyColumns=_fitting_columns(keys, width_px),
        keysHeight=keys_px,
        top=top_px + keys_px,
        isZoomed=False,
        inset=inset_px,
    )
    drawing = _drawing(chart, rows, gutter, 1, bands.figure_labels(rows, ON_PAPER), ON_PAPER)
    return joined({"signals": layout}, drawing, legend(keys, ON_PAPER) if keys else {})


def whole_spec(parts: Spec, palette: Palette, fonts: str) -> Spec:
    """Margins are known beforehand, so Vega lays it out in one pass."""
    text = {"font": fonts, "fontSize": 12, "fill": palette["soft"]}
    styles = {
        "text": text,
        "line": {"strokeJoin": "round"},
        "guide-label": text,
        "guide-title": text | {"fontSize": 11, "fontWeight": "normal", "lineHeight": 12},
    }
    axis = {"domain": False, "gridColor": palette["line"], "tickColor": palette["grey"]}
    config = {"style": styles, "axis": axis | {"aria": False, "labelPadding": 3}}
    return {"autosize": "none", "padding": 0, "config": config, **parts}


def _fitting_columns(keys: Sequence[Spec], width_px: float) -> int:
    return next((count for needed_px, count in key_columns(keys, 1) if needed_px <= width_px), 1)


def _drawing(
    chart: Chart,
    rows: Sequence[ChartRow],
    gutter: Gutter,
    font_scale: float,
    labels: Spec,
    palette: Palette,
) -> Spec:
    edges = [vega.epoch_ms(time) for time in (*chart.buckets, chart.end)]
    lanes = [row for row in rows if isinstance(row.part, Lane)]
    panels = [panel_group(it.part, it, edges, palette) for it in rows if isinstance(it.part, Panel)]
    titled = rows[: len(chart.panels)] if chart.columns else rows
    inside = joined(
        _tracks(lanes, palette) if lanes else {},
        {"data": bands.band_data(rows, palette), "marks": [bands.band_mark(), *panels]},
        headings.titles(titled, font_scale, palette) if titled else {},
        headings.columns(chart, lanes, gutter.column_ends, palette),
        labels,
    )
    axes = [time_axis("bottom"), *([time_axis("top", -rows[0].top)] if has_top_axis(chart) else [])]
    place = encode(
        x=expr("inset + left"), y=expr("top"), width=expr("plotWidth"), height=floor_px(rows)
    )
    plot = {"type": "group", "aria": False, "encode": place, "axes": axes, "marks": inside["marks"]}
    return joined(
        {"signals": vega.constants(edges=edges), "data": inside["data"], "marks": [plot]},
        time_scales(chart),
    )


def _tracks(lanes: Sequence[ChartRow], palette: Palette) -> Spec:
    look = {"width": expr("plotWidth"), "cornerRadius": 2, "fill": palette["chip"]}
    return {
        "data": [vega.dataset("tracks", ({"y": it.y, "height": it.height} for it in lanes))],
        "marks": [vega.mark("rect", "track", "tracks", **fields("y", "height"), **look)],
    }
