"""The output document. Each command's view builds one, and each format renders any."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from burstline.report.charts import Chart
from burstline.report.passages import Passage, Piece

Pairs = Sequence[tuple[str, str]]
Cell = str | Passage
SERIES_FIELDS = ("time", "topic", "hits", "documents", "share", "expected", "activation", "burst")


@dataclass(frozen=True)
class Table:
    """Cells as people read them. The caption and footnotes go wherever the table goes."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    numeric: frozenset[str] = frozenset()  # The headers of the columns that align right.
    caption: str = ""
    footnotes: Sequence[str] = ()

    def with_column(self, header: str, cells: Iterable[Cell], at: int = sys.maxsize) -> "Table":
        rows = [[*row[:at], cell, *row[at:]] for row, cell in zip(self.rows, cells, strict=True)]
        return replace(self, headers=[*self.headers[:at], header, *self.headers[at:]], rows=rows)

    def with_evidence(self, cards: Sequence["Card"]) -> "Table":
        """With the evidence of its rows as columns, for formats that can wrap a cell."""
        if not cards:
            return self
        columns: dict[str, Sequence[Cell]] = {
            "Causes": ["; ".join(cause.text for cause in card.causes) for card in cards],
            "Patterns": ["; ".join(map(str, card.patterns)) for card in cards],
            "Terms": [", ".join(card.terms) for card in cards],
            "Best headline": [card.headline for card in cards],
            "Quote": [card.documents[0].quote if card.documents else "" for card in cards],
            "Query": [card.query for card in cards],
        }
        table = self
        for header, cells in columns.items():
            table = table.with_column(header, cells) if any(cells) else table
        return table


class Citation(NamedTuple):
    """One document of a burst."""

    time: str
    title: Passage  # It has the article's link.
    quote: Passage = Passage()  # Empty where it would repeat the title.


class CauseLine(NamedTuple):
    text: str  # All of it as one line. A page shows the parts below.
    value: str  # Such as host.name=web-2.
    together: Sequence[str]
    size: str  # Such as 60 of 62 hits.
    share: float
    usual: str
    usual_share: float


class PatternLine(NamedTuple):
    hits: str
    template: str
    remark: str  # Such as "new".

    def __str__(self) -> str:
        return f"{self.hits}× {f'({self.remark}) ' * bool(self.remark)}{self.template}"


@dataclass(frozen=True, kw_only=True)
class Card:
    """One burst with its evidence. Make it with `burst_card`, and `replace` what differs."""

    key: str
    label: str
    heading: str
    lead: str  # Shown under the heading while the card is closed.
    lift: str
    subject: str = ""  # A topic or story, shown before the heading.
    group: str = ""  # Such as service.name=auth.
    caveat: str = ""  # The lead has it too.
    tags: Sequence[str] = ()
    measures: Pairs = ()
    documents: Sequence[Citation] = ()
    causes: Sequence[CauseLine] = ()
    patterns: Sequence[PatternLine] = ()
    terms: Sequence[str] = ()  # None where there are patterns.
    query: str = ""
    link: str = ""  # An http(s) address in Kibana.
    is_flare: bool = False
    is_drop: bool = False
    significant: bool = True

    @property
    def headline(self) -> Cell:
        """Its best document's, with the marks and the link."""
        if not self.documents:
            return self.caveat
        title, caveat = self.documents[0].title, [Piece(f"{self.caveat}: ")] * bool(self.caveat)
        return replace(title, pieces=(*caveat, *title.pieces))


@dataclass(frozen=True)
class Section:
    """All text is plain text. A page shows `cards` in place of the table whose rows they are."""

    title: str = ""
    paragraphs: Sequence[str] = ()
    chart: Chart | None = None
    caption: str = ""
    cards: Sequence[Card] = ()
    table: Table | None = None
    facts: Pairs = ()
    page_title: str = ""  # A title that only a page needs.
    only: Literal["page", "text"] | None = None  # Where alone it is shown.
    headlines: int = 1  # Of each card, in the terminal.


class Picture(NamedTuple):
    """A picture that stands alone."""

    chart: Chart | None
    title: str
    subtitle: str


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str = ""  # For the browser's tab.
    answer: str = ""
    scope: str = ""
    lines: Sequence[str] = ()  # Laid out already, for the terminal.
    sections: Sequence[Section] = ()
    notes: Sequence[str] = ()
    picture: Picture | None = None
    # For programs. They are functions because they can be large, and few formats need them.
    data: Callable[[], Any] = dict
    records: Callable[[], Iterable[Mapping[str, object]]] = tuple
    fields: Sequence[str] = ()  # Of each record.
    series: Callable[[], Iterable[Mapping[str, object]]] = tuple  # Under SERIES_FIELDS.
    record_notes: Sequence[str] | None = None  # What records have no room for. Default: the notes.
    warnings: Sequence[str] = ()  # For standard error, whatever the format.

    @property
    def tables(self) -> list[tuple[Section, Table]]:
        """What the formats of text show: the sections that have a table."""
        return [(it, it.table) for it in self.sections if it.table and it.only != "page"]
