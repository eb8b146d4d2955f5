"""Tells a burst of the whole query from one that rests on some of its words."""

import math
from collections.abc import Sequence

from burstline.engines.base import Found
from burstline.model.tuning import T
from burstline.options import Match, Syntax
from burstline.reading import Reading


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
    needed = min(max(2, T.whole * hits), len(documents) / 4 + 1)
    together = [words for words in held if len(words) > 1]
    absent = [n for n in weights if sum(n in words for words in together) < needed]
    if sum(weights[number] for number in absent) <= (0.28 if hits >= 50 else 1 - T.cover) * sum(weights.values()):
        return []
    rare = [n for n in absent if sum(n in words for words in held) < needed]
    return [reading.words[number].text for number in rare or absent]
