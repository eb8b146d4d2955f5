"""A thread pool that does not hold up a failure or Ctrl-C, and is cancelled with its owner."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, ParamSpec, TypeVar

from burstline_indexer.core.cancellation import Cancelled, cancelled_with_caller

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Pool(ThreadPoolExecutor):
    """If its `with` block fails, it cancels queued work and does not wait for running work.

    That work may be a request to a hung server, which would take the whole time-out. Nobody waits
    for cancelled work, so that does wait for its threads, and leaves none behind.
    """

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        return super().submit(cancelled_with_caller(fn), *args, **kwargs)

    def __exit__(self, kind: object, error: object, traceback: object) -> Literal[False]:
        self.shutdown(wait=error is None or kind is Cancelled, cancel_futures=error is not None)
        return False
