"""Saved bursts on a timeline or, for a single topic, over its activation."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from burstline.app.saved import Overview, TopicHealth
from burstline.domain.results import ActivationPoint, Result
from burstline.report.charts import Band, Chart, Lane
from burstline.report.views.curves import (
    activation_panels,
    as_drawn,
    burst_band,
    drop_panels,
    lane_band,
)
from burstline.report.views.group_lanes import with_group_lanes
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import TimeFormat
from burstline.store.records import SavedBurst, SavedPoint
from burstline_indexer.core.text import counted

_MOST_GROUP_LANES = 40  # Past this, a topic's groups share its lane.
_MOST_QUIET_LANES = 50


def saved_chart(overview: Overview, listed: Iterable[NumberedBurst[SavedBurst]]) -> Chart | None:
    view, points = overview.view, overview.points
    rows = sorted(listed, key=lambda row: row.is_flare)
    if view.since:
        first = min([view.since, *(row.burst.start for row in rows)])
        points = [point for point in points if point.end > first]
    if points:
        times = TimeFormat(view.zone, points[-1].resolution)
        bands = [burst_band(row, (points[0].time, points[-1].time)) for row in rows]
        widths_s = {point.bucket_s for point in points}
        search = next((state.run.result for state in overview.topics), None)
        buckets = _with_holes(points, search)
        width_s = widths_s.pop() if len(widths_s) == 1 else None
        is_of_drops = search and not search.parameters.direction.rises
        panels = drop_panels if is_of_drops else activation_panels
        chart = Chart(
            start=points[0].time,
            end=points[-1].end,
            times=times,
            buckets=list(buckets),
            panels=panels(list(buckets.values()), bands, width_s),
            missing_name="No documents, or not analysed",
        )
        return with_group_lanes(chart, rows)
    return _timeline(rows, overview)


def _with_holes(
    points: Sequence[SavedPoint], search: Result | None
) -> dict[datetime, ActivationPoint | None]:
    """Time that no run covered is missing too, and not more of the bucket before it."""
    buckets: dict[datetime, ActivationPoint | None] = {}
    end = points[0].time
    for point, drawn in zip(points, as_drawn(points, search), strict=True):
        if point.time > end:
            buckets[end] = None
        buckets[point.time], end = drawn, point.end
    return buckets


def _timeline(rows: Sequence[NumberedBurst[SavedBurst]], overview: Overview) -> Chart | None:
    view, states = overview.view, {state.run.topic: state.health for state in overview.topics}
    bands: dict[tuple[str, str], list[Band]] = {}
    by_group = len({(row.burst.topic, row.burst.group) for row in rows}) <= _MOST_GROUP_LANES
    for row in rows:
        burst, band = row.burst, lane_band(row)
        if burst.resolution.is_calendar:  # On the reader's axis, a date spans the reader's day.
            start, end = (time.replace(tzinfo=view.zone) for time in (band.start, band.end))
            band = replace(band, start=start, end=end)
        name = f"{burst.topic}: {burst.group.value}" if by_group and burst.group else burst.topic
        bands.setdefault((burst.topic, name), []).append(band)
    troubles = {topic: state for topic, state in states.items() if state is not TopicHealth.OK}
    lanes = [Lane(name, own, note=troubles.get(topic, "")) for (topic, name), own in bands.items()]
    periods = [(band.start, band.end) for lane in lanes for band in lane.bands] or [
        (result.start, result.end) for state in overview.topics if (result := state.run.result)
    ]
    if not periods:
        return None
    start, end = min(start for start, _ in periods), max(end for _, end in periods)
    margin = (end - start) / 20
    lanes += _quiet_lanes(overview, {topic for topic, _ in bands})
    return Chart(start=start - margin, end=end + margin, times=TimeFormat(view.zone), lanes=lanes)


def _quiet_lanes(overview: Overview, drawn: Collection[str]) -> list[Lane]:
    """One for each topic that has no burst to draw, with its state. The troubled come first."""
    is_narrowed = overview.view.since or overview.view.ongoing_only
    unlisted = {burst.topic for burst in overview.bursts}
    quiet = [state for state in overview.topics if state.run.topic not in drawn]
    lanes = []
    for state in sorted(quiet, key=lambda state: state.health is TopicHealth.OK):
        lack = "no burst" + " listed" * bool(is_narrowed or state.run.topic in unlisted)
        note = state.health if state.health is TopicHealth.FAILED else f"{lack} · {state.health}"
        lanes.append(Lane(state.run.topic, (), note=note))
    if len(lanes) > _MOST_QUIET_LANES:
        others = counted(len(lanes) - _MOST_QUIET_LANES + 1, "other topic")
        lanes[_MOST_QUIET_LANES - 1 :] = [Lane(others, (), note="no burst listed")]
    return lanes
