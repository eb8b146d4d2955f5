"""The report of `sweep`: one query under several settings."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from burstline.domain.json import plain
from burstline.domain.results import Burst, BurstKind, Result
from burstline.report.charts import Chart, Panel, Series
from burstline.report.document import Picture, Report, Section, Table
from burstline.report.views import summary
from burstline.report.views.curves import (
    activation_guide,
    as_drawn,
    colour_guide,
    hits_panel,
    over_buckets,
    result_bands,
    shows_activation,
    values_of,
)
from burstline.report.views.rows import (
    BURST_FIELDS,
    EXPLAINING_FIELDS,
    MEASURES,
    burst_record,
    counting_note,
    ends,
    measures,
)
from burstline_indexer.core.text import counted

_ALWAYS_NAMED = ("method", "beta", "gamma", "delta")
_TABLE_GUIDE = "Each row gives a setting's number of bursts, and the best of them."


def sweep_report(results: Sequence[Result]) -> Report:
    first, answer = results[0], _answer(results)
    counting = counting_note(best for result in results for best in result.bursts[:1])
    sections = [Section("Settings", [_TABLE_GUIDE, *counting], table=_table(results))]
    if chart := _chart(results):
        guides = dict.fromkeys(map(activation_guide, results))
        found = [burst for result in results for burst in result.bursts]
        caption = " ".join([*guides, colour_guide(found)] if found else guides)
        sections.insert(0, Section(chart=chart, caption=caption))
    notes = dict.fromkeys(note for result in results for note in result.notes)
    about = {name: getattr(first, name) for name in ("query", "index", "hits", "complete")}
    return Report(
        title=f"Settings compared for {summary.subject(first)}",
        answer=answer,
        scope=summary.hits_scope(first),
        sections=sections,
        notes=summary.cautions(first.complete, notes),
        picture=Picture(chart, answer, summary.subtitle(first)),
        data=lambda: {**about, "results": [result.to_dict() for result in results]},
        records=lambda: map(_record, results),
        fields=list(_record(first)),
    )


def setting_names(results: Sequence[Result]) -> list[str]:
    """Such as: corrected, beta 1.1, gamma 0.01, delta 5."""
    return [
        ", ".join(value if name == "method" else f"{name} {value}" for name, value in row.items())
        for row in _settings(results)
    ]


def _answer(results: Sequence[Result]) -> str:
    """The best burst that most settings agree on."""
    first, bests = results[0], [result.bursts[0] for result in results if result.bursts]
    topic, settings = summary.subject(first), counted(len(results), "setting")
    if not bests:
        return f"No {summary.sought(*results)} of {topic} under {settings}."

    def alike(best: Burst) -> int:
        return sum(best.kind is other.kind and best.span.overlaps(other.span) for other in bests)

    leader = max(bests, key=alike)
    agreeing = alike(leader)
    when = summary.time_format(first).during(leader.start, leader.end)
    kind = leader.kind if all(map(summary.is_tested, results)) else "untested candidate"
    return f"Under {agreeing} of {settings}, the best {kind} of {topic} overlaps the period {when}."


def _settings(results: Sequence[Result]) -> list[dict[str, str]]:
    used = [vars(result.parameters) for result in results]
    varied = [name for name in used[0] if len({each[name] for each in used}) > 1]
    return [{name: _value_text(each[name]) for name in (*_ALWAYS_NAMED, *varied)} for each in used]


def _value_text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{float(f'{value:.4g}'):g}"


def _table(results: Sequence[Result]) -> Table:
    """It has no scores, which do not compare across methods."""
    settings = _settings(results)
    rows = []
    for setting, result in zip(settings, results, strict=True):
        cells = [""] * 5
        for best in result.bursts[:1]:
            hits, _, lift, _, p = measures(best)
            cells = [*ends(best, summary.time_format(result)), hits, lift, p]
        rows.append([*setting.values(), str(_stories(result)), *cells])
    found = summary.heading(*results)
    headers = (*map(str.capitalize, settings[0]), found, "Start", "End", "Hits", "Lift", "p")
    numeric = frozenset({"Beta", "Gamma", "Delta", "Alpha", found, *MEASURES})
    table = Table(headers, rows, numeric)
    kinds = [str(result.bursts[0].kind) if result.bursts else "" for result in results]
    is_mixed = any(result.parameters.direction.rises for result in results)
    is_mixed &= BurstKind.DROP in kinds
    return table.with_column("Kind", kinds, at=len(settings[0]) + 1) if is_mixed else table


def _stories(result: Result) -> int:
    return sum(burst.parent is None for burst in result.bursts)


def _record(result: Result) -> dict[str, Any]:
    best: dict[str, object] = dict.fromkeys((*BURST_FIELDS, *EXPLAINING_FIELDS), "")
    if result.bursts:
        best = burst_record(result.bursts[0], summary.time_format(result))
    used = plain(result.parameters, UTC)
    last = {"direction": used.pop("direction")}
    return {"query": result.query, **used, "bursts": _stories(result), **best, **last}


def _chart(results: Sequence[Result]) -> Chart | None:
    first = results[0]
    if not first.activation:
        return None
    panels = []
    for name, result in zip(setting_names(results), results, strict=True):
        points = as_drawn(result.activation, result)
        bands = [band for band in result_bands(result) if band.kind in ("burst", "drop")]
        if shows_activation(result):
            curve = values_of(points, "activation")
            series = Series("Activation", curve, "area", "blue" if result.bursts else "grey")
            panels.append(Panel(name, [series], bands, 64, top=100))
        else:
            panels.append(replace(hits_panel(points, bands, None), title=name, height_px=64))
    hits = hits_panel(as_drawn(first.activation, first), (), first.bucket_s)
    panels += [hits] * any(map(shows_activation, results))
    return replace(over_buckets(first, panels), repeats_labels=True)
