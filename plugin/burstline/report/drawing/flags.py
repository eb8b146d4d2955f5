"""Labels for bands in a figure: each on a stem, in rows, and clear of all the others."""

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


def placed_flags(
    stems: Sequence[tuple[Band, float]], width_px: float, heading_px: float, most_rows: int
) -> list[Flag]:
    """As many bands as can be labelled, as fully as can be, in as few rows as that takes."""
    labelled = [(band, x) for band, x in stems if band.label or band.captions]
    chief_bands = [band for band, _ in labelled[:_CHIEF_BANDS]]

    def worth(flags: list[Flag]) -> tuple[int, ...]:
        chief = [flag for flag in flags if flag.band in chief_bands]
        fullest = sum(flag.caption in flag.band.captions[:1] for flag in chief)
        return len(chief), sum(bool(flag.caption) for flag in chief), fullest, len(flags)

    tries = (
        _in_rows(labelled, width_px, heading_px, rows, skipped)
        for rows in range(1, most_rows + 1)
        for skipped in range(max((len(band.captions) for band, _ in labelled), default=0) + 1)
    )
    return max(tries, key=worth)


def _in_rows(
    stems: Sequence[tuple[Band, float]], width_px: float, heading_px: float, rows: int, skipped: int
) -> list[Flag]:
    """Earlier bands choose first, from all but their `skipped` longest captions."""
    flags: list[Flag] = []
    for band, stem_px in stems:
        free = (
            flag
            for flag in _choices(band, stem_px, rows, skipped)
            if flag.left_px >= 0
            and flag.right_px <= width_px
            and (flag.row or flag.left_px > heading_px + 3 * _CLEAR_PX)
            and not any(_collide(flag, other) for other in flags)
        )
        if flag := next(free, None):
            flags.append(flag)
    return flags


def _choices(band: Band, stem_px: float, rows: int, skipped: int) -> Iterator[Flag]:
    number = f"#{band.label}" if band.label[:1].isdigit() else band.label  # Or it reads as a day.
    for caption in (*band.captions[skipped:], *[""] * bool(band.label)):
        length_px = text_px(number, FLAG_PX, bold=True) + _CLEAR_PX
        length_px += text_px(caption, FLAG_PX) + _CLEAR_PX if caption else 0
        for row, left_px in product(range(rows), (stem_px, stem_px - length_px)):
            yield Flag(band, number, caption, stem_px, left_px, left_px + length_px, row)


def _collide(one: Flag, other: Flag) -> bool:
    """A stem runs down from its label, through every lower row."""
    if one.row == other.row:
        gap_px = max(one.left_px - other.right_px, other.left_px - one.right_px)
        faces_away = gap_px == abs(one.stem_px - other.stem_px)
        return gap_px < (_CLEAR_PX / 2 if faces_away else 2 * _CLEAR_PX)
    upper, lower = sorted((one, other), key=lambda flag: flag.row)
    return lower.left_px - _CLEAR_PX / 2 < upper.stem_px < lower.right_px + _CLEAR_PX / 2
