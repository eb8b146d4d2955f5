"""Turns texts into arrays of numbers, one for each distinct token, so that numpy can count them."""

import itertools
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from burstline_indexer.text.analyzer import chunks_of

Token = tuple[str, str]  # A key to group by, and a form to show.
Numbers = NDArray[np.intc]

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 500_000, 24


class TokenNumbers(dict[str, bytes]):
    """Remembers what stands between two spaces, so that most words run no Python code."""

    def __init__(self, split_chunk: Callable[[str], Iterable[Token]]) -> None:
        self._split = split_chunk
        packed = map(struct.Struct("i").pack, itertools.count())
        self._numbers: defaultdict[Token, bytes] = defaultdict(packed.__next__)

    @property
    def tokens(self) -> list[Token]:
        """By number."""
        return list(self._numbers)

    def of_text(self, text: str) -> bytes:
        """Packed, so that texts are cheap to join. `unpacked` reads them."""
        return b"".join(map(self.__getitem__, chunks_of(text)))

    def of_tokens(self, tokens: Iterable[Token]) -> bytes:
        return b"".join(map(self._numbers.__getitem__, tokens))

    def __missing__(self, chunk: str) -> bytes:
        packed = self.of_tokens(self._split(chunk))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = packed
        return packed


def unpacked(packed: bytes | bytearray) -> Numbers:
    return np.frombuffer(packed, np.intc)
