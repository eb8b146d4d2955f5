"""Keeps Python's garbage collector from walking through short-lived objects again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 100_000  # More than a batch or a query holds. Python's own is 700 or 2,000.


@contextmanager
def collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    # Otherwise it is switched off, or another thread has raised it and will put it back.
    is_ours = 0 < usual[0] < _ALLOCATIONS
    if is_ours:
        gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)
