"""Decides how every input is to be read, before anything is written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from burstline_indexer.date_columns import OrderEvidence, check_format, decide_order, weigh_order
from burstline_indexer.dates import day_month_year
from burstline_indexer.errors import UsageError
from burstline_indexer.layout import Layout, choose_layout
from burstline_indexer.options import LoadOptions
from burstline_indexer.readers import tables_in
from burstline_indexer.readers.files import InputFile, find_files
from burstline_indexer.rows import Row, Table, ignore_progress
from burstline_indexer.sample import NoArticlesError, take_sample
from burstline_indexer.time_choice import time_value


@dataclass(frozen=True)
class Part:
    table: Table
    layout: Layout


@dataclass(frozen=True)
class Plan:
    parts: list[Part]
    skipped: list[str]  # Each file or sheet that holds no articles, and why.
    total_bytes: int | None


@contextmanager
def plan_files(paths: Sequence[str | os.PathLike[str]], options: LoadOptions) -> Iterator[Plan]:
    """The plan can be followed until the block ends, when a copy of standard input goes."""
    check_format(options.date_format)
    with ExitStack() as cleanup:
        files, skipped = find_files([os.fspath(path) for path in paths], cleanup)
        _check_rejects_path(options.rejects, files)
        surveys = [survey for file in files for survey in _survey_file(file, options, skipped)]
        if not surveys:
            raise UsageError(
                f"There are no articles to load. {' '.join(skipped[:3])}".strip(),
                hint="Give CSV, TSV, JSON, JSON Lines or xlsx files, or a folder of them.",
            )
        total_bytes = sum(file.path.stat().st_size for file in files)
        yield Plan(_with_date_orders(surveys), skipped, total_bytes)


def plan_table(table: Table, options: LoadOptions) -> Plan:
    check_format(options.date_format)
    return Plan(_with_date_orders([_survey(table, options)]), [], None)


_Survey = tuple[Part, OrderEvidence | None]


def _survey_file(file: InputFile, options: LoadOptions, skipped: list[str]) -> list[_Survey]:
    surveys, errors = [], []
    for table in tables_in(file, options):
        try:
            surveys.append(_survey(table, options))
        except NoArticlesError as error:
            errors.append(error)
    # A sheet of notes, or a README or an empty day's export in a folder, is no mistake.
    may_skip = surveys or (
        file.is_from_folder
        and (file.path.suffix.lower() == ".txt" or all(error.is_empty for error in errors))
    )
    if errors and not may_skip:
        raise next((error for error in errors if not error.is_empty), errors[0])
    skipped += map(str, errors)
    return surveys


def _survey(table: Table, options: LoadOptions) -> _Survey:
    with closing(table.read(ignore_progress)) as rows:
        sample = take_sample(table.name, rows)
    layout = choose_layout(sample, options)
    if options.date_format or not any(
        day_month_year(time_value(fields, layout.time)) for fields in sample.rows
    ):
        return Part(table, layout), None
    with closing(table.read(ignore_progress)) as rows:
        values = (
            (row.line, time_value(row.fields, layout.time)) for row in rows if isinstance(row, Row)
        )
        return Part(table, layout), weigh_order(table.name, values)


def _with_date_orders(surveys: list[_Survey]) -> list[Part]:
    by_column: dict[str, dict[tuple[str, ...], OrderEvidence]] = {}
    for part, evidence in surveys:
        if evidence:
            kinds = by_column.setdefault(part.layout.time[0].casefold(), {})
            kinds[tuple(evidence.proofs)] = evidence
    parts = []
    for part, evidence in surveys:
        dates = part.layout.dates
        if evidence:
            related = by_column[part.layout.time[0].casefold()].values()
            dates = replace(dates, format=decide_order(evidence, related))
        parts.append(Part(part.table, replace(part.layout, dates=replace(dates, may_guess=False))))
    return parts


def _check_rejects_path(rejects: Path | None, files: Sequence[InputFile]) -> None:
    if rejects is None:
        return
    if rejects.is_dir() or not rejects.parent.is_dir():
        raise UsageError(
            f"--rejects {rejects} cannot be written.", hint="Name a file in a folder that exists."
        )
    if rejects.exists() and any(rejects.samefile(file.path) for file in files):
        raise UsageError(
            f"--rejects {rejects} would overwrite an input.", hint="Name another file."
        )
