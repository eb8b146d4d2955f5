"""Asks the engine which labels use a word, so that their documents need not all be read."""

import re
from collections.abc import Iterator, Set

from burstline.detection.stream import Stream
from burstline.engines.base import Snapshot
from burstline.keywords.label_texts import LabelTexts
from burstline.query.parse import Query
from burstline_indexer.text.analyzer import chunks_of
from burstline_indexer.text.scripts import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SEARCHES_PER_LABEL = 300  # For words without spaces. Each takes about as long as one document.


class HolderCounter:
    def __init__(self, stream: Stream, texts: LabelTexts, pool: Set[str]) -> None:
        self._stream, self._texts, self._pool = stream, texts, pool

    def can_count(self, stem: str) -> bool:
        """Sooner than all documents would be read."""
        are_few = _SEARCHES_PER_LABEL * len(self._pool) <= sum(self._texts.sizes.values())
        return are_few or not _UNSPACED.search(stem)

    def count(self, stem: str) -> int:
        """How many labels of the pool use it."""
        texts = self._texts
        if not _UNSPACED.search(stem):
            assert texts.counted
            return len(self._pool & set(map(str.strip, texts.counted.with_stem(stem))))
        return sum(
            any(self._is_word_in(stem, cell) for cell in texts.cells[label]) for label in self._pool
        )

    def _is_word_in(self, word: str, cell: str) -> bool:
        """The index holds only its characters, which may be a part of another word."""
        snapshot = self._stream.snapshot.narrowed(self._texts.field, cell)
        split = snapshot.layout.analyzer.chunk_words
        return any(
            (word, word) in split(chunk)
            for text in self._matches(snapshot, Query(word))
            for chunk in sorted(chunks_of(text), key=lambda chunk: word not in chunk)
        )

    def _matches(self, snapshot: Snapshot, query: Query) -> Iterator[str]:
        """The first is mostly enough, so more are fetched only on demand."""
        limit = 1
        while True:
            found = snapshot.best_documents(query, [self._stream.span], limit)
            yield from (f"{it.title}\n{it.text}" for it in found)
            if len(found) < limit:
                return
            limit *= 8
