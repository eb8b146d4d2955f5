"""The command that loads articles."""

from enum import StrEnum

from burstline.backends.location import Location
from burstline.cli.output import Printing, emit, finish
from burstline.report.formats import Format
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import REQUIRED, option
from burstline_indexer.readers.options import LoadOptions


class SummaryFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


def index(
    options: LoadOptions,
    location: Location,
    inputs: tuple[str, ...] = option(
        REQUIRED,
        "Files of CSV, JSON, xlsx, Parquet, logs, RIS or BibTeX, packed or not. Folders work "
        "too, and - is standard input.",
        positional=True,
    ),
    index: str | None = option(None, "The index to make or add to.", "NAME"),
    dry_run: bool = option(False, "Show how the first rows would be read, and stop."),
    format: SummaryFormat = option(SummaryFormat.TABLE, "How to print the summary."),
) -> None:
    """Load articles or logs into an index. Loading a file again adds nothing."""
    from burstline.app.load import load
    from burstline.report.views.load import load_report, preview_report
    from burstline_indexer.ingest.preview import preview_files

    if options.no_id and options.id_field:
        raise UsageError("`id_field` and `no_id` contradict each other.", hint="Keep one of them.")
    if dry_run:
        emit(preview_report(preview_files(inputs, options)), Printing(Format(format)))
        return
    if index is None:
        raise UsageError("No index is named.", hint="Give `index=NAME`, or `dry_run`.")
    with location.open() as backend:
        summary = load(backend, index, inputs, options)
    emit(load_report(summary), Printing(Format(format)))
    finish(not summary.rejected)
