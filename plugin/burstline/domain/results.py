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
    """One value of one field."""

    field: str  # The field's name.
    value: str  # Its value, as a filter spells it.

    def __str__(self) -> str:
        return f"{self.field}={self.value}"


class Cause(msgspec.Struct, frozen=True, kw_only=True):
    """A field's value that explains much of a burst's excess, or of what a drop lacks."""

    field: str  # The field's name.
    value: str  # Its value, as a filter spells it.
    hits: int  # The burst's hits that hold the value.
    share: float  # Their share of the burst's hits.
    usual_share: float  # The value's share of the hits outside all bursts and drops.
    together: tuple[FieldValue, ...] = ()  # Up to four other values that mark much the same hits.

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

    template: str  # The line, with `<*>` for what varies.
    hits: int  # The burst's hits that fit it, and those just before if they set the burst off.
    new: bool = False  # Whether no earlier line fits it, in the span or its history.
    expected: float = 0.0  # How many would usually fit it in that time.


class Document(msgspec.Struct, frozen=True, kw_only=True):
    """One hit, with the sentence that matches."""

    id: str  # Its id in the index.
    time: datetime  # Its time.
    title: str  # Its title, or else the opening of its text.
    relevance: float  # Its score as a share of the query's best.
    quote: str = ""  # The sentence that matches the query best, in up to 400 characters.
    # Where each match starts and ends in the quote, in code points.
    marks: tuple[tuple[int, int], ...] = ()
    url: str | None = None  # The article's http(s) address, if a field holds one.


def words_text(words: tuple[str, ...]) -> str:
    return " or ".join(f"“{word}”" for word in words)


class Burst(msgspec.Struct, frozen=True, kw_only=True):
    """A period with far more hits than usual or, as a drop, far fewer."""

    id: str  # Names the burst. A saved one keeps it from run to run.
    start: datetime  # The time of its first hit.
    end: datetime  # The time of its last hit or, with dates only, the end of that date.
    peak: datetime  # The middle of its densest fifth.
    status: Status  # As of the end of the span. Only `report` gives `was-ongoing`.
    level: int  # The highest state that it keeps throughout. The normal rate is 1, and a drop is 0.
    score: float  # Its evidence, weighted by relevance. It ranks the bursts of one result.
    p_value: float  # The estimated chance that a stream with no burst has so strong a period.
    hits: int  # Its hits. Near copies count once.
    expected: float  # How many hits the period would hold with no burst.
    lift: float  # Hits divided by expected.
    min_relevance: float = 0.0  # Those three count only hits of at least this relevance.
    parent: str | None = None  # If it is a flare, the id of the burst that it lies in.
    documents: tuple[Document, ...] = ()  # Its five best distinct documents. A drop has none.
    terms: tuple[str, ...] = ()  # The words that set it apart from the query's other hits.
    missing_words: tuple[str, ...] = ()  # The query's words that it lacks. If any, it ranks last.
    everything_rose: bool = False  # Whether all kinds of documents rose with it, as in an outage.
    headline: str = ""  # One line: its first cause or group, and its pattern or best title.
    kind: BurstKind = BurstKind.BURST  # A drop has far fewer hits than usual.
    group: FieldValue | None = None  # With `by`, the value whose hits it is about.
    causes: tuple[Cause, ...] = ()  # Up to three field values that explain it, best first.
    # In a log, up to five kinds of lines that rose, or that a drop lacks.
    patterns: tuple[Pattern, ...] = ()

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

    time: datetime  # The start of the bucket.
    activation: float  # From 0 to 100. Only a burst takes it over 10.
    hits: int  # Its hits. Near copies count once.
    expected: float  # How many hits it would hold with no burst.
    burst_hits: int = 0  # The part of its hits that the listed bursts count.
    burst_expected: float = 0.0  # The part of its expected hits that they count.
    documents: int | None = None  # All documents that pass the filters, if they were counted.
    share: float | None = None  # Hits divided by documents, if there are any.

    def __post_init__(self) -> None:
        share = self.hits / self.documents if self.documents else None
        msgspec.structs.force_setattr(self, "share", share)


class Groups(msgspec.Struct, frozen=True, kw_only=True):
    """What `by` tested. Each p-value allows for all of the values."""

    field: str  # The field whose values were tested.
    values: int  # How many values were tested.
    hits_left_out: int = 0  # The hits of rarer values, which were past the limit.
    left_out: tuple[str, ...] = ()  # Values that stood out, but were past the limit on analyses.


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """The answer to one query."""

    query: str  # The query, as it was given.
    index: str  # The index that was searched.
    hits: int  # How many documents match in the span.
    complete: bool  # False if a shard, an index or a remote cluster could not be read.
    start: datetime = msgspec.field(name="from")  # The start of the span.
    end: datetime = msgspec.field(name="to")  # The end of the span.
    parameters: Parameters  # The model's options as they ran. An infinite delta is "inf" in JSON.
    # Those that pass the test, best first. At most 200, or 25 with no test.
    bursts: tuple[Burst, ...]
    # With no burst, the likeliest period. It is never saved or alerted on.
    strongest: Burst | None = None
    activation: tuple[ActivationPoint, ...] = ()  # The curve, one point for each bucket.
    bucket_s: float = 0.0  # A bucket's width in seconds, or the mean for months and years.
    notes: tuple[str, ...] = ()  # Whole sentences that the reader should see.
    resolution: Resolution = Resolution.MILLISECOND  # How finely the documents are dated.
    timezone: str = "UTC"  # The zone in which times are shown.
    match: Match = Match.ANY  # Whether a hit needed any of the words, or all.
    syntax: Syntax = Syntax.PLAIN  # How the query was read.
    # Each has a field and a value. A comparison or wildcard has a third part.
    filters: Filters = ()
    time_field: str = "@timestamp"  # The field that gave the time.
    text_fields: tuple[str, ...] = ()  # The fields that were searched.
    tested_fields: tuple[str, ...] = ()  # The fields that the query and the filters test.
    language: str | None = None  # The language of the stems, if burstline made the index.
    shows_share: bool = False  # Whether its chart is of the share of all documents.
    by: Groups | None = None  # With `by`, what was tested.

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
