"""Bursts and activation as the parts of a chart."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from statistics import median

from burstline.domain.results import (
    CHANCE_CEILING,
    ActivationPoint,
    Burst,
    BurstKind,
    Result,
    Status,
)
from burstline.domain.times import bucket_end, interval_text
from burstline.report.charts import Band, BandKind, Chart, Colour, Panel, Series
from burstline.report.views import summary
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import Axis, lift_text
from burstline_indexer.core.text import counted, shortened
from burstline_indexer.core.times import MILLISECOND

_ACTIVATION = "Activation is how far the topic runs above normal"
ACTIVATION_GUIDE = f"{_ACTIVATION}. Only a burst takes it over {CHANCE_CEILING}."
_PAPER_GUIDE = f"{_ACTIVATION}, with its highest point at 100."
_HITS_GUIDE = "The bars are the hits, and the line is how many were expected."
_CLOSE = 0.9
_DWARFING, _HEADROOM = 3, 1.25  # Times the most hits that are expected.
_FIRM_DOCUMENTS, _SPARSE_BELOW_USUAL = 50, 5
_TERMS_IN_CAPTION, _CAPTION_CHARS = 3, 40

Points = Sequence[ActivationPoint | None]


def activation_guide(result: Result) -> str:
    if not shows_activation(result):
        return _HITS_GUIDE
    return _PAPER_GUIDE if result.parameters.paper else ACTIVATION_GUIDE


def shows_activation(result: Result) -> bool:
    """It says nothing about drops."""
    only_drops = set(summary.kinds_of(result.bursts)) == {BurstKind.DROP}
    return result.parameters.direction.rises and not only_drops


def colour_guide(bursts: Iterable[Burst]) -> str:
    colours = {BurstKind.BURST: "orange", BurstKind.DROP: "violet"}
    kinds = [f"{kind}s are {colours[kind]}" for kind in summary.kinds_of(bursts)]
    ending = ", and all are numbered." if len(kinds) > 1 else " and numbered."
    return " and ".join(kinds).capitalize() + ending


def burst_band(row: NumberedBurst[Burst], axis: Axis | None = None) -> Band:
    burst, significant = row.burst, row.significant
    hits = counted(burst.hits, "strong hit" if burst.min_relevance else "hit")
    lines = (
        row.times.period(burst.start, burst.end),
        f"{hits}, {lift_text(burst.lift)} expected",
        burst.headline if significant else "Not significant",
    )
    kind: BandKind = "drop" if burst.kind is BurstKind.DROP else "burst"
    return Band(
        burst.start,
        burst.end,
        " · ".join(filter(None, lines)),
        row.label,
        "candidate" if not significant else "flare" if row.is_flare else kind,
        burst.id,
        _captions(row, axis),
    )


def _captions(row: NumberedBurst[Burst], axis: Axis | None) -> list[str]:
    burst = row.burst
    dates = row.times.dates(burst.start, burst.end, axis)
    if warning := burst.caveat if row.significant else "Not significant":
        return [f"{dates}: {warning[0].lower()}{warning[1:]}"]
    names = burst.group, burst.causes and burst.causes[0].leading, burst.patterns and burst.title
    if name := next(filter(None, names), None):
        return [f"{dates}: {shortened(str(name), _CAPTION_CHARS)}", dates]
    counts = range(min(len(burst.terms), _TERMS_IN_CAPTION), 0, -1)
    return [*(f"{dates}: {', '.join(burst.terms[:count])}" for count in counts), dates]


def lane_band(row: NumberedBurst[Burst]) -> Band:
    band = burst_band(row)
    is_going = row.burst.status is Status.ONGOING and row.burst.kind is BurstKind.BURST
    return replace(band, kind="ongoing") if is_going else band


def result_bands(result: Result) -> list[Band]:
    rows = sorted(summary.shown(result), key=lambda row: row.is_flare)
    return [burst_band(row, (result.start, result.end)) for row in rows]


def bucket_edges(result: Result) -> list[datetime]:
    starts = [point.time for point in result.activation]
    width_ms = round(result.bucket_s * 1000)
    ends = [bucket_end(last.astimezone(result.zone), width_ms) for last in starts[-1:]]
    return [*starts, *(end.astimezone(UTC) for end in ends)]


def over_buckets(result: Result, panels: Sequence[Panel]) -> Chart:
    """A chart of any panels on the time buckets of a result that has some."""
    *buckets, end = bucket_edges(result)
    times = summary.time_format(result)
    return Chart(start=buckets[0], end=end, times=times, buckets=buckets, panels=panels)


def as_analysed(chart: Chart, result: Result) -> Chart:
    """With the part of the result's span that it shows, which after a zoom is not all of it."""
    last = chart.end - MILLISECOND
    return replace(chart, analysed=(max(result.start, chart.start), min(result.end, last)))


