"""The words beside the rows: titles and notes above them, or columns on their left."""

from collections.abc import Sequence
from itertools import accumulate

from burstline.report.charts import Chart, Lane
from burstline.report.drawing.lettering import text_px
from burstline.report.drawing.pens import Palette
from burstline.report.drawing.rows import TITLE_LINE_PX, TITLE_SIZE_PX, ChartRow
from burstline.report.drawing.templating import inert
from burstline.report.drawing.vega import Spec, dataset, expr, field, fields, mark

COLUMN_GAP_PX = 14
_NARROWEST_COLUMN_PX, _WIDEST_COLUMN_PX = 65, 220
_COLUMNS_SHARE = 0.6  # Of the chart's width, at most.


def column_ends(chart: Chart, width_px: float, font_scale: float) -> list[int]:
    """Where each column ends, with the gap after it. The widest columns give way first.

    A font that is wider than Helvetica is wider again in bold, so headers are scaled twice.
    """
    widths = [
        2 + max(font_scale * text_px(header, bold=True), *map(text_px, ["", *cells]))
        for header, *cells in zip(*_table(chart), strict=True)
    ]
    room_px = _COLUMNS_SHARE * width_px - (len(widths) + 1) * COLUMN_GAP_PX
    limits = range(_WIDEST_COLUMN_PX, _NARROWEST_COLUMN_PX, -5)
    fitting = (px for px in limits if sum(min(width, px) for width in widths) <= room_px)
    limit_px = next(fitting, _NARROWEST_COLUMN_PX)
    return list(accumulate(round(min(it, limit_px) * font_scale) + COLUMN_GAP_PX for it in widths))


def columns(chart: Chart, lanes: Sequence[ChartRow], ends: Sequence[int], palette: Palette) -> Spec:
    """A narrow page leaves out those that would reach into the plot, but never the first."""
    if not (chart.columns and lanes):
        return {}
    top, starts = lanes[0].top, [0, *ends]
    baselines = [top - 8, *(row.y + 8 for row in lanes)]
    cells = [
        {
            "text": inert(text),
            "y": y,
            "start": starts[n],
            "end": ends[n] - COLUMN_GAP_PX,
            "align": "right" if chart.columns[n].numeric else "left",
            "fontWeight": "normal" if y > top else "bold",
        }
        for y, line in zip(baselines, _table(chart), strict=True)
        for n, text in enumerate(line)
        if text
    ]
    end = f"min(datum.end, left - {COLUMN_GAP_PX})"
    x = expr(f"(datum.align == 'right' ? {end} : datum.start) - left")
    lettering = fields("text", "y", "align", "fontWeight") | {"fill": palette["ink"]}
    rule = {"x": expr("-left"), "x2": expr("plotWidth"), "y": top - 2}
    return {
        "data": [dataset("cells", cells, "!datum.start || datum.end < left")],
        "marks": [
            mark("rule", "rule", **rule, stroke=palette["soft"], strokeWidth=0.7),
            mark("text", "cell", "cells", x=x, limit=expr(f"{end} - datum.start"), **lettering),
        ],
    }


def titles(rows: Sequence[ChartRow], font_scale: float, palette: Palette) -> Spec:
    """Vega cuts a title that is too long, with an ellipsis."""
    headings = []
    for row in rows:
        part = row.part
        note = part.note if isinstance(part, Lane) and not row.flags else ""
        is_plain = isinstance(part, Lane) and not part.colour
        headings.append(
            {
                "text": inert(part.title),
                "lines": list(map(inert, row.title_lines or [part.title])),
                "y": row.top + 13,
                "fontWeight": "normal" if is_plain else "bold",
                "note": inert(note),
                "taken": round(font_scale * text_px(note)) + 10 * bool(note),
            }
        )
    title = mark(
        "text",
        "heading",
        "headings",
        text=expr("wrapsTitles ? datum.lines : datum.text"),
        x=expr("-outdent"),
        y=expr(f"datum.y - (wrapsTitles ? length(datum.lines) - 1 : 0) * {TITLE_LINE_PX}"),
        limit=expr("max(plotWidth + outdent - datum.taken, 40) / fontSlack"),
        lineHeight=TITLE_LINE_PX,
        fontSize=TITLE_SIZE_PX,
        fontWeight=field("fontWeight"),
        fill=palette["ink"],
    )
    marks = [title]
    if any(heading["note"] for heading in headings):
        opposite = {"x": expr("plotWidth"), "y": field("y"), "align": "right"}
        marks.append(mark("text", "note", "headings", text=field("note"), **opposite))
    return {"data": [dataset("headings", headings)], "marks": marks}


def _table(chart: Chart) -> list[list[str]]:
    if not chart.columns:
        return []
    return [[it.header for it in chart.columns], *([it.title, *it.cells] for it in chart.lanes)]
