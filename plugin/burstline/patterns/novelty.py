"""Tells whether a template has been seen before."""

from collections.abc import Sequence

from burstline.detection.stream import Stream
from burstline.domain.spans import Span
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.joining import Words
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.times import MINUTE_MS

_LINES_CHECKED, _CHECKS = 20, 3


def lead_in(burst: Span, stream: Stream) -> Span:
    """The moments before a burst, which hold its first stray lines and whatever set it off."""
    length_ms = min(max(burst.length_ms // 10, MINUTE_MS), 5 * MINUTE_MS)
    return stream.with_history.cut_to(burst.start_ms - length_ms, burst.start_ms)


class Novelty:
    """Looks at all of a stream and its history, whatever the query and the group.

    Ask in order of time. At the index's very start nothing is new, as nothing came before.
    """

    def __init__(self, stream: Stream) -> None:
        self._source, self._start_ms = stream.snapshot.lines, int(stream.parts[0].outermost_ms[0])
        self._matched: set[Words] = set()  # Their sieves hold earlier lines,
        self._seen: set[Words] = set()  # and some of those were read and do fit.

    def unseen(self, keys: Sequence[Words], catalogue: Catalogue, before_ms: int) -> set[Words]:
        """Those that are surely new, as no earlier line has their words."""
        if before_ms <= self._start_ms:
            return set()
        keys, span = [it for it in keys if it not in self._matched], Span(self._start_ms, before_ms)
        counts = self._source.counts(EVERYTHING, [(catalogue.sieve(key), span) for key in keys])
        self._matched.update(key for key, count in zip(keys, counts, strict=True) if count)
        return set(keys) - self._matched

    def is_new(self, key: Words, catalogue: Catalogue, before_ms: int) -> bool:
        """Reads earlier lines with the template's words, which may all be of longer templates."""
        if before_ms <= self._start_ms or key in self._seen:
            return False
        span, sieve = Span(self._start_ms, before_ms), catalogue.sieve(key)
        for _ in range(_CHECKS):
            lines = self._source.latest(EVERYTHING, span, _LINES_CHECKED, within=sieve)
            others = {catalogue.key_of_line(line.text, like=key) for line in lines}
            if key in others:
                break
            if len(lines) < _LINES_CHECKED:
                return True
            sieve = sieve._replace(absent=(*sieve.absent, *catalogue.absent(key, others)))
        self._seen.add(key)
        return False
