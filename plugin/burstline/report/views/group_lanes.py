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
    panels = [replace(panel, bands=_merged(panel.bands)) for panel in chart.panels]
    columns = LaneColumn(next(iter(groups)).field), LaneColumn("#")
    return replace(chart, panels=panels, lanes=[_lane(*it) for it in lanes], columns=columns)


def _lane(name: str, rows: _Rows) -> Lane:
    labels = [row.label for row in rows if not row.is_flare]
    cell = ", ".join(labels[:_LABELS_IN_A_LANE]) + "…" * (len(labels) > _LABELS_IN_A_LANE)
    return Lane(name, list(map(burst_band, rows)), [cell], "orange")


def _merged(bands: Sequence[Band]) -> list[Band]:
    """One band for those of a kind that overlap, named after the best. Many would hide the curve."""
    ranks = {band.key: rank for rank, band in enumerate(bands)}
    piles: list[list[Band]] = []
    for band in sorted(
        (it for it in bands if it.kind != "flare"), key=lambda it: (it.kind, it.start)
    ):
        last = piles[-1] if piles else []
        if any(it.kind == band.kind and it.end >= band.start for it in last):
            last.append(band)
        else:
            piles.append([band])
    joined = (_joined(sorted(pile, key=lambda it: ranks[it.key])) for pile in piles)
    return sorted(joined, key=lambda it: ranks[it.key])


def _joined(pile: Sequence[Band]) -> Band:
    best, more = pile[0], f" and {len(pile) - 1:,} more"
    if len(pile) == 1:
        return best
    return replace(
        best,
        start=min(it.start for it in pile),
        end=max(it.end for it in pile),
        description=f"{best.description} ·{more}",
        captions=[*(caption + more for caption in best.captions[:1]), *best.captions[-1:]],
    )
