"""`burstline evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from burstline.cli.keywords import (
    LabelFieldOpt,
    LabelsOpt,
    MaxDocumentsOpt,
    MinDocumentsOpt,
    for_words,
    topic_option,
)
from burstline.cli.output import Output, OutputOpts, writable_file, write_files
from burstline.cli.shared import LocationOpts, SearchOpts
from burstline.domain.options import Fetch, ModelOptions
from burstline_indexer.core.errors import Exit, UsageError


def _event_option(flag: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=help_text, metavar=metavar, rich_help_panel="Events")


def evaluate(
    *,
    search: SearchOpts,
    label_field: LabelFieldOpt = None,
    labels: LabelsOpt = None,
    min_documents: MinDocumentsOpt = 10,
    max_documents: MaxDocumentsOpt = None,
    labels_to: Annotated[
        str | None, topic_option("--labels-to", "Like --to, but not for the events.", "WHEN")
    ] = None,
    figure_label: Annotated[
        str | None,
        topic_option("--figure-label", "In the charts. Default: a typical one.", "LABEL"),
    ] = None,
    event_files: Annotated[
        list[Path] | None,
        _event_option("--events", "Dated events and neutral words, as JSON. Repeatable.", "FILE"),
    ] = None,
    alpha: Annotated[float, _event_option("--alpha", "Largest p-value reported.")] = 0.05,
    fetch: Annotated[Fetch, _event_option("--fetch", "As for detect.")] = Fetch.AUTO,
    output: OutputOpts,
    parameters_plot: Annotated[
        Path | None,
        typer.Option(
            help="Also write the chart of parameters, as .png or .svg.",
            metavar="FILE",
            rich_help_panel="Output",
        ),
    ] = None,
    location: LocationOpts,
) -> None:
    """Measure the methods against labelled documents, dated events, or both.

    With --events, the labels are evaluated only if an option asks for them or for their charts.
    """
    from burstline.detection.stream import open_stream
    from burstline.engines import open_engine
    from burstline.evaluation.against_events import evaluate_events
    from burstline.evaluation.against_labels import LabelChoice, evaluate_labels
    from burstline.evaluation.events import read_events
    from burstline.evaluation.records import Evaluation
    from burstline.report.views import evaluation as report

    if parameters_plot:
        parameters_plot = writable_file("--parameters-plot", parameters_plot, (".png", ".svg"))
        if parameters_plot == output.plot:
            raise UsageError("Both charts would go to one file.", hint="Give each its own name.")
    options = ModelOptions(alpha=alpha, fetch=fetch)
    lists = [(path.name, read_events(path)) for path in event_files or ()]
    choice = LabelChoice(
        field=label_field,
        labels=tuple(labels or ()),
        least_documents=min_documents,
        most_documents=max_documents,
        shown=figure_label,
    )
    asks_for_labels = choice != LabelChoice() or labels_to or output.plot or parameters_plot
    search = for_words(search)
    by_label, by_events, streams = None, [], []
    with location.open() as backend:
        engine = open_engine(backend)
        if asks_for_labels or not lists:
            with open_stream(engine, replace(search, end=labels_to or search.end)) as stream:
                by_label = evaluate_labels(stream, choice)
                streams.append(stream)
        if lists:
            with open_stream(engine, search) as stream:
                by_events = [evaluate_events(stream, *named, options) for named in lists]
                streams.append(stream)
    complete = all(stream.snapshot.layout.complete for stream in streams)
    notes = list(dict.fromkeys(note for stream in streams for note in stream.notes))
    found = Evaluation(search.index, complete, notes, by_label, by_events)
    try:
        report.print_evaluation(found, output.format)
    finally:
        write_files(
            output, lambda: report.evaluation_html(found), lambda: report.methods_svg(found)
        )
        write_files(Output(plot=parameters_plot), str, lambda: report.parameters_svg(found))
    raise typer.Exit(Exit.DONE if complete else Exit.INCOMPLETE)
