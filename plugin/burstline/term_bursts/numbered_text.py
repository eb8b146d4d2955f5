"""The text of a stream, or of a sample of it, as one array of token numbers."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from burstline.detection.stream import Stream
from burstline.discovery.term_table import equal_slices
from burstline.engines.base import Hit
from burstline.keywords.numbering import TokenNumbers, unpacked
from burstline.query.parse import EVERYTHING
from burstline.term_bursts.counts import SLICES
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.core.progress import progress
from burstline_indexer.core.threads import read_ahead
from burstline_indexer.text.analyzer import BREAK


class NumberedText:
    """The documents would take several times its memory, so the few that are wanted are reread."""

    def __init__(self, stream: Stream, settings: TermSettings) -> None:
        self._snapshot = stream.snapshot
        chars = fmean(len(it.title) + len(it.text) for it in stream.sample)
        share = min(min(settings.most_chars / chars, settings.most_documents) / stream.size, 1)
        numbers = TokenNumbers(self._snapshot.layout.analyzer.chunk_tokens)
        of_text, end = numbers.of_text, numbers.of_tokens([BREAK])
        packed, ends, times_ms = bytearray(), [0], []
        self._ids: list[str] = []
        with progress("Reading documents", round(share * stream.size)) as advance:
            for found in _sampled(stream, share):
                for document in found:
                    packed += of_text(document.title) + end + of_text(document.text) + end
                    ends.append(len(packed))
                self._ids += (document.id for document in found)
                times_ms += [document.time_ms for document in found]
                advance(len(found))
        self.tokens = numbers.tokens  # By number.
        self.numbers = unpacked(packed)
        self.firsts = np.array(ends) // len(end)  # Where each document starts, and the last ends.
        self.times_ms = np.array(times_ms, np.int64)
        self._reread: dict[tuple[str, int], Hit] = {}

    def documents(self, places: Sequence[int]) -> list[Hit]:
        wanted = [(self._ids[place], int(self.times_ms[place])) for place in places]
        if ids := [each[0] for each in wanted if each not in self._reread]:
            found = self._snapshot.documents(EVERYTHING, ids)
            self._reread |= {document.identity: document for document in found}
        return [self._reread[each] for each in wanted]


def _sampled(stream: Stream, share: float) -> Iterator[list[Hit]]:
    source = stream.snapshot.terms
    return read_ahead(
        source.sample(EVERYTHING, part, math.ceil(share * part.documents))
        for part in equal_slices(stream.volume, stream.span, SLICES)
    )
