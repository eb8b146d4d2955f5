"""The paper's queries: idf is taken across the labels, whichever of them are asked for."""

from collections.abc import Sequence, Set

import numpy as np

from burstline.detection.stream import Stream
from burstline.keywords.holders import HolderCounter
from burstline.keywords.label_texts import LabelTexts
from burstline.keywords.weights import TopicQuery, topic_query
from burstline_indexer.core.threads import Pool

_DOCUMENTS_PER_LABEL = 10_000  # Reading so many takes as long as asking about one label's words.


def topics_across_labels(
    stream: Stream, texts: LabelTexts, labels: Sequence[str], pool: Set[str], size: int
) -> list[TopicQuery]:
    """Only the labels of the `pool`, and each label itself, count for its idf."""
    unread = sum(texts.sizes.values()) - sum(texts.sizes[label] for label in labels)
    texts.read(labels if (len(labels) - 1) * _DOCUMENTS_PER_LABEL < unread else None)
    weigher, topics = _Weigher(stream, texts, pool), []
    for label in labels:
        while (weights := weigher.best_weights(label, size)) is None:
            texts.read(None)
            weigher = _Weigher(stream, texts, pool)
        topics.append(topic_query(label, texts.sizes[label], weights, size))
    return topics


class _Weigher:
    """The documents read so far give the fewest labels that use a word, so the most it can weigh.

    The engine is asked for the true number only while the word could still be among the best.
    """

    def __init__(self, stream: Stream, texts: LabelTexts, pool: Set[str]) -> None:
        self._texts, self._pool, self._lexicon = texts, pool, texts.lexicon()
        self._holders = self._lexicon.holders([texts.texts[it] for it in pool & texts.texts.keys()])
        self._counter = HolderCounter(stream, texts, pool)
        self._is_exact = np.full(len(self._holders), texts.is_all_read)

    def best_weights(self, label: str, size: int) -> dict[str, float] | None:
        """Those of its best words, with any ties. None if all documents had better be read."""
        lexicon, pool, itself = self._lexicon, self._pool, label not in self._pool
        stems, spellings, counts = lexicon.words(self._texts.texts[label])
        while True:
            weights = counts * np.log((len(pool) + itself) / (self._holders[stems] + itself))
            least = np.sort(weights)[-size:].min(initial=np.inf)
            best = np.flatnonzero((weights >= least) & (weights > 0))
            unsure = stems[best][~self._is_exact[stems[best]]]
            if not len(unsure):
                return {lexicon.tokens[spellings[it]][1]: float(weights[it]) for it in best}
            asked = [lexicon.stems[number] for number in unsure.tolist()]
            if not all(map(self._counter.can_count, asked)):
                return None
            with Pool(4) as threads:
                self._holders[unsure] = list(threads.map(self._counter.count, asked))
            self._is_exact[unsure] = True
