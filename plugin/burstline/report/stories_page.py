"""Discovered stories as a page to mail, or as a picture: a timeline with one lane per story."""

from dataclasses import replace
from datetime import timedelta

from burstline.discovery.records import Discovery
from burstline.domain.results import Status
from burstline.report.charts import Chart, Lane, burst_band
from burstline.report.document import Pairs, Report, Section, burst_card, page_html
from burstline.report.render.svg import standalone_svg
from burstline.report.views.discover import answer, cautions, rows_of, scope, time_format
from burstline.report.wording import figure

_TIMELINE_GUIDE = "One lane per story, oldest first, numbered by rank."
_METHOD = (
    "The search engine counted terms in slices of time. Terms that burst together in the same "
    "documents became a query, and that query's hits were searched for a burst. Lift is a "
    "story's hits divided by those expected with no burst. The score ranks stories: it favours "
    "strong, brief bursts of prose over tables and routine reports."
)


def stories_html(discovery: Discovery) -> str:
    times, sections = time_format(discovery), []
    if chart := _timeline(discovery):
        is_going = any(story.status is Status.ONGOING for story in discovery.bursts)
        caption = _TIMELINE_GUIDE + " Orange stories are still going." * is_going
        cards = [
            replace(burst_card(row, times), subject=row.burst.query, query=row.burst.query)
            for row in rows_of(discovery)
        ]
        title = "Stories, strongest first" if len(cards) > 1 else "The story"
        sections += [Section(chart=chart, caption=caption), Section(title, cards=cards)]
    sections.append(Section("How this was computed", [_METHOD], facts=_facts(discovery)))
    return page_html(
        Report(
            title=f"Stories in {discovery.index}",
            answer=answer(discovery),
            scope=scope(discovery),
            notes=cautions(discovery),
            sections=sections,
        )
    )


def stories_svg(discovery: Discovery) -> str:
    subtitle = " ".join([scope(discovery), *cautions(discovery)])
    return standalone_svg(_timeline(discovery), answer(discovery), subtitle)


def _timeline(discovery: Discovery) -> Chart | None:
    times, lanes = time_format(discovery), []
    for row in sorted(rows_of(discovery), key=lambda row: row.burst.start):
        band = burst_band(row, times)
        if row.burst.status is Status.ONGOING:
            band = replace(band, kind="ongoing")
        lanes.append(Lane(f"{row.label}. {row.burst.query}", [band]))
    if not lanes:
        return None
    start = min(story.start for story in discovery.bursts)
    end = max(story.end for story in discovery.bursts)
    # One stray date in the index must not squeeze every story into a corner.
    room = max(end - start, (discovery.end - discovery.start) / 50) / 2
    return Chart(
        start=start - min(room, max(start - discovery.start, timedelta())),
        end=end + min(room, max(discovery.end - end, timedelta())),
        times=times,
        lanes=lanes,
    )


def _facts(discovery: Discovery) -> Pairs:
    return [
        ("Terms tried", f"{discovery.terms_tried:,}"),
        (
            "Allowance for them",
            f"Each p-value was multiplied by at least {figure(discovery.p_factor)}.",
        ),
        (
            "Significance test",
            f"Reported if p is at most {discovery.alpha:g}." if discovery.alpha < 1 else "None.",
        ),
    ]
