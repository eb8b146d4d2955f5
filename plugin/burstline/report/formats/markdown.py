"""Markdown. Whatever a cell holds stays text."""

import re

from burstline.report.document import Cell, Report, Table
from burstline_indexer.core.text import printable

# Inline markup, then what would become a link by itself, then what would open a list or a rule.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&#$@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)

_FLARES = "A row with a letter is a flare inside the burst of the same number."


def render(report: Report) -> str:
    parts = [report.answer and f"**{markdown_text(report.answer)}**", markdown_text(report.scope)]
    for section, table in report.tables:
        parts += [section.title and f"## {markdown_text(section.title)}"]
        parts += [*map(markdown_text, (*section.paragraphs, table.caption))]
        parts += [markdown_table(table.with_evidence(section.cards))]
        parts += map(markdown_text, table.footnotes)
        parts += [_FLARES] * any(card.is_flare for card in section.cards)
    parts += [f"Note: {markdown_text(note)}" for note in report.notes]
    return "\n\n".join(filter(None, parts))


def markdown_text(text: str) -> str:
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", _escaped(printable(text).strip()))


def _escaped(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return markdown_text(cell)
    text = "".join(_strong(it.text) if it.is_marked else _escaped(it.text) for it in cell.pieces)
    return f"[{text}]({cell.link.replace('&', '&amp;')})" if cell.link else text


def _strong(text: str) -> str:
    """Asterisks do not work beside punctuation, as in c++."""
    is_word = text[0].isalnum() and text[-1].isalnum()
    return f"**{_escaped(text)}**" if is_word else f"<b>{_escaped(text)}</b>"


def markdown_table(table: Table) -> str:
    rule = ["---:" if header in table.numeric else "---" for header in table.headers]
    header, *rows = ([_cell(cell) for cell in row] for row in (table.headers, *table.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
