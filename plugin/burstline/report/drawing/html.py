"""A page that is complete in itself."""

import base64
import hashlib

from burstline.report.document import Report
from burstline.report.drawing.svg import draw
from burstline.report.drawing.templating import asset, fill

_OPEN_CARDS = 5


def render(report: Report) -> str:
    script = asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": asset("page.css"), "script": script, "script_hash": digest}
    return str(fill("page.html.j2", page=report, draw=draw, open_cards=_OPEN_CARDS, **parts))
