"""One result as Markdown or CSV."""

from burstline.domain.results import Result
from burstline.report import summary
from burstline.report.render.csv import csv_text, markdown_table, markdown_text


def result_markdown(result: Result) -> str:
    parts = [f"**{markdown_text(summary.answer(result))}**", markdown_text(summary.scope(result))]
    if rows := summary.shown(result):
        if not result.bursts:
            parts.append("Strongest period (not significant):")
        parts.append(markdown_table(summary.evidence_table(result)))
    parts += map(markdown_text, summary.counting_note(rows))
    if any(row.is_flare for row in rows):
        parts.append("A row with a letter is a flare inside the burst of the same number.")
    parts += [f"Note: {markdown_text(caution)}" for caution in summary.cautions(result)]
    return "\n\n".join(parts)


def result_csv(result: Result) -> str:
    """Bursts only: a program that reads the rows must not take a mere candidate for one."""
    times = summary.time_format(result)
    records = [
        {"rank": row.label, "query": result.query, **summary.burst_record(row.burst, times)}
        for row in summary.ranked(result.bursts)
    ]
    return csv_text(("rank", "query", *summary.BURST_FIELDS), records)
