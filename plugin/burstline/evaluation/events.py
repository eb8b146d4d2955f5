"""Lists of dated events and neutral words, and the rule by which a burst finds an event."""

import json
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import msgspec

from burstline_indexer.core.errors import UsageError

MAX_FILE_BYTES = 10_000_000
_DAY = timedelta(days=1)
_AFTERMATH = timedelta(days=14)
_SHAPE = (
    'Write it like {"events": [{"query": "harbour strike", "start": "2024-03-11", '
    '"end": "2024-03-14"}], "neutral_words": ["although"]}.'
)

_Words = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Event(msgspec.Struct, frozen=True):
    """Its days are UTC and inclusive."""

    query: _Words
    start: date
    end: date

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError(f"{self.query!r} ends before it starts")


class EventList(msgspec.Struct, frozen=True):
    events: tuple[Event, ...] = ()
    neutral_words: tuple[_Words, ...] = ()  # Any burst of one is a false alarm.


def is_found(event: Event, start: datetime, end: datetime) -> bool:
    """Whether a query's best-ranked burst, which runs from `start` to `end`, is this event.

    It must start within a day of the event's days, and end within 14 days after them.
    """
    first, last = (datetime.combine(day, time(), UTC) for day in (event.start, event.end))
    return first - start <= _DAY and start - last <= 2 * _DAY and end - last <= _DAY + _AFTERMATH


def read_events(path: Path) -> EventList:
    """Read a JSON file. Keys other than `events` and `neutral_words` are ignored."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read: {error.strerror}.", hint="Check the path of --events."
        ) from error
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes.", hint=_SHAPE)
    try:
        listed = msgspec.convert(json.loads(content), EventList)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"{path} is not a list of events: {error}.", hint=_SHAPE) from error
    if not listed.events and not listed.neutral_words:
        raise UsageError(f"{path} has no events and no neutral words.", hint=_SHAPE)
    return listed
