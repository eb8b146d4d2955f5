"""Colours, and the dashes and markers that tell topics apart where colour cannot."""

from collections.abc import Mapping
from typing import NamedTuple


class Pen(NamedTuple):
    colour: str
    tint: str = "#fff"  # Opaque, since a band that showed through an area would turn it muddy.
    dash: tuple[float, ...] = ()
    marker: str = "M-2.7 0a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0z"


# Hues after Okabe and Ito's palette for the colour-blind. Neighbours also differ in lightness.
PENS = {
    "blue": Pen("#17498f", "#b5caed"),
    "orange": Pen("#d55e00", "#f0b98f"),
    "green": Pen("#1a8a5a", "#b1d7c7"),
    "grey": Pen("#a9b2bf", "#dde0e5"),
    "ink": Pen("#1c2430", "#b2b5b9"),
    "violet": Pen("#6f42c1", "#cfc0ea"),
    "navy": Pen("#0b3c78"),
    "amber": Pen("#e69f00", marker="M-2.4-2.4h4.8v4.8h-4.8z"),
    "teal": Pen("#00866a", dash=(5, 2), marker="M0-3.4l3.2 5.6h-6.4z"),
    "plum": Pen("#cc79a7", dash=(1.5, 1.5), marker="M0-3.4L3.2 0L0 3.4L-3.2 0z"),
    "sky": Pen("#56b4e9", dash=(9, 2), marker="M0 3.4l3.2-5.6h-6.4z"),
    "rust": Pen("#a63603", dash=(6, 2, 1.5, 2), marker="M-1-3h2v2h2v2h-2v2h-2v-2h-2v-2h2z"),
    "slate": Pen("#30343b", dash=(1.5, 3), marker="M3.4 0l-5.6 3.2v-6.4z"),
    "olive": Pen("#94901f", dash=(3, 3), marker="M-3.4 0l5.6 3.2v-6.4z"),
}

Palette = Mapping[str, str]

# For figures, which are always on white.
ON_PAPER: Palette = {
    **{name: pen.colour for name, pen in PENS.items()},
    **{f"{name}-tint": pen.tint for name, pen in PENS.items()},
    "card": "#fff",
    "soft": "#4a5563",
    "line": "#dfe4ea",
    "chip": "#eef1f5",
    "accent": "#b45309",
    "hatch": "url(#burstline-hatch)",  # Vega has no patterns. This one is in hatch.svg.j2.
}
# The style sheets define these, so dark mode and print need no redrawing.
ON_SCREEN: Palette = {name: f"var(--{name})" for name in ON_PAPER}
