"""The report of `terms`: a table with a bar on a timeline for each term."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from burstline.domain.json import plain
from burstline.report.charts import Band, Chart, Lane, LaneColumn
from burstline.report.document import Picture, Report, Section, Table
from burstline.report.views import summary
from burstline.report.wording import TimeFormat, figure, lift_text, p_text
from burstline.term_bursts.records import TermBurst, TermBursts
from burstline_indexer.core.text import counted, first_of, shortened

TERM_FIELDS = (
    *("rank", "term", "start", "end", "strength", "hits", "expected", "lift", "p_value"),
    *("related", "headline"),
)
_HEADERS = ("Term", "Begin", "End", "Strength")
_MEASURES = ("Hits", "Expected", "Lift", "p")
_NUMERIC = frozenset({"#", "Strength", *_MEASURES})
_BAR_CELLS = 24
_TERM_CHARS, _RELATED_CHARS, _WRAPPED_CHARS = 40, 24, 120
_YEARLY_FROM = timedelta(days=180)  # Between one document and the next.
_DAYS_SUFFICE_FROM, _SECONDS_MATTER_BELOW = timedelta(days=90), timedelta(hours=6)
_METHOD = (
    "Each term has one row, for the period in which its share of the documents stands out most. "
    "Strength is that period's log-likelihood ratio, lowered if the period is long or its "
    "documents are copies or full of figures. Lift is the hits divided by those expected with no "
    "burst. The p-value tests whether the term bursts at all, and allows for all terms tried."
)
_PASSAGES = "The documents are long, so hits are passages, and no document outweighs the others."


def terms_report(found: TermBursts) -> Report:
    times = summary.time_format(found)
    answer, notes = _answer(found, times), summary.cautions(found.complete, found.notes)
    if found.terms_tried and not found.bursts and found.alpha < 1:
        notes.append("With --alpha 1 the strongest are listed all the same, with no test.")
    tried = f"; {counted(found.terms_tried, found.kind)} tried"
    scope = summary.scope(found, counted(found.documents, "document"), tried)
    chart = _timeline(found, times)
    sections = []
    if chart:
        sections += [
            Section(table=_table_with_bars(found, chart), only="text"),
            Section(chart=chart, caption="One line per term, earliest first.", only="page"),
            Section("Strongest first", table=_full_table(found, times), only="page"),
        ]
    if any(burst.headline for burst in found.bursts):
        sections.append(
            Section("In the documents", table=_evidence_table(found.bursts), only="page")
        )
    control = f"Benjamini-Hochberg, at a false discovery rate of {found.alpha:g}."
    facts = [
        ("Terms tried", f"{found.terms_tried:,}"),
        ("Significance test", control if found.alpha < 1 else "None."),
    ]
    method = [_METHOD, *[_PASSAGES] * (found.unit == "passage")]
    return Report(
        title=f"Bursting terms in {found.index}",
        answer=answer,
        scope=scope,
        sections=[*sections, Section("How this was computed", method, facts=facts)],
        notes=notes,
        picture=Picture(chart, answer, " ".join([scope, *notes])),
        data=lambda: plain(found, times.zone),
        records=lambda: [_record(rank, it, times) for rank, it in enumerate(found.bursts, start=1)],
        fields=TERM_FIELDS,
    )


def _answer(found: TermBursts, times: TimeFormat) -> str:
    where = f"of {found.field} in {found.index}" if found.field else f"in {found.index}"
    if not found.terms_tried:
        lack = "none is frequent enough to test" if found.documents else "there are no documents"
        return f"No {found.kind} {where} bursts: {lack}."
    if not found.bursts:
        verb = "bursts more than chance explains" if found.alpha < 1 else "stands out in any period"
        return f"No {found.kind} {where} {verb}."
    best, count = found.bursts[0], len(found.bursts)
    first = f"“{shortened(best.term, 80)}”, {times.during(best.start, best.end)}"
    kind = f"{'bursting' if found.alpha < 1 else 'untested'} {found.kind}"
    if count == 1:
        return f"The {'top' if found.more else 'only'} {kind} {where} is {first}."
    return f"{'The top ' * found.more}{counted(count, kind)} {where}. The strongest is {first}."


def _stamp(time: datetime, found: TermBursts, times: TimeFormat) -> str:
    """No finer than a reader of the whole span needs."""
    span = found.end - found.start
    text = times.stamp(time, seconds=span < _SECONDS_MATTER_BELOW)
    if span / found.documents >= _YEARLY_FROM:
        return text.partition("-")[0]
    return text.partition(" ")[0] if span >= _DAYS_SUFFICE_FROM else text


def _cells(burst: TermBurst, found: TermBursts, times: TimeFormat, chars: int) -> list[str]:
    """Those under _HEADERS."""
    ends = (_stamp(time, found, times) for time in (burst.start, burst.end))
    return [shortened(burst.term, chars), *ends, figure(burst.strength)]


def _related(burst: TermBurst) -> str:
    """As many whole terms as fit, and at least one."""
    lists = (", ".join(burst.related[:count]) for count in range(len(burst.related), 1, -1))
    fitting = next((text for text in lists if len(text) <= _RELATED_CHARS), None)
    return fitting or shortened("".join(burst.related[:1]), _TERM_CHARS)


def _timeline(found: TermBursts, times: TimeFormat) -> Chart | None:
    if not found.bursts:
        return None
    has_related = any(burst.related for burst in found.bursts)
    lanes = []
    for burst in sorted(found.bursts, key=lambda burst: burst.start):
        term, *cells = _cells(burst, found, times, _TERM_CHARS)
        measure = f"{counted(burst.hits, found.unit)}, {lift_text(burst.lift)} expected"
        lines = (times.period(burst.start, burst.end), measure, burst.headline)
        band = Band(burst.start, burst.end, " · ".join(filter(None, lines)), key=burst.term)
        lanes.append(Lane(term, [band], [*[_related(burst)] * has_related, *cells]))
    headers = (_HEADERS[0], *["With"] * has_related, *_HEADERS[1:])
    return Chart(
        start=found.start,
        end=max(found.end, *(burst.end for burst in found.bursts)),
        times=times,
        lanes=lanes,
        columns=[LaneColumn(header, header in _NUMERIC) for header in headers],
    )


def _table(found: TermBursts, times: TimeFormat, chars: int = _TERM_CHARS) -> Table:
    rows = [
        [str(n), *_cells(it, found, times, chars)] for n, it in enumerate(found.bursts, start=1)
    ]
    return Table(("#", *_HEADERS), rows, _NUMERIC)


def _with_any(table: Table, header: str, cells: Sequence[str]) -> Table:
    return table.with_column(header, cells) if any(cells) else table


def _table_with_bars(found: TermBursts, chart: Chart) -> Table:
    first, last = (_stamp(time, found, chart.times) for time in (found.start, found.end))
    if len(first + last) >= _BAR_CELLS:  # Only their days fit or, on one day, only their times.
        part = 0 if first.split()[0] != last.split()[0] else 1
        first, last = first.split()[part], last.split()[part]
    axis = first + last.rjust(_BAR_CELLS - len(first))
    table = _table(found, chart.times).with_column(axis, (_bar(it, chart) for it in found.bursts))
    return _with_any(table, "With", list(map(_related, found.bursts)))


def _bar(burst: TermBurst, chart: Chart) -> str:
    # A period that only touches a cell, as years of uneven length do, leaves it empty.
    first = min(int(chart.share(burst.start) * _BAR_CELLS + 0.05), _BAR_CELLS - 1)
    last = max(int(chart.share(burst.end) * _BAR_CELLS - 0.05), first)
    return "".join("█" if first <= cell <= last else "·" for cell in range(_BAR_CELLS))


def _full_table(found: TermBursts, times: TimeFormat) -> Table:
    table, bursts = _table(found, times, _WRAPPED_CHARS), found.bursts
    rows = [
        [f"{it.hits:,}", figure(it.expected), lift_text(it.lift), p_text(it.p_value)]
        for it in bursts
    ]
    for header, *cells in zip(_MEASURES, *rows, strict=True):
        table = table.with_column(header, cells)
    return table


def _evidence_table(bursts: Sequence[TermBurst]) -> Table:
    table = Table(
        ("#", "Term"), [[str(n), it.term] for n, it in enumerate(bursts, start=1)], _NUMERIC
    )
    table = _with_any(table, "With", [first_of(it.related, 5) for it in bursts])
    return table.with_column("Headline", (it.headline for it in bursts))


def _record(rank: int, burst: TermBurst, times: TimeFormat) -> dict[str, object]:
    record = {name: getattr(burst, name) for name in TERM_FIELDS[1:]}
    ends = {"start": times.iso(burst.start), "end": times.iso(burst.end)}
    return {"rank": rank, **record, **ends, "related": ", ".join(burst.related)}
