"""Tables and a chart for the terminal. Outside text never reaches it as markup or escapes."""

import math
import string
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from burstline.report.charts import Band, Chart
from burstline.report.document import Card, Report, Table
from burstline_indexer.core.text import printable, shortened

_CHART_ROWS = 6
_WIDEST = 120
_TOPIC_CHARS = 32
_PIPE_WIDTH = 100
_AXIS = len("100 |")
_FIRST_TO_GO = ("Score", "Expected", "p")  # On a screen too narrow for the whole table.
_BURST_STYLE = "dark_orange"


def render(report: Report) -> str:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    with console.capture() as captured:
        _print_texts(console, (report.answer, "bold"), (report.scope, "dim"))
        for chart in (section.chart for section in report.sections):
            if chart and chart.analysed and any(chart.panels[0].series[0].values):
                lines = _chart(chart, chart.analysed, console)
                console.print("", *lines, sep="\n", no_wrap=True, overflow="crop")
        for section, table in report.tables:
            console.print()
            paragraphs = ((text, "dim") for text in section.paragraphs)
            _print_texts(console, (section.title, "bold"), *paragraphs, (table.caption, ""))
            _print_table(console, table, [_details(it, section.headlines) for it in section.cards])
            for footnote in table.footnotes:
                console.print()
                _print_texts(console, (footnote, "dim"))
        console.print()
        _print_texts(console, *((f"Note: {note}", "yellow") for note in report.notes))
    return "\n".join([*map(printable, report.lines), captured.get()]).strip("\n")


def _print_texts(console: Console, *styled: tuple[str, str]) -> None:
    """A sentence is wrapped on a terminal, and stays one line in a pipe."""
    for text, style in styled:
        if text:
            console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def _print_table(console: Console, table: Table, details: Sequence[Sequence[Text]]) -> None:
    """Print aligned rows, each followed by its `details`, which are cut to the screen's width."""
    columns = {
        header: [
            printable(shortened(cell, _TOPIC_CHARS) if details and header == "Topic" else cell)
            for cell in (header, *cells)
        ]
        for header, *cells in zip(table.headers, *table.rows, strict=True)
    }
    widths = {header: max(map(cell_len, cells)) for header, cells in columns.items()}
    for header in _FIRST_TO_GO:
        if console.is_terminal and sum(widths.values()) + 2 * len(widths) - 2 > console.width:
            widths.pop(header, None)

    def aligned(header: str, cell: str) -> str:
        gap = " " * (widths[header] - cell_len(cell))
        return gap + cell if header in table.numeric else cell + gap

    indent = Text(" " * min(widths[table.headers[0]] + 2, 6))
    for number, below in enumerate([(), *(details or [()] * len(table.rows))]):
        line = "  ".join(aligned(header, columns[header][number]) for header in widths).rstrip()
        style = "bold underline" if number == 0 else "bold" if below else ""
        console.print(Text(line, style), soft_wrap=True)
        for detail in below:
            console.print(indent + detail, no_wrap=True, overflow="ellipsis")
        if below and number < len(table.rows):
            console.print()


def _details(card: Card, headlines: int) -> list[Text]:
    parent = card.label.rstrip(string.ascii_lowercase)
    lines = [
        (card.is_flare, f"A flare inside burst {parent}", "dim"),
        (card.caveat, card.caveat, "yellow"),
        (card.query, f"Query: {card.query}", "green"),
        (card.terms, "Terms: " + ", ".join(card.terms), "cyan"),
        *(
            (True, f"- {title}", "")
            for _, title in card.documents[: 1 if card.is_flare else headlines]
        ),
    ]
    return [Text(printable(text), style) for is_shown, text, style in lines if is_shown]


def _chart(chart: Chart, analysed: tuple[datetime, datetime], console: Console) -> list[Text]:
    """Activation in block characters, over an axis on which the bursts are marked."""
    blocks, wall, floor, band = (
        (" ...::::#", "|", "+-", "=")
        if console.options.ascii_only
        else (" ▁▂▃▄▅▆▇█", "│", "└─", "━")
    )
    width = max(10, min(console.width, _WIDEST) - _AXIS)
    points, times = chart.panels[0].series[0].values, chart.times
    # A column shows the highest of its buckets: a mean would flatten a short spike.
    edges = [column * len(points) // width for column in range(width + 1)]
    heights = [max(points[low : max(high, low + 1)]) for low, high in pairwise(edges)]
    marked = [
        (it, _columns(chart, it, width)) for it in chart.panels[0].bands if it.kind != "flare"
    ]
    bursting = {column for it, columns in marked if it.kind == "burst" for column in columns}
    top = chart.panels[0].top or max(heights)
    lines = [Text("Activation", "dim")]
    for row in reversed(range(_CHART_ROWS)):
        line = Text.assemble((f"{round(top) if row == _CHART_ROWS - 1 else '':>3} {wall}", "dim"))
        for column, height in enumerate(heights):
            eighths = math.ceil(height / top * _CHART_ROWS * 8) - row * 8
            style = _BURST_STYLE if column in bursting else "blue"
            line.append(blocks[max(0, min(8, eighths))], style)
        line.rstrip()
        lines.append(line)
    axis = Text.assemble((f"  0 {floor[0]}", "dim"))
    for column in range(width):
        axis.append(*((band, _BURST_STYLE) if column in bursting else (floor[1], "dim")))
    labels = [(it.label, (columns[0] + columns[-1]) // 2) for it, columns in marked]
    seconds = times.needs_seconds(*analysed)
    half = len(points) // 2
    moments = [
        (analysed[0], 0),
        (analysed[1], width),
        (chart.buckets[half], half * width // len(points)),
    ]
    dates = [(times.stamp(time, seconds=seconds), column) for time, column in moments]
    marks = [Text(_placed(labels, width), f"bold {_BURST_STYLE}")] if labels else []
    return [*lines, axis, *marks, Text(_placed(dates, width), "dim")]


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
    return (" " * _AXIS + line).rstrip()
