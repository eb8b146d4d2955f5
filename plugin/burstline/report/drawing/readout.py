"""What the box over a page's chart says, in the words of every other output."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise

from burstline.report.charts import Chart, Panel, Series
from burstline.report.drawing.rows import ChartRow
from burstline.report.drawing.templating import inert
from burstline.report.drawing.vega import Spec
from burstline.report.wording import TimeFormat, figure, percent_text
from burstline_indexer.core.times import MILLISECOND


def readout(chart: Chart, rows: Sequence[ChartRow]) -> Spec:
    uses = Counter(series.name for panel in chart.panels for series in panel.series)
    text = cache(_value_text)

    def name(panel: Panel, series: Series) -> str:
        if uses[series.name] == 1:
            return series.name
        return panel.title if len(panel.series) == 1 else f"{panel.title}: {series.name}"

    return {
        "rows": [{"title": inert(row.part.title), "bottom": row.bottom} for row in rows],
        "buckets": bucket_names(chart),
        "series": [
            {
                "row": number,
                "name": inert(name(panel, series)),
                "values": [text(value, panel.in_percent) for value in series.values],
            }
            for number, panel in enumerate(chart.panels)
            for series in panel.series
        ],
    }


def bucket_names(chart: Chart) -> list[str]:
    """The first and the last name only what lies in the span that was searched."""
    edges = (time.astimezone(UTC) for time in (*chart.buckets, chart.end))
    periods = [(start, end - MILLISECOND) for start, end in pairwise(edges)]
    if periods and chart.analysed:
        first, last = chart.analysed
        for n in (0, -1):
            start, end = periods[n]
            if first <= end and start <= last:
                periods[n] = max(start, first), min(end, last)
    return [chart.times.period(start, end) + _which(start, chart.times) for start, end in periods]


def _which(time: datetime, times: TimeFormat) -> str:
    """Tells the two apart where the clocks repeat an hour."""
    local = time.astimezone(times.zone)
    is_repeated = local.replace(fold=1 - local.fold).utcoffset() != local.utcoffset()
    return f" {local.tzname()}" if is_repeated else ""


def _value_text(value: float | None, in_percent: bool) -> str:
    if value is None:
        return "–"
    if in_percent:
        return percent_text(value)
    return f"{value:,.0f}" if value == int(value) else figure(value)
