"""Re-sent stories, which count once, and repeated log lines, which all count."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from burstline.detection.hit_set import HitSet
from burstline.detection.terms import Vocabulary
from burstline.engines.base import Hit
from burstline.model.arrays import Flags, Ints
from burstline.model.detector import Detection
from burstline_indexer.core.times import DAY_MS

_COPY_COSINE = 0.7
_RESENT_WITHIN_MS = 3 * DAY_MS
_FLOOD_COPIES = 10
_ROUTINE_SHARE = 0.5
_MONOTONOUS_SHARE = 0.9
_MISLEADING_SHARE = 0.2


def near_copies(documents: Sequence[Hit], vocabulary: Vocabulary) -> Flags:
    """Entry (i, j) tells whether the cosine of two different documents' word sets is high."""
    columns: dict[str, int] = {}
    rows = [
        [columns.setdefault(key, len(columns)) for key in vocabulary.of(document)]
        for document in documents
    ]
    holds = np.zeros((len(rows), len(columns)), np.float32)
    for row, held in zip(holds, rows, strict=True):
        row[held] = 1
    sizes = holds.sum(axis=1)
    holds = holds[:, holds.sum(axis=0) > 1]
    alike: Flags = holds @ holds.T > _COPY_COSINE * np.sqrt(np.outer(sizes, sizes))
    np.fill_diagonal(alike, False)
    return alike


def repeats_are_routine(hit_set: HitSet) -> bool:
    """Whether this is a log: the same lines come back all through the span."""
    vocabulary = hit_set.stream.vocabulary

    def recurring_share(sample: Sequence[Hit], alike: Flags) -> float:
        far_apart = _distances_ms(sample) > hit_set.stream.span.length_ms / 20
        return float((alike & far_apart).any(axis=1).mean())

    if sample := hit_set.stream.sample:
        alike = near_copies(sample, vocabulary)
        if alike.any(axis=1).mean() >= _MONOTONOUS_SHARE:
            return True
        if recurring_share(sample, alike) >= _ROUTINE_SHARE:
            return True
    hits = hit_set.sample
    return bool(hits) and recurring_share(hits, near_copies(hits, vocabulary)) >= _ROUTINE_SHARE


def split_copies(
    documents: Sequence[Hit], vocabulary: Vocabulary, within_ms: float = np.inf
) -> tuple[list[Hit], list[Hit]]:
    """Part documents, given best first, into originals and the copies sent soon around them."""
    alike = near_copies(documents, vocabulary) & (_distances_ms(documents) <= within_ms)
    is_copy = np.zeros(len(documents), bool)
    for number in np.flatnonzero(alike.any(axis=1)):
        is_copy[number] = (alike[number, :number] & ~is_copy[:number]).any()
    parts: tuple[list[Hit], list[Hit]] = [], []
    for document, copied in zip(documents, is_copy.tolist(), strict=True):
        parts[copied].append(document)
    return parts


def places_of_copies(hit_set: HitSet, documents: Sequence[Hit]) -> set[int]:
    """Where in `hit_set.hits.exact` the copies among these documents, given best first, stand."""
    originals, copies = split_copies(documents, hit_set.stream.vocabulary, _RESENT_WITHIN_MS)
    if not copies:
        return set()
    times_ms, scores = hit_set.hits.exact

    def places(document: Hit, end_ms: int) -> list[int]:
        first, beyond = times_ms.searchsorted(np.array([document.time_ms, end_ms]))
        same = abs(scores[first:beyond] - document.score) <= 1e-6 * document.score
        return list(map(int, first + np.flatnonzero(same)))

    taken: set[int] = set()

    def take(chosen: Sequence[Hit]) -> set[int]:
        """Documents of one time and score are interchangeable, so each takes any free place."""
        before = set(taken)
        for document in chosen:
            free = (place for place in places(document, document.time_ms + 1) if place not in taken)
            taken.update(islice(free, 1))
        return taken - before

    kept, found = take(originals), take(copies)
    # Text is read only for the best hits. If those end in a flood of one text, the hits that go
    # on from it with the very same score are that text too.
    tail = [copy for copy in copies if copy.score == documents[-1].score]
    if len(tail) >= _FLOOD_COPIES and len(tail) >= _MONOTONOUS_SHARE * sum(
        d.score == tail[0].score for d in documents
    ):
        found |= set(places(tail[-1], tail[0].time_ms + _RESENT_WITHIN_MS))
    return found - kept


def _distances_ms(documents: Sequence[Hit]) -> Ints:
    times_ms = np.array([document.time_ms for document in documents], np.int64)
    return abs(times_ms[:, None] - times_ms)


def copies_in_bursts(hit_set: HitSet, detection: Detection) -> set[int]:
    """Further copies that make up much of a burst. Weak hits are read only once they burst."""
    found: set[int] = set()
    for interval in detection.intervals:
        places = places_of_copies(hit_set, hit_set.documents_in(*interval.period))
        places.difference_update(detection.left_out)
        hits = detection.thresholds[interval.threshold].between(*interval.period)
        if len(places) >= _MISLEADING_SHARE * hits:
            found |= places
    return found
