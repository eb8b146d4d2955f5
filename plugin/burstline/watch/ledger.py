"""What a topic has announced, and the alerts that wait for delivery. It is stored as it stands."""

from datetime import UTC, datetime
from enum import StrEnum

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.results import Burst
from burstline.store.records import SavedBurst

Period = tuple[datetime, datetime]  # Both inclusive.


class AlertEvent(StrEnum):
    BEGAN = "began"
    ESCALATED = "escalated"
    ENDED = "ended"
    BEGAN_AND_ENDED = "began-and-ended"
    WITHDRAWN = "withdrawn"

    @property
    def closes(self) -> bool:
        return self in (AlertEvent.ENDED, AlertEvent.WITHDRAWN)


class Reason(StrEnum):
    """Why an episode alerts again."""

    STRONGER = "stronger"
    NEW_CAUSE = "new-cause"
    RELAPSE = "relapse"


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # The same in every attempt, so that a receiver can drop a repeat.
    event: AlertEvent
    burst: SavedBurst
    raised_at: datetime
    filters: Filters = ()
    reason: Reason | None = None
    closes: tuple[str, ...] = ()  # The ids of the alerts whose burst it reports the end of.
    delivered_to: tuple[str, ...] = ()  # Or refused by for good.


class AlertLevel(msgspec.Struct, frozen=True, kw_only=True):
    """How strong an episode was when it last alerted."""

    until: datetime  # Hits up to this time are no news.
    hits: int = 0
    lift: float = 1.0
    strong_hits_only: bool = False
    period: Period | None = None  # In which the episode was about as strong.


UNKNOWN_LEVEL = AlertLevel(until=datetime.min.replace(tzinfo=UTC))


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


class Ledger(msgspec.Struct, frozen=True, kw_only=True):
    settings: str  # A run with other settings is a first run.
    analysed_to: datetime
    stories: tuple[Episode, ...] = ()  # The name under which they are stored.
    outbox: tuple[Alert, ...] = ()
