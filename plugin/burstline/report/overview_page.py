"""The overview of saved results as a page to mail, or as a picture."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from burstline.domain.results import ActivationPoint, Status
from burstline.report.charts import Band, Chart, Lane, activation_panels, burst_band
from burstline.report.document import READING_GUIDE, Card, Report, Section, burst_card, page_html
from burstline.report.overview_text import ATTENTION, link_of, topic_table
from burstline.report.render.svg import standalone_svg
from burstline.report.summary import NumberedBurst
from burstline.report.views.detect import ACTIVATION_GUIDE, method_facts
from burstline.report.views.saved import (
    Overview,
    View,
    answer,
    cautions,
    change,
    listings,
    scope,
    still_going,
)
from burstline.report.wording import TimeFormat, shortened
from burstline.store.records import SavedBurst, SavedPoint

_TIMELINE_GUIDE = "One lane per topic. Orange bursts are going on now, and blue ones are past."


def overview_html(overview: Overview, points: Sequence[SavedPoint] = ()) -> str:
    """With the `points` of a single topic, its activation takes the place of the timeline."""
    view = overview.view
    sections = []
    if chart := _chart(overview, points):
        caption = ACTIVATION_GUIDE if chart.panels else _TIMELINE_GUIDE
        sections.append(Section(chart=chart, caption=caption))
    if overview.troubled:
        sections.append(Section(ATTENTION, table=topic_table(overview.troubled, view)))
    for listing in listings(overview):
        sections.append(Section(listing.title, cards=[_card(row, view) for row in listing.rows]))
    if overview.topics:
        sections.append(_method(overview))
    return page_html(
        Report(
            title="Saved bursts",
            answer=answer(overview),
            scope=scope(overview),
            notes=cautions(overview),
            sections=sections,
        )
    )


def overview_svg(overview: Overview, points: Sequence[SavedPoint] = ()) -> str:
    return standalone_svg(_chart(overview, points), answer(overview), scope(overview))


def _card(row: NumberedBurst[SavedBurst], view: View) -> Card:
    card = burst_card(row, view.time_format(row.burst))
    unseen = [still_going(row.burst, view)] if row.burst.status is Status.WAS_ONGOING else []
    return replace(
        card,
        subject=shortened(row.burst.topic, 120),
        tags=[*card.tags, *unseen, *filter(None, [change(row.burst, view)])],
        link=link_of(row.burst, view),
    )


def _method(overview: Overview) -> Section:
    results = [(state.run, state.run.result) for state in overview.topics if state.run.result]
    facts = [
        (
            shortened(run.topic, 40),
            f"{shortened(result.query, 200) or 'All documents'} in {result.index}; "
            f"{result.parameters.method} method, {result.parameters.baseline} baseline, "
            f"alpha {result.parameters.alpha:g}; "
            f"last run {overview.view.times.moment(run.finished_at)}",
        )
        for run, result in results
    ]
    only = method_facts(results[0][1]) if len(results) == len(overview.topics) == 1 else None
    return Section("How this was computed", [READING_GUIDE], facts=only or facts)


def _chart(overview: Overview, points: Sequence[SavedPoint]) -> Chart | None:
    view = overview.view
    rows = [row for listing in listings(overview) for row in listing.rows]
    rows.sort(key=lambda row: row.is_flare)
    if view.since:
        first = min([view.since, *(row.burst.start for row in rows)])
        points = [point for point in points if point.end > first]
    if points:
        times = TimeFormat(view.zone, points[-1].resolution)
        bands = [burst_band(row, view.time_format(row.burst)) for row in rows]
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


def _timeline(rows: Sequence[NumberedBurst[SavedBurst]], view: View) -> Chart:
    lanes: dict[str, list[Band]] = {}
    for row in rows:
        burst = row.burst
        band = burst_band(row, view.time_format(burst))
        if burst.resolution.is_calendar:  # On the reader's axis, a date spans the reader's day.
            band = replace(band, start=_local(band.start, view), end=_local(band.end, view))
        kind = "ongoing" if burst.status is Status.ONGOING else band.kind
        lanes.setdefault(burst.topic, []).append(replace(band, kind=kind))
    start = min(band.start for bands in lanes.values() for band in bands)
    end = max(band.end for bands in lanes.values() for band in bands)
    margin = (end - start) / 20
    return Chart(
        start=start - margin,
        end=end + margin,
        times=view.times,
        lanes=[Lane(topic, bands) for topic, bands in lanes.items()],
    )


def _local(time: datetime, view: View) -> datetime:
    return time.replace(tzinfo=view.zone)
