"""The evidence for a burst: its best documents and the terms that set it apart."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import structs

from burstline.detection.duplicates import split_copies
from burstline.detection.hit_set import EVIDENCE_DOCUMENTS, HitSet
from burstline.detection.quotes import Quoter, asked_words
from burstline.domain.results import Burst, Document
from burstline.engines.base import Hit
from burstline.model.detector import Detection
from burstline.model.placing import Interval
from burstline.model.relevance import relevance_of
from burstline_indexer.core.text import shortened
from burstline_indexer.core.times import from_ms

_SHOWN_DOCUMENTS = 5
_TITLE_CHARS = 200


def with_evidence(burst: Burst, hit_set: HitSet, detection: Detection, interval: Interval) -> Burst:
    documents = hit_set.documents_in(*interval.period)
    floor = detection.thresholds[interval.threshold].min_relevance
    scores = np.array([document.score for document in documents])
    is_relevant = relevance_of(scores, hit_set.hits.top_score) >= floor
    terms = _terms(hit_set, interval, list(compress(documents, is_relevant)))
    return structs.replace(with_documents(burst, hit_set, detection, interval), terms=terms)


def with_documents(
    burst: Burst, hit_set: HitSet, detection: Detection, interval: Interval
) -> Burst:
    """All evidence but the terms."""
    documents = hit_set.documents_in(*interval.period)
    distinct = split_copies(documents, hit_set.stream.vocabulary)[0][:_SHOWN_DOCUMENTS]
    return structs.replace(
        burst,
        documents=quoted_documents(distinct, hit_set),
        everything_rose=_everything_rose(hit_set, detection, interval, documents),
    )


def quoted_documents(hits: Sequence[Hit], hit_set: HitSet) -> tuple[Document, ...]:
    """The hits must come from the hit set or its stream's snapshot, which mask their secrets."""
    layout = hit_set.stream.snapshot.layout
    words = asked_words(hit_set.query, layout)
    # Rarity only chooses among words, and the engine must be asked for it.
    quoter = Quoter(words, layout.analyzer, dict(hit_set.words) if len(words) > 1 else {}, hits)
    return tuple(
        structs.replace(document_of(hit, hit_set.relevance_of(hit)), quote=text, marks=marks)
        for hit, (text, marks) in zip(hits, map(quoter.quote, hits), strict=True)
    )


def _everything_rose(
    hit_set: HitSet, detection: Detection, interval: Interval, documents: Sequence[Hit]
) -> bool:
    stream, hits = hit_set.stream, hit_set.hits
    if hit_set.query.is_everything:
        is_mixed = len(documents) == EVIDENCE_DOCUMENTS and stream.vocabulary.is_like(
            documents,
            [item for item in stream.sample if not interval.start <= item.time_ms < interval.end],
        )
        return is_mixed and not stream.scope.filters
    volume = stream.volume_over(hits.granularity, hits.span)
    return volume.explains(interval.period, detection.thresholds[interval.threshold])


def document_of(hit: Hit, relevance: float) -> Document:
    title = shortened(hit.title or hit.text[: 4 * _TITLE_CHARS] or hit.id, _TITLE_CHARS)
    time = from_ms(hit.time_ms)
    return Document(id=hit.id, time=time, title=title, relevance=relevance, url=hit.url)


def _terms(hit_set: HitSet, interval: Interval, inside: Sequence[Hit]) -> tuple[str, ...]:
    topic = {item.id: item for item in (*hit_set.best_documents, *hit_set.sample)}.values()
    # The topic's other hits tell what is new, and the whole stream which words are ordinary.
    backgrounds = (
        [item for item in others if not interval.start <= item.time_ms < interval.end]
        for others in (topic, hit_set.stream.sample)
    )
    asked = " ".join(part.value or part.text for part in hit_set.query.conditions)
    return hit_set.stream.vocabulary.significant_terms(inside, asked, *backgrounds)
