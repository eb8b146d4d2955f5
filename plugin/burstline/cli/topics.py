"""The commands that follow a query through time."""

from functools import partial
from pathlib import Path
from typing import Annotated

from burstline.backends.location import Location
from burstline.cli.flags import Subset, picked
from burstline.cli.output import (
    CurveOutput,
    Output,
    emit,
    file_option,
    finish,
    write_json_lines,
)
from burstline.domain.charting import CompareOptions, CurveOptions
from burstline.domain.commands import SWEPT_OPTIONS, Saving, topic_option
from burstline.domain.options import READ_OPTIONS, ExplainOptions, ModelOptions, Search
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import declared


def detect(
    search: Search,
    model: ModelOptions,
    explain: ExplainOptions,
    curve: CurveOptions,
    output: CurveOutput,
    saving: Saving,
    location: Location,
    topic: str | None = topic_option(None),
    hits_file: Path | None = file_option(
        None, "Also write each hit's id, time, score, relevance and state, as JSON Lines."
    ),
) -> None:
    """Find the periods in which QUERY was really active."""
    from burstline.app import detect as app
    from burstline.report.views.detect import detect_report

    take_hits = partial(write_json_lines, hits_file) if hits_file else None
    with location.open() as backend:
        if saving.save:
            result = app.detect_and_save(
                backend, search, model, saving.prefix, topic, take_hits, curve, explain
            )
        else:
            result = app.detect(backend, search, model, curve, explain, take_hits=take_hits)
    emit(detect_report(result), output)
    finish(result.complete)


def _search_without(*fields: str) -> Subset:
    return Subset([each for each in declared(Search) if each.field not in fields], "Documents")


def compare(
    options: CompareOptions,
    searched: Annotated[Json, _search_without("query", "by")],
    model: ModelOptions,
    explain: ExplainOptions,
    curve: CurveOptions,
    output: CurveOutput,
    location: Location,
) -> None:
    """Show several topics on one time axis, with their bursts and who led whom."""
    from burstline.app import compare as app
    from burstline.report.views.compare import compare_report

    with location.open() as backend:
        comparison = app.compare(backend, Search(**searched), options, model, curve, explain)
    emit(compare_report(comparison), output)
    finish(comparison.complete)


_VARIED = Subset(
    SWEPT_OPTIONS,
    "Values to compare (repeat an option, or separate values with commas)",
)
_FIXED = Subset(picked(ModelOptions, *READ_OPTIONS), "For every setting")


def sweep(
    searched: Annotated[Json, _search_without("by")],
    choices: Annotated[Json, _VARIED],
    fixed: Annotated[Json, _FIXED],
    explain: ExplainOptions,
    output: Output,
    location: Location,
) -> None:
    """Compare methods and parameter values side by side, from one read of the hits.

    Every combination of the values runs, up to 60. If no option has several values, the usual
    setting runs first. Then one thing changes at a time: the method, beta to 1.5, and gamma and
    delta to a tenth and ten times the usual.
    """
    from burstline.app import detect as app
    from burstline.report.views.sweep import sweep_report

    with location.open() as backend:
        results = app.sweep(backend, Search(**searched), ModelOptions(**fixed), choices, explain)
    emit(sweep_report(results), output)
    finish(results[0].complete)


COMMANDS = (detect, compare, sweep)
