"""A chart for a browser, and a page that is complete in itself."""

import base64
import hashlib
from functools import cache

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from burstline.domain.charting import USUAL_FIGURE, FigureOptions
from burstline.report.charts import Chart
from burstline.report.document import Report
from burstline.report.drawing.readout import readout
from burstline.report.drawing.rows import stacked
from burstline.report.drawing.runtime import vega_runtime
from burstline.report.drawing.spec import PAGE_PX, page_spec, still_spec
from burstline.report.drawing.templating import asset, fill
from burstline.report.drawing.vega import rendered

_OPEN_CARDS = 5
_SCRIPTS = ("chart-drawing.js", "chart-input.js", "chart.js")
_STILL_WIDTHS_PX = {"wide": PAGE_PX, "narrow": 340}


def chart_html(
    chart: Chart, *, label: str, caption: str = "", source: str = "", stills: bool = False
) -> Markup:
    """A figure for `burstlineCharts.mount`. With `stills`, it also shows where scripts are off."""
    rows = stacked(chart, None)
    spec = page_spec(chart, rows)
    widths = _STILL_WIDTHS_PX if stills else {}
    return fill(
        "chart.html.j2",
        spec=htmlsafe_json_dumps(spec | {"usermeta": readout(chart, rows)}, separators=(",", ":")),
        stills={name: rendered(still_spec(spec, width)) for name, width in widths.items()},
        has_panels=bool(chart.panels),
        has_bands=any(row.part.bands for row in rows),
        label=label,
        caption=caption,
        source=source,
    )


@cache
def chart_script() -> str:
    """It defines `burstlineCharts`, which chart.js describes."""
    scopes = vega_runtime(), "".join(map(asset, _SCRIPTS))
    return "".join(f'(() => {{"use strict";\n{script}\n}})();\n' for script in scopes)


def render(report: Report, options: FigureOptions = USUAL_FIGURE) -> str:
    has_chart = any(section.chart and section.only != "text" for section in report.sections)
    script = (chart_script() if has_chart else "") + str(asset("saved.js"))
    page = fill(
        "page.html.j2",
        page=report,
        title=options.title or "",
        source=options.source_line,
        chart_html=chart_html,
        open_cards=_OPEN_CARDS,
        style=asset("page.css") + asset("chart.css"),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return str(page)
