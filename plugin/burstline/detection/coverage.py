"""Query coverage: tells a burst of the whole query from a burst of only some of its words."""

import math
from collections import Counter
from itertools import product

from burstline.detection.hit_set import EVIDENCE_DOCUMENTS, HitSet
from burstline.domain.options import Match
from burstline.model.detector import Detection
from burstline.model.selection import Interval
from burstline.query.parse import Query
from burstline.query.tree import Or

_A_FEW = 2
_SHARE_OF_HITS = 0.02
# Shares of the query's idf that may be missing. A large burst is unlikely to lack a word by chance.
_MAY_LACK, _LARGE_MAY_LACK = 0.4, 0.28
_LARGE_BURST = 50
_PLENTY = 10
_MOST_PARTNERS = 2


def missing_words(hit_set: HitSet, detection: Detection, interval: Interval) -> list[str]:
    """The words that a period lacks, if it lacks too much of the query.

    A word is present if it co-occurs with another of the query's words in enough documents. The
    more hits the period has, the more documents that takes.
    """
    weights = {} if detection.parameters.paper else _weights(hit_set)
    if len(weights) < 2:
        return []
    period = interval.period
    hits = detection.thresholds[interval.threshold].cells.within(*period).hits.sum()
    held = [document.words & weights.keys() for document in hit_set.documents_in(*period)]
    together = Counter(number for words in held if len(words) > 1 for number in words)
    needed = min(max(_A_FEW, _SHARE_OF_HITS * hits), len(held) / 4 + 1)

    def weight_below(count: float) -> float:
        return sum(weights[n] for n in weights if together[n] < count) / sum(weights.values())

    def lacks_too_much() -> bool:
        if hits >= _LARGE_BURST and weight_below(_A_FEW + 1) > _LARGE_MAY_LACK:
            return True
        return weight_below(needed) > _MAY_LACK

    absent = [number for number in weights if together[number] < needed]
    if len(held) == EVIDENCE_DOCUMENTS and lacks_too_much():
        # The best documents may all be of one kind, such as one language, so ask about the rest.
        present = sorted(weights.keys() - absent, key=lambda n: (-together[n], weights[n], n))
        span = hit_set.stream.span.cut_to(*period)
        for number, other in product(absent, present[:_MOST_PARTNERS]):
            pair = Query(f"{hit_set.words[number].text} {hit_set.words[other].text}", Match.ALL)
            count = hit_set.stream.snapshot.count(pair, span)
            if count >= max(_PLENTY, _SHARE_OF_HITS * hits):
                together[number] = count
    if not lacks_too_much():
        return []
    absent = [number for number in absent if together[number] < needed]
    rare = [number for number in absent if sum(number in words for words in held) < needed]
    return [hit_set.words[number].text for number in rare or absent]


def _weights(hit_set: HitSet) -> dict[int, float]:
    """The idf of each word, by its number. Empty unless the query is an OR of several words."""
    query, analyzer = hit_set.query, hit_set.stream.snapshot.layout.analyzer
    if not isinstance(query.tree, Or) or len(analyzer.query_terms(query.text)) < 2:
        return {}
    return {
        number: -math.log(max(word.share, 1 / max(hit_set.stream.size, 2)))
        for number, word in enumerate(hit_set.words)
        if word.share < 1 and analyzer.query_terms(word.text)
    }
