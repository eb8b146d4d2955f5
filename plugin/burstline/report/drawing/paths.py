"""A panel's series as SVG paths and points. A missing value breaks its path."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from burstline.report.charts import Panel, Series

_MARKERS_APART = 1 / 45  # Of the axis. Closer ones would hide their line.
_ARROW_PX = 9  # From a point that is off the scale up to the panel's top.


class DrawnCurve(NamedTuple):
    shape: str
    colour: str
    path: str


class Point(NamedTuple):
    at: float  # From 0 to 1 across.
    y: float
    colour: str
    is_hollow: bool = False
    is_above: bool = False  # Whether its value lies beyond the top of the scale.


class Plotting(NamedTuple):
    """Where a panel's values go."""

    edges: Sequence[float]  # Of the buckets, from 0 to 1.
    width: float
    height: int
    top: float

    def y(self, value: float) -> float:
        return round(self.height * (1 - min(value / self.top, 1)), 1)

    def x(self, share: float) -> str:
        return f"{share * self.width:.6g}"

    def middle(self, bucket: int) -> float:
        return round((self.edges[bucket] + self.edges[bucket + 1]) / 2, 6)


Run = dict[int, float]  # Neighbouring buckets, each with its value.


def curves_of(
    panel: Panel, marked: Mapping[str, list[bool]], plotting: Plotting
) -> list[DrawnCurve]:
    """`marked` has, for the colour of bursts and that of drops, the buckets that they touch."""
    curves = []
    for series in panel.series:
        values = panel.solid(series)
        curves.append(DrawnCurve(series.shape, series.colour, _path(series, values, plotting)))
        for colour, touched in marked.items() if series.shape in ("area", "bars") else ():
            inside = [value if on else None for value, on in zip(values, touched, strict=True)]
            curves.append(DrawnCurve(series.shape, colour, _path(series, inside, plotting)))
    return [curve for curve in curves if curve.path]


def points_of(panel: Panel, plotting: Plotting) -> Iterator[Point]:
    for series in panel.series:
        solid = panel.solid(series)
        if series.shape == "trend":
            for bucket, value in _marked(solid, plotting):
                yield Point(plotting.middle(bucket), plotting.y(value), series.colour)
        for bucket, high in enumerate(solid) if series.shape == "bars" else ():
            if high and high > plotting.top:
                yield Point(plotting.middle(bucket), _ARROW_PX, "ink", is_above=True)
        for bucket in sorted(panel.sparse) if series.shape != "line" else ():
            if (sparse := series.values[bucket]) is not None and solid[bucket] is None:
                colour = series.colour if series.shape == "trend" else "ink"
                is_above = sparse > plotting.top
                y = _ARROW_PX if is_above else plotting.y(sparse)
                yield Point(plotting.middle(bucket), y, colour, True, is_above)


def _marked(values: Sequence[float | None], plotting: Plotting) -> list[tuple[int, float]]:
    """The highest values that leave room between them, and any that no line reaches."""
    runs = _runs(values)
    chosen = [item for run in runs if len(run) == 1 for item in run.items()]
    joined = [item for run in runs if len(run) > 1 for item in run.items() if item[1]]
    taken: list[float] = []
    for bucket, value in sorted(joined, key=lambda item: -item[1]):
        if all(abs(plotting.middle(bucket) - at) >= _MARKERS_APART for at in taken):
            taken.append(plotting.middle(bucket))
            chosen.append((bucket, value))
    return chosen


def _runs(values: Sequence[float | None]) -> list[Run]:
    runs: list[Run] = [{}]
    for bucket, value in enumerate(values):
        if value is not None:
            runs[-1][bucket] = value
        elif runs[-1]:
            runs.append({})
    return [run for run in runs if run]


def _path(series: Series, values: Sequence[float | None], plotting: Plotting) -> str:
    if series.shape == "trend":
        return "".join(_joined(run, plotting) for run in _runs(values) if len(run) > 1)
    return "".join(_steps(run, plotting, series.shape != "line") for run in _runs(values))


def _joined(run: Run, plotting: Plotting) -> str:
    corners = (
        f"{plotting.x(plotting.middle(n))} {plotting.y(value):g}" for n, value in run.items()
    )
    return "M" + "L".join(corners)


def _steps(run: Run, plotting: Plotting, is_filled: bool) -> str:
    """A value holds for its whole bucket. Filled steps close down to the floor."""
    levels = groupby(run, key=lambda bucket: plotting.y(run[bucket]))
    steps = "".join(f"V{y:g}H{plotting.x(plotting.edges[max(at) + 1])}" for y, at in levels)
    left = plotting.x(plotting.edges[min(run)])
    if is_filled:
        return f"M{left} {plotting.height}{steps}V{plotting.height}"
    return f"M{left} {plotting.y(run[min(run)]):g}{steps}"
