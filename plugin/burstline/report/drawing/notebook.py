"""HTML inside a notebook, with no script or style sheet that could touch other cells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markupsafe import escape

from burstline.domain.charting import USUAL_FIGURE, FigureOptions
from burstline.report.document import Report, Table
from burstline.report.drawing import svg
from burstline.report.drawing.templating import fill

_NAMING_COLUMNS = ("#", "Topic", "Group")
# Jupyter aligns every cell to the right, and would break a date at its hyphens.
_STYLES = {
    '<th scope="col">': "text-align:left",
    '<td class="prose">': "text-align:left",
    '<td class="brief">': "text-align:left;white-space:nowrap",
    "<caption>": "text-align:left;caption-side:top;font-weight:bold",
}


def render(report: Report, figure: FigureOptions = USUAL_FIGURE) -> str:
    tables, plot = list(_tables(report)), svg.render(report, figure)
    html = str(fill("notebook.html.j2", plot=plot, tables=tables, notes=report.notes))
    # Outside text is escaped by now, so only the templates' own tags match.
    captions = (f"<caption>{escape(it.caption)}</caption>" * bool(it.caption) for it in tables)
    html = re.sub("<table>", lambda tag: tag[0] + next(captions), html)
    for tag, style in _STYLES.items():
        html = html.replace(tag, f'{tag[:-1]} style="{style}">')
    return html


def _tables(report: Report) -> Iterator[Table]:
    """A cell is too narrow for figures and evidence side by side, so each has its own table."""
    for section, table in report.tables:
        yield replace(table, caption=table.caption or section.title)
        if section.cards:
            places = [at for at, header in enumerate(table.headers) if header in _NAMING_COLUMNS]
            rows = [[row[at] for at in places] for row in table.rows]
            names = Table([table.headers[at] for at in places], rows)
            if (evidence := names.with_evidence(section.cards)) != names:
                yield evidence
