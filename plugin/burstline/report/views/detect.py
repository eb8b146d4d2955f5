"""One result as a page to mail, or as a picture."""

import math

from burstline.domain.options import Baseline, Copies, Fetch, Match, Method, Relevance, Syntax
from burstline.domain.results import Result
from burstline.report import summary
from burstline.report.charts import result_chart
from burstline.report.document import READING_GUIDE, Pairs, Report, Section, burst_card, page_html
from burstline.report.render.svg import standalone_svg

_METHODS = {
    Method.CORRECTED: "Kleinberg's burst model, in which a weak match counts as an older one.",
    Method.KLEINBERG: "Kleinberg's burst model, in which every match counts the same.",
    Method.WEIGHTED: "Kleinberg's burst model, with each match weighted by its relevance.",
}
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
ACTIVATION_GUIDE = (
    "Activation is how far the topic runs above normal, with its highest point at 100."
)


def result_html(result: Result) -> str:
    times = summary.time_format(result)
    significant = bool(result.bursts)
    cards = [burst_card(row, times, significant=significant) for row in summary.shown(result)]
    sections = []
    if chart := result_chart(result):
        sections.append(Section(chart=chart, caption=_caption(result)))
    if cards:
        title = "Bursts, strongest first" if len(cards) > 1 else "The burst"
        sections.append(Section(title if significant else "The strongest period", cards=cards))
    guide = [READING_GUIDE] if cards else []
    sections.append(Section("How this was computed", guide, facts=method_facts(result)))
    return page_html(
        Report(
            title=f"Bursts of {summary.subject(result)}",
            answer=summary.answer(result),
            scope=summary.scope(result),
            notes=summary.cautions(result),
            sections=sections,
        )
    )


def result_svg(result: Result) -> str:
    warning = "" if result.complete else f" {summary.INCOMPLETE}"
    subtitle = summary.scope(result) + warning
    return standalone_svg(result_chart(result), summary.answer(result), subtitle)


def method_facts(result: Result) -> Pairs:
    used = result.parameters
    delta = "infinite" if used.delta == math.inf else f"{used.delta:.3g} per day"
    test = f"Reported if p is at most {used.alpha:g}." if summary.is_tested(result) else "None."
    return [
        ("Query", _query_fact(result)),
        (f"Method: {used.method}", _METHODS[used.method]),
        (f"Baseline: {used.baseline}", _BASELINES[used.baseline]),
        (f"Relevance: {used.relevance}", _RELEVANCES[used.relevance]),
        (f"Copies: {used.copies}", _COPIES[used.copies]),
        (f"Fetch: {used.fetch}", _FETCHES[used.fetch]),
        ("Parameters", f"beta {used.beta:g}, gamma {used.gamma:g}, delta {delta}"),
        ("Significance test", test),
    ]


def _query_fact(result: Result) -> str:
    if not result.query.strip():
        return "None: every document is a hit."
    if result.syntax is not Syntax.PLAIN:
        return f"{result.query} ({result.syntax} syntax)"
    words = "all of the words" if result.match is Match.ALL else "any of the words"
    fields = f", in {', '.join(result.text_fields)}" if result.text_fields else ""
    return f"{result.query} ({words}{fields})"


def _caption(result: Result) -> str:
    if any(burst.min_relevance for burst in result.bursts):
        return f"{ACTIVATION_GUIDE} Bursts are orange. Bars include weak hits."
    if result.bursts:
        return f"{ACTIVATION_GUIDE} Bursts are orange and numbered."
    return f"{ACTIVATION_GUIDE} Chance makes peaks too: none of these passed the test."
