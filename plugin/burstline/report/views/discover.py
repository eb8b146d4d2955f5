"""The report of `discover`: a timeline with one lane for each story."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from burstline.discovery.records import Discovery, Story
from burstline.domain.json import plain
from burstline.domain.results import Status
from burstline.report.charts import Band, Chart, Lane
from burstline.report.document import Picture, Report, Section
from burstline.report.views import summary
from burstline.report.views.curves import lane_band
from burstline.report.views.rows import RANKED_FIELDS, burst_card, burst_table, ranked_record
from burstline.report.views.summary import NumberedBurst, time_format
from burstline.report.wording import figure
from burstline_indexer.core.text import counted, shortened

_NAME_CHARS = 120
_TIMELINE_GUIDE = "One lane per story, oldest first, numbered by rank."
_METHOD = (
    "The search engine counted terms in slices of time. Terms that burst together in the same "
    "documents became a query, and that query's hits were searched for a burst. Lift is a "
    "story's hits divided by those expected with no burst. The score ranks stories: it favours "
    "strong, brief bursts of prose over tables and routine reports."
)
_LOG_METHOD = (
    "The lines were sorted into message patterns. Each pattern that stood out became a query, and "
    "that query's hits were searched for a burst. Lift is a story's hits divided by those expected "
    "with no burst."
)


def discover_report(discovery: Discovery) -> Report:
    times = time_format(discovery)
    rows = summary.ranked(discovery.bursts, lambda _: times)
    answer, notes = _answer(discovery), summary.cautions(discovery.complete, discovery.notes)
    unit = "pattern" if discovery.is_log else "term"
    tried = f"; {counted(discovery.terms_tried, unit)} tried"
    scope = summary.scope(discovery, counted(discovery.documents, "document"), tried)
    sections = []
    if chart := _timeline(discovery, rows):
        is_going = any(story.status is Status.ONGOING for story in discovery.bursts)
        caption = _TIMELINE_GUIDE + " Orange stories are still going." * is_going
        cards = [
            replace(burst_card(row), subject=_name(row.burst), query=row.burst.query)
            for row in rows
        ]
        title = "Stories, strongest first" if len(cards) > 1 else "The story"
        sections.append(Section(chart=chart, caption=caption))
        sections.append(Section(page_title=title, table=burst_table(rows), cards=cards))
    allowance = f"Each p-value was multiplied by at least {figure(discovery.p_factor)}."
    facts = [
        (f"{unit.capitalize()}s tried", f"{discovery.terms_tried:,}"),
        ("Allowance for them", allowance),
        summary.significance_fact(discovery.alpha),
    ]
    guides = [
        _LOG_METHOD if discovery.is_log else _METHOD,
        *summary.evidence_guides(discovery.bursts),
    ]
    return Report(
        title=f"Stories in {discovery.index}",
        answer=answer,
        scope=scope,
        sections=[*sections, Section("How this was computed", guides, facts=facts)],
        notes=notes,
        picture=Picture(chart, answer, " ".join([scope, *notes])),
        data=lambda: plain(discovery, times.zone),
        records=lambda: [ranked_record(row, row.burst.query) for row in rows],
        fields=RANKED_FIELDS,
    )


def _name(story: Story) -> str:
    """In a log, its first pattern."""
    return shortened(story.patterns[0].template, _NAME_CHARS) if story.patterns else story.query


def _answer(discovery: Discovery) -> str:
    if not discovery.documents:
        return f"No story in {discovery.index}: there are no documents to look at."
    if not discovery.bursts:
        what = "no pattern bursts" if discovery.is_log else "no words burst"
        return f"No story in {discovery.index}: {what} more than chance explains."
    best, count = discovery.bursts[0], len(discovery.bursts)
    when = time_format(discovery).during(best.start, best.end)
    if count == 1 and not discovery.more:
        return f"One story in {discovery.index}: “{_name(best)}”, {when}."
    if count == 1:
        return f"The top story in {discovery.index} is “{_name(best)}”, {when}."
    kind = "stories" if discovery.alpha < 1 else "untested candidates"
    return (
        f"{'The top ' if discovery.more else ''}{count:,} {kind} in {discovery.index}. "
        f"The strongest is “{_name(best)}”, {when}."
    )


def _dated_band(row: NumberedBurst[Story], discovery: Discovery) -> Band:
    """The lane's title has its number and its words already."""
    dates = row.times.dates(row.burst.start, row.burst.end, (discovery.start, discovery.end))
    places = [f"{dates}: {shortened(str(it.leading), 60)}" for it in row.burst.causes[:1]]
    return replace(lane_band(row), label="", captions=[*places, dates])


def _lane(row: NumberedBurst[Story], discovery: Discovery) -> Lane:
    days = row.times.days(row.burst.start, row.burst.end)
    return Lane(f"{row.label}. {_name(row.burst)}", [_dated_band(row, discovery)], note=days)


def _timeline(discovery: Discovery, rows: Sequence[NumberedBurst[Story]]) -> Chart | None:
    if not rows:
        return None
    lanes = [_lane(row, discovery) for row in sorted(rows, key=lambda row: row.burst.start)]
    start = min(story.start for story in discovery.bursts)
    end = max(story.end for story in discovery.bursts)
    # One stray date in the index must not squeeze every story into a corner.
    room = max(end - start, (discovery.end - discovery.start) / 50) / 2
    return Chart(
        start=start - min(room, max(start - discovery.start, timedelta())),
        end=end + min(room, max(discovery.end - end, timedelta())),
        times=rows[0].times,
        lanes=lanes,
    )
