"""Topics' queries for the terminal, and as Markdown, CSV and JSON."""

from collections.abc import Sequence

import msgspec

from burstline.keywords.labels import TopicQuery
from burstline.report.render.csv import (
    Format,
    Table,
    csv_text,
    json_text,
    markdown_table,
    print_data,
)
from burstline_indexer.core.progress import warn


def print_topics(
    topics: Sequence[TopicQuery],
    index: str,
    label_field: str | None,
    notes: Sequence[str],
    output_format: Format,
    *,
    complete: bool,
) -> None:
    records = msgspec.to_builtins(topics)
    rows = [[topic.label, f"{topic.documents:,}", topic.query] for topic in topics]
    table = Table(("Label", "Documents", "Query"), rows, frozenset({"Documents"}))
    if output_format is Format.JSON:
        about = {"index": index, "label_field": label_field, "complete": complete}
        print_data(json_text({**about, "topics": records, "notes": notes}))
    elif output_format is Format.CSV:
        print_data(csv_text(("label", "documents", "query"), records))
    elif output_format is Format.MARKDOWN:
        print_data(markdown_table(table))
    else:
        from burstline.report.render.table import open_console, print_table

        print_table(open_console(), table)
    for note in notes:
        warn(f"Note: {note}")
    if wordless := sum(not topic.keywords for topic in topics):
        warn(f"Note: Labels with no word that sets them apart have an empty query: {wordless:,}.")
