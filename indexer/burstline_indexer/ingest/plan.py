"""Decides how every input is to be read, before anything is written."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.columns import check_format, decide_order
from burstline_indexer.dates.languages import MonthEvidence, decide_languages
from burstline_indexer.ingest.survey import PlannedTable, Survey, survey_files, survey_table
from burstline_indexer.readers.archives import unpack
from burstline_indexer.readers.files import InputFile, find_files
from burstline_indexer.readers.formats import frame_table, table_of
from burstline_indexer.readers.frames import FrameColumns
from burstline_indexer.readers.logs.years import with_years
from burstline_indexer.readers.options import LoadOptions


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
        surveys = survey_files(files, options, skipped)
        if not surveys:
            raise UsageError(
                f"There are no articles to load. {' '.join(skipped[:3])}".strip(),
                hint="Give tables, JSON, logs, RIS or BibTeX files, or a folder of them.",
            )
        total_bytes = sum(file.size for file in files)
        parts = _with_shared_dates(surveys)
        tables = with_years([part.table for part in parts], options.year)
        parts = [replace(part, table=table) for part, table in zip(parts, tables, strict=True)]
        yield Plan(parts, skipped, total_bytes)


@contextmanager
def plan_rows(rows: Iterable[Mapping[str, Any]], options: LoadOptions) -> Iterator[Plan]:
    check_format(options.date_format)
    with table_of(rows) as table:
        yield Plan(_with_shared_dates([survey_table(table, options)]), [], None)


def plan_frame(frame: FrameColumns, options: LoadOptions) -> Plan:
    check_format(options.date_format)
    options = replace(options, time_field=options.time_field or frame.time_index)
    return Plan(_with_shared_dates([survey_table(frame_table(frame), options)]), [], frame.length)


def _with_shared_dates(surveys: list[Survey]) -> list[PlannedTable]:
    """Time columns of one name are judged together, as in a folder with one file a day."""
    proven: dict[str, set[str]] = defaultdict(set)
    all_months: dict[str, MonthEvidence] = defaultdict(dict)
    with_clock = set()
    for part, evidence, months in surveys:
        column = part.roles.time[0].casefold()
        all_months[column].update(months)
        proven[column].update(evidence.proofs if evidence else ())
        if not part.roles.dates.days_only:
            with_clock.add(column)
    parts = []
    for part, evidence, months in surveys:
        column = part.roles.time[0].casefold()
        dates = replace(part.roles.dates, days_only=column not in with_clock, may_guess=False)
        dates = replace(dates, languages=decide_languages(months, all_months[column], dates.format))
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
