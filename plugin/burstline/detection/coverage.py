"""Query coverage: tells a burst of the whole query from a burst of only some of its words."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from burstline.detection.hit_set import EVIDENCE_DOCUMENTS, HitSet
from burstline.domain.options import Match
from burstline.model.detector import Detection
from burstline.model.placing import Interval
from burstline.query.parse import Query

_A_FEW = 2
_SHARE_OF_HITS = 0.02
_RISE = 2  # Over the documents that would hold the word anyway.
_MOST_PARTNERS = 2


def missing_words(hit_set: HitSet, detection: Detection, interval: Interval) -> tuple[str, ...]:
    """The words of the query that a period lacks.

    A word is present if it stands beside another of the query's words in enough documents: a few
    of the period's hits, and more than it does at other times. Where no two words stand together,
    the burst is that of the commonest.
    """
    words = {} if detection.parameters.paper else _alternatives(hit_set)
    period = interval.period
    held = [item.words & words.keys() for item in hit_set.documents_in(*period)] if words else []
    if not any(held):
        return ()
    hits = detection.thresholds[interval.threshold].cells.within(*period).hits.sum()
    together = _together(held)
    elsewhere = [it for it in hit_set.best_documents if not period[0] <= it.time_ms < period[1]]
    usual = _together([item.words & words.keys() for item in elsewhere])
    share = detection.scans[-1].clock.between(*period)
    needed = {
        n: max(_A_FEW, _SHARE_OF_HITS * hits, _RISE * usual[n] * share / max(1 - share, 0.5))
        for n in words
    }
    by_count = Counter(number for own in held for number in sorted(own)).most_common()
    present = [n for n, _ in by_count if together[n] >= min(needed[n], len(held) / 4 + 1)]
    present = present or [by_count[0][0]]
    absent = {number: word for number, word in words.items() if number not in present}
    if len(held) == EVIDENCE_DOCUMENTS and hits > EVIDENCE_DOCUMENTS:
        # The best documents may all be of one kind, such as one language, so ask about the rest.
        span = hit_set.stream.span.cut_to(*period)
        for number, other in product(list(absent), present[:_MOST_PARTNERS]):
            pair = Query(f"{words[number]} {words[other]}", Match.ALL)
            if number in absent and hit_set.stream.snapshot.count(pair, span) >= needed[number]:
                del absent[number]
    return tuple(absent.values())


def _together(held: Sequence[frozenset[int]]) -> Counter[int]:
    """For each word, the documents that hold it and another."""
    return Counter(number for own in held if len(own) > 1 for number in own)


def _alternatives(hit_set: HitSet) -> dict[int, str]:
    """Each word by its number. Empty unless the query has several words side by side."""
    query, analyzer = hit_set.query, hit_set.stream.snapshot.layout.analyzer
    if not query.loose_words or len(analyzer.query_terms(query.wanted_text)) < 2:
        return {}
    numbered = enumerate(hit_set.words)
    return {number: word.text for number, word in numbered if analyzer.query_terms(word.text)}
