"""The overview of saved results for the terminal, and as Markdown, CSV and JSON."""

from collections.abc import Sequence
from typing import Any

from burstline.domain.results import plain
from burstline.query.discover_link import absolute_link
from burstline.report import summary
from burstline.report.render.csv import Table, csv_text, markdown_table, markdown_text
from burstline.report.views.saved import (
    BurstGroup,
    Overview,
    TopicState,
    View,
    answer,
    cautions,
    change,
    listings,
    scope,
)
from burstline.report.wording import shortened
from burstline.store.records import SavedBurst

ATTENTION = "Topics that need attention"


def link_of(burst: SavedBurst, view: View) -> str:
    return absolute_link(view.kibana_url, burst.discover_url) if view.kibana_url else ""


def topic_table(topics: Sequence[TopicState], view: View) -> Table:
    rows = [
        [
            shortened(state.run.topic, 60),
            state.health,
            view.times.moment(state.run.finished_at),
            state.problem,
        ]
        for state in topics
    ]
    return Table(("Topic", "State", "Last run", "Problem"), rows)


def _listing_table(listing: BurstGroup, view: View, topic_width: int) -> Table:
    rows = [
        [
            row.label,
            shortened(row.burst.topic, topic_width),
            *summary.ends(row.burst, view.time_format(row.burst)),
            *summary.measures(row.burst),
        ]
        for row in listing.rows
    ]
    headers = ("#", "Topic", "Start", "End", *summary.MEASURES)
    table = Table(headers, rows, frozenset(summary.MEASURES))
    if view.since:
        return table.with_column("Change", [change(row.burst, view) for row in listing.rows])
    return table


def print_overview(overview: Overview) -> None:
    from burstline.report.render.table import open_console, print_table, print_text, row_details

    console, view = open_console(), overview.view
    print_text(console, answer(overview), "bold")
    print_text(console, scope(overview), "dim")
    for listing in listings(overview):
        console.print()
        print_text(console, listing.title, "bold")
        details = [row_details(row, headlines=1) for row in listing.rows]
        print_table(console, _listing_table(listing, view, 32), details)
        for footnote in summary.counting_note(listing.rows):
            print_text(console, footnote, "dim")
    if overview.troubled:
        console.print()
        print_text(console, ATTENTION, "bold yellow")
        print_table(console, topic_table(overview.troubled, view))
    for caution in cautions(overview):
        print_text(console, f"Note: {caution}", "yellow")


def overview_markdown(overview: Overview) -> str:
    view = overview.view
    parts = [f"**{markdown_text(answer(overview))}**", markdown_text(scope(overview))]
    for listing in listings(overview):
        table = summary.with_evidence(_listing_table(listing, view, 120), listing.rows)
        parts += [f"## {listing.title}", markdown_table(table)]
        parts += map(markdown_text, summary.counting_note(listing.rows))
    if overview.troubled:
        parts += [f"## {ATTENTION}", markdown_table(topic_table(overview.troubled, view))]
    return "\n\n".join([*parts, *(f"Note: {caution}" for caution in cautions(overview))])


def overview_csv(overview: Overview) -> str:
    view = overview.view
    records = [
        {
            "topic": burst.topic,
            **summary.burst_record(burst, view.time_format(burst)),
            "change": change(burst, view),
            "link": link_of(burst, view),
        }
        for burst in overview.bursts
    ]
    return csv_text(("topic", *summary.BURST_FIELDS, "change", "link"), records)


def overview_dict(overview: Overview) -> dict[str, Any]:
    view = overview.view
    topics = [
        {
            "topic": state.run.topic,
            "state": state.health,
            "last_run": state.run.finished_at,
            "problem": state.problem or None,
        }
        for state in overview.topics
    ]
    return {
        **plain({"as_of": view.now, "since": view.since}, view.zone),
        "bursts": [_burst_dict(burst, view) for burst in overview.bursts],
        "topics": plain(topics, view.zone),
    }


def _burst_dict(burst: SavedBurst, view: View) -> dict[str, Any]:
    # These are moments even where the burst's own times are dates.
    moments = {"detected_at": burst.detected_at, "ended_at": burst.ended_at}
    return {
        **plain(burst, view.time_format(burst).zone),
        **plain(moments, view.zone),
        "change": change(burst, view) or None,
        "link": link_of(burst, view) or None,
    }
