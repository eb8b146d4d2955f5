"""Lets a caller stop work in another thread. A thread cannot be killed, so the work must ask."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Cancelled(BaseException):
    """Like Ctrl-C, it passes every handler of errors, and `finally` blocks still run."""


@contextmanager
def cancelled_by(stop: Event | None) -> Iterator[None]:
    """With None, the block runs to its end, as a clean-up must."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def check_cancelled() -> None:
    if (stop := _stop.get()) and stop.is_set():
        raise Cancelled


def pause(seconds: float) -> None:
    """Sleep, unless or until the work is cancelled."""
    if (stop := _stop.get()) is None:
        time.sleep(seconds)
    elif stop.wait(seconds):
        raise Cancelled


def cancelled_with_caller(work: Callable[_P, _T]) -> Callable[_P, _T]:
    """For work that is handed to another thread, which would not know of the caller's event."""
    stop = _stop.get()

    def cancellable(*arguments: _P.args, **named: _P.kwargs) -> _T:
        with cancelled_by(stop):
            check_cancelled()
            return work(*arguments, **named)

    return cancellable
