"""Looks at the first rows of each input, to choose its columns or to skip it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from burstline_indexer.columns.known import known_roles
from burstline_indexer.columns.roles import ColumnRoles, choose_roles
from burstline_indexer.columns.sample import (
    NoArticlesError,
    NoRowsError,
    Sample,
    UnreadableRowsError,
    take_sample,
)
from burstline_indexer.columns.time import time_value
from burstline_indexer.core.errors import UsageError
from burstline_indexer.dates.columns import OrderEvidence, has_clock, order_evidence
from burstline_indexer.dates.languages import MonthEvidence, has_foreign_month, month_evidence
from burstline_indexer.dates.values import day_month_year
from burstline_indexer.ingest import side_files
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.formats import tables_in
from burstline_indexer.readers.json_layout import NoSuchListError
from burstline_indexer.readers.json_stream import BrokenJsonError
from burstline_indexer.readers.json_tables import is_script_of_data
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import InputTable, Row, ignore_progress
from burstline_indexer.text import column_names

_KINDS_COMPARED = 50


@dataclass(frozen=True)
class PlannedTable:
    table: InputTable
    roles: ColumnRoles


Survey = tuple[PlannedTable, OrderEvidence | None, MonthEvidence]


@dataclass(frozen=True)
class _Trial:
    """How a table fared by itself. The other files of its folder may overrule that."""

    outcome: Survey | UsageError
    table: InputTable | None = None
    columns: frozenset[str] = frozenset()
    suspicion: str | None = None  # Why it may hold no records.
    possible_texts: frozenset[str] | None = None  # See `side_files.possible_texts`.


def survey_files(
    files: Sequence[InputFile], options: LoadOptions, skipped: list[str]
) -> list[Survey]:
    """Adds to `skipped` a message for each file or sheet that holds no articles."""
    trials = [(file, _trials(file, options)) for file in files]
    # The columns of the files that plainly hold records, commonest first.
    usual = Counter(
        replace(trial.outcome[0].roles, sampled=None)
        for _, own in trials
        for trial in own
        if isinstance(trial.outcome, tuple) and not trial.suspicion
    )
    known = frozenset().union(
        *(trial.columns for _, own in trials for trial in own if _has_body(trial))
    )
    kinds = [roles for roles, _ in usual.most_common(_KINDS_COMPARED)]
    surveys = []
    for file, own in trials:
        outcomes = [_beside_others(file, trial, kinds, known, options) for trial in own]
        loaded = [each for each in outcomes if isinstance(each, tuple)]
        errors = [each for each in outcomes if isinstance(each, UsageError)]
        # A sheet of notes, or a README or an empty day's export in a folder, is skipped.
        faults = [error for error in errors if not isinstance(error, NoRowsError | _SideFileError)]
        for error in faults:
            if not isinstance(error, NoArticlesError):
                raise error
        may_skip = file.is_from_folder and (file.suffix == ".txt" or file.is_log or not faults)
        may_skip = may_skip or all(isinstance(error, _SideFileError) for error in errors)
        if errors and not loaded and not may_skip:
            raise (faults or errors)[0]
        skipped += map(str, errors)
        surveys += loaded
    return surveys


def survey_table(table: InputTable, options: LoadOptions) -> Survey:
    return _survey(table, _sample_of(table), options)


class _SideFileError(NoArticlesError):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(
            f"{name} is not taken for records, {reason}. To load it, name it on its own.", hint=""
        )


def _trials(file: InputFile, options: LoadOptions) -> list[_Trial]:
    if file.is_from_folder and file.suffix == ".js" and not is_script_of_data(file):
        return [_Trial(NoRowsError(f"{file.name} is not named like a data file.", hint=""))]
    by_name = side_files.BY_NAME if side_files.has_side_name(file) else None
    try:
        tables = tables_in(file, options)
    except NoSuchListError as error:
        return [_Trial(error, suspicion=by_name)]
    except BrokenJsonError as error:
        return [_Trial(error, suspicion=by_name if file.suffix == ".js" else None)]
    trials = []
    for table in tables:
        try:
            sample = _sample_of(table)
        except NoRowsError as error:
            trials.append(_Trial(error))
        except UnreadableRowsError as error:
            trials.append(_Trial(error, suspicion=by_name))
        else:
            outcome: Survey | UsageError
            try:
                outcome = _survey(table, sample, options)
            except UsageError as error:
                # A traceback would keep the sample of every file in memory.
                outcome = error.with_traceback(None)
            trial = _Trial(outcome, table, frozenset(sample.columns))
            if file.is_from_folder:
                suspicion = side_files.suspicion_of(file, sample)
                texts = side_files.possible_texts(sample)
                trial = replace(trial, suspicion=suspicion, possible_texts=texts)
            elif by_name:  # A shell turns `export/*` into names.
                trial = replace(trial, suspicion=side_files.suspicion_of(file, sample))
            trials.append(trial)
    return trials


def _has_body(trial: _Trial) -> bool:
    return (
        isinstance(trial.outcome, tuple)
        and not trial.suspicion
        and any(map(column_names.is_body_name, trial.outcome[0].roles.body))
    )


def _beside_others(
    file: InputFile,
    trial: _Trial,
    kinds: list[ColumnRoles],
    known: frozenset[str],
    options: LoadOptions,
) -> Survey | UsageError:
    """`kinds` are the roles in the files of records, and `known` their columns."""
    if not kinds or (trial.table and trial.table.known):
        return trial.outcome
    has_no_text = trial.possible_texts is not None and trial.possible_texts <= known
    if trial.table and has_no_text and not (_has_body(trial) or side_files.has_side_name(file)):
        for roles in kinds:
            if side_files.lacks_only_text(trial.columns, roles, known):
                return _survey(trial.table, _sample_of(trial.table), options, roles)
    if not trial.suspicion or any(side_files.has_columns_of(trial.columns, each) for each in kinds):
        return trial.outcome
    return _SideFileError(trial.table.name if trial.table else file.name, trial.suspicion)


def _sample_of(table: InputTable) -> Sample:
    with closing(table.read(ignore_progress)) as rows:
        return take_sample(table.name, rows)


def _survey(
    table: InputTable, sample: Sample, options: LoadOptions, texts_as: ColumnRoles | None = None
) -> Survey:
    """Choose a table's column roles, and gather any evidence of its dates' order and language."""
    if table.known:
        roles = known_roles(sample, options, table.known)
    else:
        roles = choose_roles(sample, options, texts_as)
    times = [time_value(fields, roles.time) for fields in sample.rows]
    evidence, months = None, {}
    if not options.date_format and any(map(day_month_year, times)):
        evidence = order_evidence(table.name, _time_column(table, roles))
    if any(map(has_foreign_month, times)):
        months = month_evidence(table.name, _time_column(table, roles))
    # A busy log may start with a whole sample of midnights. In UTC, that changes nothing.
    if roles.dates.days_only and str(options.timezone) != "UTC":
        days_only = not has_clock((value for _, value in _time_column(table, roles)), roles.dates)
        roles = replace(roles, dates=replace(roles.dates, days_only=days_only))
    return PlannedTable(table, roles), evidence, months


def _time_column(table: InputTable, roles: ColumnRoles) -> Iterator[tuple[int, object]]:
    for row in table.read(ignore_progress):
        if isinstance(row, Row):
            yield row.line, time_value(row.fields, roles.time)
