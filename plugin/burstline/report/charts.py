"""What a time chart holds. `svg` draws it, for the page, the notebook and `--plot` alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from burstline.domain.results import ActivationPoint, Burst, Result
from burstline.report import summary
from burstline.report.summary import NumberedBurst
from burstline.report.wording import TimeFormat, counted, duration_text, lift_text

Colour = Literal["blue", "orange", "green", "grey", "ink"]


@dataclass(frozen=True)
class Series:
    """One value, from zero up, for each of the chart's buckets."""

    name: str
    values: Sequence[float]
    shape: Literal["area", "bars", "line"] = "area"
    colour: Colour = "blue"


@dataclass(frozen=True)
class Band:
    """A shaded period. Where labels would collide, those of earlier bands win."""

    start: datetime
    end: datetime
    description: str
    label: str = ""
    kind: Literal["burst", "flare", "ongoing", "candidate"] = "burst"
    key: str = ""  # A card with the same key gets a button that zooms to this band.


@dataclass(frozen=True)
class Panel:
    title: str
    series: Sequence[Series]
    bands: Sequence[Band] = ()
    height_px: int = 150
    top: float | None = None  # Default: a round number above the highest value.


@dataclass(frozen=True)
class Lane:
    """One row of a timeline."""

    title: str
    bands: Sequence[Band]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Panels, then lanes, over one time axis. The last bucket runs to `end`."""

    start: datetime
    end: datetime
    times: TimeFormat
    buckets: Sequence[datetime] = ()  # Their starts. Lanes need none.
    panels: Sequence[Panel] = ()
    lanes: Sequence[Lane] = ()


def burst_band(row: NumberedBurst[Burst], times: TimeFormat, *, significant: bool = True) -> Band:
    burst = row.burst
    lines = (
        times.period(burst.start, burst.end),
        f"{counted(burst.hits, 'hit')}, {lift_text(burst.lift)} expected",
        summary.headline(burst) if significant else "Not significant",
    )
    return Band(
        burst.start,
        burst.end,
        " · ".join(filter(None, lines)),
        row.label,
        "candidate" if not significant else "flare" if row.is_flare else "burst",
        burst.id,
    )


def result_bands(result: Result) -> list[Band]:
    rows = sorted(summary.shown(result), key=lambda row: row.is_flare)
    times = summary.time_format(result)
    return [burst_band(row, times, significant=bool(result.bursts)) for row in rows]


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
    return [
        Panel("Activation", [activation], bands, 190, top=100),
        Panel(f"Hits per {per}", [hits, expected], bands, 110),
    ]


def result_chart(result: Result) -> Chart | None:
    """None if there is nothing to draw."""
    if not result.activation or not result.hits:
        return None
    panels = activation_panels(result.activation, result_bands(result), result.bucket_s)
    return over_buckets(result, panels)
