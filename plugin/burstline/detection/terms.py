"""The words of fetched documents, and the significant terms of a burst."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from burstline.engines.base import Hit
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.stopwords import has_digit, is_common

_CHARS_READ = 2500  # An article names its subject early on.
_MOST_TERMS = 8
_TELLING_SHARE = 1 / 3  # Chance seldom puts two samples of 40 documents this far apart.


def word_forms(words: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From each word's key to its last readable form. Numbers and ids are no words."""
    return {key: word for key, word in dict(words).items() if key.isalpha() or not has_digit(key)}


class Vocabulary:
    """The word sets of documents, each tokenised once."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._known: dict[tuple[str, str], dict[str, str]] = {}

    def of(self, document: Hit) -> dict[str, str]:
        """The `word_forms` of its opening."""
        texts = document.title, document.text
        if texts not in self._known:
            words = self.analyzer.words(f"{document.title}\n{document.text[:_CHARS_READ]}")
            self._known[texts] = word_forms(words)
        return self._known[texts]

    def significant_terms(
        self, inside: Sequence[Hit], query: str, *backgrounds: Sequence[Hit]
    ) -> tuple[str, ...]:
        """Words outside the query that are far more frequent `inside` than in any background."""
        asked = {key for key, _ in self.analyzer.words(query)}
        elsewhere = [(self._counts(others), len(others)) for others in backgrounds if others]
        unseen = 1 / (2 + sum(size for _, size in elsewhere))
        weights = {}
        for key, count in self._counts(inside).items():
            share = count / len(inside)
            usual = max((counts[key] / size for counts, size in elsewhere), default=0) + unseen
            if count >= min(2, len(inside)) and share >= 2 * usual and key not in asked:
                weights[key] = (count - 0.5) * math.log(share / usual)
        terms = []
        for key in sorted(weights, key=lambda key: (-weights[key], key)):
            forms = Counter(self.of(item)[key] for item in inside if key in self.of(item))
            if not is_common(word := forms.most_common(1)[0][0]):
                terms.append(word)
            if len(terms) == _MOST_TERMS:
                break
        return tuple(terms)

    def is_like(self, documents: Sequence[Hit], others: Sequence[Hit]) -> bool:
        """Whether no word's share of the documents is far above its share of the others."""
        counts, usual = self._counts(documents), self._counts(others)
        return bool(counts and usual) and all(
            count / len(documents) - usual[key] / len(others) < _TELLING_SHARE
            for key, count in counts.items()
        )

    def _counts(self, documents: Collection[Hit]) -> Counter[str]:
        return Counter(key for document in documents for key in self.of(document))
