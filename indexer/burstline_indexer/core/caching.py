"""A cached property for a value that takes long, or that waits for a server."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class cached_property(Generic[_T]):
    """As Python 3.12's. That of 3.11 has one lock for all instances, so that one slow search
    would stall the searches of every other thread.
    """

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> _T:
        if instance is None:
            return self  # type: ignore[return-value]  # For `help` and the like.
        value: _T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
