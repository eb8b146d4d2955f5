"""Where a report goes: standard output in one format, and any files."""

import io
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import typer

from burstline.cli.console import warn
from burstline.domain.charting import USUAL_FIGURE, FigureOptions
from burstline.report.document import Report
from burstline.report.formats import Format, rendered
from burstline.report.formats.csv import series_file
from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.json import Json, to_json
from burstline_indexer.core.options import option


def file_option(default: Path | None, help_text: str, *endings: str) -> Any:
    """A file to write. One that could not be written is refused before any work is done."""

    def writable(given: str) -> Path:
        path = expanded(given)
        if endings and path.suffix.lower() not in endings:
            hint = f"Give a file name that ends in {' or '.join(endings)}."
            raise UsageError(f"It cannot write {path}.", hint=hint)
        if path.is_dir():
            raise UsageError(f"It names a folder, {path}.", hint="Give a file name.")
        folder = path.resolve().parent if path.is_symlink() and not path.exists() else path.parent
        if not folder.is_dir():
            raise UsageError(f"There is no folder {folder}.", hint="Make it, or name another.")
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise UsageError(f"{path} cannot be written.", hint="Name another place.")
        return path

    return option(default, help_text, "FILE", parse=writable)


@dataclass(frozen=True)
class Printing:
    format: Format = option(Format("table"), "How to print the result.")


def plot_option(help_text: str) -> Any:
    return file_option(None, f"{help_text}, as .png, .svg or .pdf.", ".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Output(FigureOptions, Printing):
    html: Path | None = file_option(
        None, "Also write the result as one HTML page.", ".html", ".htm"
    )
    plot: Path | None = plot_option("Also write the chart")


@dataclass(frozen=True)
class CurveOutput(Output):
    series: Path | None = file_option(
        None, "Also write the chart's numbers as .csv, a row for each bucket.", ".csv"
    )


def emit(report: Report, output: Printing) -> None:
    try:
        if output.format != "table" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # It is for a file or a program.
        print(rendered(report, output.format))
        left_out = _left_out_of_csv(report) if output.format == "csv" else []
        for line in (*left_out, *report.warnings):
            warn(line)
    finally:  # A reader such as `head` may close the pipe early.
        if isinstance(output, CurveOutput):
            write_file(report, output.series)
        if isinstance(output, Output):
            write_file(report, output.html, output)
            write_file(report, output.plot, output)


def write_file(report: Report, path: Path | None, figure: FigureOptions = USUAL_FIGURE) -> None:
    """A page, a picture or the series, as the file's ending says."""
    if path is None:
        return
    from burstline.report.drawing.files import file_bytes

    if (ending := path.suffix.lower()) == ".csv":
        path.write_bytes(series_file(report))
    else:
        path.write_bytes(file_bytes(report, ending, figure))
    warn(f"Wrote {path}")


def write_json_lines(path: Path, rows: Iterable[Json]) -> None:
    """If the rows fail halfway, an existing file stays as it was."""
    lines = (to_json(row) + b"\n" for row in rows)
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            stream.writelines(lines)
        return
    path = path.resolve()  # Nor must a link.
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.writelines(lines)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def finish(complete: bool) -> NoReturn:
    raise typer.Exit(Exit.DONE if complete else Exit.INCOMPLETE)


def _left_out_of_csv(report: Report) -> list[str]:
    notes = report.notes if report.record_notes is None else report.record_notes
    answer = [report.answer] if report.answer and not any(report.records()) else []
    return [*answer, *(f"Note: {note}" for note in notes)]
