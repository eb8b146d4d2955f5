"""The report of `terms`: a table with a bar on a timeline for each term."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from burstline.domain.json import plain
from burstline.report.charts import Band, Chart, Lane
from burstline.report.document import Picture, Report, Section, Table
from burstline.report.views import summary
from burstline.report.wording import TimeFormat, figure, lift_text, p_text
from burstline.terms.records import TermBurst, TermBursts
from burstline_indexer.core.text import counted, shortened

TERM_FIELDS = (
    *("rank", "term", "start", "end", "strength", "hits", "expected", "lift", "p_value"),
    *("related", "headline"),
)
_BAR_CELLS = 24
_TERM_CHARS, _RELATED_CHARS = 40, 30


def terms_report(found: TermBursts) -> Report:
    times = TimeFormat(ZoneInfo(found.timezone), found.resolution)
    answer, notes = _answer(found, times), summary.cautions(found.complete, found.notes)
    tried = f"; {counted(found.terms_tried, found.kind)} tried"
    scope = summary.scope(found, counted(found.documents, "document"), tried)  # type: ignore[arg-type]  # It reads only fields that this record has too.
    chart = _timeline(found, times)
    sections = [Section(table=_table(found.bursts, chart))] if chart else []
    return Report(
        title=f"Bursting terms in {found.index}",
        answer=answer,
        scope=scope,
        sections=sections,
        notes=notes,
        picture=Picture(chart, answer, " ".join([scope, *notes])),
        data=lambda: plain(found, times.zone),
        records=lambda: [_record(rank, it, times) for rank, it in enumerate(found.bursts, start=1)],
        fields=TERM_FIELDS,
    )


def _answer(found: TermBursts, times: TimeFormat) -> str:
    where = f"of {found.field} in {found.index}" if found.field else f"in {found.index}"
    if not found.documents:
        return f"No {found.kind} {where} bursts: there are no documents to look at."
    if not found.bursts:
        return f"No {found.kind} {where} bursts more than chance explains."
    best, terms = found.bursts[0], counted(len(found.bursts), found.kind)
    strongest = f"“{shortened(best.term, 80)}”, {times.during(best.start, best.end)}"
    kind = "bursts" if found.alpha < 1 else "untested candidates"
    return f"{terms} {where} with the strongest {kind}. The strongest is {strongest}."


def _timeline(found: TermBursts, times: TimeFormat) -> Chart | None:
    if not found.bursts:
        return None
    lanes = [
        Lane(it.term, [Band(it.start, it.end, f"{lift_text(it.lift)} {p_text(it.p_value)}")])
        for it in sorted(found.bursts, key=lambda burst: burst.start)
    ]
    end = max(found.end, *(burst.end for burst in found.bursts))
    return Chart(start=found.start, end=end, times=times, lanes=lanes)


def _table(bursts: Sequence[TermBurst], chart: Chart) -> Table:
    rows = [
        [
            str(rank),
            shortened(it.term, _TERM_CHARS),
            *map(chart.times.stamp, (it.start, it.end)),
            figure(it.strength),
            _bar(it, chart),
            shortened(", ".join(it.related), _RELATED_CHARS),
        ]
        for rank, it in enumerate(bursts, start=1)
    ]
    headers = ("#", "Term", "Begin", "End", "Strength", "Timeline", "With")
    return Table(headers, rows, frozenset({"#", "Strength"}))


def _bar(burst: TermBurst, chart: Chart) -> str:
    first, last = (
        min(int(chart.share(time) * _BAR_CELLS), _BAR_CELLS - 1)
        for time in (burst.start, burst.end)
    )
    return "".join("█" if first <= cell <= last else "·" for cell in range(_BAR_CELLS))


def _record(rank: int, burst: TermBurst, times: TimeFormat) -> dict[str, object]:
    record = {name: getattr(burst, name) for name in TERM_FIELDS[1:]}
    ends = {"start": times.iso(burst.start), "end": times.iso(burst.end)}
    return {"rank": rank, **record, **ends, "related": ", ".join(burst.related)}
