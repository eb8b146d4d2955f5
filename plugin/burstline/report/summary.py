"""What a result says, in sentences and rows that every output shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from burstline.domain.options import filters_text
from burstline.domain.results import Burst, Result, Status
from burstline.report.render.csv import Table
from burstline.report.wording import TimeFormat, counted, figure, lift_text, p_text, shortened

FEWEST_HITS = 2  # One gap.
# For how long a result speaks of the present. It leaves a daily cron job room to be late.
RECENT = timedelta(days=2)
INCOMPLETE = "Incomplete: some documents could not be read, so bursts may be missing or wrong."
MEASURES = ("Hits", "Expected", "Lift", "Score", "p")

_AnyBurst = TypeVar("_AnyBurst", bound=Burst, covariant=True)


@dataclass(frozen=True)
class NumberedBurst(Generic[_AnyBurst]):
    """A burst and the number it goes by: 2, or 2a for a flare inside it."""

    label: str
    burst: _AnyBurst
    is_flare: bool = False


def time_format(result: Result) -> TimeFormat:
    return TimeFormat(result.zone, result.resolution)


def ranked(bursts: Sequence[_AnyBurst]) -> list[NumberedBurst[_AnyBurst]]:
    """Numbered in the order given, each burst followed by its flares in time order."""
    ids = {burst.id for burst in bursts}
    children: dict[str | None, list[_AnyBurst]] = {}
    for burst in bursts:
        children.setdefault(burst.parent if burst.parent in ids else None, []).append(burst)

    def inside(parent: Burst) -> list[_AnyBurst]:
        return [found for child in children.get(parent.id, []) for found in (child, *inside(child))]

    rows = []
    for rank, burst in enumerate(children.get(None, []), start=1):
        rows.append(NumberedBurst(str(rank), burst))
        flares = sorted(inside(burst), key=lambda flare: flare.start)
        rows += [
            NumberedBurst(f"{rank}{_letters(n)}", flare, True) for n, flare in enumerate(flares)
        ]
    return rows


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)


def shown(result: Result) -> list[NumberedBurst[Burst]]:
    """The bursts or, failing those, the strongest candidate, which gets no number."""
    if result.strongest and not result.bursts:
        return [NumberedBurst("?", result.strongest)]
    return ranked(result.bursts)


def subject(result: Result) -> str:
    if result.query.strip():
        return f"“{shortened(result.query, 120)}”"
    return f"all documents in {result.index}"


def answer(result: Result) -> str:
    """The answer to the question asked, in a sentence or two."""
    topic = subject(result)
    if result.hits < FEWEST_HITS:
        return f"Too little data to find a burst of {topic}: {counted(result.hits, 'hit')}."
    rows = shown(result)
    if not rows:
        return f"No burst of {topic}: no period stands out."
    best = rows[0].burst
    when = time_format(result).during(best.start, best.end)
    if not result.bursts and not best.score:
        return f"No burst of {topic}. The strongest period, {when}, rests on part of the query."
    if not result.bursts:
        return (
            f"No significant burst of {topic}. The strongest period, {when}, "
            f"could be chance ({p_clause(best)})."
        )
    hits = counted(best.hits, "strong hit" if best.min_relevance else "hit")
    size = f"{hits} against {figure(best.expected)} expected"
    if best.status is Status.ONGOING and datetime.now(UTC) - max(result.end, best.end) > RECENT:
        size += f", and was still going on {time_format(result).moment(result.end)}"
    elif best.status is Status.ONGOING:
        size += ", and is still going"
    stories = sum(not row.is_flare for row in rows)
    kind = "burst" if is_tested(result) else "untested candidate"
    if stories == 1:
        return f"One {kind} of {topic}: it ran {when}, with {size}."
    return f"{counted(stories, kind)} of {topic}. The strongest ran {when}, with {size}."


def is_tested(result: Result) -> bool:
    return result.parameters.alpha < 1


def p_clause(burst: Burst) -> str:
    text = p_text(burst.p_value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def scope(result: Result) -> str:
    """Which documents were looked at."""
    times = time_format(result)
    filters = filters_text(result.filters)
    where = f"{result.index} ({filters})" if filters else result.index
    zone = f" Times are in {times.zone_name}." if times.zone_name else ""
    span = f", {times.during(result.start, result.end)}" if result.start < result.end else ""
    return f"{counted(result.hits, 'hit')} in {where}{span}.{zone}"


def cautions(result: Result) -> list[str]:
    return [*([] if result.complete else [INCOMPLETE]), *result.notes]


def headline(burst: Burst) -> str:
    return burst.documents[0].title if burst.documents else ""


def measures(burst: Burst) -> list[str]:
    """The cells under MEASURES."""
    return [
        f"{burst.hits:,}{'*' if burst.min_relevance else ''}",
        figure(burst.expected),
        lift_text(burst.lift),
        figure(burst.score),
        p_text(burst.p_value),
    ]


def counting_note(rows: Sequence[NumberedBurst[Burst]]) -> list[str]:
    """Explains why a burst may show fewer hits than its period holds."""
    if not any(row.burst.min_relevance for row in rows):
        return []
    return ["* Only strong hits are counted: those that match the query best."]


def ends(burst: Burst, times: TimeFormat) -> list[str]:
    """The cells under Start and End."""
    seconds = times.needs_seconds(burst.start, burst.end)
    end = "ongoing" if burst.status is Status.ONGOING else times.stamp(burst.end, seconds=seconds)
    if burst.status is Status.WAS_ONGOING:
        end += " or later"
    return [times.stamp(burst.start, seconds=seconds), end]


def burst_table(rows: Sequence[NumberedBurst[Burst]], times: TimeFormat) -> Table:
    cells = [[row.label, *ends(row.burst, times), *measures(row.burst)] for row in rows]
    return Table(("#", "Start", "End", *MEASURES), cells, frozenset(MEASURES))


def with_evidence(table: Table, rows: Sequence[NumberedBurst[Burst]]) -> Table:
    """Add terms and headline, for outputs that can wrap a cell."""
    with_terms = table.with_column("Terms", [", ".join(row.burst.terms) for row in rows])
    return with_terms.with_column("Best headline", [headline(row.burst) for row in rows])


def evidence_table(result: Result) -> Table:
    rows = shown(result)
    return with_evidence(burst_table(rows, time_format(result)), rows)


def burst_record(burst: Burst, times: TimeFormat) -> dict[str, object]:
    """The CSV cells under BURST_FIELDS."""
    written: dict[str, object] = {
        "start": times.iso(burst.start),
        "end": times.iso(burst.end),
        "peak": times.iso(burst.peak),
        "terms": ", ".join(burst.terms),
        "headline": headline(burst),
    }
    return {
        name: written[name] if name in written else getattr(burst, name) for name in BURST_FIELDS
    }


BURST_FIELDS = (
    *("start", "end", "peak", "status", "hits", "expected", "lift", "score", "p_value", "level"),
    "min_relevance",
    *("terms", "headline", "id", "parent"),
)
