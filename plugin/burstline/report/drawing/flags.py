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


class _Room(NamedTuple):
    width_px: float
    heading_px: float  # What the heading takes of the top row.
    rows: int


def placed_flags(
    stems: Sequence[tuple[Band, float]], width_px: float, heading_px: float, most_rows: int
) -> list[Flag]:
    """As many bands as can be labelled, as fully as can be, in as few rows as that takes."""
    labelled = [(band, x) for band, x in stems if band.label or band.captions]

    def worth(flags: dict[int, Flag]) -> tuple[int, ...]:
        chief = [flag for rank, flag in flags.items() if rank < _CHIEF_BANDS]
        captions = [flag.caption for flag in chief if flag.caption]
        return len(chief), len(captions), len("".join(captions)), len(flags)

    rooms = (_Room(width_px, heading_px, rows) for rows in range(1, most_rows + 1))
    return list(max((_in_room(labelled, room) for room in rooms), key=worth).values())


def _in_room(stems: Sequence[tuple[Band, float]], room: _Room) -> dict[int, Flag]:
    """By rank. Each band gets its number, then its shortest caption, then longer ones in turn."""
    flags: dict[int, Flag] = {}
    for ranks in (range(len(stems))[:_CHIEF_BANDS], range(_CHIEF_BANDS, len(stems))):
        steps = max((len(stems[rank][0].captions) for rank in ranks), default=0)
        for step, rank in product(range(steps + 1), ranks):
            band, stem_px = stems[rank]
            captions = [*[""] * bool(band.label), *reversed(band.captions)]
            others = [flag for own, flag in flags.items() if own != rank]
            for flag in _choices(band, captions[step], stem_px, room) if captions[step:] else ():
                if not any(_collide(flag, other) for other in others):
                    flags[rank] = flag
                    break
    return flags


def _choices(band: Band, caption: str, stem_px: float, room: _Room) -> Iterator[Flag]:
    """Bare numbers keep low and captions high, where they pass over the others' stems."""
    number = f"#{band.label}" if band.label[:1].isdigit() else band.label  # Or it reads as a day.
    length_px = text_px(number, FLAG_PX, bold=True) + _CLEAR_PX
    length_px += text_px(caption, FLAG_PX) + _CLEAR_PX if caption else 0
    rows = range(room.rows)[:: 1 if caption else -1]
    for row, left_px in product(rows, (stem_px, stem_px - length_px)):
        least_px = 0 if row else room.heading_px + 3 * _CLEAR_PX
        if least_px <= left_px <= room.width_px - length_px:
            yield Flag(band, number, caption, stem_px, left_px, left_px + length_px, row)


def _collide(one: Flag, other: Flag) -> bool:
    """A stem runs down from its label, through every lower row."""
    if one.row == other.row:
        gap_px = max(one.left_px - other.right_px, other.left_px - one.right_px)
        faces_away = math.isclose(gap_px, abs(one.stem_px - other.stem_px))
        return gap_px < (_CLEAR_PX / 2 if faces_away else 2 * _CLEAR_PX)
    upper, lower = sorted((one, other), key=lambda flag: flag.row)
    return lower.left_px - _CLEAR_PX / 2 < upper.stem_px < lower.right_px + _CLEAR_PX / 2
