"""`burstline index`: load and stem articles."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from burstline.cli.groups import Group
from burstline.cli.shared import LocationOpts
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.progress import printable, warn
from burstline_indexer.readers.options import LoadOptions


class SummaryFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


def _option(flag: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(f"--{flag}", help=help_text, metavar=metavar, rich_help_panel="Reading")


def _load_options(
    time_field: Annotated[
        str | None, _option("time-field", "Default: found by name and content.", "COLUMN")
    ] = None,
    text_fields: Annotated[
        list[str] | None, _option("text-field", "Repeatable. Default: found likewise.", "COLUMN")
    ] = None,
    title_field: Annotated[
        str | None, _option("title-field", "The headline. Default: found by name.", "COLUMN")
    ] = None,
    id_field: Annotated[
        str | None, _option("id-field", "A changed row replaces the one with its id.", "COLUMN")
    ] = None,
    no_id: Annotated[bool, _option("no-id", "Make ids from the rows' content.")] = False,
    language: Annotated[
        str | None, _option("language", "Default: the index's own, or english.", "NAME")
    ] = None,
    timezone: Annotated[str, _option("timezone", "For times that name no zone.", "ZONE")] = "UTC",
    date_format: Annotated[
        str | None,
        _option(
            "date-format",
            "day-first, month-first, epoch_second, epoch_millis, or a pattern like %d/%m/%Y.",
            "FORMAT",
        ),
    ] = None,
    encoding: Annotated[str | None, _option("encoding", "Default: detected.", "NAME")] = None,
    separator: Annotated[
        str | None, _option("separator", "Between CSV cells. Default: detected.", "CHARACTER")
    ] = None,
    sheet: Annotated[
        str | None, _option("sheet", "Default: each visible one with articles.", "NAME")
    ] = None,
    rejects: Annotated[
        Path | None, _option("rejects", "For rejected rows. Default: a new file here.", "FILE")
    ] = None,
) -> LoadOptions:
    from burstline.domain.times import zone_named

    if no_id and id_field:
        raise UsageError("--id-field and --no-id contradict each other.", hint="Keep one of them.")
    return LoadOptions(
        time_field=time_field,
        text_fields=tuple(text_fields or ()),
        title_field=title_field,
        id_field=id_field,
        no_id=no_id,
        language=language,
        timezone=zone_named(timezone),
        date_format=date_format,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        rejects=rejects,
    )


def index(
    files: Annotated[
        list[str],
        typer.Argument(help="CSV, TSV, JSON, JSON Lines or xlsx; gzip too; a folder; - for stdin."),
    ],
    options: Annotated[LoadOptions, Group(_load_options)],
    location: LocationOpts,
    name: Annotated[
        str | None, typer.Option("--index", help="The index to make or add to.", metavar="NAME")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the first rows would be read, and stop.")
    ] = False,
    output: Annotated[
        SummaryFormat, typer.Option("--format", help="How to print the summary.")
    ] = SummaryFormat.TABLE,
) -> None:
    """Load and stem articles. Loading a file again adds nothing."""
    from burstline.report.views import load as wording
    from burstline_indexer.ingest.preview import preview_files
    from burstline_indexer.load import load_files

    if dry_run:
        preview = preview_files(files, options)
        _show(output, wording.preview_as_dict(preview), wording.preview_lines(preview))
        return
    if name is None:
        raise UsageError("No index is named.", hint="Give --index NAME, or --dry-run.")
    with location.open() as backend:
        summary = load_files(backend, name, files, options)
    _show(output, wording.summary_as_dict(summary), wording.summary_lines(summary))
    for line in wording.warning_lines(summary):
        warn(line)
    if summary.rejected:
        raise typer.Exit(Exit.INCOMPLETE)


def _show(output: SummaryFormat, data: dict[str, Any], lines: Iterable[str]) -> None:
    if output is SummaryFormat.JSON:
        print(json.dumps(data, indent=2))
    else:
        print("\n".join(map(printable, lines)))
