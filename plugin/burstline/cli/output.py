"""Where and how a result is shown."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from burstline.cli.groups import Group
from burstline.report.render.csv import Format, json_text, print_data
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.paths import expanded
from burstline_indexer.core.progress import warn

if TYPE_CHECKING:
    from burstline.domain.results import Result


@dataclass(frozen=True)
class Output:
    format: Format = Format.TABLE
    html: Path | None = None
    plot: Path | None = None


def writable_file(flag: str, path: Path, endings: tuple[str, ...]) -> Path:
    """Refuse a file that could not be written, before any work is done."""
    path = expanded(path)
    if path.suffix.lower() not in endings:
        raise UsageError(
            f"{flag} cannot write {path}.",
            hint=f"Give a file name that ends in {' or '.join(endings)}.",
        )
    if path.is_dir():
        raise UsageError(f"{flag} names a folder, {path}.", hint="Give a file name.")
    folder = path.resolve().parent if path.is_symlink() and not path.exists() else path.parent
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}.", hint=f"Make it, or change {flag}.")
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise UsageError(f"{path} cannot be written.", hint=f"Give {flag} another place.")
    return path


def _option(flag: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=help_text, metavar=metavar, rich_help_panel="Output")


def _output(
    output_format: Annotated[Format, _option("--format", "What to print.")] = Format.TABLE,
    html: Annotated[Path | None, _option("--html", "Also write a page to mail.", "FILE")] = None,
    plot: Annotated[
        Path | None, _option("--plot", "Also write the chart, as .png or .svg.", "FILE")
    ] = None,
) -> Output:
    return Output(
        output_format,
        writable_file("--html", html, (".html", ".htm")) if html else None,
        writable_file("--plot", plot, (".png", ".svg")) if plot else None,
    )


OutputOpts = Annotated[Output, Group(_output)]
KibanaUrlOpt = Annotated[
    str | None,
    typer.Option(envvar="BURSTLINE_KIBANA_URL", help="Kibana's address.", metavar="URL"),
]


def show_result(result: "Result", output: Output) -> None:
    """Print the result with its notes, and write the files that were asked for."""
    from burstline.report import summary
    from burstline.report.render import markdown as text

    def table() -> None:
        from burstline.report.render.table import print_result

        print_result(result)

    try:
        print_as(
            output.format,
            table=table,
            markdown=lambda: text.result_markdown(result),
            json=lambda: json_text(result.to_dict()),
            csv=lambda: text.result_csv(result),
            answer=None if result.bursts else summary.answer(result),
            notes=summary.cautions(result),
        )
    finally:  # A reader such as `head` may close the pipe early.
        if output.html or output.plot:
            from burstline.report.views.detect import result_html, result_svg

            write_files(output, lambda: result_html(result), lambda: result_svg(result))


def print_as(
    output_format: Format,
    *,
    table: Callable[[], None],
    markdown: Callable[[], str],
    json: Callable[[], str],
    csv: Callable[[], str],
    answer: str | None = None,
    notes: Iterable[str] = (),
) -> None:
    """CSV has no room for the `answer` and the `notes`, so they go to standard error."""
    if output_format is Format.TABLE:
        table()
        return
    texts = {Format.MARKDOWN: markdown, Format.JSON: json, Format.CSV: csv}
    print_data(texts[output_format]())
    if output_format is Format.CSV:
        for line in filter(None, (answer, *(f"Note: {note}" for note in notes))):
            warn(line)


def write_files(output: Output, html: Callable[[], str], svg: Callable[[], str]) -> None:
    """Make and write whichever of the page and the plot were asked for."""
    if output.html:
        output.html.write_text(html(), encoding="utf-8")
        warn(f"Wrote {output.html}")
    if output.plot:
        from burstline.report.render.svg import write_plot

        write_plot(svg(), output.plot)
        warn(f"Wrote {output.plot}")
