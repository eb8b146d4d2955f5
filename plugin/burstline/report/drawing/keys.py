"""What a chart's colours and marks mean, as a Vega legend."""

from collections.abc import Sequence

from burstline.report.charts import SPARSE_NAME, Chart
from burstline.report.drawing.bands import LOOK, shading
from burstline.report.drawing.lettering import text_px
from burstline.report.drawing.panels import curve_look, scale_top
from burstline.report.drawing.pens import PENS, Palette
from burstline.report.drawing.points import TRUE_SIZE, point_look, points_of
from burstline.report.drawing.templating import inert
from burstline.report.drawing.vega import Spec, constants, encode, expr

KEY_ROW_PX = 19
_SWATCH_PX, _KEYS_APART_PX = 26, 16
_BOX, _STROKE = "M-6-5.5h18v11h-18z", "M0-5.5M0 5.5M-12 0H12"  # As tall, so that they line up.
_BAND_NAMES = {
    "burst": "Burst",
    "flare": "Flare inside a burst",
    "drop": "Drop",
    "candidate": "Not significant",
}


def keys_of(chart: Chart, palette: Palette) -> list[Spec]:
    """Only what the chart shows, and each look once."""
    keys = [
        (series.name, _series_look(series.shape, series.colour, palette))
        for panel in chart.panels
        if len(panel.series) > 1
        for series in panel.series
    ]
    kinds = {band.kind for panel in chart.panels for band in panel.bands}
    keys += [(name, shading(kind, palette)) for kind, name in _BAND_NAMES.items() if kind in kinds]
    in_lanes = {band.kind for lane in chart.lanes for band in lane.bands}
    solid = {"Burst": "blue", "Still going": "orange"} if "ongoing" in in_lanes else {}
    solid |= {"Drop": "violet"} if "drop" in in_lanes - kinds else {}
    keys += [(name, curve_look("bars", colour, palette)) for name, colour in solid.items()]
    if any(any(panel.missing) for panel in chart.panels):
        hatched = {"fill": palette["hatch"], "stroke": palette["grey"], "strokeWidth": 0.6}
        keys.append((chart.missing_name, hatched))
    anywhere = range(len(chart.buckets) + 1)
    points = [it for on in chart.panels for it in points_of(on, scale_top(on), anywhere, palette)]
    if any(point["isHollow"] for point in points):
        keys.append((SPARSE_NAME, point_look("ink", palette, is_hollow=True, is_above=False)))
    if any(point["drop"] for point in points):
        arrow = point_look("ink", palette, is_hollow=True, is_above=True)
        keys.append(("Off the scale", arrow | {"y": 11}))
    names = {repr(look): name for name, look in reversed(keys)}
    return [
        {"name": inert(names.pop(repr(look))), "shape": _BOX, "y": 7, **look}
        for _, look in keys
        if repr(look) in names
    ]


def key_columns(keys: Sequence[Spec], font_scale: float) -> list[tuple[float, int]]:
    """Each number of keys in a row, most first, after the width that it needs."""
    widths = [_SWATCH_PX + font_scale * text_px(key["name"]) + _KEYS_APART_PX for key in keys]
    return [
        (sum(max(widths[n::count]) for n in range(count)), count)
        for count in range(len(keys), 0, -1)
    ]


def legend(keys: Sequence[Spec], palette: Palette) -> Spec:
    """It stands at the top left, in as many columns as the signal `keyColumns` says."""
    # Vega asks for the stroke's width once more, with the bare number as its datum.
    key = "keys[isObject(datum) ? datum.value : datum]"
    looks = {name: expr(f"{key}.{name}") for name in (*LOOK, "shape", "y")}
    label = {
        "text": expr("keys[datum.value].name"),
        "limit": expr(f"width - 2 * inset - {_SWATCH_PX + 4}"),
    }
    settings = {
        "fill": "key",
        "orient": "none",
        "legendX": expr("inset"),
        "legendY": expr("top - keysHeight"),
        "direction": "horizontal",
        "columns": expr("keyColumns"),
        "columnPadding": _KEYS_APART_PX,
        "rowPadding": KEY_ROW_PX - 14,
        "labelFontSize": 12,
        "labelColor": palette["ink"],
        "symbolLimit": 0,
        "symbolSize": TRUE_SIZE,
        "aria": False,
        "encode": {
            "symbols": encode(x=12, **looks),
            "labels": encode(x=_SWATCH_PX + 4, y=7, **label),
        },
    }
    scale = {"name": "key", "type": "ordinal", "domain": list(range(len(keys))), "range": ["none"]}
    return {"signals": constants(keys=keys), "scales": [scale], "legends": [settings]}


def _series_look(shape: str, colour: str, palette: Palette) -> Spec:
    if shape in ("area", "bars"):
        return curve_look("bars", colour, palette)
    path = _STROKE + PENS[colour].marker * (shape == "trend")
    return curve_look(shape, colour, palette) | {"shape": path, "fill": palette[colour]}
