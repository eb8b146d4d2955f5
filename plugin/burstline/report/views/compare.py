"""The report of `compare`."""

from collections.abc import Sequence
from dataclasses import replace

from burstline.comparison.leads import STRONGEST_BURSTS
from burstline.comparison.records import ComparedTopic, Comparison, Lead, LeadVerdict
from burstline.domain.results import Burst, BurstKind
from burstline.domain.times import UNIT_S, duration_text
from burstline.report.document import Pairs, Picture, Report, Section, Table
from burstline.report.views import summary
from burstline.report.views.compare_chart import overlaid_chart, separate_chart
from burstline.report.views.detect import method_facts
from burstline.report.views.rows import RANKED_FIELDS, burst_card, burst_table, ranked_record
from burstline.report.views.series import series_records
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import TimeFormat, percent_text
from burstline_indexer.core.text import counted, shortened

_LEADS_TOLD, _MOST_UNLINKED, _MOST_DAYS = 2, 6, 730
_LEAD_GUIDE = (
    "A topic led if its burst clearly began first, and the second burst's hits match it too, "
    "more often than chance would give. Shared counts those hits. To lead is not to cause."
)
_VERDICTS = {
    LeadVerdict.LED: "led",
    LeadVerdict.TOGETHER: "too close to call",
    LeadVerdict.UNLINKED: "no link shown",
}


def compare_report(comparison: Comparison) -> Report:
    topics, first = comparison.topics, comparison.topics[0].result
    answer, documents = _answer(comparison), comparison.documents
    scope = summary.scope(first, f"{counted(documents, 'document')} in {first.index}")
    chart, sections, scales = None, [], []
    if any(topic.result.hits for topic in topics):
        apart = separate_chart(topics)
        chart = overlaid_chart(topics) if comparison.overlay else apart
        scales = [] if comparison.overlay else ["Each topic has its own scale."]
        numbered = f"{summary.heading(first)} are numbered within each topic, strongest first."
        caption = " ".join([*scales, numbered])
        sections += [Section(chart=chart, caption=caption, only="page")]
        sections += [Section(chart=apart, only="text")]
    sections.append(Section(page_title="Topics", table=_topic_table(topics, documents)))
    if comparison.leads:
        table = _lead_table(comparison.leads, summary.time_format(first))
        sections.append(Section("Who led whom", table=table))
    if any(topic.result.bursts for topic in topics):
        sections.append(_bursts(topics))
    guides = [summary.READING_GUIDE, *summary.evidence_guides(_all_bursts(topics)), _LEAD_GUIDE]
    subtitle = " ".join([scope, *scales, *summary.cautions(comparison.complete, ())])
    return Report(
        title=", ".join(shortened(topic.label, 40) for topic in topics),
        answer=answer,
        scope=scope,
        sections=[*sections, Section("How this was computed", guides, facts=_facts(topics))],
        notes=summary.cautions(comparison.complete, _notes(topics)),
        picture=Picture(chart, answer, subtitle),
        data=comparison.to_dict,
        records=lambda: [
            {"topic": topic.label, **ranked_record(row, topic.result.query)}
            for topic in topics
            for row in summary.significant(topic.result)
        ],
        fields=("topic", *RANKED_FIELDS),
        series=lambda: (row for it in topics for row in series_records(it.result, it.label)),
    )


def _all_bursts(topics: Sequence[ComparedTopic]) -> list[Burst]:
    return [burst for topic in topics for burst in topic.result.bursts]


def _quoted(label: str) -> str:
    return f"“{shortened(label, 40)}”"


def _answer(comparison: Comparison) -> str:
    topics = comparison.topics
    bursting = sum(bool(topic.result.bursts) for topic in topics)
    sought = summary.sought(topics[0].result)
    if not bursting:
        return f"None of the {len(topics)} topics has a significant {sought}."
    has = "has" if bursting == 1 else "have"
    if not summary.is_tested(topics[0].result):
        return f"{bursting} of {len(topics)} topics {has} untested candidates."
    found = " or ".join(summary.kinds_of(_all_bursts(topics)))
    sentences = [f"{bursting} of {len(topics)} topics {has} a {found}."]
    scores = {burst.id: burst.score for burst in _all_bursts(topics)}
    led = [lead for lead in comparison.leads if lead.verdict is LeadVerdict.LED]
    led.sort(key=lambda lead: -min(scores[lead.first_burst], scores[lead.second_burst]))
    times = summary.time_format(topics[0].result)
    for lead in led[:_LEADS_TOLD]:
        when = times.moment(lead.first_start).partition(",")[0]
        names = f"{_quoted(lead.first)} led {_quoted(lead.second)}"
        sentences.append(f"From {when}, {names} by {_lead_text(lead)}.")
    if len(led) > _LEADS_TOLD:
        sentences.append(f"There are {len(led)} leads in all.")
    rising = sum(BurstKind.BURST in summary.kinds_of(it.result.bursts) for it in topics)
    if rising > 1 and not led:
        sentences.append("Nothing shows that one led another.")
    return " ".join(sentences)


