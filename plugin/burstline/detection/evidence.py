"""The evidence for a burst: its best documents and the terms that set it apart."""

import hashlib
from collections.abc import Sequence

from msgspec import structs

from burstline.detection.duplicates import split_copies
from burstline.detection.hit_set import HitSet
from burstline.domain.results import Burst, Document
from burstline.engines.base import Hit
from burstline.model.background import Background
from burstline.model.detector import Detection
from burstline.model.measures import burst_of
from burstline.model.selection import Interval
from burstline_indexer.core.text import shortened
from burstline_indexer.core.times import from_ms

_SHOWN_DOCUMENTS = 5
_TITLE_CHARS = 200


def burst_with_evidence(
    hit_set: HitSet,
    detection: Detection,
    interval: Interval,
    background: Background,
    parent: str | None = None,
) -> Burst:
    stream = hit_set.stream
    documents = hit_set.documents_in(*interval.period)
    distinct = split_copies(documents, stream.vocabulary)[0][:_SHOWN_DOCUMENTS]
    name = f"{hit_set.query.canonical}\n{stream.scope.index}\n{interval.start}\n{parent}"
    floor = detection.thresholds[interval.threshold].min_relevance
    return structs.replace(
        burst_of(detection, interval, background, stream.present_ms),
        id=hashlib.sha256(name.encode()).hexdigest()[:16],
        parent=parent,
        documents=tuple(document_of(item, hit_set.relevance_of(item)) for item in distinct),
        terms=_terms(hit_set, interval, [d for d in documents if hit_set.relevance_of(d) >= floor]),
    )


def document_of(hit: Hit, relevance: float) -> Document:
    title = shortened(hit.title or hit.text[: 4 * _TITLE_CHARS] or hit.id, _TITLE_CHARS)
    return Document(id=hit.id, time=from_ms(hit.time_ms), title=title, relevance=relevance)


def _terms(hit_set: HitSet, interval: Interval, inside: Sequence[Hit]) -> tuple[str, ...]:
    topic = {item.id: item for item in (*hit_set.best_documents, *hit_set.sample)}.values()
    # The topic's other hits tell what is new, and the whole stream which words are ordinary.
    backgrounds = (
        [item for item in others if not interval.start <= item.time_ms < interval.end]
        for others in (topic, hit_set.stream.sample)
    )
    return hit_set.stream.vocabulary.significant_terms(inside, hit_set.query.text, *backgrounds)
