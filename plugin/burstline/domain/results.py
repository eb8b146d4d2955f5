"""The answer to one query. Every time in it is an aware datetime."""

import math
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import msgspec

from burstline.domain.options import (
    Baseline,
    Copies,
    Fetch,
    Filters,
    Match,
    Method,
    Relevance,
    Syntax,
)
from burstline_indexer.core.errors import UsageError

if TYPE_CHECKING:
    import pandas


class Resolution(StrEnum):
    """How finely the documents are dated."""

    MILLISECOND = "millisecond"
    SECOND = "second"
    MINUTE = "minute"
    HOUR = "hour"
    DAY = "day"
    MONTH = "month"
    YEAR = "year"

    @property
    def is_calendar(self) -> bool:
        """Dates with no time of day are held as UTC and must never be shown in another zone."""
        return self in (Resolution.DAY, Resolution.MONTH, Resolution.YEAR)


class Status(StrEnum):
    ONGOING = "ongoing"
    ENDED = "ended"
    WAS_ONGOING = "was-ongoing"  # Only in a report: ongoing when last seen, which was long ago.


class Document(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    time: datetime
    title: str  # The opening of the text where a document has no title.
    relevance: float


class Burst(msgspec.Struct, frozen=True, kw_only=True):
    """`end` is inclusive; with date-only data it is the last millisecond of the last date.

    `hits`, `expected` and `lift` count the hits of at least `min_relevance`.
    """

    id: str
    start: datetime
    end: datetime
    peak: datetime
    status: Status
    level: int
    score: float
    p_value: float
    hits: int
    expected: float
    lift: float
    min_relevance: float = 0.0
    parent: str | None = None
    documents: tuple[Document, ...] = ()
    terms: tuple[str, ...] = ()


class ActivationPoint(msgspec.Struct, frozen=True, kw_only=True):
    """One time bucket, named by its start. Buckets lie on a fixed grid and leave no holes."""

    time: datetime
    activation: float
    hits: int
    expected: float


class Parameters(msgspec.Struct, frozen=True, kw_only=True):
    """The settings that really ran: none of them is `auto`."""

    method: Method
    relevance: Relevance
    baseline: Baseline
    beta: float
    gamma: float
    delta: float  # Per day. JSON has no infinity, so `to_dict` writes it as "inf".
    copies: Copies
    alpha: float
    fetch: Fetch
    paper: bool = False


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """`bursts` is ranked best first. `strongest` is set only when nothing passed the test."""

    query: str
    index: str
    hits: int
    complete: bool
    start: datetime = msgspec.field(name="from")
    end: datetime = msgspec.field(name="to")
    parameters: Parameters
    bursts: tuple[Burst, ...]
    strongest: Burst | None = None
    activation: tuple[ActivationPoint, ...] = ()
    bucket_s: float = 0.0  # The width of an activation bucket; the mean for months and years.
    notes: tuple[str, ...] = ()  # Whole sentences that the reader should see.
    resolution: Resolution = Resolution.MILLISECOND
    timezone: str = "UTC"
    match: Match = Match.ANY
    syntax: Syntax = Syntax.PLAIN
    filters: Filters = ()
    time_field: str = "@timestamp"
    text_fields: tuple[str, ...] = ()  # As a person would search them, such as title and body.
    language: str | None = None  # Of the stems that were searched, if burstline made the index.

    @property
    def zone(self) -> tzinfo:
        """The zone in which to show this result's times."""
        return UTC if self.resolution.is_calendar else ZoneInfo(self.timezone)

    def to_dict(self) -> dict[str, Any]:
        """The result as `burstline detect --format json` prints it."""
        answer: dict[str, Any] = plain(self, self.zone)
        return answer

    def to_dataframe(self, table: str = "bursts") -> "pandas.DataFrame":
        """One row per burst, or per time bucket with `table="activation"`. Needs pandas."""
        import pandas

        kinds = {"bursts": Burst, "activation": ActivationPoint}
        if table not in kinds:
            raise UsageError(f"There is no table {table!r}.", hint="Use bursts or activation.")
        rows = _with_times(getattr(self, table), lambda time: time.astimezone(self.zone))
        return pandas.DataFrame(rows, columns=list(kinds[table].__struct_fields__))

    def _repr_html_(self) -> str:
        from burstline.report.render.notebook import notebook_html

        return notebook_html(self)


def plain(record: object, zone: tzinfo) -> Any:
    """Turn records into JSON's types, with times as ISO 8601 in `zone`."""

    def iso(time: datetime) -> str:
        precision = "milliseconds" if time.microsecond else "seconds"
        return time.astimezone(zone).isoformat(timespec=precision)

    return _with_times(record, iso)


def _with_times(record: object, convert_time: Callable[[datetime], object]) -> Any:
    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [convert(item) for item in value]
        if isinstance(value, datetime):
            return convert_time(value)
        return "inf" if value == math.inf else value

    return convert(msgspec.to_builtins(record, builtin_types=(datetime,)))
