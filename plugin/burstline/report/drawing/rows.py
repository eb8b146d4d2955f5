"""A chart from top to bottom: a row for each panel and each lane."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from burstline.report.charts import Band, Chart, Lane, Panel
from burstline.report.drawing.flags import Flag, placed_flags
from burstline.report.drawing.lettering import text_px, wrapped

LINE_PX = 17  # Of a lane that is a line of a table.
TITLE_SIZE_PX, TITLE_LINE_PX = 13, 15
_TITLE_PX, _NUMBERS_PX, _FLAG_ROW_PX, _GAP_PX, _LANE_PX = 24, 20, 15, 16, 36
_AXIS_PX, _HEADERS_PX, _LANE_TITLE_PX = 42, 24, 19
_LANES_WITH_ONE_AXIS = 12
_PHONE_TITLE_PX, _MOST_TITLE_LINES = 255, 3


class FigureRoom(NamedTuple):
    """A figure knows its width, so it can label its bands in words. A page only numbers them."""

    width_px: float  # Of the plotting area.
    stretch: float = 1  # Of the panels' heights, or of the lanes' if there is no panel.
    flag_rows: int = 4


@dataclass(frozen=True)
class ChartRow:
    part: Panel | Lane
    top: float  # Of its heading, or of the last line of that.
    y: float  # Of its plot or its bar.
    height: float  # Of its plot or its bar.
    bottom: float
    flags: Sequence[tuple[Flag, float]] = ()  # Each with its baseline.
    is_numbered: bool = False
    title_lines: Sequence[str] = ()  # In a figure or on a phone. Default: one, cut to fit.


def stacked(chart: Chart, room: FigureRoom | None) -> list[ChartRow]:
    rows: list[ChartRow] = []
    y: float = _AXIS_PX * has_top_axis(chart)
    for number, panel in enumerate(chart.panels):
        labelled = panel.bands
        if number > 0 and panel.bands == chart.panels[number - 1].bands:
            labelled = [replace(it, captions=()) for it in panel.bands if chart.repeats_labels]
        rows.append(_panel(chart, panel, labelled, y, room))
        y = rows[-1].bottom + _GAP_PX
    if chart.columns and not has_top_axis(chart):
        y += _HEADERS_PX
    stretch = room.stretch if room and not chart.panels else 1
    for lane in chart.lanes:
        if chart.columns:
            height = int(LINE_PX * stretch)
            rows.append(ChartRow(lane, y, y + (height - 8) / 2, 8, y + height))
        else:
            rows.append(_lane(chart, lane, y, room, max(stretch, 1)))
        y = rows[-1].bottom
    return rows


def has_top_axis(chart: Chart) -> bool:
    return len(chart.lanes) > _LANES_WITH_ONE_AXIS and not chart.panels


def floor_px(rows: Sequence[ChartRow]) -> float:
    return rows[-1].bottom if rows else 0


def height_px(rows: Sequence[ChartRow]) -> float:
    """With the time axis below them."""
    return floor_px(rows) + _AXIS_PX


def _panel(
    chart: Chart, panel: Panel, labelled: Sequence[Band], top: float, room: FigureRoom | None
) -> ChartRow:
    lines = _title_lines(panel.title, room.width_px if room else _PHONE_TITLE_PX)
    top += TITLE_LINE_PX * len(lines[1:])
    flags, flags_px = _flags(chart, "".join(lines[-1:]), labelled, top, room)
    is_numbered = not room and any(band.label for band in labelled)
    y = top + _TITLE_PX + flags_px + is_numbered * _NUMBERS_PX
    height = int(panel.height_px * (room.stretch if room else 1))
    return ChartRow(panel, top, y, height, y + height, flags, is_numbered, lines)


def _title_lines(title: str, room_px: float) -> list[str]:
    """Panels' titles often differ only at their ends, so they wrap, and at commas if they can."""
    lines: list[str] = []
    for clause in re.split(r"(?<=,) ", title):
        if lines and text_px(f"{lines[-1]} {clause}", TITLE_SIZE_PX, bold=True) <= room_px:
            lines[-1] += f" {clause}"
        else:
            lines += wrapped(clause, room_px, TITLE_SIZE_PX, bold=True)
    rest = " ".join(lines[_MOST_TITLE_LINES - 1 :])
    return lines[: _MOST_TITLE_LINES - 1] + [rest] * bool(rest)


def _lane(
    chart: Chart, lane: Lane, top: float, room: FigureRoom | None, stretch: float
) -> ChartRow:
    flags, flags_px = _flags(chart, lane.title, lane.bands, top, room)
    # Where several topics number their bursts, the page's cards refer to those numbers.
    is_numbered = not room and bool(lane.colour and lane.bands)
    labels_px = flags_px + is_numbered * _FLAG_ROW_PX
    bottom = top + labels_px + int(_LANE_PX * stretch)
    return ChartRow(lane, top, top + _LANE_TITLE_PX + labels_px, 10, bottom, flags, is_numbered)


def _flags(
    chart: Chart, title: str, bands: Sequence[Band], top: float, room: FigureRoom | None
) -> tuple[list[tuple[Flag, float]], int]:
    """Each flag with its baseline, and the height that they add to the heading."""
    if room is None:
        return [], 0
    stems = [
        (band, (chart.share(band.start) + chart.share(band.end)) / 2 * room.width_px)
        for band in bands
        if chart.shows(band)
    ]
    title_px = min(text_px(title, TITLE_SIZE_PX, bold=True), room.width_px)
    flags = placed_flags(stems, room.width_px, title_px, room.flag_rows)
    used = sorted({0, *(flag.row for flag in flags)})
    placed = [(flag, top + 13 + used.index(flag.row) * _FLAG_ROW_PX) for flag in flags]
    return placed, (len(used) - 1) * _FLAG_ROW_PX
