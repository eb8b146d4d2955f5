"""A result inside a notebook, with no script or style sheet that could touch other cells."""

from burstline.domain.results import Result
from burstline.report import summary
from burstline.report.render.templating import render
from burstline.report.views.detect import result_svg


def notebook_html(result: Result) -> str:
    table = summary.evidence_table(result)
    notes = [*summary.counting_note(summary.shown(result)), *result.notes]
    return str(render("notebook.html.j2", plot=result_svg(result), table=table, notes=notes))
