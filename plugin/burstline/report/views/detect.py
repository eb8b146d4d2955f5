"""The report of `detect`."""

import math
from datetime import UTC, datetime

from burstline.domain.options import Baseline, Copies, Fetch, Match, Relevance, Syntax
from burstline.domain.results import Groups, Result
from burstline.query.parse import Query
from burstline.query.writing import written
from burstline.report.document import Pairs, Picture, Report, Section
from burstline.report.views import summary
from burstline.report.views.answer import detect_answer
from burstline.report.views.curves import (
    activation_guide,
    as_analysed,
    colour_guide,
    over_buckets,
    result_panels,
)
from burstline.report.views.group_lanes import with_group_lanes
from burstline.report.views.rows import RANKED_FIELDS, burst_card, burst_table, ranked_record
from burstline.report.views.series import series_records
from burstline.report.views.summary import READING_GUIDE
from burstline_indexer.core.text import counted

_BASELINES = {
    Baseline.VOLUME: "The topic keeps a steady share of all documents.",
    Baseline.RHYTHM: "The topic follows its usual hours of the day and days of the week.",
    Baseline.UNIFORM: "The topic arrives at a steady rate around the clock.",
}
_RELEVANCES = {
    Relevance.BM25: "The search engine's score, as a share of the best match's.",
    Relevance.COSINE: "The cosine between the tf-idf vectors of query and document.",
}
_COPIES = {Copies.ONCE: "Near copies of a document count once.", Copies.ALL: "Every hit counts."}
_FETCHES = {Fetch.HITS: "Every hit was read.", Fetch.BUCKETS: "The engine summed hits per bucket."}
_DROPS = "A drop has far fewer hits than that time of day and week usually has."
_SHARE_GUIDE = "The share is the hits divided by all documents of the same time."
_ALL_ARE_HITS = "With no query every document is a hit, so the share says nothing."


def detect_report(result: Result, now: datetime | None = None) -> Report:
    rows = summary.shown(result)
    answer, significant = detect_answer(result, rows, now or datetime.now(UTC)), bool(result.bursts)
    notes = summary.cautions(result.complete, result.notes)
    notes += [_ALL_ARE_HITS] * (result.shows_share and not result.query.strip())
    chart, sections = None, []
    if result.activation and (result.hits or rows):
        chart = over_buckets(result, result_panels(result))
        chart = with_group_lanes(chart, summary.significant(result))
        chart = as_analysed(chart, result)
        sections.append(Section(chart=chart, caption=_caption(result)))
    if rows:
        several = f"{summary.heading(result)}, strongest first"
        title = several if len(rows) > 1 else f"The {rows[0].burst.kind}"
        caption = "" if significant else "Strongest period (not significant):"
        title = title if significant else "The strongest period"
        table, cards = burst_table(rows, caption), list(map(burst_card, rows))
        sections.append(Section(page_title=title, table=table, cards=cards, headlines=3))
    guide = [READING_GUIDE, *summary.evidence_guides(result.bursts)] if rows else []
    return Report(
        title=f"{summary.heading(result)} of {summary.subject(result)}",
        answer=answer,
        scope=summary.hits_scope(result),
        sections=[*sections, Section("How this was computed", guide, facts=method_facts(result))],
        notes=notes,
        picture=Picture(chart, answer, summary.subtitle(result)),
        data=result.to_dict,
        # Bursts only: a program that reads the rows must not take a mere candidate for one.
        records=lambda: [ranked_record(row, result.query) for row in rows if significant],
        fields=RANKED_FIELDS,
        series=lambda: series_records(result, result.query.strip() or result.index),
    )


def method_facts(result: Result) -> Pairs:
    used = result.parameters
    delta = "infinite" if used.delta == math.inf else f"{used.delta:.3g} per day"
    return [
        ("Query", _query_fact(result)),
        *[(f"Direction: {used.direction}", _DROPS)] * used.direction.falls,
        *([_groups_fact(result.by)] if result.by else []),
        (f"Method: {used.method}", summary.METHODS[used.method]),
        (f"Baseline: {used.baseline}", _BASELINES[used.baseline]),
        (f"Relevance: {used.relevance}", _RELEVANCES[used.relevance]),
        (f"Copies: {used.copies}", _COPIES[used.copies]),
        (f"Fetch: {used.fetch}", _FETCHES[used.fetch]),
        ("Parameters", f"beta {used.beta:g}, gamma {used.gamma:g}, delta {delta}"),
        summary.significance_fact(used.alpha),
    ]


def _groups_fact(by: Groups) -> tuple[str, str]:
    values = counted(by.values, "value")
    return f"By: {by.field}", f"{values}, each tested alone. The p-values allow for all of them."


def _query_fact(result: Result) -> str:
    if not result.query.strip():
        return "None: every document is a hit."
    query = Query.of(result)
    if query.is_native:
        return f"{result.query} ({result.syntax} syntax)"
    reading = written(query.tree)
    if query.simplest_syntax is Syntax.PLAIN:
        how = ["all of the words" if result.match is Match.ALL else "any of the words"]
    else:
        how = [f"read as {reading}"] * (reading != result.query)
    how += [f"in {', '.join(result.text_fields)}"] * bool(result.text_fields and query.needs_text)
    return f"{result.query} ({', '.join(how)})" if how else result.query


def _caption(result: Result) -> str:
    guide = _SHARE_GUIDE if result.shows_share else activation_guide(result)
    if result.by:
        guide += f" Hits are those of all values of {result.by.field} together."
    elif not result.shows_share and any(burst.min_relevance for burst in result.bursts):
        return f"{guide} The last bars are the strong hits."
    if result.bursts:
        return f"{guide} {colour_guide(result.bursts)}"
    swings = "peaks" if result.parameters.direction.rises else "dips"
    return f"{guide} Chance makes {swings} too: none of these passed the test."
