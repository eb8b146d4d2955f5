"""What a topic has announced, and the alerts that wait for delivery. It is stored as it stands."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.results import Burst, BurstKind, FieldValue, Status
from burstline.store.records import SavedBurst

Period = tuple[datetime, datetime]  # Both inclusive.


class AlertEvent(StrEnum):
    BEGAN = "began"
    ESCALATED = "escalated"
    ENDED = "ended"
    BEGAN_AND_ENDED = "began-and-ended"
    WITHDRAWN = "withdrawn"
    REMINDER = "reminder"

    @property
    def closes(self) -> bool:
        return self in (AlertEvent.ENDED, AlertEvent.WITHDRAWN)


class Reason(StrEnum):
    """Why an episode alerts again, or ends though it is not over."""

    STRONGER = "stronger"
    NEW_CAUSE = "new-cause"
    RELAPSE = "relapse"
    LASTING = "lasting"


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    CRITICAL = "critical"


class AlertPart(msgspec.Struct, frozen=True, kw_only=True):
    """One of the groups or stories that an alert is about. A story has no field."""

    field: str | None
    value: str
    start: datetime
    end: datetime
    status: Status
    hits: int
    expected: float
    lift: float
    headline: str

    @classmethod
    def of(cls, burst: SavedBurst) -> Self:
        figures = {name: getattr(burst, name) for name in cls.__struct_fields__[2:]}
        if burst.group:
            return cls(field=burst.group.field, value=burst.group.value, **figures)
        return cls(field=None, value=burst.title, **figures)


class Folding(msgspec.Struct, frozen=True, kw_only=True):
    """What an alert stands for in a storm."""

    parts: tuple[AlertPart, ...]  # Strongest first. The alert's burst is the first.
    earlier: int = 0  # For a rise: how many had been announced before these.
    remaining: tuple[str, ...] = ()  # For an end: those that go on.
    left_out: tuple[str, ...] = ()  # As in `Groups`.


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # The same in every attempt, so that a receiver can drop a repeat.
    event: AlertEvent
    burst: SavedBurst
    raised_at: datetime
    filters: Filters = ()
    reason: Reason | None = None
    closes: tuple[str, ...] = ()  # The ids of the alerts whose burst it reports the end of.
    delivered_to: tuple[str, ...] = ()  # Or refused by for good.
    severity: Severity | None = None
    repeats: str | None = None  # For a reminder: the id of the alert that it is about.
    is_story: bool = False  # Whether its topic discovers.
    folding: Folding | None = None


class AlertLevel(msgspec.Struct, frozen=True, kw_only=True):
    """How strong an episode was when it last alerted."""

    until: datetime  # Hits up to this time are no news.
    hits: int = 0
    lift: float = 1.0  # For a drop, its depth.
    pace: float = 0.0  # Hits a second.
    strong_hits_only: bool = False
    period: Period | None = None  # In which the episode was about as strong.


UNKNOWN_LEVEL = AlertLevel(until=datetime.min.replace(tzinfo=UTC))


class StoryMark(msgspec.Struct, frozen=True, kw_only=True):
    """How a discovered story is known in the next run, and how its documents are found."""

    key: str  # It stays the same as the others change.
    template: str | None
    terms: tuple[str, ...]
    query: str
    discover_url: str


class Episode(msgspec.Struct, frozen=True, kw_only=True):
    """A stretch of time whose bursts alert as one. The manual calls it a story."""

    id: str
    start: datetime
    end: datetime
    announced: bool = False  # If not, it was over before the watch saw it.
    ongoing: Burst | None = None  # As last seen, while the alert of its end is still to come.
    level: AlertLevel = UNKNOWN_LEVEL
    causes: tuple[Period, ...] = ()  # The periods whose hits its alerts were about.
    compared_until: datetime | None = None  # Hits up to this time showed no new cause.
    rises: int = 1  # Its alerts that were no end.
    open_alerts: tuple[str, ...] = ()
    kind: BurstKind = BurstKind.BURST
    group: FieldValue | None = None
    story: StoryMark | None = None
    named: tuple[FieldValue, ...] = ()  # The values that are known as its causes.
    told_at: datetime | None = None  # When it last rose, or was the subject of a reminder.
    lasting: bool = False  # Whether it is a drop so long that it counts as usual.


class Wave(msgspec.Struct, frozen=True, kw_only=True):
    """The rises of groups or stories that began together. With enough of them, it is a storm."""

    kind: BurstKind
    onset: datetime
    latest_onset: datetime
    templates: tuple[str, ...] = ()  # The first patterns of its first rises.
    members: tuple[str, ...] = ()  # The ids of their episodes.
    apart: int = 0  # How many rises differed from the others, and were sent alone.
    announced: int = 0  # How many members have been named in an alert.
    folded_rises: int = 0
    sent_at: datetime | None = None  # When a rise of its members was last sent.
    ended_at: datetime | None = None  # When an end was first.
    held: dict[str, tuple[Alert, ...]] = {}  # By episode, the alerts that wait to be folded.


class Ledger(msgspec.Struct, frozen=True, kw_only=True):
    settings: str  # A run with other settings is a first run.
    analysed_to: datetime
    stories: tuple[Episode, ...] = ()  # The name under which they are stored.
    outbox: tuple[Alert, ...] = ()
    # Where a limit may have hidden bursts from the first run: the end of that run.
    watched_from: datetime | None = None
    waves: tuple[Wave, ...] = ()
    # By the id of a folded alert, the rises in it whose end has not been sent.
    folded: dict[str, tuple[str, ...]] = {}
