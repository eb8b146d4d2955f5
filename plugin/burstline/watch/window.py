"""The time that a topic's run looks at."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from burstline.detection.opening import open_stream
from burstline.detection.strays import without_strays
from burstline.detection.stream import Stream
from burstline.discovery.pipeline import discover_stories
from burstline.discovery.records import Discovery
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import DEFAULT_ALPHA, Copies, Search
from burstline.domain.results import Burst, Result
from burstline.domain.spans import ALL_TIME, Span
from burstline.domain.times import parse_when
from burstline.engines.base import Engine
from burstline.query.parse import Query
from burstline.watch.ledger import Period
from burstline.watch.new_words import new_words
from burstline.watch.settings import Topic
from burstline.watch.survey import NewWords, Survey
from burstline_indexer.core.times import from_ms, to_ms, zone_named


class _Oldest(NamedTuple):
    time: datetime
    is_first: bool


class Windows:
    """Opens the windows of one round of runs, and looks up each index's first time only once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._oldest: dict[tuple[Search, bool], _Oldest] = {}

    def stream(self, topic: Topic, now: datetime) -> AbstractContextManager[Stream]:
        search, model = self._in_window(topic, now), topic.model
        history, falls = not model.paper, model.direction.falls
        return open_stream(self._engine, search, now, with_history=history, with_silence=falls)

    def discover(
        self, topic: Topic, now: datetime, ending_after: datetime | None
    ) -> tuple[Discovery, list[Result]]:
        search = self._in_window(topic, now)
        options = DiscoverOptions(alpha=topic.model.alpha or DEFAULT_ALPHA)
        return discover_stories(
            self._engine, search, options, explain=topic.explain, now=now, ending_after=ending_after
        )

    def warm_at(self, topic: Topic, since: datetime, until: datetime) -> datetime | None:
        """When the topic's warm-up is over, or None if that was before `since`."""
        if not topic.warm_up:
            return None
        early = since - min(topic.warm_up, since - from_ms(ALL_TIME.start_ms))
        oldest = self._oldest_time(topic, early, strays=False)
        warm_at = min(oldest or until, until) + topic.warm_up
        return warm_at if warm_at > since else None

    @contextmanager
    def surveying(
        self, topic: Topic, result: Result, now: datetime, analysed: Stream | None = None
    ) -> Iterator[Survey]:
        """Its searches share their views of the index, and most need only the one `analysed`."""
        query = Query.of(topic.search)
        with ExitStack() as views:

            @cache
            def stream_from(start: datetime) -> Stream:
                if analysed and start == result.start:
                    return analysed
                search = replace(topic.search, start=start, end=result.end)
                opened = open_stream(self._engine, search, now, with_history=not topic.model.paper)
                return views.enter_context(opened)

            def stream_of(burst: Burst, *periods: Period) -> Stream:
                earliest = min(result.start, *(period[0] for period in periods))
                # In doubling steps, so that a thousand groups need few views.
                back = timedelta(0)
                while result.start - back > earliest:
                    back = 2 * back or timedelta(days=1)
                return stream_from(result.start - back).of_group(burst.group)

            def find_words(burst: Burst, fresh: Period, known: Sequence[Period]) -> NewWords | None:
                return new_words(
                    stream_of(burst, fresh, *known),
                    query,
                    fresh,
                    known,
                    min_relevance=burst.min_relevance,
                    copies_count_once=result.parameters.copies is Copies.ONCE,
                    alpha=topic.alert_alpha,
                )

            def count_hits(burst: Burst, period: Period) -> int:
                return stream_of(burst, period).snapshot.count(query, Span.between(*period))

            warm_at = self.warm_at(topic, result.start, result.end)
            yield Survey(result, find_words, count_hits, warm_at=warm_at)

    def _in_window(self, topic: Topic, now: datetime) -> Search:
        """The span ends with the clock and not with the last document, so silence counts.

        It never starts before the index does. What a young index never held, or retention has
        deleted, is missing data and not silence, so it must neither make a burst nor end one.
        """
        search = topic.search
        end = f"now-{topic.delay.total_seconds():.0f}s"
        start = str(search.start or f"{end}-{topic.window.total_seconds():.0f}s")
        zone = zone_named(search.timezone)
        first, last = (parse_when(bound, zone, now) for bound in (start, end))
        oldest = self._oldest_time(topic, first, strays=True)
        if oldest is None or oldest > last:
            return replace(search, start=end, end=end)
        return replace(search, start=oldest if oldest > first else start, end=end)

    def _oldest_time(self, topic: Topic, since: datetime, *, strays: bool) -> datetime | None:
        """The index's first time, or any up to `since` if it reaches back that far."""
        index = Search(index=topic.search.index, time_field=topic.search.time_field)
        known = self._oldest.get((index, strays))
        if known and (known.is_first or known.time <= since):
            return known.time
        with self._engine.open(index, Span(to_ms(since), ALL_TIME.end_ms)) as snapshot:
            if snapshot.leaves_out_older():
                known = _Oldest(since, is_first=False)
            elif len(times_ms := snapshot.outermost_times(ALL_TIME)):
                times_ms = times_ms if strays else without_strays(snapshot, times_ms, late=False)
                known = _Oldest(from_ms(times_ms[0]), is_first=True)
            else:
                return None
            if snapshot.layout.complete:
                self._oldest[index, strays] = known
        return known.time
