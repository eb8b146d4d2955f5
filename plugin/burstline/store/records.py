"""What is stored. Each record is one document, and every time in it is UTC."""

import hashlib
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

import msgspec

from burstline.domain.results import ActivationPoint, Burst, Result
from burstline.domain.times import Resolution
from burstline.query.parse import Query

MISSED_RUNS_WHEN_STALE = 3
# The least time before a topic is stale: it may be queued behind others, or the watch restarting.
LEAST_PATIENCE = timedelta(minutes=5)


class Outcome(StrEnum):
    OK = "ok"
    INCOMPLETE = "incomplete"
    FAILED = "failed"


class SavedBurst(Burst, frozen=True, kw_only=True):
    topic: str  # The name under which it was saved.
    query: str
    index: str
    stream: str  # A hash of the query, the index and the filters.
    detected_at: datetime  # When a run first saved it. Never changes.
    ended_at: datetime | None  # When a run first saw it ended.
    analysed_to: datetime  # The end of the span of the run that last analysed it.
    resolution: Resolution
    timezone: str
    discover_url: str  # A link to its documents, relative to Kibana's /app/.
    analysed_from: datetime | None = None  # The start of that span, if it was recorded.

    @property
    def zone(self) -> tzinfo:
        """The zone in which to show its times."""
        return self.resolution.display_zone(ZoneInfo(self.timezone))

    def outranks(self, start: datetime, end: datetime) -> bool:
        """Whether the run that found it analysed more than twice this length of time.

        A burst stands out only against the time around it, so a shorter run cannot disprove it.
        """
        seen = self.analysed_to - (self.analysed_from or self.analysed_to)
        return seen > 2 * (end - start)

    def time_text(self, time: datetime) -> str:
        """Format one of its times, at the resolution of its documents' dates."""
        lengths = {Resolution.YEAR: 4, Resolution.MONTH: 7, Resolution.DAY: 10}
        text = time.astimezone(self.zone).isoformat(sep=" ", timespec="seconds")
        return text[: lengths.get(self.resolution)]


class SavedPoint(ActivationPoint, frozen=True, kw_only=True):
    time: datetime = msgspec.field(name="@timestamp")
    end: datetime  # Exclusive.
    topic: str
    stream: str
    bucket_s: float
    resolution: Resolution
    # The part of the bucket that its run analysed: all of it, except at the span's two ends.
    analysed_from: datetime
    analysed_to: datetime


class Run(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    number: int  # Counts the topic's runs, so that their order does not depend on clocks.
    finished_at: datetime
    duration_s: float
    outcome: Outcome
    saved: bool  # Whether it wrote bursts and activation.
    interval_s: float | None = None  # Set by `watch`: when the next run is due.
    error: str | None = None
    burst_count: int = 0
    result: Result | None = None  # With no bursts and no activation. None if the run failed.

    def is_stale(self, now: datetime) -> bool:
        """For a topic's latest run: whether a watch has missed several runs since."""
        if self.interval_s is None:
            return False
        patience = timedelta(seconds=MISSED_RUNS_WHEN_STALE * self.interval_s)
        return now - self.finished_at > max(patience, LEAST_PATIENCE)


def key_of(*parts: object) -> str:
    """A stable 20-character hash of the parts, for use as a document id."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:20]


def lease_key(topic: str) -> str:
    return f"lease-{key_of(topic)}"


def stream_of(result: Result) -> str:
    """A hash of what a result searched for, without its time span."""
    search = result.index, result.query, result.match, Query.of(result).simplest_syntax
    by = [result.by.field] if result.by else []
    return key_of(*search, sorted(result.filters), result.time_field, *by)


def whole_ms(now: datetime | None) -> datetime:
    """As exact as it is stored. None is the present."""
    now = now or datetime.now(UTC)
    return now.replace(microsecond=now.microsecond // 1000 * 1000)
