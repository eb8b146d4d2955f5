"""Tables and a chart for the terminal. Outside text never reaches it as markup or escapes."""

import string
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from burstline.report.blocks import chart_lines
from burstline.report.document import Card, Report, Table
from burstline.report.passages import Passage
from burstline_indexer.core.text import printable, shortened

_TOPIC_CHARS = 32
_PIPE_WIDTH = 100
_FIRST_TO_GO = ("Score", "Expected", "p")  # On a screen too narrow for the whole table.
_MOST_PATTERNS = 3
_MARK_STYLE = "bold underline"


def render(report: Report) -> str:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    with console.capture() as captured:
        _print_texts(console, (report.answer, "bold"), (report.scope, "dim"))
        for chart in (section.chart for section in report.sections if section.only != "page"):
            if chart and (lines := chart_lines(chart, console)):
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
    """Print aligned rows, each followed by its `details`."""
    columns = {
        header: [
            printable(shortened(cell, _TOPIC_CHARS) if details and header == "Topic" else cell)
            for cell in map(str, (header, *(row[number] for row in table.rows)))
        ]
        for number, header in enumerate(table.headers)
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
        style = "bold underline" if number == 0 else "bold" if details else ""
        console.print(Text(line, style), soft_wrap=True)
        for detail in below:
            _print_detail(console, detail, indent)
        if details and 0 < number < len(table.rows):
            console.print()


def _details(card: Card, headlines: int) -> list[Text]:
    """A line is cut to the screen's width unless it is there to be quoted."""
    parent = card.label.rstrip(string.ascii_lowercase)
    lines = [
        (card.is_flare, f"A flare inside burst {parent}", "dim", True),
        (card.caveat, card.caveat, "yellow", True),
        *((True, f"Cause: {cause.text}", "magenta", False) for cause in card.causes),
        (card.query, f"Query: {card.query}", "green", True),
        *((True, f"Pattern: {it}", "cyan", True) for it in card.patterns[:_MOST_PATTERNS]),
        (card.terms, "Terms: " + ", ".join(card.terms), "cyan", True),
    ]
    details = [Text(printable(text), style, no_wrap=cut) for on, text, style, cut in lines if on]
    for _, title, quote in card.documents[: 1 if card.is_flare or card.patterns else headlines]:
        details.append(Text.assemble("- ", _marked(title), no_wrap=not title.has_marks))
        if quote:
            details.append(Text.assemble('  "', _marked(quote), '"', no_wrap=False))
        if title.link:
            details.append(Text(f"  {title.link}", "dim", overflow="ignore"))
    return details


def _marked(passage: Passage) -> Text:
    return Text.assemble(*((printable(text), _MARK_STYLE * on) for text, on in passage.pieces))


def _print_detail(console: Console, detail: Text, indent: Text) -> None:
    if detail.overflow == "ignore":  # An address that is broken or cut cannot be followed.
        console.print(indent + detail, soft_wrap=True)
    elif detail.no_wrap:
        console.print(indent + detail, no_wrap=True, overflow="ellipsis")
    else:
        lead = detail[:2]
        for line in detail[2:].wrap(console, max(console.width - len(indent) - 2, 10)):
            line.rstrip()
            console.print(indent + lead + line, soft_wrap=True)
            lead = Text("  ")
