"""Discovered stories in sentences and rows, for the terminal, Markdown, JSON and CSV."""

from zoneinfo import ZoneInfo

from burstline.discovery.records import Discovery, Story
from burstline.domain.results import plain
from burstline.report import summary
from burstline.report.render.csv import csv_text, json_text, markdown_table, markdown_text
from burstline.report.summary import NumberedBurst
from burstline.report.wording import TimeFormat, counted


def time_format(discovery: Discovery) -> TimeFormat:
    return TimeFormat(ZoneInfo(discovery.timezone), discovery.resolution)


def rows_of(discovery: Discovery) -> list[NumberedBurst[Story]]:
    return summary.ranked(discovery.bursts)


def answer(discovery: Discovery) -> str:
    if not discovery.documents:
        return f"No story in {discovery.index}: there are no documents to look at."
    if not discovery.bursts:
        return f"No story in {discovery.index}: no words burst more than chance explains."
    best, count = discovery.bursts[0], len(discovery.bursts)
    when = time_format(discovery).during(best.start, best.end)
    if count == 1 and not discovery.more:
        return f"One story in {discovery.index}: “{best.query}”, {when}."
    if count == 1:
        return f"The top story in {discovery.index} is “{best.query}”, {when}."
    kind = "stories" if discovery.alpha < 1 else "untested candidates"
    return (
        f"{'The top ' if discovery.more else ''}{count:,} {kind} in {discovery.index}. "
        f"The strongest is “{best.query}”, {when}."
    )


def scope(discovery: Discovery) -> str:
    times = time_format(discovery)
    filters = ", ".join(f"{field}={value}" for field, value in discovery.filters)
    parts = [counted(discovery.documents, "document") + (f" ({filters})" if filters else "")]
    if discovery.start < discovery.end:
        parts.append(times.during(discovery.start, discovery.end))
    zone = f" Times are in {times.zone_name}." if times.zone_name else ""
    return f"{', '.join(parts)}; {counted(discovery.terms_tried, 'term')} tried.{zone}"


def cautions(discovery: Discovery) -> list[str]:
    return [*([] if discovery.complete else [summary.INCOMPLETE]), *discovery.notes]


def print_stories(discovery: Discovery) -> None:
    from rich.text import Text

    from burstline.report.render.table import evidence, open_console, print_table, print_text
    from burstline_indexer.core.progress import printable

    console, rows = open_console(), rows_of(discovery)
    print_text(console, answer(discovery), "bold")
    print_text(console, scope(discovery), "dim")
    if rows:
        console.print()
        details = [
            [Text(printable(f"Query: {row.burst.query}"), "green"), *evidence(row.burst, 1)]
            for row in rows
        ]
        print_table(console, summary.burst_table(rows, time_format(discovery)), details)
    closing = [(note, "dim") for note in summary.counting_note(rows)]
    closing += [(f"Note: {caution}", "yellow") for caution in cautions(discovery)]
    if closing:
        console.print()
    for text, style in closing:
        print_text(console, text, style)


def stories_markdown(discovery: Discovery) -> str:
    parts = [f"**{markdown_text(answer(discovery))}**", markdown_text(scope(discovery))]
    if rows := rows_of(discovery):
        table = summary.with_evidence(summary.burst_table(rows, time_format(discovery)), rows)
        parts.append(markdown_table(table.with_column("Query", [r.burst.query for r in rows])))
    parts += map(markdown_text, summary.counting_note(rows))
    return "\n\n".join(parts + [f"Note: {markdown_text(note)}" for note in cautions(discovery)])


def stories_json(discovery: Discovery) -> str:
    return json_text(plain(discovery, time_format(discovery).zone))


def stories_csv(discovery: Discovery) -> str:
    times = time_format(discovery)
    records = [
        {"rank": row.label, "query": row.burst.query, **summary.burst_record(row.burst, times)}
        for row in rows_of(discovery)
    ]
    return csv_text(("rank", "query", *summary.BURST_FIELDS), records)
