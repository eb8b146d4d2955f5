"""Bands as Vega marks, with their numbers on a page and their flags in a figure."""

import math
from bisect import bisect, insort
from collections.abc import Iterator, Sequence

from burstline.report.charts import Band, Lane
from burstline.report.drawing.flags import FLAG_PX
from burstline.report.drawing.lettering import text_px
from burstline.report.drawing.pens import Palette
from burstline.report.drawing.rows import ChartRow
from burstline.report.drawing.templating import inert
from burstline.report.drawing.vega import Spec, dataset, epoch_ms, expr, field, fields, mark

LOOK = ("fill", "fillOpacity", "stroke", "strokeOpacity", "strokeWidth", "strokeDash")
_CROWD = 12  # So many outlines would hide the curve.
_NUMBERS_APART_PX = 22
_LEFT = "max(scale('x', datum.start), 0)"
_RIGHT = "min(scale('x', datum.end), plotWidth)"


def shading(kind: str, palette: Palette, crowd: int = 0) -> Spec:
    """The look of a band behind a curve."""
    colour = palette[{"drop": "violet", "candidate": "grey"}.get(kind, "orange")]
    dash = {"candidate": [4, 3], "drop": [1.5, 1.5]}.get(kind)
    outline = 1 if dash else 0.55 if crowd < _CROWD else 0.15
    look = (colour, 0.22 if kind == "flare" else 0.11, colour, outline, 1, dash)
    return dict(zip(LOOK, look, strict=True))


def band_data(rows: Sequence[ChartRow], palette: Palette) -> list[Spec]:
    """The page's script reads `bands` too."""
    bands = [band for number, row in enumerate(rows) for band in _bands(row, number, palette)]
    in_view = [{"type": "filter", "expr": "datum.end >= view[0] && datum.start <= view[1]"}]
    return [dataset("bands", bands), {"name": "shown", "source": "bands", "transform": in_view}]


def band_mark() -> Spec:
    width = expr(f"max({_RIGHT} - {_LEFT}, 1)")
    own = fields("y", "height", *LOOK)
    return mark("rect", "band", "shown", x=expr(_LEFT), width=width, strokeJoin="round", **own)


def page_labels(palette: Palette) -> Spec:
    """Numbers that have room at this zoom, and an outline round what is selected."""
    has_room = f"datum.label && datum.room / span(view) * plotWidth >= {_NUMBERS_APART_PX}"
    kept = {"numbered": has_room, "chosen": "datum.key && datum.key === selected"}
    number = {"x": expr(f"({_LEFT} + {_RIGHT}) / 2"), "y": expr("datum.y - 4"), "align": "center"}
    number |= {"text": field("label"), "fill": field("labelFill"), "fontWeight": "bold"}
    outline = {"x": expr(f"{_LEFT} - 2"), "x2": expr(f"{_RIGHT} + 2"), "y": expr("datum.y - 1")}
    outline |= {"height": expr("datum.height + 2")}
    pen = {"stroke": palette["ink"], "strokeWidth": 1.5, "cornerRadius": 2}
    return {
        "data": [
            {"name": name, "source": "shown", "transform": [{"type": "filter", "expr": test}]}
            for name, test in kept.items()
        ],
        "marks": [
            mark("text", "number", "numbered", **number),
            mark("rect", "selection", "chosen", **outline, **pen),
        ],
    }


def figure_labels(rows: Sequence[ChartRow], palette: Palette) -> Spec:
    stems, words = [], []
    for row in rows:
        for flag, y in row.flags:
            stems.append({"x": flag.stem_px, "y": y - 9, "y2": row.y})
            # Both parts stand against the space between them, so neither can run into the other.
            if flag.left_px < flag.stem_px:
                gap = flag.stem_px - text_px(flag.caption, FLAG_PX) - 3 * bool(flag.caption)
            else:
                gap = flag.stem_px + text_px(flag.number, FLAG_PX, bold=True)
                gap += 3 * bool(flag.number) + 3
            parts = (flag.number, gap - 3, "right", "bold"), (flag.caption, gap, "left", "normal")
            words += [
                {
                    "text": inert(text),
                    "x": round(x, 1),
                    "y": y,
                    "align": align,
                    "fontWeight": weight,
                }
                for text, x, align, weight in parts
                if text
            ]
    lettering = fields("text", "x", "y", "align", "fontWeight")
    pen = {"stroke": palette["soft"], "strokeWidth": 0.7}
    return {
        "data": [dataset("stems", stems), dataset("flags", words)],
        "marks": [
            mark("rule", "stem", "stems", **fields("x", "y", "y2"), **pen),
            mark("text", "flag", "flags", **lettering, fontSize=FLAG_PX, fill=palette["ink"]),
        ],
    }


def _bands(row: ChartRow, row_number: int, palette: Palette) -> Iterator[Spec]:
    part, middles = row.part, [-math.inf, math.inf]
    rise = 5 * (row.is_numbered and not isinstance(part, Lane))
    for band in part.bands:
        start, end = epoch_ms(band.start), epoch_ms(band.end)
        if isinstance(part, Lane):
            look = _solid(band, part, palette)
        else:
            look = shading(band.kind, palette, len(part.bands))
        place = {"start": start, "end": end, "y": row.y - rise, "height": row.height + rise}
        about: Spec = {"key": inert(band.key), "description": inert(band.description)}
        if row.is_numbered and band.label:
            middle = (start + end) / 2
            after = bisect(middles, middle)
            room = min(middle - middles[after - 1], middles[after] - middle, 1e18)
            insort(middles, middle)
            ink = palette[{"candidate": "soft", "drop": "violet"}.get(band.kind, "accent")]
            about |= {"label": inert(band.label), "room": room, "labelFill": ink}
        yield {"row": row_number} | place | about | look


def _solid(band: Band, lane: Lane, palette: Palette) -> Spec:
    usual = {"candidate": "grey", "ongoing": "orange"}.get(band.kind, "blue")
    colour = palette["violet" if band.kind == "drop" else lane.colour or usual]
    if band.kind == "flare":
        return {"fill": colour, "stroke": palette["card"], "strokeWidth": 1}
    return {"fill": colour, "stroke": colour, "strokeWidth": 2}
