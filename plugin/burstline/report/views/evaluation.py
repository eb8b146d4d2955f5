"""An evaluation as tables, and as the figures of the paper's two experiments."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from burstline.domain.json import plain
from burstline.domain.options import Method
from burstline.domain.results import Result
from burstline.domain.times import duration_text
from burstline.evaluation.records import (
    CLASSIC,
    CORRECTED_BM25,
    HISTOGRAM,
    SPIKE_RULE,
    Evaluation,
    EventEvaluation,
    Figures,
    LabelEvaluation,
)
from burstline.evaluation.rivals import SPIKE_HEIGHT, SPIKE_LEAST_HITS, SPIKE_LOOKBACK
from burstline.report.charts import Colour, Panel, Series
from burstline.report.document import Picture, Report, Section, Table
from burstline.report.views import summary
from burstline.report.views.curves import over_buckets
from burstline.report.views.sweep import setting_names
from burstline_indexer.core.text import counted

_EVENT_RULE = (
    "An event is found if the best burst starts within a day of it and ends within 14 days. "
    "Any burst of a neutral word is a false alarm."
)
_MEANINGS = {
    **summary.METHODS,
    CORRECTED_BM25: "The paper's settings, with the engine's score in place of the cosine.",
    CLASSIC: "Beta 2 and gamma 1 on wall time, with no test. The highest level ranks first.",
    HISTOGRAM: "Hits per day. Its tallest bar is its burst, so it always reports one.",
    SPIKE_RULE: f"A day with {SPIKE_LEAST_HITS} hits or more, and {SPIKE_HEIGHT} times the mean "
    f"of the last {SPIKE_LOOKBACK} days that have documents. The highest ratio ranks first.",
}
_CSV_FIELDS = (
    *("against", "method", "labels", "correlation", "busy_correlation"),
    *("events", "found", "neutral_words", "false_alarms"),
)


def evaluation_report(found: Evaluation) -> Report:
    labels, notes = found.labels, summary.cautions(found.complete, found.notes)
    sections = [*([_correlations(labels)] if labels else []), *map(_events, found.event_lists)]
    picture = None
    if labels:
        if labels.without_query:
            notes.append(f"Labels that no word sets apart were left out: {labels.without_query:,}.")
        picture, second = _methods_picture(labels), parameters_picture(labels.figures)
        sections += [
            Section("Experiment 1: two models", chart=picture.chart, caption=picture.subtitle),
            Section(
                "Experiment 2: one parameter at a time", chart=second.chart, caption=second.subtitle
            ),
            Section("Each label's correlation", table=_label_table(labels), only="page"),
        ]
    sections += map(_each_event, found.event_lists)
    used = dict.fromkeys(record["method"] for record in _records(found))
    sections.append(Section("The methods", facts=[(name, _MEANINGS[name]) for name in used]))
    return Report(
        title=f"Evaluation on {found.index}",
        answer=_answer(found),
        scope=f"Evaluated on {found.index}.",
        sections=sections,
        notes=notes,
        picture=picture,
        data=lambda: _whole(found),
        records=lambda: _records(found),
        fields=_CSV_FIELDS,
    )


def _answer(found: Evaluation) -> str:
    sentences = []
    if found.labels:
        means = found.labels.means()
        corrected, kleinberg = means[Method.CORRECTED][0], means[Method.KLEINBERG][0]
        sentences.append(
            f"Corrected activation correlates with labelled counts at "
            f"{corrected:z.2f}, and Kleinberg's at {kleinberg:z.2f}."
        )
    if lists := found.event_lists:
        ours = [each for listed in lists for each in listed.methods if each.method == "corrected"]
        events = counted(sum(listed.events for listed in lists), "event")
        words = counted(sum(listed.neutral_words for listed in lists), "neutral word")
        sentences.append(
            f"The corrected method finds {sum(each.found for each in ours):,} of {events}, with "
            f"{counted(sum(each.false_alarms for each in ours), 'false alarm')} in {words}."
        )
    return " ".join(sentences)


def _correlations(labels: LabelEvaluation) -> Section:
    result = labels.figures.kleinberg
    when = summary.time_format(result).during(result.start, result.end)
    headers = ("Method", f"All {len(result.activation)} buckets", f"The {labels.busy_buckets} busy")
    rows = [[name, *(f"{r:z.2f}" for r in means)] for name, means in labels.means().items()]
    guide = (
        f"The mean over {counted(len(labels.scores), 'label')} of the field “{labels.field}”, "
        f"{when}, with the "
        f"paper's settings. A bucket is {duration_text(result.bucket_s)}, and a busy one holds at "
        "least half the mean number of documents."
    )
    table = Table(headers, rows, frozenset(headers[1:]))
    return Section("Correlation with labelled counts", [guide], table=table)


def _events(listed: EventEvaluation) -> Section:
    headers = ("Method", f"Found of {listed.events}", f"False alarms of {listed.neutral_words}")
    rows = [[each.method, str(each.found), str(each.false_alarms)] for each in listed.methods]
    table = Table(headers, rows, frozenset(headers[1:]))
    return Section(f"Events of {listed.name}", [_EVENT_RULE], table=table)


def _each_event(listed: EventEvaluation) -> Section:
    rows = [
        [outcomes[0].query, *("found" if outcome.found else "–" for outcome in outcomes)]
        for outcomes in zip(*(each.outcomes for each in listed.methods), strict=True)
    ]
    headers = ("Query", *(each.method for each in listed.methods))
    return Section(f"Each event of {listed.name}", table=Table(headers, rows), only="page")


def _label_table(labels: LabelEvaluation) -> Table:
    methods = (Method.CORRECTED, Method.KLEINBERG, HISTOGRAM)
    rows = [
        [s.label, f"{s.documents:,}", *(f"{s.correlation[name]:z.2f}" for name in methods), s.query]
        for s in labels.scores
    ]
    return Table(
        ("Label", "Documents", *methods, "Query"), rows, frozenset({"Documents", *methods})
    )


def _whole(found: Evaluation) -> dict[str, Any]:
    by_label = None
    if labels := found.labels:
        figures, result = labels.figures, labels.figures.kleinberg
        by_label = {
            "field": labels.field,
            "from": result.start,
            "to": result.end,
            "bucket_s": result.bucket_s,
            "buckets": len(result.activation),
            "busy_buckets": labels.busy_buckets,
            "correlation": {name: round(means[0], 4) for name, means in labels.means().items()},
            "busy_correlation": {
                name: round(means[1], 4) for name, means in labels.means().items()
            },
            "labels": labels.scores,
            "without_query": labels.without_query,
            "figure_label": figures.label,
            "settings": [
                {"parameters": varied.parameters, "correlation": r}
                for varied, r in zip(figures.varied, figures.correlations, strict=True)
            ],
        }
    about = {"index": found.index, "complete": found.complete, "notes": found.notes}
    whole: dict[str, Any] = plain({**about, "labels": by_label, "events": found.event_lists}, UTC)
    return whole


def _records(found: Evaluation) -> list[dict[str, Any]]:
    rows: list[Sequence[object]] = []
    if labels := found.labels:
        rows += [
            (labels.field, name, len(labels.scores), *(round(r, 4) for r in means), "", "", "", "")
            for name, means in labels.means().items()
        ]
    rows += [
        (of.name, it.method, "", "", "", of.events, it.found, of.neutral_words, it.false_alarms)
        for of in found.event_lists
        for it in of.methods
    ]
    return [dict(zip(_CSV_FIELDS, row, strict=True)) for row in rows]


def _caption(figures: Figures) -> str:
    result = figures.kleinberg
    return (
        f"Query: {result.query}. {summary.hits_scope(result)} "
        "r is a curve's correlation with the labelled counts."
    )


def _labelled_panel(figures: Figures) -> Panel:
    per = duration_text(figures.kleinberg.bucket_s).removeprefix("1 ")
    series = Series("Labelled", figures.labelled, "bars", "green")
    return Panel(f"Labelled documents per {per}", [series], height_px=90)


def _curve(name: str, result: Result, r: float, colour: Colour, height_px: int) -> Panel:
    series = Series("Activation", [point.activation for point in result.activation], "area", colour)
    return Panel(f"{name} (r = {r:z.2f})", [series], height_px=height_px, top=100)


def _methods_picture(labels: LabelEvaluation) -> Picture:
    figures = labels.figures
    r = next(score.correlation for score in labels.scores if score.label == figures.label)
    panels = [
        _labelled_panel(figures),
        _curve("Corrected activation", figures.varied[0], r[Method.CORRECTED], "blue", 110),
        _curve("Kleinberg's activation", figures.kleinberg, r[Method.KLEINBERG], "grey", 110),
    ]
    title = f"Experiment 1: two models against the documents labelled “{figures.label}”"
    return Picture(over_buckets(figures.kleinberg, panels), title, _caption(figures))


def parameters_picture(figures: Figures) -> Picture:
    curves = zip(setting_names(figures.varied), figures.varied, figures.correlations, strict=True)
    panels = [_labelled_panel(figures), *(_curve(*curve, "blue", 64) for curve in curves)]
    title = f"Experiment 2: one parameter at a time, for “{figures.label}”"
    return Picture(over_buckets(figures.kleinberg, panels), title, _caption(figures))
