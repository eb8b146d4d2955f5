"""Runs blocking work in threads: a few at once, a bounded queue, and a limit on time."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from starlette.requests import Request

from burstline.domain.commands import ServeOptions
from burstline.server.errors import ClientLeftError, RefusedError
from burstline_indexer.core.cancellation import Cancelled, cancelled_by, check_cancelled
from burstline_indexer.core.progress import ProgressCallback, reporting_to

_T = TypeVar("_T")


class Workers:
    """Work keeps its place until its thread has ended, even if nobody waits for it any more."""

    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._threads = ThreadPoolExecutor(options.workers, "burstline-worker")
        self._unfinished: dict[Future[Any], threading.Event] = {}
        self._lock = threading.RLock()  # A finished future calls back at once.
        self._is_stopping = False

    @property
    def busy(self) -> int:
        """How many jobs are running or waiting."""
        return len(self._unfinished)

    async def run(
        self, request: Request, work: Callable[[], _T], on_progress: ProgressCallback | None
    ) -> _T:
        stop = threading.Event()
        job = self._start(work, stop, on_progress)
        outcome = asyncio.wrap_future(job)
        leaving: asyncio.Future[Any] = asyncio.ensure_future(_until_gone(request))
        try:
            await asyncio.wait(
                [outcome, leaving],
                timeout=self._options.time_limit,
                return_when=asyncio.FIRST_COMPLETED,
            )
            if outcome.done():
                return _result_of(outcome)
            if leaving.done():
                raise ClientLeftError
            raise RefusedError(
                503,
                f"There was no answer within the limit of {self._options.time_limit:g} s.",
                hint="Narrow the span or the filters, or try again when the server is less busy.",
            )
        finally:
            stop.set()
            job.cancel()  # If it is still waiting, it gives up its place now.
            outcome.cancel()
            leaving.cancel()

    def _start(
        self, work: Callable[[], _T], stop: threading.Event, on_progress: ProgressCallback | None
    ) -> Future[_T]:
        def job() -> _T:
            with cancelled_by(stop), reporting_to(on_progress):
                check_cancelled()
                return work()

        with self._lock:
            if self._is_stopping:
                raise _stopping()
            if self.busy >= self._options.workers + self._options.queue:
                hint = "Try again in a moment."
                raise RefusedError(429, "The server has all the work that it can take.", hint=hint)
            future = self._threads.submit(job)
            self._unfinished[future] = stop
            future.add_done_callback(self._forget)
        return future

    def cancel_all(self) -> None:
        with self._lock:
            self._is_stopping = True
            for future, stop in list(self._unfinished.items()):
                stop.set()
                future.cancel()

    def close(self, patience_s: float) -> bool:
        """Whether all work ended in time."""
        self.cancel_all()
        with self._lock:
            unfinished = list(self._unfinished)
        has_ended = not wait(unfinished, patience_s).not_done
        self._threads.shutdown(wait=has_ended)
        return has_ended

    def _forget(self, future: Future[Any]) -> None:
        with self._lock:
            del self._unfinished[future]


def _result_of(outcome: asyncio.Future[_T]) -> _T:
    if outcome.cancelled() or isinstance(error := outcome.exception(), Cancelled):
        raise _stopping()
    if error and not isinstance(error, Exception):  # A panic in tantivy would pass every handler.
        raise RuntimeError("The work was aborted.") from error
    return outcome.result()


def _stopping() -> RefusedError:
    return RefusedError(503, "The server is stopping.", hint="Try again when it is back.")


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
