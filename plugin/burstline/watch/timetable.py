"""When each topic is due. Missed runs are not made up."""

import time
from collections.abc import Callable, Sequence

from burstline.watch.settings import Topic
from burstline_indexer.core.errors import Exit

FIRST_RETRY_S = 15.0


class Timetable:
    """Intervals count from the start, so topics with the same one stay together."""

    def __init__(
        self, topics: Sequence[Topic], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._topics, self._clock, self._start = {it.name: it for it in topics}, clock, clock()
        self._due_s = dict.fromkeys(self._topics, 0.0)  # Without those that are running.
        self._taken_s: dict[str, float] = {}
        self._retry_s: dict[str, float] = {}

    def take_due(self) -> list[Topic]:
        """Those that have waited longest come first. None is due again before it has finished."""
        now_s = self._clock() - self._start
        due = [name for name, due_s in self._due_s.items() if due_s <= now_s]
        due.sort(key=self._due_s.__getitem__)
        for name in due:
            del self._due_s[name]
            self._taken_s[name] = now_s
        return [self._topics[name] for name in due]

    def finished(self, topic: Topic, code: Exit | None) -> None:
        name, interval_s = topic.name, topic.interval.total_seconds()
        if code is Exit.FAILED:
            pause_s = min(self._retry_s.get(name, FIRST_RETRY_S), interval_s)
            self._retry_s[name] = 2 * pause_s
            self._due_s[name] = self._clock() - self._start + pause_s
        else:
            self._retry_s.pop(name, None)
            self._due_s[name] = (self._taken_s[name] // interval_s + 1) * interval_s
