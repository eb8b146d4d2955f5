"""Tables and a chart for the terminal. Outside text never reaches it as markup or escapes."""

import math
from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from burstline.domain.results import Burst, Result
from burstline.report import summary
from burstline.report.render.csv import Table
from burstline.report.summary import NumberedBurst
from burstline.report.wording import TimeFormat
from burstline_indexer.core.progress import printable

HEADLINES = 3
_CHART_ROWS = 6
_WIDEST = 120
_PIPE_WIDTH = 100
_AXIS = len("100 |")
_FIRST_TO_GO = ("Score", "Expected", "p")  # On a screen too narrow for the whole table.
_BURST_STYLE = "dark_orange"


def open_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def print_text(console: Console, text: str, style: str = "") -> None:
    """Print a sentence. It is wrapped on a terminal, and stays one line in a pipe."""
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def print_table(console: Console, table: Table, details: Sequence[Sequence[Text]] = ()) -> None:
    """Print aligned rows, each followed by its `details`, which are cut to the screen's width."""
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


def evidence(burst: Burst, headlines: int = HEADLINES) -> list[Text]:
    """A burst's terms and best headlines, as details for `print_table`."""
    terms = [Text(printable("Terms: " + ", ".join(burst.terms)), "cyan")] if burst.terms else []
    return terms + [Text(printable(f"- {best.title}")) for best in burst.documents[:headlines]]


def print_result(result: Result) -> None:
    console = open_console()
    rows, times = summary.shown(result), summary.time_format(result)
    print_text(console, summary.answer(result), "bold")
    print_text(console, summary.scope(result), "dim")
    if any(point.activation for point in result.activation):
        console.print()
        for line in _chart(result, rows, times, console):
            console.print(line, no_wrap=True, overflow="crop")
    if rows:
        console.print()
        if not result.bursts:
            print_text(console, "Strongest period (not significant):")
        details = [row_details(row) for row in rows]
        print_table(console, summary.burst_table(rows, times), details)
    for footnote in summary.counting_note(rows):
        console.print()
        print_text(console, footnote, "dim")
    if cautions := summary.cautions(result):
        console.print()
        for caution in cautions:
            print_text(console, f"Note: {caution}", "yellow")


def row_details(row: NumberedBurst[Burst], headlines: int = HEADLINES) -> list[Text]:
    if not row.is_flare:
        return evidence(row.burst, headlines)
    parent = row.label.rstrip("abcdefghijklmnopqrstuvwxyz")
    return [Text(f"A flare inside burst {parent}", "dim"), *evidence(row.burst, headlines=1)]


def _chart(
    result: Result, rows: list[NumberedBurst[Burst]], times: TimeFormat, console: Console
) -> list[Text]:
    """Activation in block characters, over an axis on which the bursts are marked."""
    blocks, wall, floor, band = (
        (" ...::::#", "|", "+-", "=")
        if console.options.ascii_only
        else (" ▁▂▃▄▅▆▇█", "│", "└─", "━")
    )
    width = max(10, min(console.width, _WIDEST) - _AXIS)
    points = result.activation
    # A column shows the highest of its buckets: a mean would flatten a short spike.
    edges = [column * len(points) // width for column in range(width + 1)]
    heights = [
        max(point.activation for point in points[low : max(high, low + 1)])
        for low, high in pairwise(edges)
    ]
    marked = [(row.label, _columns(result, row.burst, width)) for row in rows if not row.is_flare]
    bursting = {column for _, columns in marked for column in columns} if result.bursts else set()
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
    labels = [(label, (columns[0] + columns[-1]) // 2) for label, columns in marked]
    seconds = times.needs_seconds(result.start, result.end)
    half = len(points) // 2
    moments = [
        (result.start, 0),
        (result.end, width),
        (points[half].time, half * width // len(points)),
    ]
    dates = [(times.stamp(time, seconds=seconds), column) for time, column in moments]
    marks = [Text(_placed(labels, width), f"bold {_BURST_STYLE}")] if labels else []
    return [*lines, axis, *marks, Text(_placed(dates, width), "dim")]


def _columns(result: Result, burst: Burst, width: int) -> range:
    origin = result.activation[0].time
    span_s = (result.activation[-1].time - origin).total_seconds() + result.bucket_s or 1
    first, last = (
        max(0, min(width - 1, int((time - origin).total_seconds() / span_s * width)))
        for time in (burst.start, burst.end)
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
