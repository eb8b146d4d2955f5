"""A figure that stands alone: a chart with its heading, legend and source, at a given size."""

from typing import NamedTuple

from markupsafe import Markup

from burstline.domain.charting import USUAL_FIGURE, FigureOptions, Size
from burstline.report.charts import Chart
from burstline.report.document import Report
from burstline.report.drawing.layout import LINE_PX, Drawing, FigureRoom, draw
from burstline.report.drawing.legend import LegendKey
from burstline.report.drawing.lettering import cut, is_wide, text_px, wrapped
from burstline.report.drawing.pens import PENS
from burstline.report.drawing.templating import fill
from burstline_indexer.core.errors import UsageError

_USUAL_SIZE = Size(1090)
_USUAL_HEIGHT_PX = 600
_FULL_TEXT_PX = 870  # A narrower figure has smaller text,
_LEAST_ZOOM = 0.8  # down to about 7 points.
_MARGIN_PX, _TICK_OVERHANG_PX, _SWATCH_PX, _LEGEND_ROW_PX = 16, 14, 30, 18
_LOWEST_PANEL_PX, _FAIR_PANEL_PX, _LOWEST_LINE_PX = 30, 70, 13
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_WIDE_FONTS = "'Noto Sans CJK JP', 'Hiragino Sans', 'Yu Gothic', "


class _TextLine(NamedTuple):
    text: str
    y: float
    size: int
    is_title: bool = False


def render(report: Report, options: FigureOptions = USUAL_FIGURE, per_px: float = 1) -> Markup:
    """The report's picture on white. Its width and height are given in `per_px` units a pixel."""
    chart, answer, subtitle = report.picture or (None, report.answer, report.scope)
    size, title = options.size or _USUAL_SIZE, options.title or answer
    zoom = _zoom(size)
    width = size.width_px / zoom
    room = width - 2 * _MARGIN_PX
    title_px = 18 if width > 600 else 15
    lines = _lines(title, 10, room, title_px, is_title=True)
    lines += _lines(subtitle, lines[-1].y + 2 if lines else 10, room, 12)
    y = (lines[-1].y if lines else 0) + 12
    sources = _lines(options.source_line, 0, room, 11)
    below = (sources[-1].y if sources else 0) + 12
    drawing, legend, inset = None, [], 0
    if chart:
        inset = 0 if chart.panels or chart.columns else _TICK_OVERHANG_PX
        frame = FigureRoom(room - inset - _TICK_OVERHANG_PX)
        drawing = draw(chart, frame)
        legend = _legend_rows(drawing, room, y)
        y = legend[-1][2] + _LEGEND_ROW_PX + 4 if legend else y
        if size.height_px:
            drawing = _fitted(chart, frame, size, zoom, y + below)
    bottom = y + (drawing.height_px if drawing else 0)
    height = size.height_px / zoom if size.height_px else bottom + below
    lines += [line._replace(y=line.y + height - below) for line in sources]
    shown = "".join([*(line.text for line in lines), drawing.svg if drawing else ""])
    left = _MARGIN_PX + inset + (drawing.left_px if drawing else 0)
    return fill(
        "plot.svg.j2",
        # Left to itself, the PNG renderer falls back on a thin serif for these scripts.
        fonts=_WIDE_FONTS + _FONTS if any(map(is_wide, set(shown))) else _FONTS,
        title=title,
        lines=lines,
        legend=legend,
        drawing=drawing,
        margin=_MARGIN_PX,
        left=left,
        top=y,
        plot_width=width - left - _MARGIN_PX - _TICK_OVERHANG_PX,
        view=(width, height),
        outer=(size.width_px * per_px, (size.height_px or round(height * zoom)) * per_px),
        pens=PENS,
    )


def _zoom(size: Size) -> float:
    """Text keeps its size over the usual widths, and grows with a poster."""
    if size.width_px < _FULL_TEXT_PX:
        return max(size.width_px / _FULL_TEXT_PX, _LEAST_ZOOM)
    zoom = size.width_px / _USUAL_SIZE.width_px
    return max(1, min(zoom, size.height_px / _USUAL_HEIGHT_PX) if size.height_px else zoom)


def _lines(text: str, y: float, room: float, size: int, is_title: bool = False) -> list[_TextLine]:
    lines = enumerate(wrapped(text, room, size, bold=is_title), start=1)
    return [_TextLine(line, y + n * round(1.35 * size), size, is_title) for n, line in lines]


def _legend_rows(drawing: Drawing, room: float, y: float) -> list[tuple[LegendKey, float, float]]:
    placed, x = [], 0.0
    for key in drawing.legend:
        key = key._replace(name=cut(key.name, room - _SWATCH_PX))
        width = _SWATCH_PX + text_px(key.name)
        if x and x + width > room:
            x, y = 0, y + _LEGEND_ROW_PX
        placed.append((key, x, y))
        x += width + _MARGIN_PX
    return placed


def _fitted(chart: Chart, frame: FigureRoom, size: Size, zoom: float, used_px: float) -> Drawing:
    """Stretch the chart to the height asked for. Rows of labels give way before panels do."""
    room_px = (size.height_px or 0) / zoom - used_px
    if chart.panels:
        lowest = min(panel.height_px for panel in chart.panels)
        elastic_px = sum(panel.height_px for panel in chart.panels)
        least, fair = _LOWEST_PANEL_PX / lowest, min(_FAIR_PANEL_PX / lowest, 1)
    else:
        doubled = draw(chart, frame._replace(stretch=2))
        elastic_px = doubled.height_px - draw(chart, frame).height_px
        least = fair = _LOWEST_LINE_PX / LINE_PX if chart.columns else 1
    for rows in range(frame.flag_rows, 1, -1):
        frame = frame._replace(flag_rows=rows)
        fixed_px = draw(chart, frame).height_px - elastic_px
        if (stretch := (room_px - fixed_px) / max(elastic_px, 1)) >= fair:
            break
    if stretch < least:
        needed = size.length_text(1.02 * (used_px + fixed_px + least * elastic_px) * zoom)
        raise UsageError(
            f"At this width, the figure needs a height of about {needed}.",
            hint="Give `size` a greater height, or only a width.",
        )
    return draw(chart, frame._replace(stretch=stretch))
