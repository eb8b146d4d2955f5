"""Tables and a chart for the terminal. Outside text never reaches it as markup or escapes."""

import math
import string
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from burstline.report.charts import Band, Chart
from burstline.report.document import Card, Report, Section, Table
from burstline_indexer.core.text import printable, shortened

_CHART_ROWS = 6
_WIDEST = 120
_TOPIC_CHARS = 32
_PIPE_WIDTH = 100
_AXIS = len("100 |")
_FIRST_TO_GO = ("Score", "Expected", "p")  # On a screen too narrow for the whole table.
_BURST_STYLE = "dark_orange"


def render(report: Report) -> str:
    console = _open_console()
    with console.capture() as captured:
        for text, style in ((report.answer, "bold"), (report.scope, "dim")):
            if text:
                _print_text(console, text, style)
        for section in report.sections:
            if (
                section.chart
                and section.chart.analysed
                and any(section.chart.panels[0].series[0].values)
            ):
                console.print()
                for line in _chart(section.chart, section.chart.analysed, console):
                    console.print(line, no_wrap=True, overflow="crop")
        for section in report.text_sections:
            _print_section(console, section)
        if report.notes:
            console.print()
        for note in report.notes:
            _print_text(console, f"Note: {note}", "yellow")
    return "\n".join([*map(printable, report.lines), captured.get()]).strip("\n")


def paragraph(text: str) -> str:
    """Text that stands between reports."""
    console = _open_console()
    with console.capture() as captured:
        _print_text(console, text, "cyan")
    return captured.get()


def _print_section(console: Console, section: Section) -> None:
    table = section.table
    assert table
    console.print()
    above = [(section.title, "bold"), *((text, "dim") for text in section.paragraphs)]
    for text, style in (*above, (table.caption, "")):
        if text:
            _print_text(console, text, style)
    _print_table(console, table, [_details(card, section.headlines) for card in section.cards])
    for footnote in table.footnotes:
        console.print()
        _print_text(console, footnote, "dim")


def _details(card: Card, headlines: int) -> list[Text]:
    parent = card.label.rstrip(string.ascii_lowercase)
    lines = [
        (card.is_flare, f"A flare inside burst {parent}", "dim"),
        (card.query, f"Query: {card.query}", "green"),
        (card.terms, "Terms: " + ", ".join(card.terms), "cyan"),
        *(
            (True, f"- {title}", "")
            for _, title in card.documents[: 1 if card.is_flare else headlines]
        ),
    ]
    return [Text(printable(text), style) for is_shown, text, style in lines if is_shown]


def _open_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def _print_text(console: Console, text: str, style: str = "") -> None:
    """Print a sentence. It is wrapped on a terminal, and stays one line in a pipe."""
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def _print_table(console: Console, table: Table, details: Sequence[Sequence[Text]] = ()) -> None:
    """Print aligned rows, each followed by its `details`, which are cut to the screen's width."""
    rows = [
        [
            shortened(cell, _TOPIC_CHARS) if name == "Topic" and details else cell
            for name, cell in zip(table.headers, row, strict=True)
        ]
        for row in table.rows
    ]
    table = replace(table, rows=rows)
    for header in _FIRST_TO_GO:
        if console.is_terminal and sum(_widths(table)) + 2 * len(table.headers) - 2 > console.width:
            table = table.without(header)
    cells = [[printable(cell) for cell in row] for row in (table.headers, *table.rows)]
    widths = _widths(table)

    def aligned(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  ".join(
            gap + cell if header in table.numeric else cell + gap
            for header, cell, gap in zip(table.headers, row, gaps, strict=True)
        ).rstrip()

    console.print(Text(aligned(cells[0]), "bold underline"), soft_wrap=True)
    for number, row in enumerate(cells[1:]):
        below = details[number] if details else ()
        console.print(Text(aligned(row), "bold" if below else ""), soft_wrap=True)
        for line in below:
            indent = Text(" " * min(widths[0] + 2, 6))
            console.print(indent + line, no_wrap=True, overflow="ellipsis")
        if below and number < len(table.rows) - 1:
            console.print()


def _widths(table: Table) -> list[int]:
    columns = zip(table.headers, *table.rows, strict=True)
    return [max(cell_len(printable(cell)) for cell in column) for column in columns]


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
    top = max(heights)
    lines = [Text("Activation", "dim")]
    for row in reversed(range(_CHART_ROWS)):
        line = Text.assemble(
            (f"{f'{top:.3g}'[:3] if row == _CHART_ROWS - 1 else '':>3} {wall}", "dim")
        )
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
