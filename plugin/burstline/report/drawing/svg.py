"""A figure that stands alone: a chart with its heading, legend and source, at a given size."""

import json

from markupsafe import Markup

from burstline.domain.charting import USUAL_FIGURE, FigureOptions, Size
from burstline.report.charts import Chart
from burstline.report.document import Report
from burstline.report.drawing import spec, vega
from burstline.report.drawing.lettering import is_wide, wrapped
from burstline.report.drawing.pens import ON_PAPER
from burstline.report.drawing.rows import LINE_PX, ChartRow, FigureRoom, height_px, stacked
from burstline.report.drawing.templating import fill, inert
from burstline.report.drawing.vega import Spec
from burstline_indexer.core.errors import UsageError

_USUAL_SIZE = Size(1090)
_USUAL_HEIGHT_PX = 600
_FULL_TEXT_PX = 870  # A narrower figure has smaller text,
_LEAST_ZOOM = 0.8  # down to about 7 points.
_MARGIN_PX, _NARROWEST_PLOT_PX = 16, 60
_LOWEST_PANEL_PX, _FAIR_PANEL_PX, _LOWEST_LINE_PX = 30, 70, 13
_WIDE_FONTS = "'Noto Sans CJK JP', 'Hiragino Sans', 'Yu Gothic', "


def render(report: Report, options: FigureOptions = USUAL_FIGURE, per_px: float = 1) -> Markup:
    """The report's picture on white. Its width and height are given in `per_px` units a pixel."""
    chart, answer, subtitle = report.picture or (None, report.answer, report.scope)
    size, title = options.size or _USUAL_SIZE, options.title or answer
    zoom = _zoom(size)
    width = size.width_px / zoom
    room = width - 2 * _MARGIN_PX
    lines = _lines(title, 10, room, 18 if width > 600 else 15, is_title=True)
    lines += _lines(subtitle, lines[-1]["y"] + 2 if lines else 10, room, 12)
    top = (lines[-1]["y"] if lines else 0) + 12
    sources = _lines(options.source_line, 0, room, 11)
    below = (sources[-1]["y"] if sources else 0) + 12
    height, parts = top + below, {}
    if chart:
        height += spec.keys_height_px(chart, room)
        frame = _plot_room(chart, room)
        rows = _fitted(chart, frame, size, height) if size.height_px else stacked(chart, frame)
        height += height_px(rows)
        parts = spec.figure_parts(chart, rows, _MARGIN_PX, top, room)
    height = size.height_px / zoom if size.height_px else height
    lines += [line | {"y": line["y"] + height - below} for line in sources]
    return fill(
        "figure.svg.j2",
        title=title,
        drawing=_drawn(parts, lines, width, height),
        view=(width, height),
        outer=(size.width_px * per_px, (size.height_px or round(height * zoom)) * per_px),
    )


def _drawn(parts: Spec, lines: list[Spec], width: float, height: float) -> Markup:
    lettering = vega.fields("text", "y", "fontSize", "fontWeight", "fill")
    words = vega.mark("text", "words", "lines", x=_MARGIN_PX, **lettering)
    parts = vega.joined({"data": [vega.dataset("lines", lines)], "marks": [words]}, parts)
    # Left to itself, the PNG renderer falls back on a thin serif for these scripts.
    has_wide = any(map(is_wide, set(json.dumps(parts, ensure_ascii=False))))
    whole = spec.whole_spec(parts, ON_PAPER, _WIDE_FONTS * has_wide + spec.FONTS)
    return vega.rendered(whole | {"width": width, "height": height})


def _zoom(size: Size) -> float:
    """Text keeps its size over the usual widths, and grows with a poster."""
    if size.width_px < _FULL_TEXT_PX:
        return max(size.width_px / _FULL_TEXT_PX, _LEAST_ZOOM)
    zoom = size.width_px / _USUAL_SIZE.width_px
    return max(1, min(zoom, size.height_px / _USUAL_HEIGHT_PX) if size.height_px else zoom)


def _lines(text: str, y: float, room: float, size: int, is_title: bool = False) -> list[Spec]:
    weight, colour = ("bold", "ink") if is_title else ("normal", "soft")
    look = {"fontSize": size, "fontWeight": weight, "fill": ON_PAPER[colour]}
    lines = enumerate(wrapped(text, room, size, bold=is_title), start=1)
    return [{"text": inert(line), "y": y + n * round(1.35 * size), **look} for n, line in lines]


def _plot_room(chart: Chart, width_px: float) -> FigureRoom:
    plot_px = width_px - spec.gutter_of(chart, width_px).width_px - spec.OVERHANG_PX
    if plot_px < _NARROWEST_PLOT_PX:
        raise UsageError(
            "The figure is too narrow for its columns.", hint="Give `size` a greater width."
        )
    return FigureRoom(plot_px)


def _fitted(chart: Chart, frame: FigureRoom, size: Size, used_px: float) -> list[ChartRow]:
    """Stretch the chart to the height asked for. Rows of labels give way before panels do."""
    zoom = _zoom(size)
    room_px = (size.height_px or 0) / zoom - used_px
    if chart.panels:
        lowest = min(panel.height_px for panel in chart.panels)
        elastic_px: float = sum(panel.height_px for panel in chart.panels)
        least, fair = _LOWEST_PANEL_PX / lowest, min(_FAIR_PANEL_PX / lowest, 1)
    else:
        doubled = stacked(chart, frame._replace(stretch=2))
        elastic_px = height_px(doubled) - height_px(stacked(chart, frame))
        least = fair = _LOWEST_LINE_PX / LINE_PX if chart.columns else 1
    for rows in range(frame.flag_rows, 1, -1):
        frame = frame._replace(flag_rows=rows)
        fixed_px = height_px(stacked(chart, frame)) - elastic_px
        if (stretch := (room_px - fixed_px) / max(elastic_px, 1)) >= fair:
            break
    if stretch < least:
        needed = size.length_text(1.02 * (used_px + fixed_px + least * elastic_px) * zoom)
        raise UsageError(
            f"At this width, the figure needs a height of about {needed}.",
            hint="Give `size` a greater height, or only a width.",
        )
    return stacked(chart, frame._replace(stretch=stretch))
