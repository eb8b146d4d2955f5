"""The answer to one query. Every time in it is an aware datetime."""

from datetime import datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any, Self
from zoneinfo import ZoneInfo

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.json import plain
from burstline.domain.options import Match, Parameters, Syntax
from burstline.domain.spans import Span
from burstline.domain.times import Resolution
from burstline_indexer.core.text import counted

# For how long a result speaks of the present. It leaves a daily cron job room to be late.
RECENT = timedelta(days=2)
MASK = "<*>"  # What varies in a template.
CHANCE_CEILING = 10  # Activation stays below this outside the bursts that passed the test.


class Status(StrEnum):
    ONGOING = "ongoing"
    ENDED = "ended"
    WAS_ONGOING = "was-ongoing"  # Only in a report: ongoing when last seen, which was long ago.


class BurstKind(StrEnum):
    BURST = "burst"
    DROP = "drop"  # Far fewer hits than usual, or none.


class FieldValue(msgspec.Struct, frozen=True, order=True):
    field: str
    value: str  # As a filter spells it.

    def __str__(self) -> str:
        return f"{self.field}={self.value}"


class Cause(msgspec.Struct, frozen=True, kw_only=True):
    """A field's value that explains much of a burst's excess, or of what a drop lacks."""

    field: str
    value: str
    hits: int  # Those of the burst that hold the value.
    share: float  # Of the burst's hits.
    usual_share: float  # Of the hits at other times.
    together: tuple[FieldValue, ...] = ()  # Other values that mark much the same hits.

    @property
    def leading(self) -> FieldValue:
        return FieldValue(self.field, self.value)


def share_text(share: float) -> str:
    """In whole percent, but 0% and 100% mean exactly that."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


class Pattern(msgspec.Struct, frozen=True, kw_only=True):
    """Log lines that differ only in their numbers, ids and names."""

    template: str  # With a `MASK` for what varies.
    hits: int  # Those of the burst that fit it. If they set it off, also those just before.
    new: bool = False  # Whether no earlier line of the time analysed fits it.
    expected: float = 0.0  # How many would usually fit it in that time.


class Document(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    time: datetime
    title: str  # The opening of the text where a document has no title.
    relevance: float
    quote: str = ""  # The sentence that matches the query best.
    marks: tuple[tuple[int, int], ...] = ()  # Where the query's words start and end in it.
    url: str | None = None  # The article's http(s) address, if a column holds one.


def words_text(words: tuple[str, ...]) -> str:
    return " or ".join(f"“{word}”" for word in words)


class Burst(msgspec.Struct, frozen=True, kw_only=True):
    """`end` is inclusive; with date-only data it is the last millisecond of the last date.

    `hits`, `expected` and `lift` count the hits of at least `min_relevance`. `headline` follows
    from the other fields.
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
    missing_words: tuple[str, ...] = ()  # The words of the query that it lacks.
    everything_rose: bool = False  # Whether all kinds of documents rose with it.
    headline: str = ""
    kind: BurstKind = BurstKind.BURST
    group: FieldValue | None = None  # With `by`: whose hits it is about.
    causes: tuple[Cause, ...] = ()  # Best first.
    patterns: tuple[Pattern, ...] = ()  # In a log, its most telling kinds of lines.

    def __post_init__(self) -> None:
        what = ": ".join(filter(None, (self.caveat, self.title)))
        joint = ". " if self.causes else ": "
        msgspec.structs.force_setattr(
            self, "headline", joint.join(filter(None, (self.where, what)))
        )

    @property
    def where(self) -> str:
        """Its first cause or, failing that, its group."""
        if self.causes:
            return self.cause_text(self.causes[0])
        return str(self.group or "")

    @property
    def title(self) -> str:
        """What happened: its first pattern or best document, or what a drop lacks."""
        if self.kind is BurstKind.DROP:
            size = f"{counted(self.hits, 'hit')}, usually {self.expected:,.0f}"
            return "" if self.causes else size
        if self.patterns:
            return self.patterns[0].template
        return self.documents[0].title if self.documents else ""

    def cause_text(self, cause: Cause, *, together: bool = False) -> str:
        """Such as "host.name=gateway-02: 60 of 62 hits, usually 8%"."""
        within = f" in {self.group}" if self.group else ""
        size = f"{cause.hits:,} of {counted(self.hits, 'hit')}"
        others = ", ".join(map(str, cause.together)) if together else ""
        text = f"{cause.leading}{within}: {size}, usually {share_text(cause.usual_share)}"
        return f"{text} (with {others})" if others else text

    @property
    def caveat(self) -> str:
        """What a reader must know before taking it for a burst of the topic."""
        words = words_text(self.missing_words)
        if self.everything_rose:
            return f"Everything rose, without {words}" if words else "Everything rose"
        return f"Without {words}" if words else ""

    @property
    def span(self) -> Span:
        return Span.between(self.start, self.end)

    @property
    def series(self) -> tuple[BurstKind, FieldValue | None]:
        """Bursts that overlap are one and the same only if this is equal."""
        return self.kind, self.group


class ActivationPoint(msgspec.Struct, frozen=True, kw_only=True):
    """One time bucket, named by its start. Buckets lie on a fixed grid and leave no holes."""

    time: datetime
    activation: float
    hits: int
    expected: float
    # The part of the bucket that the listed bursts count. They add up to those bursts' figures.
    burst_hits: int = 0
    burst_expected: float = 0.0
    documents: int | None = None  # All that pass the filters. None where they were not counted.
    share: float | None = None  # Follows from the others: hits over documents, if there are any.

    def __post_init__(self) -> None:
        share = self.hits / self.documents if self.documents else None
        msgspec.structs.force_setattr(self, "share", share)


class Groups(msgspec.Struct, frozen=True, kw_only=True):
    """What `by` tested. Each p-value allows for all of the values."""

    field: str
    values: int  # How many were tested.
    hits_left_out: int = 0  # Those of rarer values, past the limit.
    left_out: tuple[str, ...] = ()  # Values that stood out, but were past the limit on analyses.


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
    tested_fields: tuple[str, ...] = ()  # In the query and the filters, as the index spells them.
    language: str | None = None  # Of the stems that were searched, if burstline made the index.
    shows_share: bool = False  # Whether its chart is of the share of all documents.
    by: Groups | None = None

    @property
    def zone(self) -> tzinfo:
        """The zone in which to show this result's times."""
        return self.resolution.display_zone(ZoneInfo(self.timezone))

    def noting(self, note: str) -> Self:
        return msgspec.structs.replace(self, notes=(*self.notes, note))

    def to_dict(self) -> dict[str, Any]:
        """The result as `burstline detect --format json` prints it."""
        answer: dict[str, Any] = plain(self, self.zone)
        return answer
