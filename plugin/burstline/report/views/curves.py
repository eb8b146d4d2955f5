"""Bursts and activation as the parts of a chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from burstline.domain.results import CHANCE_CEILING, ActivationPoint, Burst, Result, Status
from burstline.domain.times import duration_text
from burstline.report.charts import Band, Chart, Colour, Panel, Series
from burstline.report.views import summary
from burstline.report.views.summary import NumberedBurst
from burstline.report.wording import lift_text
from burstline_indexer.core.text import counted

_ACTIVATION = "Activation is how far the topic runs above normal"
ACTIVATION_GUIDE = f"{_ACTIVATION}. Only a burst takes it over {CHANCE_CEILING}."
_PAPER_GUIDE = f"{_ACTIVATION}, with its highest point at 100."
_CLOSE = 0.9


def activation_guide(result: Result) -> str:
    return _PAPER_GUIDE if result.parameters.paper else ACTIVATION_GUIDE


def burst_band(row: NumberedBurst[Burst]) -> Band:
    burst, significant = row.burst, row.significant
    hits = counted(burst.hits, "strong hit" if burst.min_relevance else "hit")
    lines = (
        row.times.period(burst.start, burst.end),
        f"{hits}, {lift_text(burst.lift)} expected",
        burst.headline if significant else "Not significant",
    )
    return Band(
        burst.start,
        burst.end,
        " · ".join(filter(None, lines)),
        row.label,
        "candidate" if not significant else "flare" if row.is_flare else "burst",
        burst.id,
    )


def lane_band(row: NumberedBurst[Burst]) -> Band:
    band = burst_band(row)
    return replace(band, kind="ongoing") if row.burst.status is Status.ONGOING else band


def result_bands(result: Result) -> list[Band]:
    return list(map(burst_band, sorted(summary.shown(result), key=lambda row: row.is_flare)))


def over_buckets(result: Result, panels: Sequence[Panel]) -> Chart:
    """A chart of any panels on the time buckets of a result that has some."""
    buckets = [point.time for point in result.activation]
    return Chart(
        start=buckets[0],
        end=buckets[-1] + timedelta(seconds=result.bucket_s),
        times=summary.time_format(result),
        buckets=buckets,
        panels=panels,
    )


def activation_panels(
    points: Sequence[ActivationPoint], bands: Sequence[Band], bucket_s: float | None
) -> list[Panel]:
    """Activation above, hits against expected below. `bucket_s` is None if widths differ."""
    colour: Colour = "blue" if any(band.kind != "candidate" for band in bands) else "grey"
    activation = Series("Activation", [point.activation for point in points], "area", colour)
    hits = Series("Hits", [point.hits for point in points], "bars", "grey")
    expected = Series("Expected", [point.expected for point in points], "line", "ink")
    per = duration_text(bucket_s).removeprefix("1 ") if bucket_s else "bucket"
    panels = [
        Panel("Activation", [activation], bands, 190, top=100),
        Panel(f"Hits per {per}", [hits, expected], bands, 110),
    ]
    if bursts_count_fewer(points):
        hits = Series("In a burst", [point.burst_hits for point in points], "bars", "orange")
        expected = Series("Expected there", [it.burst_expected for it in points], "line", "ink")
        panels.append(Panel("The hits that each burst counts", [hits, expected], bands, 80))
    return panels


def bursts_count_fewer(points: Sequence[ActivationPoint]) -> bool:
    """Whether the bars of all hits overstate the bursts, which may be brief or of strong hits."""
    return any(
        point.burst_hits < _CLOSE * point.hits or point.burst_expected < _CLOSE * point.expected
        for point in points
        if point.burst_hits
    )
