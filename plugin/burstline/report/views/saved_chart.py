"""Saved bursts on a timeline or, for a single topic, over its activation."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from burstline.app.saved import Overview, Viewpoint
from burstline.domain.results import ActivationPoint
from burstline.report.charts import Band, Chart, Lane
from burstline.report.views.curves import activation_panels, burst_band, lane_band
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import TimeFormat
from burstline.store.records import SavedBurst, SavedPoint


def saved_chart(overview: Overview, listed: Iterable[NumberedBurst[SavedBurst]]) -> Chart | None:
    view, points = overview.view, overview.points
    rows = sorted(listed, key=lambda row: row.is_flare)
    if view.since:
        first = min([view.since, *(row.burst.start for row in rows)])
        points = [point for point in points if point.end > first]
    if points:
        times = TimeFormat(view.zone, points[-1].resolution)
        bands = list(map(burst_band, rows))
        widths_s = {point.bucket_s for point in points}
        filled = _without_holes(points)
        return Chart(
            start=points[0].time,
            end=points[-1].end,
            times=times,
            buckets=[point.time for point in filled],
            panels=activation_panels(filled, bands, widths_s.pop() if len(widths_s) == 1 else None),
        )
    return _timeline(rows, view) if rows else None


def _without_holes(points: Sequence[SavedPoint]) -> list[ActivationPoint]:
    """Time that no run covered must not be drawn as more of the bucket before it."""
    filled: list[ActivationPoint] = []
    end = points[0].time
    for point in points:
        if point.time > end:
            filled.append(ActivationPoint(time=end, activation=0, hits=0, expected=0))
        filled.append(point)
        end = point.end
    return filled


def _timeline(rows: Sequence[NumberedBurst[SavedBurst]], view: Viewpoint) -> Chart:
    lanes: dict[str, list[Band]] = {}
    for row in rows:
        burst, band = row.burst, lane_band(row)
        if burst.resolution.is_calendar:  # On the reader's axis, a date spans the reader's day.
            start, end = (time.replace(tzinfo=view.zone) for time in (band.start, band.end))
            band = replace(band, start=start, end=end)
        lanes.setdefault(burst.topic, []).append(band)
    start = min(band.start for bands in lanes.values() for band in bands)
    end = max(band.end for bands in lanes.values() for band in bands)
    margin = (end - start) / 20
    return Chart(
        start=start - margin,
        end=end + margin,
        times=TimeFormat(view.zone),
        lanes=[Lane(topic, bands) for topic, bands in lanes.items()],
    )
