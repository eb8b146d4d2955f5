"""Tells a burst of the whole query from one that rests on some of its words."""

import math
from collections import Counter
from collections.abc import Sequence

from burstline.engines.base import Found
from burstline.options import Match, Syntax
from burstline.reading import Reading

_A_FEW = 2
_SHARE_OF_HITS = 0.02
# Of the query's weight. A few documents can miss a word by chance; a hundred cannot.
_MAY_LACK, _LARGE_MAY_LACK = 0.4, 0.28
_LARGE_BURST = 50


def missing_words(reading: Reading, documents: Sequence[Found], hits: float) -> list[str]:
    """The words that a period's best `documents` lack, if they lack too much of the query.

    A word is there if it stands beside another of the query's words in a few documents: the more
    `hits` the period has, the more it takes. Rare words weigh more, as they name the subject.
    """
    query = reading.query
    if query.syntax is not Syntax.PLAIN or query.match is Match.ALL or query.is_everything:
        return []
    analyzer = reading.stream.snapshot.layout.analyzer
    if len(analyzer.query_terms(query.text)) < 2:
        return []
    weights = {
        number: -math.log(max(word.share, 1 / max(reading.stream.size, 2)))
        for number, word in enumerate(reading.words)
        if word.share < 1 and analyzer.query_terms(word.text)
    }
    if len(weights) < 2:
        return []
    held = [document.words & weights.keys() for document in documents]
    together = Counter(number for words in held if len(words) > 1 for number in words)

    def weight_below(count: float) -> float:
        return sum(weights[n] for n in weights if together[n] < count) / sum(weights.values())

    needed = min(max(_A_FEW, _SHARE_OF_HITS * hits), len(documents) / 4 + 1)
    is_large = hits >= _LARGE_BURST
    if weight_below(needed) <= _MAY_LACK and not (
        is_large and weight_below(_A_FEW + 1) > _LARGE_MAY_LACK
    ):
        return []
    absent = [number for number in weights if together[number] < needed]
    rare = [number for number in absent if sum(number in words for words in held) < needed]
    return [reading.words[number].text for number in rare or absent]
