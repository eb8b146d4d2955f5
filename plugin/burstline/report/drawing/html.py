"""A page that is complete in itself."""

import base64
import hashlib

from burstline.domain.charting import USUAL_FIGURE, FigureOptions
from burstline.report.document import Report
from burstline.report.drawing.layout import draw
from burstline.report.drawing.pens import PENS
from burstline.report.drawing.templating import asset, fill

_OPEN_CARDS = 5


def render(report: Report, options: FigureOptions = USUAL_FIGURE) -> str:
    script = asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {
        "style": asset("page.css") + asset("chart.css"),
        "script": script,
        "script_hash": digest,
    }
    parts |= {"title": options.title or "", "source": options.source_line}
    return str(
        fill("page.html.j2", page=report, draw=draw, pens=PENS, open_cards=_OPEN_CARDS, **parts)
    )
