"""Lists of dated events and neutral words, and the rule by which a burst finds an event."""

from contextlib import ExitStack
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import msgspec

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.files import find_files
from burstline_indexer.readers.json_stream import decode_whole
from burstline_indexer.readers.text import read_text

MAX_FILE_CHARS = 10_000_000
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
        with ExitStack() as cleanup:
            files, _ = find_files([str(path)], cleanup)
            text = "".join(read_text(file, MAX_FILE_CHARS) for file in files)
        listed = msgspec.convert(decode_whole(text), EventList)
    except UsageError:
        raise
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a list of events: {error}.", hint=_SHAPE) from error
    if not listed.events and not listed.neutral_words:
        raise UsageError(f"{path} has no events and no neutral words.", hint=_SHAPE)
    return listed
