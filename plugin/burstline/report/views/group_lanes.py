"""Bursts of several groups on one chart: a lane for each group, under the curve of them all."""

from collections.abc import Sequence
from dataclasses import replace

from burstline.domain.results import Burst, FieldValue
from burstline.report.charts import Band, Chart, Lane, LaneColumn
from burstline.report.views.curves import burst_band
from burstline.report.views.rows import group_names
from burstline.report.views.summary import NumberedBurst
from burstline_indexer.core.text import counted

_MOST_LANES = 20
_LABELS_IN_A_LANE = 2

_Rows = list[NumberedBurst[Burst]]


def with_group_lanes(chart: Chart, rows: Sequence[NumberedBurst[Burst]]) -> Chart:
    """The rows come best first. Without groups, the chart stays as it is."""
    groups: dict[FieldValue, _Rows] = {}
    for row in rows:
        if row.burst.group:
            groups.setdefault(row.burst.group, []).append(row)
    if not groups:
        return chart
    lanes = list(
        zip(group_names(own[0].burst for own in groups.values()), groups.values(), strict=True)
    )
    if len(lanes) > _MOST_LANES:
        others = lanes[_MOST_LANES - 1 :]
        rest = counted(len(others), "other"), [row for _, own in others for row in own]
        lanes[_MOST_LANES - 1 :] = [rest]
    # The lanes take the place of a third panel, that of the bursts' own hits.
    panels = [replace(panel, bands=_apart(panel.bands)) for panel in chart.panels[:2]]
    columns = LaneColumn(next(iter(groups)).field), LaneColumn("#")
    return replace(chart, panels=panels, lanes=[_lane(*it) for it in lanes], columns=columns)


def _lane(name: str, rows: _Rows) -> Lane:
    labels = [row.label for row in rows if not row.is_flare]
    cell = ", ".join(labels[:_LABELS_IN_A_LANE]) + "…" * (len(labels) > _LABELS_IN_A_LANE)
    return Lane(name, list(map(burst_band, rows)), [cell], "orange")


def _apart(bands: Sequence[Band]) -> list[Band]:
    """Of those that overlap, the best stands for all. Many on each other would hide the curve."""
    hidden: dict[int, int] = {}
    for number, band in enumerate(bands):
        best = next((it for it in hidden if _overlap(bands[it], band)), number)
        hidden[best] = hidden.get(best, -1) + 1
    return [_with_more(bands[number], more) for number, more in hidden.items()]


def _overlap(one: Band, other: Band) -> bool:
    is_alike = (one.kind == "drop") == (other.kind == "drop")
    return is_alike and one.start <= other.end and other.start <= one.end


def _with_more(band: Band, more: int) -> Band:
    if not more:
        return band
    return replace(
        band,
        description=f"{band.description} · {more:,} more at that time",
        captions=[*(f"{it} and {more:,} more" for it in band.captions[:1]), *band.captions[-1:]],
    )