def as_drawn(points: Sequence[ActivationPoint], search: Result | None) -> Points:
    """None for each bucket with no documents.

    That is a true zero where filters alone make the topic, as with the errors of a log, and
    where drops are looked for.
    """
    is_filtered = search and search.filters and not search.query.strip()
    if is_filtered or (search and search.parameters.direction.falls):
        return points
    return [None if point.documents == 0 else point for point in points]


def values_of(points: Points, field: str) -> list[float | None]:
    return [getattr(point, field) if point else None for point in points]


def per_bucket(bucket_s: float | None) -> str:
    """`bucket_s` is None if widths differ."""
    width = interval_text(round(bucket_s * 1000)) if bucket_s else "bucket"
    return f"per {width.removeprefix('1 ')}"


def result_panels(result: Result) -> list[Panel]:
    points, bands = as_drawn(result.activation, result), result_bands(result)
    if not result.shows_share:
        panels = activation_panels if shows_activation(result) else drop_panels
        return panels(points, bands, result.bucket_s)
    documents = Series("Documents", values_of(points, "documents"), "bars", "grey")
    title = f"All documents {per_bucket(result.bucket_s)}"
    return [shown_panel(result, bands), Panel(title, [documents], height_px=80)]


def shown_panel(result: Result, bands: Sequence[Band]) -> Panel:
    """Its hits against those expected, as counts or as shares."""
    if not result.shows_share:
        return hits_panel(as_drawn(result.activation, result), bands, result.bucket_s)
    points = result.activation
    shares = [None if it.share is None else 100 * it.share for it in points]
    expected = [
        min(100 * it.expected / it.documents, 100) if it.documents else None for it in points
    ]
    return Panel(
        f"Share of all documents {per_bucket(result.bucket_s)}",
        [Series("Share", shares, "bars", "grey"), Series("Expected", expected, "line", "ink")],
        bands,
        220,
        axis_title="% of documents",
        in_percent=True,
        sparse=_sparse([point.documents or 0 for point in points]),
    )


def _sparse(documents: Sequence[int]) -> frozenset[int]:
    """One hit among a holiday's two documents is half of them, and would dwarf every burst."""
    usual = median(filter(None, documents)) if any(documents) else 0
    least = min(_FIRM_DOCUMENTS, usual / _SPARSE_BELOW_USUAL)
    return frozenset(bucket for bucket, count in enumerate(documents) if 0 < count < least)


def hits_panel(points: Points, bands: Sequence[Band], bucket_s: float | None) -> Panel:
    hits = Series("Hits", values_of(points, "hits"), "bars", "grey")
    expected = Series("Expected", values_of(points, "expected"), "line", "ink")
    return Panel(f"Hits {per_bucket(bucket_s)}", [hits, expected], bands, 110)


def drop_panels(points: Points, bands: Sequence[Band], bucket_s: float | None) -> list[Panel]:
    """Hits against expected, on a scale that no burst may flatten."""
    usual = max((point.expected for point in points if point), default=0)
    is_dwarfed = any(point and point.hits > _DWARFING * max(usual, 1) for point in points)
    top = max(_HEADROOM * usual, 2) if is_dwarfed else None
    return [replace(hits_panel(points, bands, bucket_s), height_px=220, top=top)]


def activation_panels(points: Points, bands: Sequence[Band], bucket_s: float | None) -> list[Panel]:
    """Activation above, hits against expected below."""
    colour: Colour = "blue" if any(band.kind in ("burst", "flare") for band in bands) else "grey"
    activation = Series("Activation", values_of(points, "activation"), "area", colour)
    panels = [
        Panel("Activation", [activation], bands, 190, top=100, axis_title="Activation, 0–100"),
        hits_panel(points, bands, bucket_s),
    ]
    if bursts_count_fewer([point for point in points if point]):
        hits = Series("In a burst", values_of(points, "burst_hits"), "bars", "orange")
        expected = Series("Expected there", values_of(points, "burst_expected"), "line", "ink")
        title = "The hits that each burst counts"
        panels.append(Panel(title, [hits, expected], bands, 80, axis_title="Hits"))
    return panels


def bursts_count_fewer(points: Sequence[ActivationPoint]) -> bool:
    """Whether the bars of all hits overstate the bursts, which may be brief or of strong hits."""
    return any(
        point.burst_hits < _CLOSE * point.hits or point.burst_expected < _CLOSE * point.expected
        for point in points
        if point.burst_hits
    )
