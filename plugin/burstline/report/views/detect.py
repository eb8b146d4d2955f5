"""The report of `detect`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from burstline.domain.options import Baseline, Copies, Fetch, Match, Relevance, Syntax
from burstline.domain.results import RECENT, Burst, Result, Status, words_text
from burstline.query.parse import Query
from burstline.query.writing import written
from burstline.report.document import Pairs, Picture, Report, Section
from burstline.report.views import summary
from burstline.report.views.curves import (
    activation_guide,
    over_buckets,
    result_panels,
)
from burstline.report.views.rows import RANKED_FIELDS, burst_card, burst_table, ranked_record
from burstline.report.views.series import series_records
from burstline.report.views.summary import READING_GUIDE, NumberedBurst
from burstline.report.wording import figure, p_text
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
_SHARE_GUIDE = "The share is the hits divided by all documents of the same time."
_ALL_ARE_HITS = "With no query every document is a hit, so the share says nothing."
_FEWEST_HITS = 2  # One gap.


def detect_report(result: Result, now: datetime | None = None) -> Report:
    rows = summary.shown(result)
    answer, significant = _answer(result, rows, now or datetime.now(UTC)), bool(result.bursts)
    notes = summary.cautions(result.complete, result.notes)
    notes += [_ALL_ARE_HITS] * (result.shows_share and not result.query.strip())
    chart, sections = None, []
    if result.activation and result.hits:
        chart = over_buckets(result, result_panels(result))
        chart = replace(chart, analysed=(result.start, result.end))
        sections.append(Section(chart=chart, caption=_caption(result)))
    if rows:
        title = "Bursts, strongest first" if len(rows) > 1 else "The burst"
        caption = "" if significant else "Strongest period (not significant):"
        title = title if significant else "The strongest period"
        table, cards = burst_table(rows, caption), list(map(burst_card, rows))
        sections.append(Section(page_title=title, table=table, cards=cards, headlines=3))
    guide = [READING_GUIDE] if rows else []
    return Report(
        title=f"Bursts of {summary.subject(result)}",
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
        (f"Method: {used.method}", summary.METHODS[used.method]),
        (f"Baseline: {used.baseline}", _BASELINES[used.baseline]),
        (f"Relevance: {used.relevance}", _RELEVANCES[used.relevance]),
        (f"Copies: {used.copies}", _COPIES[used.copies]),
        (f"Fetch: {used.fetch}", _FETCHES[used.fetch]),
        ("Parameters", f"beta {used.beta:g}, gamma {used.gamma:g}, delta {delta}"),
        summary.significance_fact(used.alpha),
    ]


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
    if not result.shows_share and any(burst.min_relevance for burst in result.bursts):
        return f"{guide} The last bars are the strong hits."
    if result.bursts:
        return f"{guide} Bursts are orange and numbered."
    return f"{guide} Chance makes peaks too: none of these passed the test."


def _answer(result: Result, rows: Sequence[NumberedBurst[Burst]], now: datetime) -> str:
    """The answer to the question asked, in a sentence or two."""
    topic = summary.subject(result)
    if result.hits < _FEWEST_HITS:
        return f"Too little data to find a burst of {topic}: {counted(result.hits, 'hit')}."
    if not rows:
        return f"No burst of {topic}: no period stands out."
    best = rows[0].burst
    when = rows[0].times.during(best.start, best.end)
    if not result.bursts:
        return (
            f"No significant burst of {topic}. The strongest period, {when}, "
            f"could be chance ({_p_clause(best)})."
        )
    hits = counted(best.hits, "strong hit" if best.min_relevance else "hit")
    size = f"{hits} against {figure(best.expected)} expected"
    if best.status is Status.ONGOING and now - max(result.end, best.end) > RECENT:
        size += f", and was still going on {rows[0].times.moment(result.end)}"
    elif best.status is Status.ONGOING:
        size += ", and is still going"
    stories = [row.burst for row in rows if not row.is_flare]
    whole = sum(not burst.missing_words for burst in stories)
    kind = "burst" if summary.is_tested(result) else "untested candidate"
    if best.missing_words:
        lacks = words_text(best.missing_words)
        answer = f"No {kind} of {topic} as a whole. One without {lacks} ran {when}, with {size}."
    elif whole == 1:
        answer = f"One {kind} of {topic}: it ran {when}, with {size}."
    else:
        answer = f"{counted(whole, kind)} of {topic}. The strongest ran {when}, with {size}."
    if best.everything_rose:
        answer += " Everything rose at that time."
    if others := len(stories) - max(whole, 1):
        answer += f" Part of the query has {counted(others, f'other {kind}')}."
    return answer


def _p_clause(burst: Burst) -> str:
    text = p_text(burst.p_value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"
