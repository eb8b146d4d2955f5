"""What a search matched. Once all of a query's matches are read, they answer further questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from tantivy import DocAddress

from burstline.domain.results import FieldValue
from burstline.domain.spans import Span
from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.hits import Hits
from burstline_indexer.core.caching import cached_property


class Matches(NamedTuple):
    addresses: list[DocAddress]
    times_ms: Ints
    scores: Floats

    @property
    def hits(self) -> Hits:
        return Hits(self.times_ms, self.scores)

    def at(self, places: Ints) -> "Matches":
        addresses = list(map(self.addresses.__getitem__, places.tolist()))
        return Matches(addresses, self.times_ms[places], self.scores[places])

    def best(self, places: Ints, limit: int) -> "Matches":
        """Of those at these places, best first and then oldest first."""
        scores = self.scores[places]
        if len(places) > limit > 0:
            places = places[scores >= np.partition(scores, -limit)[-limit]]
        return self.at(places[np.lexsort((self.times_ms[places], -self.scores[places]))[:limit]])


@dataclass(frozen=True)
class AllMatches:
    """Those of one query in a span, in time order."""

    span: Span
    matches: Matches
    holding: dict[FieldValue, Flags] = field(default_factory=dict)  # For the values asked about.

    @cached_property
    def keys(self) -> Ints:
        return _storage_keys(self.matches.addresses)

    @cached_property
    def _in_storage_order(self) -> Ints:
        return self.keys.argsort()

    def are_among(self, some: Sequence[DocAddress]) -> Flags:
        """Which of the matches these are."""
        order, flags = self._in_storage_order, np.zeros(len(self.keys), bool)
        flags[order[self.keys.searchsorted(_storage_keys(some), sorter=order)]] = True
        return flags

    def covers(self, spans: Sequence[Span]) -> bool:
        return all(self.span.hull(span) == self.span for span in spans)

    def within(self, spans: Sequence[Span]) -> Flags:
        times_ms = self.matches.times_ms
        is_inside = np.zeros(len(times_ms), bool)
        for first, beyond in times_ms.searchsorted(np.array(spans, np.int64)).tolist():
            is_inside[first:beyond] = True
        return is_inside


def _storage_keys(addresses: Sequence[DocAddress]) -> Ints:
    """One number for each document, in the order in which they are stored."""
    segments, documents = (
        np.fromiter(map(attrgetter(name), addresses), np.int64, len(addresses))
        for name in ("segment_ord", "doc")
    )
    return np.asarray(segments << 32 | documents)
