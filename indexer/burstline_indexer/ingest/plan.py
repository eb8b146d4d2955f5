"""Decides how every input is to be read, before anything is written."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burstline_indexer.columns.roles import ColumnRoles, choose_roles
from burstline_indexer.columns.sample import NoArticlesError, NoRowsError, take_sample
from burstline_indexer.columns.time import time_value
from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.columns import (
    OrderEvidence,
    check_format,
    decide_order,
    has_clock,
    order_evidence,
)
from burstline_indexer.dates.values import day_month_year
from burstline_indexer.readers.archives import unpack
from burstline_indexer.readers.files import InputFile, find_files
from burstline_indexer.readers.formats import frame_table, table_of, tables_in
from burstline_indexer.readers.frames import FrameColumns
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import InputTable, Row, ignore_progress


@dataclass(frozen=True)
class PlannedTable:
    table: InputTable
    roles: ColumnRoles


@dataclass(frozen=True)
class Plan:
    parts: list[PlannedTable]
    skipped: list[str]  # Each file or sheet that holds no articles, and why.
    total_bytes: int | None  # For a frame, its rows.


@contextmanager
def plan_files(paths: Sequence[str | os.PathLike[str]], options: LoadOptions) -> Iterator[Plan]:
    """The plan is valid inside the `with` block, which holds any copy of standard input."""
    check_format(options.date_format)
    with ExitStack() as cleanup:
        files, skipped = find_files([os.fspath(path) for path in paths], cleanup)
        _check_rejects_path(options.rejects, files)
        files = unpack(files, skipped, cleanup)
        surveys = [survey for file in files for survey in _survey_file(file, options, skipped)]
        if not surveys:
            raise UsageError(
                f"There are no articles to load. {' '.join(skipped[:3])}".strip(),
                hint="Give CSV, TSV, JSON, JSON Lines or xlsx files, or a folder of them.",
            )
        total_bytes = sum(file.size for file in files)
        yield Plan(_with_shared_dates(surveys), skipped, total_bytes)


@contextmanager
def plan_rows(rows: Iterable[Mapping[str, Any]], options: LoadOptions) -> Iterator[Plan]:
    check_format(options.date_format)
    with table_of(rows) as table:
        yield Plan(_with_shared_dates([_survey(table, options)]), [], None)


def plan_frame(frame: FrameColumns, options: LoadOptions) -> Plan:
    check_format(options.date_format)
    options = replace(options, time_field=options.time_field or frame.time_index)
    return Plan(_with_shared_dates([_survey(frame_table(frame), options)]), [], frame.length)


_Survey = tuple[PlannedTable, OrderEvidence | None]


def _survey_file(file: InputFile, options: LoadOptions, skipped: list[str]) -> list[_Survey]:
    surveys, errors = [], []
    for table in tables_in(file, options):
        try:
            surveys.append(_survey(table, options))
        except NoArticlesError as error:
            errors.append(error)
    # A sheet of notes, or a README or an empty day's export in a folder, is skipped.
    with_rows = [error for error in errors if not isinstance(error, NoRowsError)]
    may_skip = file.is_from_folder and (file.suffix == ".txt" or not with_rows)
    if errors and not surveys and not may_skip:
        raise (with_rows or errors)[0]
    skipped += map(str, errors)
    return surveys


def _survey(table: InputTable, options: LoadOptions) -> _Survey:
    """Choose a table's column roles, and gather any evidence of its day and month order."""
    with closing(table.read(ignore_progress)) as rows:
        sample = take_sample(table.name, rows)
    roles = choose_roles(sample, options)
    evidence = None
    if not options.date_format and any(
        day_month_year(time_value(fields, roles.time)) for fields in sample.rows
    ):
        evidence = order_evidence(table.name, _time_column(table, roles))
    # A busy log may start with a whole sample of midnights. In UTC, that changes nothing.
    if roles.dates.days_only and str(options.timezone) != "UTC":
        days_only = not has_clock((value for _, value in _time_column(table, roles)), roles.dates)
        roles = replace(roles, dates=replace(roles.dates, days_only=days_only))
    return PlannedTable(table, roles), evidence


def _time_column(table: InputTable, roles: ColumnRoles) -> Iterator[tuple[int, object]]:
    for row in table.read(ignore_progress):
        if isinstance(row, Row):
            yield row.line, time_value(row.fields, roles.time)


def _with_shared_dates(surveys: list[_Survey]) -> list[PlannedTable]:
    """Time columns of one name are judged together, as in a folder with one file a day."""
    proven: dict[str, set[str]] = defaultdict(set)
    with_clock = set()
    for part, evidence in surveys:
        column = part.roles.time[0].casefold()
        proven[column].update(evidence.proofs if evidence else ())
        if not part.roles.dates.days_only:
            with_clock.add(column)
    parts = []
    for part, evidence in surveys:
        column = part.roles.time[0].casefold()
        dates = replace(part.roles.dates, days_only=column not in with_clock, may_guess=False)
        if evidence:
            dates = replace(dates, format=decide_order(evidence, proven[column]))
        parts.append(PlannedTable(part.table, replace(part.roles, dates=dates)))
    return parts


def _check_rejects_path(rejects: Path | None, files: Sequence[InputFile]) -> None:
    if rejects is None:
        return
    if rejects.is_dir() or not rejects.parent.is_dir():
        raise UsageError(
            f"`rejects` {rejects} cannot be written.", hint="Name a file in a folder that exists."
        )
    if rejects.exists() and any(rejects.samefile(file.path) for file in files):
        raise UsageError(
            f"`rejects` {rejects} would overwrite an input.", hint="Name another file."
        )
