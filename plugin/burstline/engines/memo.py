"""Keeps what does not depend on the query, so that a long-running process works it out once."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock, Timer
from typing import Any, TypeVar

from burstline_indexer.core.cancellation import pause
from burstline_indexer.core.progress import progress

_T = TypeVar("_T")

_NOTHING: Any = object()
_PATIENCE_S = 0.1


@dataclass
class _Slot:
    value: Any = _NOTHING
    used_at: float = 0.0
    filling: Lock = field(default_factory=Lock)


class Memo:
    """The `size` values last used, each until it has been idle for `idle_s`. Threads may share it.

    They share the values too, so those must never be changed.
    """

    def __init__(self, size: int = 32, idle_s: float = math.inf) -> None:
        self._size, self._idle_s = size, idle_s
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._lock = Lock()
        self._is_timed = False

    def get(
        self,
        key: Hashable,
        compute: Callable[[], _T],
        is_valid: Callable[[_T], bool] = lambda value: True,
    ) -> _T:
        """One thread computes while others wait. If it fails or is cancelled, the next does."""
        slot = self._slot(key)
        while not slot.filling.acquire(timeout=_PATIENCE_S):
            _wait_for(slot.filling)
        try:
            if slot.value is _NOTHING or not is_valid(slot.value):
                slot.value = _NOTHING  # Let go of it, even if no other can be had.
                slot.value = compute()
            value: _T = slot.value
            return value
        finally:
            slot.filling.release()

    def _slot(self, key: Hashable) -> _Slot:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            slot.used_at = time.monotonic()
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
            if self._idle_s < math.inf and not self._is_timed:
                self._expire_in(self._idle_s)
            return slot

    def _expire_in(self, seconds: float) -> None:
        timer = Timer(seconds, self._expire)
        timer.daemon = self._is_timed = True
        timer.start()

    def _expire(self) -> None:
        with self._lock:
            self._is_timed, since = False, time.monotonic() - self._idle_s
            self._slots = OrderedDict(it for it in self._slots.items() if it[1].used_at > since)
            if self._slots:
                self._expire_in(next(iter(self._slots.values())).used_at - since)


def _wait_for(lock: Lock) -> None:
    with progress("Waiting for the same work", None):
        while lock.locked():
            pause(_PATIENCE_S)


_BY_VIEW = Memo(size=24, idle_s=3600)


def memo_of(snapshot: object, *key: Hashable) -> Memo:
    """For what follows from a snapshot's documents and the key, and holds on to no snapshot.

    Snapshots share it if they have an equal `identity`, by which an engine vouches that they give
    the same answers. A cluster cannot, so there each call gives an empty one.
    """
    identity = getattr(snapshot, "identity", None)
    return Memo() if identity is None else _BY_VIEW.get((identity, key), Memo)
