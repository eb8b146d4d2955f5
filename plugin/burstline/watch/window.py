"""Analysing a topic over its window."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from burstline.app.detect import detect
from burstline.detection.opening import open_stream
from burstline.domain.options import Copies, Search
from burstline.domain.results import Burst, Result
from burstline.domain.spans import ALL_TIME, Span
from burstline.domain.times import parse_when
from burstline.engines.base import Engine
from burstline.query.parse import Query
from burstline.watch.alerting import FindCause, NewWords
from burstline.watch.causes import new_cause
from burstline.watch.ledger import Period
from burstline.watch.settings import Topic
from burstline_indexer.core.times import from_ms, to_ms, zone_named


class _Oldest(NamedTuple):
    time: datetime
    is_first: bool


class Windows:
    """Analyses topics in one round of runs, and looks up each index's first time only once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._oldest: dict[Search, _Oldest] = {}

    def analyse(self, topic: Topic, now: datetime) -> Result:
        """The span ends with the clock and not with the last document, so silence counts.

        It never starts before the index does. What a young index never held, or retention has
        deleted, is missing data and not silence, so it must neither make a burst nor end one.
        """
        search = topic.search
        end = f"now-{topic.delay.total_seconds():.0f}s"
        start = str(search.start or f"{end}-{topic.window.total_seconds():.0f}s")
        zone = zone_named(search.timezone)
        first, last = (parse_when(bound, zone, now) for bound in (start, end))
        oldest = self._oldest_time(Search(index=search.index, time_field=search.time_field), first)
        if oldest is None or oldest > last:
            search = replace(search, start=end, end=end)
        else:
            search = replace(search, start=oldest if oldest > first else start, end=end)
        return detect(self._engine, search, topic.model, now=now, suggest=False)

    def cause_finder(self, topic: Topic, result: Result, now: datetime) -> FindCause:
        """A function that searches for a new cause. Only an episode with new hits calls it."""

        def find(burst: Burst, fresh: Period, known: Sequence[Period]) -> NewWords | None:
            start = min([result.start, *(period[0] for period in known)])
            search = replace(topic.search, start=start, end=result.end)
            with open_stream(
                self._engine, search, now, with_history=not topic.model.paper
            ) as stream:
                return new_cause(
                    stream,
                    Query.of(search),
                    fresh,
                    known,
                    min_relevance=burst.min_relevance,
                    copies_count_once=result.parameters.copies is Copies.ONCE,
                    alpha=topic.alert_alpha,
                )

        return find

    def _oldest_time(self, index: Search, since: datetime) -> datetime | None:
        """The index's first time, or any up to `since` if it reaches back that far."""
        known = self._oldest.get(index)
        if known and (known.is_first or known.time <= since):
            return known.time
        with self._engine.open(index, Span(to_ms(since), ALL_TIME.end_ms)) as snapshot:
            if snapshot.leaves_out_older():
                known = _Oldest(since, is_first=False)
            elif len(times_ms := snapshot.outermost_times(ALL_TIME)):
                known = _Oldest(from_ms(times_ms[0]), is_first=True)
            else:
                return None
            if snapshot.layout.complete:
                self._oldest[index] = known
        return known.time
