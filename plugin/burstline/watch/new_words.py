"""Whether an episode's latest hits have words that its earlier hits lacked."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from burstline.detection.duplicates import split_copies
from burstline.detection.evidence import document_of
from burstline.detection.stream import Stream
from burstline.domain.spans import Span
from burstline.engines.base import Hit
from burstline.model.grid import round_width
from burstline.query.parse import Query
from burstline.watch.ledger import Period
from burstline.watch.survey import NewWords
from burstline_indexer.core.times import from_ms
from burstline_indexer.text.stopwords import is_common

_HITS_COMPARED = 40
_BUCKETS = 2000
_SHARE_NOW, _SHARE_BEFORE = 0.5, 0.1  # Of the hits that hold a new word: over, and at most.
_WORDS_SHOWN, _DOCUMENTS_SHOWN = 8, 5


def new_words(
    stream: Stream,
    query: Query,
    fresh: Period,
    known: Sequence[Period],
    *,
    min_relevance: float,
    copies_count_once: bool,
    alpha: float,
) -> NewWords | None:
    """Compare the last hits of the `fresh` period with those of each `known` one."""
    top_score = float(
        stream.snapshot.best_hits(query, [stream.with_history], 1).scores.max(initial=0)
    )

    def hits_of(period: Period) -> list[Hit]:
        found = _last_hits(stream, query, period, min_relevance * top_score)
        return split_copies(found, stream.vocabulary)[0] if copies_count_once else found

    latest = hits_of(fresh)
    now = _word_counts(stream, latest)
    words: list[str] = []
    for earlier in filter(None, map(hits_of, known)):
        before = _word_counts(stream, earlier)
        new = [
            word
            for word, count in now.most_common()
            if count > _SHARE_NOW * len(latest)
            and before[word] <= _SHARE_BEFORE * len(earlier)
            and _fisher_p(count, len(latest), before[word], len(earlier)) * len(now) <= alpha
        ]
        if not new:
            return None
        words = words or new
    if not words:
        return None
    telling = [item for item in latest if words[0] in stream.vocabulary.of(item)]
    forms = {key: form for item in telling for key, form in stream.vocabulary.of(item).items()}
    shown = split_copies(telling, stream.vocabulary)[0][:_DOCUMENTS_SHOWN]
    times_ms = [item.time_ms for item in latest]
    return NewWords(
        (from_ms(min(times_ms)), from_ms(max(times_ms))),
        tuple(forms[word] for word in words if word in forms)[:_WORDS_SHOWN],
        tuple(document_of(item, item.score / top_score if top_score else 1.0) for item in shown),
    )


def _last_hits(stream: Stream, query: Query, period: Period, min_score: float) -> list[Hit]:
    span = Span.between(*period)
    width_ms = round_width(span.length_ms / _BUCKETS)
    starts_ms, counts, _ = stream.snapshot.histogram(query, [span], width_ms, min_score)
    if not len(counts):
        return []
    buckets = min(int(np.searchsorted(np.cumsum(counts[::-1]), _HITS_COMPARED)) + 1, len(counts))
    last = span.cut_to(starts_ms[-buckets], span.end_ms)
    found = stream.snapshot.best_documents(query, [last], _HITS_COMPARED)
    return [item for item in found if item.score >= min_score]


def _word_counts(stream: Stream, hits: Sequence[Hit]) -> Counter[str]:
    words = (pair for item in hits for pair in stream.vocabulary.of(item).items())
    return Counter(key for key, form in words if not is_common(form))


def _fisher_p(count: int, size: int, other_count: int, other_size: int) -> float:
    """The one-sided p-value of Fisher's exact test that a word is commoner in the first set."""
    holders = count + other_count
    ways = sum(
        math.comb(size, each) * math.comb(other_size, holders - each)
        for each in range(count, min(size, holders) + 1)
    )
    return ways / math.comb(size + other_size, holders)
