"""Lets a caller stop work in another thread. A thread cannot be killed, so the work must ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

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
