"""Words weighed by tf-idf, and the query that the best of them make."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec

from burstline.engines.base import Snapshot
from burstline.keywords.joined import JoinedText, Lexicon
from burstline.query.parse import MAX_QUERY_WORDS, Query

_CANDIDATES = 2000  # The most frequent words of the examples. The index is asked about each.


class Keyword(msgspec.Struct, frozen=True):
    word: str
    weight: float  # tf-idf, with tf the raw count.


class TopicQuery(msgspec.Struct, frozen=True, kw_only=True):
    label: str
    documents: int
    query: str
    keywords: tuple[Keyword, ...]


class Keywords(msgspec.Struct, frozen=True, kw_only=True):
    """The answer of `burstline keywords`."""

    index: str
    label_field: str | None
    complete: bool
    topics: Sequence[TopicQuery]
    notes: Sequence[str]


def weights_against_index(
    snapshot: Snapshot, text: JoinedText, lexicon: Lexicon, own: Counter[str]
) -> dict[str, float]:
    """tf-idf with the index's idf. A word found only in the text's `own` documents is left out."""
    frequent = lexicon.most_frequent(text, _CANDIDATES)
    shares = _shares(snapshot, [word for _, word, _ in frequent])
    _, total = snapshot.document_frequencies([stem for stem, _, _ in frequent[:1]])
    return {
        word: -count * math.log(shares[word])
        for stem, word, count in frequent
        if round(shares.get(word, 0) * total) > own[stem]
    }


def _shares(snapshot: Snapshot, words: Sequence[str]) -> dict[str, float]:
    """Each word's share of the documents. Asked as queries, so the index's analyzer applies."""
    batches = (words[at : at + MAX_QUERY_WORDS] for at in range(0, len(words), MAX_QUERY_WORDS))
    return dict(word for batch in batches for word in snapshot.words(Query(" ".join(batch))))


def topic_query(label: str, documents: int, weights: Mapping[str, float], size: int) -> TopicQuery:
    best = sorted(weights, key=lambda word: (-weights[word], word))[:size]
    keywords = tuple(Keyword(word, round(weights[word], 3)) for word in best if weights[word] > 0)
    query = " ".join(keyword.word for keyword in keywords)
    return TopicQuery(label=label, documents=documents, query=query, keywords=keywords)
