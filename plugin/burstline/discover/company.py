"""The words that burst together with a seed, in the same documents."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from burstline.discover.seeds import Seed
from burstline.discover.term_table import TermTable
from burstline.discover.texts import Text, is_boilerplate, usual_form
from burstline.discover.words import foreign_stop_words, is_telling
from burstline.engines.base import Layout

_MOST_WORDS = 8
_LEAST_SHARE = 0.35
_LEAST_LIFT = 1.5
_GREATEST_RARITY = 6.0  # A still rarer word is no better a name for the story.
_LONGEST_CODE = 4


@dataclass(frozen=True)
class StoryWord:
    """`share`, `headlined` and `named` are parts of the seed's documents."""

    key: str
    text: str
    is_seed: bool
    share: float
    headlined: float
    named: float
    rarity: float  # ln of `share` over the word's share of the documents at other times.
    belonging: float  # How many of all documents with this word lie in the seed's window.

    @property
    def weight(self) -> float:
        """Ticker symbols and abbreviations make poor names, and a headline's words good ones."""
        is_code = len(self.text) <= _LONGEST_CODE and self.text.isascii() and not self.named
        return (self.share + 1.5 * self.headlined) * self.rarity * (0.6 if is_code else 1)


def story_words(
    seed: Seed, texts: Sequence[Text], table: TermTable, layout: Layout
) -> list[StoryWord]:
    """Best first. Empty if the seed is a word that cannot name a story."""
    held = Counter(key for text in texts for key in text.forms)
    own = _own_key(seed.term, held, layout)
    small = foreign_stop_words(Counter(form for text in texts for form in text.forms.values()))

    def can_name(key: str) -> bool:
        form = usual_form(key, texts)
        return is_telling(form) and form not in small and not is_boilerplate(key, texts)

    if own is None or not can_name(own):
        return []
    least = max(min(3, len(texts)), _LEAST_SHARE * len(texts))
    keys = [key for key, count in held.items() if count >= least or key == own]
    words = filter(None, (_word(key, key == own, seed, texts, table, layout) for key in keys))
    ranked = sorted(words, key=lambda word: (-word.weight, word.key))
    return [word for word in ranked[: 3 * _MOST_WORDS] if can_name(word.key)][:_MOST_WORDS]


def cohesion(words: Sequence[StoryWord]) -> float:
    """How closely the best words keep the first one company."""
    return sum(word.share * word.rarity for word in words[1:4])


def _own_key(term: str, held: Counter[str], layout: Layout) -> str | None:
    """The word that an indexed term stands for: it may be a stem, or a part of a word."""
    if layout.stemmed and term in held:
        return term
    keys = [key for key, _ in layout.analyzer.words(term) if key in held]
    keys = keys or [key for key in held if term in key]
    return max(keys, key=lambda key: (held[key], -len(key), key), default=None)


def _word(
    key: str, is_seed: bool, seed: Seed, texts: Sequence[Text], table: TermTable, layout: Layout
) -> StoryWord | None:
    """None unless the word bursts in the seed's window too."""
    form = usual_form(key, texts)
    counts = [table.count(term, seed.window) for term in _indexed_as(key, form, table, layout)]
    unknown = (seed.hits, seed.total) if is_seed else (0, 1)
    inside, total = min(counts, key=lambda count: count[1], default=unknown)
    size = table.size(seed.window)
    usual = (total - inside + 1) / (table.documents - size + 1)
    share = sum(key in text.forms for text in texts) / len(texts)
    rarity = min(math.log(share / usual), _GREATEST_RARITY)
    if not is_seed and (rarity < 1 or inside / size < _LEAST_LIFT * usual):
        return None
    return StoryWord(
        key,
        form,
        is_seed,
        share,
        headlined=sum(key in text.in_title for text in texts) / len(texts),
        named=sum(form in text.names for text in texts) / len(texts),
        rarity=max(rarity, 1),
        belonging=inside / total,
    )


def _indexed_as(key: str, form: str, table: TermTable, layout: Layout) -> list[str]:
    """The word's term or, for a word indexed in parts, those parts. The rarest stands for it."""
    whole = [term for term in ((key,) if layout.stemmed else (form, key)) if term in table.rows]
    return whole[:1] or [part for part in layout.analyzer.stems(form) if part in table.rows]
