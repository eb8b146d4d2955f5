"""The commands that load articles: `index` and `demo`."""

from enum import StrEnum
from pathlib import Path

from burstline.backends.location import Location
from burstline.cli.output import Output, Printing, emit, file_option, finish
from burstline.domain.commands import DiscoverOptions, Saving
from burstline.domain.options import ModelOptions, Scope, Search
from burstline.report.document import Report
from burstline.report.formats import Format, rendered
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import REQUIRED, option
from burstline_indexer.core.text import printable
from burstline_indexer.readers.options import LoadOptions


class SummaryFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


def index(
    options: LoadOptions,
    location: Location,
    inputs: tuple[str, ...] = option(
        REQUIRED,
        "CSV, TSV, JSON, JSON Lines or xlsx; gzip too; a folder; - for stdin.",
        positional=True,
    ),
    index: str | None = option(None, "The index to make or add to.", "NAME"),
    dry_run: bool = option(False, "Show how the first rows would be read, and stop."),
    format: SummaryFormat = option(SummaryFormat.TABLE, "How to print the summary."),
) -> None:
    """Load and stem articles. Loading a file again adds nothing."""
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


def demo(
    location: Location,
    index: str = option("burstline-demo", "Where the generated articles go.", "NAME"),
    html: Path = file_option(Path("burstline-demo.html"), "The page to write.", ".html", ".htm"),
) -> None:
    """Generate a news stream with planted stories, and find them. Needs no server."""
    from burstline.app.detect import detect
    from burstline.app.discover import discover
    from burstline.demo import tour
    from burstline.demo.loading import load_demo
    from burstline.demo.news import HARBOUR_STRIKE, generate_rows
    from burstline.report.views.detect import detect_report
    from burstline.report.views.discover import discover_report

    def narrate(text: str) -> None:
        print(rendered(Report(scope=text), "table"), end="\n\n")

    rows = generate_rows()
    with location.open() as backend:
        load_demo(backend, index, rows)
        narrate(tour.introduction(len(rows), index))
        result = detect(backend, Search(index=index, query=HARBOUR_STRIKE.query), ModelOptions())
        emit(detect_report(result), Output(html=html))
        print()
        narrate(tour.comparison(result))
        narrate(tour.DISCOVERY)
        discovery = discover(backend, Scope(index=index), DiscoverOptions(), Saving())
        emit(discover_report(discovery), Printing())
    print("", *map(printable, tour.next_steps(index, location, html)), sep="\n")
