"""Stems many texts at once, by looking their words up in arrays.

Most of the time that an `Analyzer` takes over a text goes into making a Python string of each word
and finding it in a dict. Here it is asked only about the words that are not in a hash table yet.
"""

import string
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from burstline_indexer.core.portions import portions_of
from burstline_indexer.text.analyzer import MARKUP, Analyzer

# No token or entity holds one of these, so they part chunks as white space does.
_GAPS = bytes(range(33)) + b'!"$%()*-/:?@[\\]^{|}~'
_KEY_BYTES = 24  # A longer chunk is not remembered.
_SLOT_BITS = 19
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
# For each length, the bytes of a key that belong to its chunk.
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8) * 255).view(np.uint64)


class BatchStemmer:
    """A chunk has one slot, and takes it from any other. Not safe to share between threads."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        capitals = string.ascii_uppercase.encode()
        if analyzer.language == "turkish":  # Its I is not the capital of i.
            capitals = capitals.replace(b"I", b"")
        self._folding = bytes.maketrans(_GAPS + capitals, bytes(len(_GAPS)) + capitals.lower())
        self._keys = np.zeros((2**_SLOT_BITS, len(_MULTIPLIERS)), np.uint64)
        self._stems = np.zeros(2**_SLOT_BITS, f"S{_KEY_BYTES}")  # With a space after each.

    def joined_stems(self, texts: Sequence[str]) -> list[str]:
        """What `Analyzer.joined_stems` gives for each."""
        portions = portions_of(texts, sum(map(len, texts)))
        return list(chain.from_iterable(map(self._of, portions)))

    def _of(self, texts: Sequence[str]) -> list[str]:
        encoded = [
            (MARKUP.sub(" ", it) if "<" in it or "\x1b" in it else it).encode(errors="replace")
            for it in texts
        ]
        whole = b" ".join([b"", *encoded, bytes(_KEY_BYTES)])
        folded = whole.translate(self._folding)
        starts, ends = _chunks_in(folded)
        keys = _keys_of(folded, starts, ends)
        slots = (keys @ _MULTIPLIERS >> 64 - _SLOT_BITS).astype(np.intp)
        stems = self._stems.take(slots)
        differs = self._keys.take(slots, axis=0) != keys
        is_long = ends - starts > _KEY_BYTES
        missed = np.flatnonzero(differs[:, 0] | differs[:, 1] | differs[:, 2] | is_long)
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        chunks = [whole[start:end].decode() for start, end in spans]
        made = [f"{it} ".encode() if it else b"" for it in map(self._analyzer.chunk_stems, chunks)]
        fits = np.array([len(it) <= _KEY_BYTES for it in made], bool)
        stems[missed] = made
        stems[missed[~fits]] = b"%b"  # No stem has a percent sign.
        # The letter case of an entity matters.
        is_plain = np.array(["&" not in chunk for chunk in chunks], bool)
        new = missed[fits & is_plain & ~is_long[missed]]
        self._keys[slots[new]], self._stems[slots[new]] = keys[new], stems[new]
        text_ends = starts.searchsorted(np.cumsum([len(each) + 1 for each in encoded]))
        lines = np.insert(stems, text_ends, b"\n").tobytes().translate(None, b"\0")
        lines %= tuple(compress(made, (~fits).tolist()))
        return [line[:-1].decode() for line in lines.split(b"\n")[:-1]]


def _chunks_in(folded: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each starts and ends, less any full stop or comma at its end."""
    codes = np.frombuffer(folded, np.uint8)
    is_gap = codes == 0
    is_gap[:-1] |= is_gap[1:] & ((codes == ord(".")) | (codes == ord(",")))[:-1]
    edges = np.flatnonzero(is_gap[:-1] != is_gap[1:]) + 1
    return edges[::2], edges[1::2]


def _keys_of(folded: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.uint64]:
    """For each chunk a row of numbers, which are its bytes with zeros after them."""
    windows = np.ndarray(len(folded) - _KEY_BYTES, f"V{_KEY_BYTES}", folded, strides=(1,))
    keys = windows[starts].view(np.uint64).reshape(-1, len(_MULTIPLIERS))
    keys &= _MASKS.take(ends - starts, axis=0, mode="clip")
    return keys
