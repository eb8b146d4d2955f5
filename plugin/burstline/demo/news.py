"""Eight weeks of invented regional news: the same articles for the same seed."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from random import Random
from typing import TypedDict

from burstline.demo.prose import phrases, write_article

START = datetime(2025, 3, 3, tzinfo=UTC)  # A Monday.
END = START + timedelta(weeks=8)

_ROUTINE_ARTICLES = 3600
_BY_HOUR = (1, 1, 1, 1, 1, 2, 4, 8, 12, 14, 14, 13, 11, 12, 13, 13, 12, 10, 7, 5, 4, 3, 2, 1)
_BY_WEEKDAY = (1.0, 1.05, 1.05, 1.0, 0.95, 0.45, 0.35)
_LABELLED_BEATS = ("markets", "health", "farming", "courts")
_RESENT_SHARE = 0.01
_LAST_PACE = 0.35  # Of a story's first pace: coverage fades.


class DemoRow(TypedDict):
    id: str
    time: str
    title: str
    body: str
    labels: list[str]


@dataclass(frozen=True)
class PlantedStory:
    label: str  # In the `labels` of its articles.
    query: str
    start: datetime
    end: datetime
    articles: int  # Without the re-sent ones.


def _planted(label: str, query: str, day: int, hour: int, hours: int, count: int) -> PlantedStory:
    start = START + timedelta(days=day, hours=hour)
    return PlantedStory(label, query, start, start + timedelta(hours=hours), count)


HARBOUR_STRIKE = _planted("harbour-strike", "harbour strike", 22, 6, 84, 40)
# Its reports say "strike" in passing, so a count of the hits for the harbour strike peaks here.
CUP_FINAL = _planted("cup-final", "football cup final", 44, 7, 38, 75)
PLANTED = (
    _planted("river-flood", "river flood", 8, 4, 110, 55),
    HARBOUR_STRIKE,
    _planted("cheese-recall", "cheese recall listeria", 35, 9, 80, 28),
    CUP_FINAL,
    _planted("comet", "comet astronomers", 50, 15, 54, 20),
)


def generate_rows(seed: int = 0) -> list[DemoRow]:
    """The articles, oldest first, as `burstline index` would read them from JSON Lines."""
    random = Random(seed)
    written = [*_routine(random), *(item for story in PLANTED for item in _covered(story, random))]
    written += [
        (time + timedelta(minutes=5 + int(40 * random.random())), f"Repeat: {title}", body, tags)
        for time, title, body, tags in written
        if random.random() < _RESENT_SHARE
    ]
    return [
        DemoRow(
            id=f"demo-{n:04}",
            time=f"{time:%Y-%m-%dT%H:%M:%SZ}",
            title=title,
            body=body,
            labels=labels,
        )
        for n, (time, title, body, labels) in enumerate(sorted(written), start=1)
    ]


_Written = tuple[datetime, str, str, list[str]]


def _routine(random: Random) -> Iterator[_Written]:
    beats = phrases()["beats"]
    names, totals = list(beats), list(accumulate(beat["weight"] for beat in beats.values()))
    for time in _times(START, END, _ROUTINE_ARTICLES, 1.0, random):
        name = names[_drawn(totals, random)]
        yield time, *write_article(beats[name], random), [name] if name in _LABELLED_BEATS else []


def _covered(story: PlantedStory, random: Random) -> Iterator[_Written]:
    for time in _times(story.start, story.end, story.articles, _LAST_PACE, random):
        yield time, *write_article(phrases()["stories"][story.label], random), [story.label]


def _times(
    start: datetime, end: datetime, count: int, last_pace: float, random: Random
) -> list[datetime]:
    """Times that follow the newsroom's day and week, at a pace that goes from 1 to `last_pace`."""
    hours = [start + timedelta(hours=n) for n in range((end - start) // timedelta(hours=1))]
    totals = list(
        accumulate(
            _BY_HOUR[hour.hour] * _BY_WEEKDAY[hour.weekday()] * last_pace ** (n / len(hours))
            for n, hour in enumerate(hours)
        )
    )
    return [
        hours[_drawn(totals, random)] + timedelta(seconds=int(3600 * random.random()))
        for _ in range(count)
    ]


def _drawn(totals: Sequence[float], random: Random) -> int:
    return bisect(totals, random.random() * totals[-1])
