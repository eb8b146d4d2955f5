"""HTML inside a notebook, with no script or style sheet that could touch other cells."""

from burstline.report.document import Report
from burstline.report.drawing import svg
from burstline.report.drawing.templating import fill


def render(report: Report) -> str:
    tables = [table.with_evidence(section.cards) for section, table in report.tables]
    return str(fill("notebook.html.j2", plot=svg.render(report), tables=tables, notes=report.notes))
