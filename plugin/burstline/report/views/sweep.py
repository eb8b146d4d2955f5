"""Results of one query under several settings, as tables and as stacked curves."""

from collections.abc import Mapping, Sequence
from typing import Any

from burstline.domain.results import Burst, Result
from burstline.report import summary
from burstline.report.charts import (
    Chart,
    Panel,
    Series,
    activation_panels,
    over_buckets,
    result_bands,
)
from burstline.report.document import Report, Section, page_html
from burstline.report.render.csv import (
    Format,
    Table,
    csv_text,
    json_text,
    markdown_table,
    markdown_text,
    print_data,
)
from burstline.report.render.svg import standalone_svg
from burstline.report.views.detect import ACTIVATION_GUIDE
from burstline.report.wording import counted
from burstline_indexer.core.progress import warn

_ALWAYS_NAMED = ("method", "beta", "gamma", "delta")
_NAMED_IF_VARIED = ("baseline", "copies", "alpha")
_TABLE_GUIDE = "Each row gives a setting's number of bursts, and the best of them."


def print_sweep(results: Sequence[Result], output_format: Format) -> None:
    first = results[0]
    about = {name: first.to_dict()[name] for name in ("query", "index", "hits", "complete")}
    whole = {**about, "results": [result.to_dict() for result in results]}
    print_page(_page(results), whole, list(map(_record, results)), output_format)


def print_page(
    page: Report, whole: object, records: Sequence[Mapping[str, object]], output_format: Format
) -> None:
    """Print a page's tables for people, or else its `whole` data or flat `records`."""
    sections = [(section, section.table) for section in page.sections if section.table]
    notes = [f"Note: {note}" for note in page.notes]
    if output_format is Format.JSON:
        print_data(json_text(whole))
    elif output_format is Format.CSV:
        print_data(csv_text(list(records[0]), records))
        for note in notes:
            warn(note)
    elif output_format is Format.MARKDOWN:
        parts = [f"**{markdown_text(page.answer)}**", markdown_text(page.scope)]
        for section, table in sections:
            parts += [f"## {markdown_text(section.title)}"]
            parts += [*map(markdown_text, section.paragraphs), markdown_table(table)]
        print_data("\n\n".join([*parts, *map(markdown_text, notes)]))
    else:
        from burstline.report.render.table import open_console, print_table, print_text

        console = open_console()
        print_text(console, page.answer, "bold")
        print_text(console, page.scope, "dim")
        for section, table in sections:
            console.print()
            print_text(console, section.title, "bold")
            for paragraph in section.paragraphs:
                print_text(console, paragraph, "dim")
            print_table(console, table)
        for note in notes:
            print_text(console, note, "yellow")


def sweep_html(results: Sequence[Result]) -> str:
    return page_html(_page(results))


def sweep_svg(results: Sequence[Result]) -> str:
    first = results[0]
    warning = "" if first.complete else f" {summary.INCOMPLETE}"
    return standalone_svg(_chart(results), _answer(results), summary.scope(first) + warning)


def setting_names(results: Sequence[Result]) -> list[str]:
    """Such as: corrected, beta 1.1, gamma 0.01, delta 5."""
    return [
        ", ".join(value if name == "method" else f"{name} {value}" for name, value in row.items())
        for row in _settings(results)
    ]


def _page(results: Sequence[Result]) -> Report:
    first = results[0]
    bests = [summary.NumberedBurst("", best) for result in results for best in result.bursts[:1]]
    sections = [
        Section("Settings", [_TABLE_GUIDE, *summary.counting_note(bests)], table=_table(results))
    ]
    if chart := _chart(results):
        caption = f"{ACTIVATION_GUIDE} Each setting's bursts are orange and numbered."
        sections.insert(0, Section(chart=chart, caption=caption))
    return Report(
        title=f"Settings compared for {summary.subject(first)}",
        answer=_answer(results),
        scope=summary.scope(first),
        notes=list(dict.fromkeys(note for result in results for note in summary.cautions(result))),
        sections=sections,
    )


def _answer(results: Sequence[Result]) -> str:
    """The best burst that most settings agree on."""
    first, bests = results[0], [result.bursts[0] for result in results if result.bursts]
    topic, settings = summary.subject(first), counted(len(results), "setting")
    if not bests:
        return f"No burst of {topic} under {settings}."
    leader = max(bests, key=lambda best: sum(_overlap(best, other) for other in bests))
    agreeing = sum(_overlap(leader, other) for other in bests)
    when = summary.time_format(first).during(leader.start, leader.end)
    kind = "burst" if all(map(summary.is_tested, results)) else "untested candidate"
    return f"Under {agreeing} of {settings}, the best {kind} of {topic} overlaps the period {when}."


def _overlap(one: Burst, other: Burst) -> bool:
    return one.start <= other.end and other.start <= one.end


def _settings(results: Sequence[Result]) -> list[dict[str, str]]:
    used = [result.parameters for result in results]
    varied = [name for name in _NAMED_IF_VARIED if len({getattr(each, name) for each in used}) > 1]
    return [
        {name: _value_text(getattr(each, name)) for name in (*_ALWAYS_NAMED, *varied)}
        for each in used
    ]


def _value_text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{float(f'{value:.4g}'):g}"


def _table(results: Sequence[Result]) -> Table:
    settings = _settings(results)
    rows = []
    for setting, result in zip(settings, results, strict=True):
        cells = [""] * (2 + len(summary.MEASURES))
        if result.bursts:
            best = result.bursts[0]
            cells = [*summary.ends(best, summary.time_format(result)), *summary.measures(best)]
        rows.append([*setting.values(), str(_stories(result)), *cells])
    headers = (*map(str.capitalize, settings[0]), "Bursts", "Start", "End", *summary.MEASURES)
    numeric = frozenset({"Beta", "Gamma", "Delta", "Alpha", "Bursts", *summary.MEASURES})
    # Scores do not compare across methods.
    return Table(headers, rows, numeric).without("Score").without("Expected")


def _stories(result: Result) -> int:
    return sum(burst.parent is None for burst in result.bursts)


def _record(result: Result) -> dict[str, Any]:
    best: dict[str, object] = dict.fromkeys(summary.BURST_FIELDS, "")
    if result.bursts:
        best = summary.burst_record(result.bursts[0], summary.time_format(result))
    used = result.to_dict()["parameters"]
    return {"query": result.query, **used, "bursts": _stories(result), **best}


def _chart(results: Sequence[Result]) -> Chart | None:
    first = results[0]
    if not first.activation:
        return None
    panels = []
    for name, result in zip(setting_names(results), results, strict=True):
        curve = [point.activation for point in result.activation]
        series = Series("Activation", curve, "area", "blue" if result.bursts else "grey")
        bands = [band for band in result_bands(result) if band.kind == "burst"]
        panels.append(Panel(name, [series], bands, 64, top=100))
    hits = activation_panels(first.activation, (), first.bucket_s)[-1]
    return over_buckets(first, [*panels, hits])
