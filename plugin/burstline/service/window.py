"""Analysing a topic over its window."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from burstline.analysis import analyse
from burstline.config import Topic
from burstline.engines import open_engine
from burstline.engines.base import ALL_TIME
from burstline.options import Search
from burstline.result import Result
from burstline.times import from_ms, parse_when, zone_named

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection


class Windows:
    """Serves one round of runs, in which topics share what is known of their index."""

    def __init__(self, backend: "Connection | Path") -> None:
        self._engine = open_engine(backend)
        self._oldest: dict[Search, datetime | None] = {}

    def analyse(self, topic: Topic, now: datetime) -> Result:
        """The span ends with the clock and not with the last document, so silence counts.

        It never starts before the index does. What a young index never held, or retention has
        deleted, is no silence: it must neither make a burst nor disprove one.
        """
        search = topic.search
        end = f"now-{topic.delay.total_seconds():.0f}s"
        start = str(search.start or f"{end}-{topic.window.total_seconds():.0f}s")
        oldest = self._oldest_time(Search(index=search.index, time_field=search.time_field))
        zone = zone_named(search.timezone)
        if oldest is None or oldest > parse_when(end, zone, now):
            search = replace(search, start=end, end=end)
        else:
            is_young = oldest > parse_when(start, zone, now)
            search = replace(search, start=oldest if is_young else start, end=end)
        return analyse(self._engine, search, topic.model, now=now)

    def _oldest_time(self, index: Search) -> datetime | None:
        if index in self._oldest:
            return self._oldest[index]
        with self._engine.open(index) as snapshot:
            times_ms = snapshot.outermost_times(ALL_TIME)
            oldest = from_ms(times_ms[0]) if len(times_ms) else None
            if snapshot.layout.complete:
                self._oldest[index] = oldest
        return oldest
