"""Progress of long work, reported to a callback. Library code draws nothing itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from burstline_indexer.core.cancellation import check_cancelled


class Progress(NamedTuple):
    label: str
    done: int
    total: int | None
    is_finished: bool = False


ProgressCallback = Callable[[Progress], None]

_callback: ContextVar[ProgressCallback | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_to(callback: ProgressCallback | None) -> Iterator[None]:
    """Send this thread's progress to `callback`. With None, it goes where it went before."""
    token = _callback.set(callback or _callback.get())
    try:
        yield
    finally:
        _callback.reset(token)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each amount of work done. Cancelled work ends in that call."""
    report = _callback.get() or (lambda _: None)
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        check_cancelled()
        done += amount
        report(Progress(label, done, total))

    advance(0)
    try:
        yield advance
    finally:
        report(Progress(label, done, total, is_finished=True))
