"""Near-duplicates: a re-sent article counts once, but in a log every repeated line counts."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from burstline.detection.hit_set import HitSet
from burstline.detection.log_signs import distances_ms, recur
from burstline.detection.terms import Vocabulary, are_copies
from burstline.engines.base import Hit
from burstline.model.detector import Detection
from burstline_indexer.core.times import DAY_MS

_RESENT_WITHIN_MS = 3 * DAY_MS
_FLOOD_COPIES, _FLOOD_SHARE = 10, 0.9  # Of the documents that tie for the lowest score read.
_MISLEADING_SHARE = 0.2  # Of a burst's hits.


def is_log(hit_set: HitSet) -> bool:
    """Whether the same lines recur all through the span, in the stream or among the hits."""
    stream = hit_set.stream
    if stream.is_log:
        return True
    hits = hit_set.sample
    return bool(hits) and recur(hits, stream.span, stream.vocabulary.near_duplicates(hits))


def split_copies(
    documents: Sequence[Hit], vocabulary: Vocabulary, within_ms: float = np.inf
) -> tuple[list[Hit], list[Hit]]:
    """Split documents, given best first, into originals and their copies within `within_ms`."""
    alike = vocabulary.near_duplicates(documents) & (distances_ms(documents) <= within_ms)
    parts: tuple[list[Hit], list[Hit]] = [], []
    for document, copied in zip(documents, are_copies(alike), strict=True):
        parts[copied].append(document)
    return parts


def places_of_copies(hit_set: HitSet, documents: Sequence[Hit]) -> set[int]:
    """The indices in `hit_set.hits.exact` of the copies among these documents, given best first."""
    originals, copies = split_copies(documents, hit_set.stream.vocabulary, _RESENT_WITHIN_MS)
    if not copies:
        return set()
    times_ms, scores = hit_set.hits.exact

    def places(document: Hit, end_ms: int) -> list[int]:
        first, beyond = times_ms.searchsorted((document.time_ms, end_ms)).tolist()
        same = abs(scores[first:beyond] - document.score) <= 1e-6 * document.score
        return [first + place for place in same.nonzero()[0].tolist()]

    taken: set[int] = set()

    def take(chosen: Sequence[Hit]) -> set[int]:
        """Documents of one time and score are interchangeable, so each takes any free place."""
        before = set(taken)
        for document in chosen:
            free = (place for place in places(document, document.time_ms + 1) if place not in taken)
            taken.update(islice(free, 1))
        return taken - before

    kept, found = take(originals), take(copies)
    # Text is read only for the best hits. If those end in a flood of one text, take the unread
    # hits that follow it with the very same score for copies too.
    tail = [copy for copy in copies if copy.score == documents[-1].score]
    tied = sum(document.score == documents[-1].score for document in documents)
    if len(tail) >= max(_FLOOD_COPIES, _FLOOD_SHARE * tied):
        found |= set(places(tail[-1], tail[0].time_ms + _RESENT_WITHIN_MS))
    return found - kept


def copies_in_bursts(hit_set: HitSet, detection: Detection) -> set[int]:
    """Copies beyond the best documents, where they make up much of a detected burst."""
    found: set[int] = set()
    for interval in detection.intervals:
        places = places_of_copies(hit_set, hit_set.documents_in(*interval.period))
        places.difference_update(detection.left_out)
        hits = detection.thresholds[interval.threshold].between(*interval.period)
        if len(places) >= _MISLEADING_SHARE * hits:
            found |= places
    return found
