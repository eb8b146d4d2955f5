"""Labels for bands in a figure: each on a stem, in rows, and clear of all the others."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from burstline.report.charts import Band
from burstline.report.drawing.lettering import text_px

FLAG_PX = 11  # The size of their text.
_CLEAR_PX = 4
_CHIEF_BANDS = 8  # Their dates and terms count for more than the numbers of later ones.


class Flag(NamedTuple):
    band: Band
    number: str
    caption: str
    stem_px: float
    left_px: float
    right_px: float
    row: int  # From the top. Row 0 is that of the heading.


class _Plan(NamedTuple):
    """One way to fill the room."""

    width_px: float
    heading_px: float  # What the heading takes of the top row.
    rows: int
    prefers_low: bool
    prefers_left: bool


Stems = Sequence[tuple[Band, float]]


def placed_flags(stems: Stems, width_px: float, heading_px: float, most_rows: int) -> list[Flag]:
    """As many bands as can be labelled, as fully as can be, in as few rows as that takes."""
    labelled = [(band, x) for band, x in stems if band.label or band.captions]
    ways = product(range(1, most_rows + 1), (False, True), (False, True))
    plans = (_Plan(width_px, heading_px, *way) for way in ways)
    tries = {plan: _added([], labelled[:_CHIEF_BANDS], plan) for plan in plans}
    best = max(tries, key=lambda plan: _worth(tries[plan]))
    return _added(tries[best], labelled[_CHIEF_BANDS:], best)


def _worth(flags: Sequence[Flag]) -> tuple[int, ...]:
    captions = [flag.caption for flag in flags if flag.caption]
    return len(flags), len(captions), len("".join(captions))


def _added(settled: Sequence[Flag], stems: Stems, plan: _Plan) -> list[Flag]:
    """Each band in turn gets its number, then its shortest caption, then longer ones."""
    flags: dict[int, Flag] = {}
    steps = max((len(band.captions) for band, _ in stems), default=0)
    for step, (rank, (band, stem_px)) in product(range(steps + 1), enumerate(stems)):
        captions = [*[""] * bool(band.label), *reversed(band.captions)]
        others = [*settled, *(flag for own, flag in flags.items() if own != rank)]
        for flag in _choices(band, captions[step], stem_px, plan) if captions[step:] else ():
            if not any(_collide(flag, other) for other in others):
                flags[rank] = flag
                break
    return [*settled, *flags.values()]


def _choices(band: Band, caption: str, stem_px: float, plan: _Plan) -> Iterator[Flag]:
    """Bare numbers keep low, so that captions can pass over their stems."""
    number = f"#{band.label}" if band.label[:1].isdigit() else band.label  # Or it reads as a day.
    length_px = text_px(number, FLAG_PX, bold=True) + _CLEAR_PX
    length_px += text_px(caption, FLAG_PX) + _CLEAR_PX if caption else 0
    rows = range(plan.rows)[:: -1 if plan.prefers_low or not caption else 1]
    sides = (stem_px, stem_px - length_px)[:: -1 if plan.prefers_left else 1]
    for row, left_px in product(rows, sides):
        least_px = 0 if row else plan.heading_px + 3 * _CLEAR_PX
        if least_px <= left_px <= plan.width_px - length_px:
            yield Flag(band, number, caption, stem_px, left_px, left_px + length_px, row)


def _collide(one: Flag, other: Flag) -> bool:
    """A stem runs down from its label, through every lower row."""
    if one.row == other.row:
        gap_px = max(one.left_px - other.right_px, other.left_px - one.right_px)
        faces_away = math.isclose(gap_px, abs(one.stem_px - other.stem_px))
        return gap_px < (_CLEAR_PX / 2 if faces_away else 2 * _CLEAR_PX)
    upper, lower = sorted((one, other), key=lambda flag: flag.row)
    return lower.left_px - _CLEAR_PX / 2 < upper.stem_px < lower.right_px + _CLEAR_PX / 2
