"""The commands that read all of an index, with no query."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from burstline.backends.location import Location
from burstline.cli.flags import Subset, picked
from burstline.cli.output import (
    Output,
    Printing,
    emit,
    finish,
    plot_option,
    write_file,
)
from burstline.domain.commands import (
    DiscoverOptions,
    EvaluateOptions,
    KeywordOptions,
    Saving,
    TermOptions,
)
from burstline.domain.options import ExplainOptions, ModelOptions, Scope
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json


def discover(
    scope: Scope,
    options: DiscoverOptions,
    explain: ExplainOptions,
    output: Output,
    saving: Saving,
    location: Location,
) -> None:
    """List the stories that burst in an index, with no query."""
    from burstline.app import discover as app
    from burstline.report.views.discover import discover_report

    with location.open() as backend:
        discovery = app.discover(backend, scope, options, saving, explain)
    emit(discover_report(discovery), output)
    finish(discovery.complete)


def terms(scope: Scope, options: TermOptions, output: Output, location: Location) -> None:
    """List the words, phrases or field values with the strongest bursts."""
    from burstline.app import terms as app
    from burstline.report.views.terms import terms_report

    with location.open() as backend:
        found = app.terms(backend, scope, options)
    emit(terms_report(found), output)
    finish(found.complete)


def keywords(scope: Scope, options: KeywordOptions, output: Printing, location: Location) -> None:
    """Build a topic's query from labelled or example documents.

    With no --id or --file, each label gets a query. A field may have up to 10,000 labels.
    """
    from burstline.app import keywords as app
    from burstline.report.views.keywords import keywords_report

    with location.open() as backend:
        found = app.keywords(backend, scope, options)
    emit(keywords_report(found), output)
    finish(found.complete)


def evaluate(
    scope: Scope,
    options: EvaluateOptions,
    model: Annotated[Json, Subset(picked(ModelOptions, "alpha", "fetch"), "Model, for the events")],
    output: Output,
    location: Location,
    parameters_plot: Path | None = plot_option("Also draw the curve under other parameters"),
) -> None:
    """Measure the methods against labelled documents, dated events, or both.

    With --events, the labels are evaluated only if an option asks for them or for their charts.
    """
    from burstline.app import evaluate as app
    from burstline.report.views.evaluation import evaluation_report, parameters_picture

    if parameters_plot and parameters_plot == output.plot:
        raise UsageError("Both charts would go to one file.", hint="Give each its own name.")
    drawn = bool(output.plot or parameters_plot)
    with location.open() as backend:
        found = app.evaluate(backend, scope, options, ModelOptions(**model), with_figures=drawn)
    report = evaluation_report(found)
    try:
        emit(report, output)
    finally:
        if found.labels:
            second = replace(report, picture=parameters_picture(found.labels.figures))
            write_file(second, parameters_plot, replace(output, title=None))
    finish(found.complete)


COMMANDS = (discover, terms, keywords, evaluate)
