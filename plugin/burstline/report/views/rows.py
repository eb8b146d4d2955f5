"""A burst as a row of a table, as a card and as a CSV record."""

from collections.abc import Iterable, Sequence

from burstline.domain.results import Burst, Status
from burstline.domain.times import duration_text
from burstline.report.document import Card, Table
from burstline.report.views.evidence import citation
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import TimeFormat, figure, lift_text, p_text
from burstline_indexer.core.text import shortened

MEASURES = ("Hits", "Expected", "Lift", "Score", "p")
BURST_FIELDS = (
    *("start", "end", "peak", "status", "hits", "expected", "lift", "score", "p_value", "level"),
    "min_relevance",
    *("terms", "headline", "id", "parent", "missing_words"),
)
RANKED_FIELDS = ("rank", "query", *BURST_FIELDS)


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
    return Table(("#", "Start", "End", *MEASURES), cells, frozenset(MEASURES), caption, footnotes)


def burst_card(row: NumberedBurst[Burst]) -> Card:
    burst, times, significant = row.burst, row.times, row.significant
    seconds = times.needs_seconds(burst.start, burst.end)
    length_s = burst.end.timestamp() - burst.start.timestamp()
    tags = {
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
        ("Peak", times.moment(burst.peak, seconds=seconds)),
        ("Score", figure(burst.score)),
        ("p-value", p_text(burst.p_value)),
    ]
    return Card(
        key=burst.id,
        label=row.label,
        heading=times.period(burst.start, burst.end),
        lead=shortened(burst.headline, 200),
        caveat=burst.caveat,
        lift=lift_text(burst.lift),
        tags=[tag for tag, holds in tags.items() if holds],
        measures=figures,
        documents=[citation(it, times.moment(it.time, seconds=seconds)) for it in burst.documents],
        terms=burst.terms,
        is_flare=row.is_flare,
        significant=significant,
    )


def burst_record(burst: Burst, times: TimeFormat) -> dict[str, object]:
    """The CSV cells under BURST_FIELDS."""
    record = {name: getattr(burst, name) for name in BURST_FIELDS}
    moments = {name: times.iso(record[name]) for name in ("start", "end", "peak")}
    return (
        record
        | moments
        | {name: ", ".join(getattr(burst, name)) for name in ("terms", "missing_words")}
    )


def ranked_record(row: NumberedBurst[Burst], query: str) -> dict[str, object]:
    return {"rank": row.label, "query": query, **burst_record(row.burst, row.times)}
