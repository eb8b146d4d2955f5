"""A chart in block characters, for the terminal."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from burstline.report.charts import SPARSE_NAME, Band, Chart, Panel
from burstline.report.wording import percent_text
from burstline_indexer.core.text import printable

_ROWS_ALONE, _ROWS_AMONG_OTHERS = 6, 4
_WIDEST = 120
_BURST_STYLE, _DROP_STYLE = "dark_orange", "medium_purple"


class _Glyphs(NamedTuple):
    blocks: str = " ▁▂▃▄▅▆▇█"
    wall: str = "│"
    corner: str = "└"
    floor: str = "─"
    burst: str = "━"
    missing: str = "░"
    sparse: str = "o"
    drop: str = "▼"


_ASCII = _Glyphs(" ...::::#", "|", "+", "-", "=", "/", drop="v")


def chart_lines(chart: Chart, console: Console) -> list[Text]:
    """Each panel's first series, over an axis on which its bursts are marked."""
    panels = chart.panels[: chart.text_panels]
    if not chart.analysed or not any(any(panel.series[0].values) for panel in panels):
        return []
    glyphs = _ASCII if console.options.ascii_only else _Glyphs()
    margin = max(3, *(len(_top_text(panel)) for panel in panels))
    width = max(10, min(console.width, _WIDEST) - margin - 2)
    rows = _ROWS_ALONE if len(panels) == 1 else _ROWS_AMONG_OTHERS
    lines, drawn = [], ""
    for panel in panels:
        own = _panel_lines(chart, panel, glyphs, rows, width, margin)
        drawn += "".join(line.plain[margin:] for line in own[: rows + 1])
        title = printable(panel.title)
        named = (title, "bold"), (f": {panel.axis_title.lower()}", "dim")
        lines += [Text(title, "dim") if len(panels) == 1 else Text.assemble(*named), *own]
    seconds = chart.times.needs_seconds(*chart.analysed)
    moments = (*chart.analysed, chart.buckets[len(chart.buckets) // 2])
    dates = [
        (chart.times.stamp(it, seconds=seconds), int(chart.share(it) * width)) for it in moments
    ]
    names = {glyphs.missing: chart.missing_name, glyphs.sparse: SPARSE_NAME, glyphs.drop: "Drop"}
    key = "   ".join(f"{glyph} {name.lower()}" for glyph, name in names.items() if glyph in drawn)
    footer = filter(None, (_placed(dates, width), key))
    return [*lines, *(Text(" " * (margin + 2) + text, "dim") for text in footer)]


def _top(panel: Panel) -> float:
    return panel.top or max(filter(None, panel.solid(panel.series[0])), default=1)


def _top_text(panel: Panel) -> str:
    return percent_text(_top(panel)) if panel.in_percent else f"{_top(panel):,.0f}"


def _panel_lines(
    chart: Chart, panel: Panel, glyphs: _Glyphs, rows: int, width: int, margin: int
) -> list[Text]:
    bands = filter(chart.shows, panel.bands)
    marked = [(it, _columns(chart, it, width)) for it in bands if it.kind != "flare"]
    bursting = {column for it, columns in marked if it.kind == "burst" for column in columns}
    dropping = {column for it, columns in marked if it.kind == "drop" for column in columns}
    solid = _extremes(panel.solid(panel.series[0]), width, dropping - bursting)
    every, top = _extremes(panel.series[0].values, width, dropping - bursting), _top(panel)
    marks = dict.fromkeys(bursting, (glyphs.burst, _BURST_STYLE))
    marks |= dict.fromkeys(dropping, (glyphs.drop, _DROP_STYLE))

    def cell(column: int, row: int) -> tuple[str, str]:
        value, style = every[column], marks[column][1] if column in marks else "blue"
        if value is None:
            return " " if row else glyphs.missing, "dim"
        if (firm := solid[column]) is None:
            return glyphs.sparse if row == min(int(value / top * rows), rows - 1) else " ", style
        eighths = math.ceil(firm / top * rows * 8) - row * 8
        return glyphs.blocks[max(0, min(8, eighths))], style

    lines = []
    for row in reversed(range(rows)):
        scale = f"{_top_text(panel) if row == rows - 1 else '':>{margin}} {glyphs.wall}"
        lines.append(Text.assemble((scale, "dim"), *(cell(column, row) for column in range(width))))
        lines[-1].rstrip()
    floor = (marks.get(column, (glyphs.floor, "dim")) for column in range(width))
    lines.append(Text.assemble((f"{0:>{margin}} {glyphs.corner}", "dim"), *floor))
    if labels := [(it.label, (columns[0] + columns[-1]) // 2) for it, columns in marked]:
        style = _DROP_STYLE if dropping and not bursting else _BURST_STYLE
        lines.append(Text(" " * (margin + 2) + _placed(labels, width), f"bold {style}"))
    return lines


def _extremes(values: Sequence[float | None], width: int, lows: set[int]) -> list[float | None]:
    """A column shows its highest bucket, or in a drop its lowest: a mean would flatten both."""
    edges = [column * len(values) // width for column in range(width + 1)]
    columns = (values[low : max(high, low + 1)] for low, high in pairwise(edges))
    return [
        (min if column in lows else max)((it for it in own if it is not None), default=None)
        for column, own in enumerate(columns)
    ]


def _columns(chart: Chart, band: Band, width: int) -> range:
    first, last = (
        min(width - 1, int(chart.share(time) * width)) for time in (band.start, band.end)
    )
    return range(first, last + 1)


def _placed(labels: list[tuple[str, int]], width: int) -> str:
    """Centre each label on its column, leaving out those that would touch an earlier one."""
    line = " " * width
    for label, column in labels:
        start = max(0, min(column - len(label) // 2, width - len(label)))
        if not line[max(0, start - 1) : start + len(label) + 1].strip():
            line = line[:start] + label + line[start + len(label) :]
    return line.rstrip()
