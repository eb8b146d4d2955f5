"""Which bursts deserve an alert. No I/O.

Bursts grow, split, merge, vanish and return as documents arrive, so their ids cannot say what
has been announced. The ledger keeps the stretches of time that have: its stories.
"""

from datetime import datetime
from enum import StrEnum

import msgspec
from msgspec.structs import replace

from burstline.config import Topic
from burstline.result import Burst, Result, Status
from burstline.store.reconcile import as_saved
from burstline.store.records import SavedBurst, key_of, stream_of

# Where the file sets no `alert-within`: the share of the span in which an ended burst is news.
_NEWS_SHARE = 0.25
# News pauses for a night or a weekend. A lull may last this many times as long as the story so
# far, and this share of the span, before what follows is a new story.
_LULL_LENGTHS, _LULL_SHARE = 2.5, 0.1


class Event(StrEnum):
    BEGAN = "began"
    ENDED = "ended"
    BEGAN_AND_ENDED = "began-and-ended"
    WITHDRAWN = "withdrawn"


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # The same in every attempt, so that a receiver can drop a repeat.
    event: Event
    burst: SavedBurst
    raised_at: datetime
    delivered_to: tuple[str, ...] = ()


class Story(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    start: datetime
    end: datetime
    announced: bool = False
    ongoing: Burst | None = None  # As last seen, while the alert of its end is still to come.


class Ledger(msgspec.Struct, frozen=True, kw_only=True):
    settings: str  # A run with other settings is a first run.
    analysed_to: datetime
    stories: tuple[Story, ...] = ()
    outbox: tuple[Alert, ...] = ()


def advance(
    ledger: Ledger | None, topic: Topic, result: Result, now: datetime
) -> tuple[Ledger, list[Alert]]:
    """The ledger after this result, and the new alerts, which are also in its outbox."""
    settings = _settings(topic, result)
    bursts = [burst for burst in result.bursts if burst.parent is None]
    stories: list[Story] = []
    events: list[tuple[Story, Event, Burst]] = []
    for known in ledger.stories if ledger else ():
        story, closing = _follow(known, bursts, result)
        if closing:
            events.append((story, *closing))
        if story.end >= result.start - (result.end - result.start):
            stories.append(story)

    within = topic.alert_within or (result.end - result.start) * _NEWS_SHARE
    analysed_to, news_from = result.end, None
    if ledger and ledger.settings == settings:
        news_from = ledger.analysed_to - within
        if abs(result.end - ledger.analysed_to) < within / 10:
            analysed_to = ledger.analysed_to  # So that most runs leave the ledger unwritten.
    for burst in sorted(bursts, key=lambda burst: burst.start):
        if any(_continues(story, burst, result) for story in stories):
            continue
        story = Story(id=key_of(burst.id, burst.start), start=burst.start, end=burst.end)
        ongoing = burst.status is Status.ONGOING
        if not ongoing and (news_from is None or burst.end < news_from):
            stories.append(story)  # History.
        elif burst.p_value <= topic.alert_alpha:
            stories.append(replace(story, announced=True, ongoing=burst if ongoing else None))
            events.append((story, Event.BEGAN if ongoing else Event.BEGAN_AND_ENDED, burst))

    alerts = [
        Alert(
            id=f"{story.id}-{event}",
            event=event,
            burst=as_saved(topic.name, result, burst, now),
            raised_at=now,
        )
        for story, event, burst in events
    ]
    outbox = (*(ledger.outbox if ledger else ()), *alerts)
    after = Ledger(
        settings=settings, analysed_to=analysed_to, stories=tuple(stories), outbox=outbox
    )
    return after, alerts


def _follow(
    story: Story, bursts: list[Burst], result: Result
) -> tuple[Story, tuple[Event, Burst] | None]:
    """Grow an open story by the bursts that continue it, and say if it has just closed.

    A closed one stays as it is. The first hits of a new event are often joined to the last story
    for a run or two, and growing with them would silence that event.
    """
    if story.ongoing is None or story.ongoing.start > result.end:
        return story, None
    last_seen = story.ongoing
    parts = [burst for burst in bursts if _continues(story, burst, result)]
    story = replace(
        story,
        start=min([story.start, *(part.start for part in parts)]),
        end=max([story.end, *(part.end for part in parts)]),
    )
    if going := [part for part in parts if part.status is Status.ONGOING]:
        return replace(story, ongoing=going[0]), None
    closed = replace(story, ongoing=None)
    if parts:
        return closed, (Event.ENDED, parts[0])
    # A run cannot disprove a burst that began before its span.
    event = Event.ENDED if last_seen.start < result.start else Event.WITHDRAWN
    return closed, (event, replace(last_seen, status=Status.ENDED))


def _continues(story: Story, burst: Burst, result: Result) -> bool:
    lull = min((story.end - story.start) * _LULL_LENGTHS, (result.end - result.start) * _LULL_SHARE)
    return story.start <= burst.end and burst.start <= story.end + lull * story.announced


def _settings(topic: Topic, result: Result) -> str:
    model = {name: str(value) for name, value in vars(topic.model).items() if value}
    span = str(topic.search.start or topic.window)
    return key_of(stream_of(result), model, span, topic.alert_alpha)
