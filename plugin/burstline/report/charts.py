"""What a time chart holds, whichever format draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from burstline.report.wording import TimeFormat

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
    # The span that was searched. With it, the terminal draws the first panel too.
    analysed: tuple[datetime, datetime] | None = None

    def share(self, time: datetime) -> float:
        """Where a time lies on the axis, from 0 to 1."""
        span_s = self.end.timestamp() - self.start.timestamp()
        return max(0, min(1, (time.timestamp() - self.start.timestamp()) / span_s)) if span_s else 0
