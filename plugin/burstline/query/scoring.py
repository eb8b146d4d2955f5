"""Which parts of a query score, and how. Engines compile the tree that comes out."""

import math

from burstline.query.tree import (
    And,
    ByRarity,
    Filter,
    Group,
    InText,
    MatchAll,
    Node,
    Or,
    Phrase,
    QueryString,
    RawDsl,
    Stems,
    Term,
    Unscored,
    Word,
)


def scoring_tree(tree: Node, *, words_by_rarity: bool = False) -> Node:
    """Words score by BM25, and what only narrows them does not score.

    An alternative that BM25 cannot score, such as a prefix, scores as a word would that is as rare.
    If there are no words, every match scores 1.
    """

    def scored(node: Node) -> Node:
        if isinstance(node, And) and scores(node):
            return And(tuple(scored(it) if scores(it) else Unscored(it) for it in node.children))
        if isinstance(node, Or) and scores(node):
            return Or(tuple(map(scored, node.children)))
        in_field = isinstance(node, InText) and isinstance(node.test, Filter)
        has_bm25 = in_field or isinstance(node, Word | Phrase | Stems)
        return node if has_bm25 and not words_by_rarity else ByRarity(node)

    if isinstance(tree, MatchAll | QueryString | RawDsl):
        return tree
    return scored(tree) if scores(tree) else And((MatchAll(), Unscored(tree)))


def scores(node: Node) -> bool:
    if isinstance(node, Group):
        return any(map(scores, node.children))
    return isinstance(node, Term | InText)


def rarity(matches: int, documents: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (documents - matches + 0.5) / (matches + 0.5))