def _topic_table(topics: Sequence[ComparedTopic], documents: int) -> Table:
    rows = []
    for topic in topics:
        result = topic.result
        stories = [row for row in summary.significant(result) if not row.is_flare]
        best = [row.times.dates(row.burst.start, row.burst.end) for row in stories[:1]]
        share = percent_text(100 * result.hits / documents) if documents else ""
        cells = f"{result.hits:,}", share, f"{len(stories):,}", "".join(best)
        rows.append([shortened(topic.label, 40), *cells])
    numeric = ("Hits", "Share", summary.heading(topics[0].result))
    return Table(("Topic", *numeric, "Strongest"), rows, frozenset(numeric))


def _lead_text(lead: Lead) -> str:
    days = lead.lead_s / UNIT_S["day"]
    if 2 <= days < _MOST_DAYS:
        return counted(round(days), "day")
    return duration_text(lead.lead_s) if lead.lead_s else "0"


def _lead_table(leads: Sequence[Lead], times: TimeFormat) -> Table:
    """Linked bursts first. Among many topics most pairs have no link, so the nearest stand in."""
    linked = [lead for lead in leads if lead.verdict is not LeadVerdict.UNLINKED]
    others = sorted((lead for lead in leads if lead not in linked), key=lambda lead: lead.lead_s)
    more = len(others[_MOST_UNLINKED:])
    footnotes = [f"JSON has {counted(more, 'more pair')} with no link shown."] * bool(more)
    rows = [
        [
            shortened(lead.first, 24),
            times.stamp(lead.first_start),
            shortened(lead.second, 24),
            _lead_text(lead),
            f"{lead.shared_hits:,} of {lead.checked_hits:,}",
            _VERDICTS[lead.verdict],
        ]
        for lead in (*linked, *others[:_MOST_UNLINKED])
    ]
    headers = ("First", "Began", "Second", "Later by", "Shared", "Verdict")
    return Table(headers, rows, frozenset(("Later by", "Shared")), footnotes=footnotes)


def _listed(topic: ComparedTopic) -> list[NumberedBurst[Burst]]:
    """Its strongest bursts, with their flares."""
    rows = summary.significant(topic.result)
    labels = [row.label for row in rows]
    beyond = str(STRONGEST_BURSTS + 1)
    return rows[: labels.index(beyond)] if beyond in labels else rows


def _bursts(topics: Sequence[ComparedTopic]) -> Section:
    named = [(shortened(topic.label, 120), row) for topic in topics for row in _listed(topic)]
    table = burst_table([row for _, row in named])
    return Section(
        summary.heading(topics[0].result),
        table=table.with_column("Topic", (name for name, _ in named), at=1),
        cards=[replace(burst_card(row), subject=name) for name, row in named],
    )


def _notes(topics: Sequence[ComparedTopic]) -> list[str]:
    """What holds for all topics is said once."""
    notes = [n for n in topics[0].result.notes if all(n in it.result.notes for it in topics)]
    own = [
        f"{_quoted(topic.label)}: {note}"
        for topic in topics
        for note in topic.result.notes
        if note not in notes
    ]
    if any(len(_listed(topic)) < len(topic.result.bursts) for topic in topics):
        own.append(
            f"Only each topic's {STRONGEST_BURSTS} strongest bursts are listed and compared. "
            "CSV and JSON list all."
        )
    return notes + own


def _facts(topics: Sequence[ComparedTopic]) -> Pairs:
    """A default may come out differently for each topic, so only the common ones stand alone."""
    facts = [method_facts(topic.result) for topic in topics]
    common = [fact for fact in facts[0] if all(fact in others for others in facts)]
    own = [
        (shortened(topic.label, 40), " ".join(_fact_text(it) for it in pairs if it not in common))
        for topic, pairs in zip(topics, facts, strict=True)
    ]
    return [*own, *common]


def _fact_text(fact: tuple[str, str]) -> str:
    name, text = fact
    return f"{name}." if ":" in name else f"{name}: {text.removesuffix('.')}."
