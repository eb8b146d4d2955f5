"""Cuts a batch of texts to a size at which numpy works fastest."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

_T = TypeVar("_T")

# Smaller arrays are not worth their calls, and larger ones leave the processor's cache.
_CHARS = 80_000
_MOST_ITEMS = 500


def portions_of(items: Sequence[_T], chars_in_all: int) -> Iterator[Sequence[_T]]:
    step = min(1 + len(items) * _CHARS // max(chars_in_all, 1), _MOST_ITEMS)
    return (items[first : first + step] for first in range(0, len(items), step))
