"""The points of a panel: markers on trends, sparse values, and values that are off the scale."""

from collections.abc import Iterator, Sequence

from burstline.report.charts import Panel
from burstline.report.drawing.pens import PENS, Palette
from burstline.report.drawing.vega import Spec

TRUE_SIZE = 4  # The size at which Vega draws a shape's path unscaled.
_MARKERS_APART = 1 / 45  # Of the axis. Closer ones would hide their line.
_ARROW = "M0-4V-11M-2.5-8.5L0-11L2.5-8.5L0-11"
_ARROW_PX = 9  # From a point that is off the scale up to the panel's top.


def point_look(colour: str, palette: Palette, *, is_hollow: bool, is_above: bool) -> Spec:
    return {
        "shape": PENS[colour].marker + _ARROW * is_above,
        "size": 0.64 * TRUE_SIZE if is_hollow else TRUE_SIZE,
        "fill": palette["card" if is_hollow else colour],
        "stroke": palette[colour],
        "strokeWidth": 0.8 if is_hollow or is_above else 0.5,
    }


def points_of(panel: Panel, top: float, edges: Sequence[int], palette: Palette) -> Iterator[Spec]:
    def point(bucket: int, value: float, colour: str, is_hollow: bool = False) -> Spec:
        is_above = value > top
        return {
            "time": (edges[bucket] + edges[bucket + 1]) // 2,
            "value": value,
            "drop": _ARROW_PX * is_above,
            "isHollow": is_hollow,
            **point_look(colour, palette, is_hollow=is_hollow, is_above=is_above),
        }

    for series in panel.series:
        solid = panel.solid(series)
        if series.shape == "trend":
            yield from (point(*item, series.colour) for item in _marked(solid))
        if series.shape == "bars":
            yield from (point(n, it, "ink") for n, it in enumerate(solid) if it and it > top)
        for bucket in sorted(panel.sparse) if series.shape != "line" else ():
            if (sparse := series.values[bucket]) is not None and solid[bucket] is None:
                yield point(
                    bucket, sparse, series.colour if series.shape == "trend" else "ink", True
                )


def _marked(values: Sequence[float | None]) -> list[tuple[int, float]]:
    """Any value that no line reaches, and the highest that leave room between them."""
    padded = [None, *values, None]
    known = [(bucket, value) for bucket, value in enumerate(values) if value is not None]
    alone = {n: value for n, value in known if padded[n] is None and padded[n + 2] is None}
    chosen: dict[int, float] = {}
    for bucket, value in sorted(known, key=lambda item: -item[1]):
        is_wanted = value and bucket not in alone
        if is_wanted and all(abs(bucket - n) >= _MARKERS_APART * len(values) for n in chosen):
            chosen[bucket] = value
    return list((alone | chosen).items())
