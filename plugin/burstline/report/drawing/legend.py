"""What a chart's colours and marks mean."""

from collections.abc import Sequence
from typing import NamedTuple

from burstline.report.charts import SPARSE_NAME, Chart
from burstline.report.drawing.paths import Point

_BAND_KEYS = {
    "burst": ("Burst", "orange"),
    "flare": ("Flare inside a burst", "orange"),
    "drop": ("Drop", "violet"),
    "candidate": ("Not significant", "grey"),
}


class LegendKey(NamedTuple):
    name: str
    shape: str  # That of a series, a kind of band, or solid, gap, sparse or above.
    colour: str = "ink"


def legend_of(chart: Chart, points: Sequence[Point]) -> list[LegendKey]:
    """Only what the chart shows, and each look once."""
    keys = [
        LegendKey(series.name, series.shape, series.colour)
        for panel in chart.panels
        if len(panel.series) > 1
        for series in panel.series
    ]
    kinds = {band.kind for panel in chart.panels for band in panel.bands}
    keys += [
        LegendKey(name, kind, colour)
        for kind, (name, colour) in _BAND_KEYS.items()
        if kind in kinds
    ]
    in_lanes = {band.kind for lane in chart.lanes for band in lane.bands}
    if "ongoing" in in_lanes:
        keys += [LegendKey("Burst", "solid", "blue"), LegendKey("Still going", "solid", "orange")]
    if "drop" in in_lanes - kinds:
        keys.append(LegendKey("Drop", "solid", "violet"))
    if any(any(panel.missing) for panel in chart.panels):
        keys.append(LegendKey(chart.missing_name, "gap"))
    if any(point.is_hollow for point in points):
        keys.append(LegendKey(SPARSE_NAME, "sparse"))
    if any(point.is_above for point in points):
        keys.append(LegendKey("Off the scale", "above"))
    by_look: dict[tuple[str, str], LegendKey] = {}
    for key in keys:
        by_look.setdefault((key.shape, key.colour), key)
    return list(by_look.values())
