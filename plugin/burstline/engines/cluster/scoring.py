"""Gives rare words their weight on fields that score every match alike.

`match_only_text`, which Elastic's integrations use for `message`, scores each word 1, and so does a
pattern on a keyword. A common word would then count as much as the rare one that names the topic.
"""

import math
from collections.abc import Callable, Sequence

from burstline.engines.base import IndexLayout
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster.pit import TIEBREAK, PointInTime
from burstline.engines.cluster.responses import SortedHit
from burstline.query.parse import MAX_QUERY_WORDS, Query
from burstline.query.tree import Condition
from burstline_indexer.core.json import Json

_SHARDS_PROBED = 1000

CountEach = Callable[[Sequence[Json]], tuple[list[int], int]]


def scoring_clause(
    pit: PointInTime, layout: IndexLayout, query: Query, count_each: CountEach
) -> Json:
    words = [] if layout.stemmed else [part for part in query.conditions if _is_word(part, layout)]
    is_plain = not query.is_native
    if not words or not ((is_plain and layout.unsplit) or _scores_alike(pit, layout, words)):
        return dsl.matching(layout, query)
    clauses = [dsl.matching(layout, query.only(word)) for word in words[:MAX_QUERY_WORDS]]
    counts, total = count_each(clauses)
    idf = [math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in counts]  # As in BM25.
    if is_plain:
        return dsl.matching(layout, query, idf)
    # Such a query keeps its own scoring, in which each word has its 1 already.
    extra = list(map(dsl.weighted, clauses, (max(weight - 1, 0) for weight in idf)))
    return {"bool": {"must": dsl.matching(layout, query), "should": extra}}


def _is_word(part: Condition, layout: IndexLayout) -> bool:
    in_text = bool(layout.text_fields) and part.field in (None, *layout.text_fields)
    return in_text and bool(part.value) and part.scores and not part.is_negated


def _scores_alike(pit: PointInTime, layout: IndexLayout, words: Sequence[Condition]) -> bool:
    """Whether any shard's first match has a whole number as its score, which BM25 never gives.

    Elasticsearch's field caps call the type `text`, and the mapping takes more than `read`.
    """
    text = " ".join(word.value for word in words[:MAX_QUERY_WORDS])
    sort = ["_score", TIEBREAK]
    for field in layout.text_fields:
        probe = {"match": {field: {"query": text, "lenient": True}}}
        pages = pit.pages(
            probe, sort, SortedHit, _SHARDS_PROBED, stored_fields="_none_", terminate_after=1
        )
        if any(float(hit.sort[0]).is_integer() for hit in next(pages)):
            return True
    return False
