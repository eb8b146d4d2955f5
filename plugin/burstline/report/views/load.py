"""The report of `index`: a load's summary, or a dry run."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from burstline.domain.json import plain
from burstline.report.document import Report
from burstline_indexer.core.options import declared, respelt
from burstline_indexer.core.text import counted, first_of, shortened
from burstline_indexer.core.times import shown_time
from burstline_indexer.core.values import as_list
from burstline_indexer.dates.values import is_midnight
from burstline_indexer.ingest.pipeline import Summary
from burstline_indexer.ingest.plan import Plan
from burstline_indexer.ingest.preview import Preview
from burstline_indexer.ingest.survey import PlannedTable
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import Rejected
from burstline_indexer.storage.schema import UNINDEXED, Article
from burstline_indexer.text.language_guess import LanguageChoice

_VALUE_CHARS = 100
_LISTED = 10
_SUMMARY_FIELDS = """
index indexed rejected first last added unchanged replaced duplicates shared_ids without_text
repaired rejects_file renamed_columns
"""
_ONCE_LOADED = "For another, load a new index with --language."
_BEFORE_LOADING = "For a new index; --language sets another."
_FLAGS = {each.field: f"--{each.key}" for each in declared(LoadOptions)}


def load_report(summary: Summary) -> Report:
    return Report(
        lines=_summary_lines(summary),
        data=lambda: plain(_summary_as_dict(summary), UTC),
        warnings=_warnings(summary),
    )


def preview_report(preview: Preview) -> Report:
    return Report(lines=_preview_lines(preview), data=lambda: plain(_preview_as_dict(preview), UTC))


def _summary_as_dict(summary: Summary) -> dict[str, Any]:
    fields = {name: getattr(summary, name) for name in _SUMMARY_FIELDS.split()}
    return (
        fields
        | {"rejects_file": summary.rejects_file and str(summary.rejects_file)}
        | {"warnings": [respelt(warning, _FLAGS) for warning in summary.warnings]}
        | _language_as_dict(summary.language_choice)
        | _plan_as_dict(summary.plan)
    )


def _summary_lines(summary: Summary) -> list[str]:
    lines = [f"Indexed {counted(summary.indexed, 'article')} in {summary.index!r}"]
    if summary.first and summary.last:
        is_daily = is_midnight(summary.first) and is_midnight(summary.last)
        first, last = (_shown(time, is_daily) for time in (summary.first, summary.last))
        lines[0] += f", from {first} to {last}"
    lines[0] += "."
    counts = {
        "new": summary.added if summary.added != summary.indexed else 0,
        "already there, and left alone": summary.unchanged,
        "replaced, having changed since an earlier load": summary.replaced,
        "kept beside a different article with the same id": summary.shared_ids,
        "with no text": summary.without_text,
        "with text that was encoded twice, now repaired": summary.repaired,
        "more left out: another row of this load is the same article": summary.duplicates,
    }
    lines += [f"  {count:,} {what}" for what, count in counts.items() if count]
    lines += _plan_lines(summary.plan, _language_text(summary.language_choice, _ONCE_LOADED))
    renamed = [f"{old!r} as {new!r}" for old, new in summary.renamed_columns.items()]
    if renamed:
        lines.append(_entry("stored", first_of(renamed, _LISTED)))
    if summary.has_unindexed_columns:
        lines.append(_entry("stored", f"some columns under {UNINDEXED!r}, which no filter reaches"))
    return lines


def _warnings(summary: Summary) -> list[str]:
    lines = [f"Skipped: {reason}" for reason in summary.plan.skipped[:_LISTED]]
    if len(summary.plan.skipped) > _LISTED:
        lines.append(f"Skipped: {len(summary.plan.skipped) - _LISTED} more; see --format json.")
    if summary.duplicates and not summary.plan.parts[0].roles.id_is_guessed:
        lines.append(
            f"Note: {counted(summary.duplicates, 'row')} gave way to a later one with the same id. "
            "Without --id-field, different articles are all kept."
        )
    lines += [f"Warning: {respelt(warning, _FLAGS)}" for warning in summary.warnings]
    if summary.rejected:
        lines.append(f"Rejected {counted(summary.rejected, 'row')}; see {summary.rejects_file}")
        lines.append(f"The first: {summary.first_rejection}.")
    return lines


def _preview_as_dict(preview: Preview) -> dict[str, Any]:
    rows = [
        {"line": row.line, "rejected": respelt(row.reason, _FLAGS)}
        if isinstance(row, Rejected)
        else {"line": row.line, "id": row.id or None, "document": row.source}
        for row in preview.rows
    ]
    return _language_as_dict(preview.language_choice) | _plan_as_dict(preview.plan) | {"rows": rows}


def _preview_lines(preview: Preview) -> list[str]:
    language = _language_text(preview.language_choice, _BEFORE_LOADING)
    lines = ["Dry run: nothing was written.", *_plan_lines(preview.plan, language)]
    lines += [f"Skipped: {reason}" for reason in preview.plan.skipped[:_LISTED]]
    for row in preview.rows:
        lines += ["", f"Line {row.line}"]
        if isinstance(row, Article):
            width = min(24, max(map(len, row.source)))
            lines += [f"  {name:<{width}}  {_short(value)}" for name, value in row.source.items()]
        else:
            lines.append(f"  would be rejected: {respelt(row.reason, _FLAGS)}")
    return lines


def _language_as_dict(choice: LanguageChoice) -> dict[str, str]:
    return {"language": choice.name, "language_source": choice.source}


def _language_text(choice: LanguageChoice, remedy: str) -> str:
    text = f"{choice.name} ({choice.reason})"
    return text if choice.source in ("given", "index") else f"{text}. {remedy}"


def _plan_as_dict(plan: Plan) -> dict[str, Any]:
    inputs = [
        {
            "name": part.table.name,
            "format": respelt(part.table.description, _FLAGS),
            "time_fields": part.roles.time,
            "date_format": part.roles.dates.format,
            "title_field": part.roles.title,
            "text_fields": _text_columns(part),
            "id_field": part.roles.id,
        }
        for part in plan.parts
    ]
    return {"inputs": inputs, "skipped": plan.skipped}


def _plan_lines(plan: Plan, language: str) -> list[str]:
    """Files that were read alike share one block."""
    names: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for part in plan.parts:
        names[_choices(part)].append(part.table.name)
    lines = []
    for choices, alike in names.items():
        more = f" and {len(alike) - 1:,} more" if len(alike) > 1 else ""
        lines += ["", alike[0] + more, *choices, _entry("language", language)]
    return lines


def _choices(part: PlannedTable) -> tuple[str, ...]:
    roles, dates = part.roles, part.roles.dates
    notes = [dates.format, None if dates.days_only else f"{dates.zone} where no zone is given"]
    how = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    title = roles.title and roles.title + ("" if roles.title_is_searched else " (not searched)")
    return (
        _entry("format", respelt(part.table.description, _FLAGS)),
        _entry("time", " + ".join(roles.time) + how),
        _entry("title", title or "none"),
        _entry("text", ", ".join(_text_columns(part))),
        _entry("id", roles.id or "made from each row"),
    )


def _text_columns(part: PlannedTable) -> list[str]:
    title = part.roles.title if part.roles.title_is_searched else None
    return [*([title] if title else []), *part.roles.body]


def _entry(label: str, value: str) -> str:
    return f"  {label:<9} {value}"


def _short(value: object) -> str:
    return shortened(", ".join(map(str, as_list(value))), _VALUE_CHARS)


def _shown(time: datetime, as_date: bool) -> str:
    return str(time.date()) if as_date else shown_time(time)
