"""Gives rare words their weight on fields that score every match alike.

`match_only_text`, which Elastic's integrations use for `message`, scores each word 1, and so does a
pattern on a keyword. A common word would then count as much as the rare one that names the topic.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from burstline.engines.base import IndexLayout
from burstline.engines.cluster import compile as dsl
from burstline.engines.cluster.mapping import FieldCaps
from burstline.engines.cluster.pit import TIEBREAK, PointInTime
from burstline.engines.cluster.responses import SortedHit
from burstline.engines.fields import query_tree
from burstline.query.dsl import weighted
from burstline.query.parse import MAX_QUERY_WORDS, Query
from burstline.query.scoring import rarity, scoring_tree
from burstline.query.tree import ByRarity, Condition, walk
from burstline_indexer.core.json import Json

_SHARDS_PROBED = 1000
_OPENSEARCH_3_SCALE = 1 / 2.2  # Its BM25 leaves out the factor k1 + 1.

CountEach = Callable[[Sequence[Json]], tuple[list[int], int]]


class ScoringClause(NamedTuple):
    plain: Json
    # Its hits tell which words they hold, for which the server matches each of them again.
    with_words: Json


def scoring_clause(
    pit: PointInTime, layout: IndexLayout, fields: FieldCaps, query: Query, count_each: CountEach
) -> ScoringClause:
    def rarities(clauses: Sequence[Json]) -> list[float]:
        counts, total = count_each(clauses)
        return [rarity(count, total) for count in counts]

    words = [] if layout.stemmed else [part for part in query.conditions if _is_word(part, layout)]
    by_pattern = bool(layout.unsplit) and not query.is_native
    alike = bool(words) and (by_pattern or _scores_alike(pit, layout, words))
    tree, compiler = query_tree(query, layout, fields), dsl.compiler_for(layout, fields)
    if query.is_native and alike:
        # Such a query keeps its own scoring, in which each word has its 1 already.
        clauses = [dsl.matching(layout, fields, query.only(it)) for it in words[:MAX_QUERY_WORDS]]
        extra = list(map(weighted, clauses, (max(each - 1, 0) for each in rarities(clauses))))
        clause = {"bool": {"must": compiler.clause(tree), "should": extra}}
        return ScoringClause(clause, clause)
    scoring = scoring_tree(tree, words_by_rarity=alike)
    nodes = [node.child for node, _ in walk(scoring) if isinstance(node, ByRarity)]
    scale = _OPENSEARCH_3_SCALE if pit.connection.opensearch_major >= 3 and not alike else 1
    weights = [scale * each for each in rarities(list(map(compiler.clause, nodes)))]
    compiler = replace(compiler, rarities=dict(zip(nodes, weights, strict=True)))
    naming = replace(compiler, names=dsl.word_names(tree))
    return ScoringClause(compiler.clause(scoring), naming.clause(scoring))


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
