"""Runs jobs side by side under one limit, of which slow jobs never take all."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from typing import Any, Generic, TypeVar

from burstline_indexer.core.threads import one_at_a_time

_T = TypeVar("_T")

SLOW_S = 5.0


@dataclass(eq=False)
class Job(Generic[_T]):
    """Only `work` runs in a thread of its own, so the other two need no locks."""

    work: Callable[[], _T]
    then: Callable[[_T], object] = lambda _: None
    name: Hashable = None  # It is slow if the last job of this name was.
    if_slow: Callable[[], object] | None = None  # Called once, while it is still running.


class Dispatcher:
    def __init__(self, limit: int, slow: set[Hashable]) -> None:
        """`slow` holds the names of slow jobs, and is kept up to date."""
        self._limit, self._slow = limit, slow
        self._waiting: deque[Job[Any]] = deque()
        self._began: dict[Job[Any], float] = {}
        self._finished: SimpleQueue[tuple[Job[Any], Future[Any], Thread]] = SimpleQueue()

    @property
    def is_idle(self) -> bool:
        return not self._began and not self._waiting

    @property
    def has_room(self) -> bool:
        """Whether a new job would start at once."""
        return len(self._began) < self._limit and self._next() is None

    def add(self, jobs: Iterable[Job[Any]]) -> None:
        """They go before those that wait, so that what has begun is finished first."""
        self._waiting.extendleft(reversed(list(jobs)))

    def step(self, most_s: float) -> None:
        """Start what can start, and wait up to so long for one job to end."""
        while len(self._began) < self._limit and (job := self._next()):
            self._waiting.remove(job)
            self._began[job] = time.monotonic()
            # Unlike a pool's threads, a daemon does not hold up the exit after a second signal.
            Thread(target=self._run, args=(job,), daemon=True).start()
        with suppress(Empty):
            job, outcome, thread = self._finished.get(timeout=most_s)
            thread.join()
            if job.name is not None:
                (self._slow.add if self._is_overdue(job) else self._slow.discard)(job.name)
            del self._began[job]
            job.then(outcome.result())
        for job in filter(self._is_overdue, self._began):
            notify, job.if_slow = job.if_slow, None
            if notify:
                notify()

    def _next(self) -> Job[Any] | None:
        slow = sum(job.name in self._slow or self._is_overdue(job) for job in self._began)
        takes_slow = slow < max(self._limit // 2, 1)
        return next((it for it in self._waiting if takes_slow or it.name not in self._slow), None)

    def _is_overdue(self, job: Job[Any]) -> bool:
        return time.monotonic() - self._began[job] > SLOW_S

    def _run(self, job: Job[Any]) -> None:
        outcome: Future[Any] = Future()
        try:
            with one_at_a_time():  # So the limit on jobs is one on requests too.
                outcome.set_result(job.work())
        except BaseException as error:  # noqa: BLE001 - `step` raises it
            outcome.set_exception(error)
        self._finished.put((job, outcome, current_thread()))
