"""A thread pool that does not hold up a failure or Ctrl-C, and is cancelled with its owner."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Literal, ParamSpec, TypeVar

from burstline_indexer.core.cancellation import Cancelled, cancelled_with_caller

_P = ParamSpec("_P")
_T = TypeVar("_T")

_is_serial = ContextVar("is_serial", default=False)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """In this block, a `Pool` does each piece of work at once, in the thread that submits it."""
    token = _is_serial.set(True)
    try:
        yield
    finally:
        _is_serial.reset(token)


class Pool(ThreadPoolExecutor):
    """If its `with` block fails, it cancels queued work and does not wait for running work.

    That work may be a request to a hung server, which would take the whole time-out. Nobody waits
    for cancelled work, so that does wait for its threads, and leaves none behind.
    """

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        work = cancelled_with_caller(fn)
        if not _is_serial.get():
            return super().submit(work, *args, **kwargs)
        done: Future[_T] = Future()
        try:
            done.set_result(work(*args, **kwargs))
        except Exception as error:  # noqa: BLE001  The future raises it.
            done.set_exception(error)
        return done

    def __exit__(self, kind: object, error: object, traceback: object) -> Literal[False]:
        self.shutdown(wait=error is None or kind is Cancelled, cancel_futures=error is not None)
        return False


def read_ahead(items: Iterable[_T]) -> Iterator[_T]:
    """While the caller works on one item, a thread fetches the next, and no later one."""
    unread = iter(items)

    def take_one() -> list[_T]:
        return list(islice(unread, 1))

    with Pool(1) as pool:
        coming = pool.submit(take_one)
        while came := coming.result():
            coming = pool.submit(take_one)
            yield from came
