"""Kleinberg's own curve beside a result's, to show what relevance changes."""

from dataclasses import replace
from datetime import UTC, datetime

from burstline.domain.results import Result
from burstline.report.charts import Panel, Series
from burstline.report.document import Report
from burstline.report.views import summary
from burstline.report.views.answer import detect_answer
from burstline.report.views.curves import as_drawn, result_bands, values_of

_TITLE = "Kleinberg's model: no relevance"


def beside_kleinberg(report: Report, kleinberg: Result) -> Report:
    """`report` is that of `detect`, for the same search on the same buckets."""
    first, *others = report.sections
    if not first.chart or not report.picture:
        return report
    points = values_of(as_drawn(kleinberg.activation, kleinberg), "activation")
    if len(points) != len(first.chart.buckets):  # Documents arrived between the two runs.
        points = [*points, *[None] * len(first.chart.buckets)][: len(first.chart.buckets)]
    bands = [
        replace(band, label="", key="", captions=())
        for band in result_bands(kleinberg)
        if band.kind == "burst"
    ]
    series = Series("Kleinberg", points, "area", "green")
    panel = Panel(_TITLE, [series], bands, 130, top=100, axis_title="Activation, 0–100")
    own, *rest = first.chart.panels
    chart = replace(first.chart, panels=[own, panel, *rest])
    answer = detect_answer(kleinberg, summary.shown(kleinberg), datetime.now(UTC))
    section = replace(first, chart=chart, caption=f"{first.caption} By Kleinberg's model: {answer}")
    return replace(
        report, sections=[section, *others], picture=report.picture._replace(chart=chart)
    )
