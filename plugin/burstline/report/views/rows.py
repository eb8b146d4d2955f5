"""A burst as a row of a table, as a card and as a CSV record."""

from collections.abc import Iterable, Sequence

from burstline.domain.results import Burst, BurstKind, Cause, Pattern, Status, share_text
from burstline.domain.times import duration_text
from burstline.report.document import Card, CauseLine, PatternLine, Table
from burstline.report.views.evidence import citation, examples
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import TimeFormat, figure, lift_text, p_text
from burstline_indexer.core.text import counted, shortened

MEASURES = ("Hits", "Expected", "Lift", "Score", "p")
BURST_FIELDS = (
    *("start", "end", "peak", "status", "hits", "expected", "lift", "score", "p_value", "level"),
    "min_relevance",
    *("terms", "headline", "id", "parent", "missing_words"),
)
EXPLAINING_FIELDS = ("kind", "group", "causes", "patterns")  # They go last in any record.
RANKED_FIELDS = ("rank", "query", *BURST_FIELDS, *EXPLAINING_FIELDS)
_GROUP_CHARS, _TEMPLATE_CHARS = 40, 300


def measures(burst: Burst) -> list[str]:
    """The cells under MEASURES."""
    return [
        f"{burst.hits:,}{'*' if burst.min_relevance else ''}",
        figure(burst.expected),
        lift_text(burst.lift),
        figure(burst.score),
        p_text(burst.p_value),
    ]


def ends(burst: Burst, times: TimeFormat) -> list[str]:
    """The cells under Start and End."""
    seconds = times.needs_seconds(burst.start, burst.end)
    end = "ongoing" if burst.status is Status.ONGOING else times.stamp(burst.end, seconds=seconds)
    if burst.status is Status.WAS_ONGOING:
        end += " or later"
    return [times.stamp(burst.start, seconds=seconds), end]


def counting_note(bursts: Iterable[Burst]) -> list[str]:
    """Explains why a burst may show fewer hits than its period holds."""
    is_needed = any(burst.min_relevance for burst in bursts)
    return ["* Only strong hits are counted: those that match the query best."] * is_needed


def burst_table(rows: Sequence[NumberedBurst[Burst]], caption: str = "") -> Table:
    cells = [[row.label, *ends(row.burst, row.times), *measures(row.burst)] for row in rows]
    footnotes = counting_note(row.burst for row in rows)
    table = Table(("#", "Start", "End", *MEASURES), cells, frozenset(MEASURES), caption, footnotes)
    if any(row.burst.kind is BurstKind.DROP for row in rows):
        table = table.with_column("Kind", (str(row.burst.kind) for row in rows), at=1)
    if any(row.burst.group for row in rows):
        table = table.with_column("Group", group_names(row.burst for row in rows), at=1)
    return table


def group_names(bursts: Iterable[Burst]) -> list[str]:
    """Each one's group. The value alone will do where all are of one field."""
    groups = [burst.group for burst in bursts]
    is_one_field = len({group.field for group in groups if group}) == 1
    names = ((it.value if is_one_field else str(it)) if it else "" for it in groups)
    return [shortened(name, _GROUP_CHARS) for name in names]


def burst_card(row: NumberedBurst[Burst]) -> Card:
    burst, times, significant = row.burst, row.times, row.significant
    seconds = times.needs_seconds(burst.start, burst.end)
    length_s = burst.end.timestamp() - burst.start.timestamp()
    is_drop = burst.kind is BurstKind.DROP
    tags = {
        "drop": is_drop,
        "ongoing": significant and burst.status is Status.ONGOING,
        "flare": row.is_flare,
        "not significant": not significant,
    }
    figures = [
        (
            f"Hits of relevance ≥ {burst.min_relevance:.2g}" if burst.min_relevance else "Hits",
            f"{burst.hits:,}",
        ),
        ("Expected", figure(burst.expected)),
        *([("Length", duration_text(length_s))] if length_s else []),
        *([] if is_drop else [("Peak", times.moment(burst.peak, seconds=seconds))]),
        ("Score", figure(burst.score)),
        ("p-value", p_text(burst.p_value)),
    ]
    return Card(
        key=burst.id,
        label=row.label,
        heading=times.period(burst.start, burst.end),
        lead=shortened(burst.headline, 200),
        group=shortened(str(burst.group or ""), 120),
        caveat=burst.caveat,
        lift=lift_text(burst.lift),
        tags=[tag for tag, holds in tags.items() if holds],
        measures=figures,
        documents=[citation(it, times.moment(it.time, seconds=seconds)) for it in examples(burst)],
        causes=[_cause_line(burst, cause) for cause in burst.causes],
        patterns=_pattern_lines(burst),
        terms=() if burst.patterns else burst.terms,
        is_flare=row.is_flare,
        is_drop=is_drop,
        significant=significant,
    )


def _cause_line(burst: Burst, cause: Cause) -> CauseLine:
    return CauseLine(
        text=burst.cause_text(cause, together=True),
        value=str(cause.leading),
        together=list(map(str, cause.together)),
        size=f"{cause.hits:,} of {counted(burst.hits, 'hit')}",
        share=cause.share,
        usual=f"usually {share_text(cause.usual_share)}",
        usual_share=cause.usual_share,
    )


def _pattern_lines(burst: Burst) -> list[PatternLine]:
    def remark(pattern: Pattern) -> str:
        is_drop = burst.kind is BurstKind.DROP
        return f"usually {figure(pattern.expected)}" if is_drop else "new" * pattern.new

    return [
        PatternLine(f"{it.hits:,}", shortened(it.template, _TEMPLATE_CHARS), remark(it))
        for it in burst.patterns
    ]


def burst_record(burst: Burst, times: TimeFormat) -> dict[str, object]:
    """The CSV cells under BURST_FIELDS and EXPLAINING_FIELDS."""
    record = {name: getattr(burst, name) for name in BURST_FIELDS}
    moments = {name: times.iso(record[name]) for name in ("start", "end", "peak")}
    lists = {name: ", ".join(getattr(burst, name)) for name in ("terms", "missing_words")}
    explaining = {
        "kind": str(burst.kind),
        "group": str(burst.group or ""),
        "causes": "; ".join(burst.cause_text(it, together=True) for it in burst.causes),
        "patterns": "; ".join(map(str, _pattern_lines(burst))),
    }
    return record | moments | lists | explaining


def ranked_record(row: NumberedBurst[Burst], query: str) -> dict[str, object]:
    return {"rank": row.label, "query": query, **burst_record(row.burst, row.times)}
