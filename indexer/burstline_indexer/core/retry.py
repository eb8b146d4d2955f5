"""Trying again after a failure, with growing pauses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from burstline_indexer.core.cancellation import pause
from burstline_indexer.core.errors import BurstlineError

_T = TypeVar("_T")


@dataclass(frozen=True)
class Backoff:
    """Pauses before each retry. A busy cluster gets about a minute; a silent one fails soon."""

    busy_s: tuple[float, ...] = (0.1, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
    unavailable_s: tuple[float, ...] = (0.1, 0.3, 0.8)


def retried(call: Callable[[], _T], pauses_s: Callable[[BurstlineError], Sequence[float]]) -> _T:
    """Call until it succeeds, or until the pauses that its error allows are used up."""
    attempt = 0
    while True:
        try:
            return call()
        except BurstlineError as error:
            allowed = pauses_s(error)
            if attempt >= len(allowed):
                raise
            pause(allowed[attempt])
            attempt += 1
