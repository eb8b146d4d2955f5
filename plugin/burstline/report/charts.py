"""What a time chart holds, whichever format draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, get_args

from burstline.report.wording import TimeFormat

# Each of these also has a dash and a marker of its own, for print in grey.
TopicColour = Literal["navy", "amber", "teal", "plum", "sky", "rust", "slate", "olive"]
Colour = Literal["blue", "orange", "green", "grey", "ink", "violet"] | TopicColour
BandKind = Literal["burst", "flare", "ongoing", "candidate", "drop"]
TOPIC_COLOURS: tuple[TopicColour, ...] = get_args(TopicColour)


@dataclass(frozen=True)
class Series:
    """One value, from zero up, for each of the chart's buckets. None is missing, and not zero."""

    name: str
    values: Sequence[float | None]
    # A line steps from bucket to bucket, and a trend joins their middles.
    shape: Literal["area", "bars", "line", "trend"] = "area"
    colour: Colour = "blue"


@dataclass(frozen=True)
class Band:
    """A shaded period. Where labels would collide, those of earlier bands win."""

    start: datetime
    end: datetime
    description: str
    label: str = ""
    kind: BandKind = "burst"
    key: str = ""  # What choosing it selects. On a page, that is the card with the same key.
    captions: Sequence[str] = ()  # Longest first. A figure shows the first that it has room for.


@dataclass(frozen=True)
class Panel:
    title: str
    series: Sequence[Series]
    bands: Sequence[Band] = ()
    height_px: int = 150
    top: float | None = None  # The scale ends at a round number from here. Default: the highest.
    axis_title: str = ""  # Default: the name of the first series.
    in_percent: bool = False
    # Buckets whose values rest on too little to set the scale. They are drawn as hollow points.
    sparse: frozenset[int] = frozenset()

    @cached_property
    def missing(self) -> list[bool]:
        """For each bucket, whether no series has a value there."""
        buckets = zip(*(series.values for series in self.series), strict=True)
        return [all(value is None for value in values) for values in buckets]

    def solid(self, series: Series) -> list[float | None]:
        """Its values without the sparse ones. A bar of zero misleads nobody, and stays."""
        return [
            None if n in self.sparse and (value or series.shape != "bars") else value
            for n, value in enumerate(series.values)
        ]


@dataclass(frozen=True)
class Lane:
    """One row of a timeline."""

    title: str
    bands: Sequence[Band]
    cells: Sequence[str] = ()  # Under the chart's `columns`, after the title.
    colour: Colour | None = None  # Default: by the kind of each band.
    note: str = ""  # Opposite the title, unless a figure has the bands' captions there.


@dataclass(frozen=True)
class LaneColumn:
    header: str
    numeric: bool = False  # Whether it aligns right.


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Panels, then lanes, over one time axis. The last bucket runs to `end`."""

    start: datetime
    end: datetime
    times: TimeFormat
    buckets: Sequence[datetime] = ()  # Their starts. Lanes need none.
    panels: Sequence[Panel] = ()
    lanes: Sequence[Lane] = ()
    # With these, each lane is one line of a table: its title, its cells, and then its bands.
    columns: Sequence[LaneColumn] = ()
    missing_name: str = "No documents"
    # The span that was searched. With it, the terminal draws the first `text_panels` too.
    analysed: tuple[datetime, datetime] | None = None
    text_panels: int = 1
    # Whether a panel numbers its bands even if they are those of the panel above.
    repeats_labels: bool = False

    def shows(self, band: Band) -> bool:
        return band.end >= self.start and band.start <= self.end

    def share(self, time: datetime) -> float:
        """Where a time lies on the axis, from 0 to 1."""
        span_s = self.end.timestamp() - self.start.timestamp()
        return max(0, min(1, (time.timestamp() - self.start.timestamp()) / span_s)) if span_s else 0


SPARSE_NAME = "Share of few documents"
