"""`evaluate`: the methods measured against labelled documents and dated events."""

from dataclasses import replace
from pathlib import Path

from burstline.backends.base import Backend
from burstline.detection.opening import open_stream
from burstline.domain.commands import EvaluateOptions
from burstline.domain.options import ModelOptions, Scope
from burstline.evaluation.against_events import evaluate_events
from burstline.evaluation.against_labels import evaluate_labels
from burstline.evaluation.events import read_events
from burstline.evaluation.records import Evaluation


def evaluate(
    backend: Backend,
    scope: Scope,
    options: EvaluateOptions,
    model: ModelOptions,
    *,
    with_figures: bool = False,
) -> Evaluation:
    """Beside events, the labels are evaluated only if an option asks for them or their figures."""
    lists = [(path.name, read_events(path)) for path in map(Path, options.events)]
    by_label, by_events, streams = None, [], []
    if (
        options.names_labels
        or options.figure_label
        or options.labels_to
        or with_figures
        or not lists
    ):
        with open_stream(backend, replace(scope, end=options.labels_to or scope.end)) as stream:
            by_label = evaluate_labels(stream, options, backend.limits.most_labels)
            streams.append(stream)
    if lists:
        with open_stream(backend, scope) as stream:
            by_events = [evaluate_events(stream, *named, model) for named in lists]
            streams.append(stream)
    complete = all(stream.snapshot.layout.complete for stream in streams)
    notes = list(dict.fromkeys(note for stream in streams for note in stream.notes))
    return Evaluation(scope.index, complete, notes, by_label, by_events)
