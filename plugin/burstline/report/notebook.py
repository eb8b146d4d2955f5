"""A result inside a notebook, with no script or style sheet that could touch other cells."""

from burstline.report import summary
from burstline.report.page import result_svg
from burstline.report.rendering import render
from burstline.result import Result


def notebook_html(result: Result) -> str:
    table = summary.evidence_table(result)
    notes = [*summary.counting_note(summary.shown(result)), *result.notes]
    return str(render("notebook.html.j2", plot=result_svg(result), table=table, notes=notes))
