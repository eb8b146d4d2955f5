"""Co-occurrence: the words that burst together with a seed, in the same documents."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from burstline.discovery.seeds import Seed
from burstline.discovery.term_table import TermTable
from burstline.discovery.texts import ParsedText, is_boilerplate, usual_form
from burstline.discovery.words import foreign_stop_words, is_content_word
from burstline.engines.base import IndexLayout

_MOST_WORDS = 8
_MOST_WEIGHED = 80
_LEAST_LIFT = 1.5
_LEAST_EVIDENCE = 9.0
_HEADLINE_SHARE = 0.4
_GREATEST_RARITY = 6.0  # A still rarer word is no better a name for the story.
_LONGEST_CODE = 4


@dataclass(frozen=True)
class StoryWord:
    """A word of a story, with its statistics in the seed's best documents."""

    key: str
    text: str
    is_seed: bool
    is_code: bool  # Short and written only in capitals, like a ticker symbol.
    share: float  # Of the documents, those that hold it,
    headlined: float  # that hold it in their title,
    named: float  # and that capitalise it inside a sentence.
    rarity: float  # ln of `share` over the word's share of the documents at other times.
    concentration: float  # Of all documents with this word, the share in the seed's window.

    @property
    def weight(self) -> float:
        """Ticker symbols and abbreviations make poor names, and a headline's words good ones."""
        presence = self.share + 1.5 * self.headlined
        return presence * math.sqrt(self.share * self.rarity) * (0.4 if self.is_code else 1)


def story_words(
    seed: Seed, texts: Sequence[ParsedText], table: TermTable, least_share: float
) -> list[StoryWord]:
    """The seed's word, then the others, best first. Empty if the seed cannot name a story."""
    held = Counter(chain.from_iterable(text.forms for text in texts))
    own = _own_key(seed.term, held, table.layout)
    stop_words = foreign_stop_words(Counter(chain.from_iterable(t.forms.values() for t in texts)))

    def can_name(key: str) -> bool:
        form = usual_form(key, texts)
        return is_content_word(form) and form not in stop_words and not is_boilerplate(key, texts)

    if own is None or not can_name(own):
        return []
    least = max(min(3, len(texts)), least_share * len(texts))
    keys = [key for key, count in held.items() if count >= least or key == own]
    forms: dict[str, str] = {}
    for text in texts:
        forms |= text.forms
    totals = {key: _counts(key, forms[key], seed, table)[1] or math.inf for key in keys}
    # Long documents share hundreds of words, and the rarest of those are the ones to weigh.
    keys.sort(key=lambda key: (key != own, totals[key] / held[key], key))
    weighed = (_word(key, key == own, seed, texts, table) for key in keys[:_MOST_WEIGHED])
    ranked = sorted(filter(None, weighed), key=lambda w: (not w.is_seed, -w.weight, w.key))
    words = (word for word in ranked if can_name(word.key) and not _is_fragment(word, ranked))
    return list(islice(words, _MOST_WORDS))


def cohesion(words: Sequence[StoryWord]) -> float:
    """How strongly the next three words co-occur with the best one: their share times rarity."""
    return sum(word.share * word.rarity for word in words[1:4])


def _own_key(term: str, held: Counter[str], layout: IndexLayout) -> str | None:
    """The word that an indexed term stands for: it may be a stem, or a part of a word."""
    if layout.stemmed and term in held:
        return term
    keys = [key for key, _ in layout.analyzer.words(term) if key in held]
    keys = keys or [key for key in held if term in key]
    return max(keys, key=lambda key: (held[key], -len(key), key), default=None)


def _word(
    key: str, is_seed: bool, seed: Seed, texts: Sequence[ParsedText], table: TermTable
) -> StoryWord | None:
    """None unless the word bursts in the seed's window too."""
    form, layout = usual_form(key, texts), table.layout
    if is_seed and not layout.stemmed and len(layout.analyzer.words(seed.term)) > 1:
        form = seed.term  # Such as java.io.ioexception, which that index finds only whole.
    inside, total = _counts(key, form, seed, table)
    if not total:
        if not is_seed:
            return None
        inside, total = seed.hits, seed.total
    size = table.size(seed.window)
    usual = (total - inside + 1) / (table.documents - size + 1)
    share = sum(key in text.forms for text in texts) / len(texts)
    rarity = min(math.log(share / usual), _GREATEST_RARITY)
    headlined = sum(key in text.in_title for text in texts) / len(texts)
    # A small story hardly moves a frequent word, and may still have it in most of its headlines.
    bursts = inside / size >= _LEAST_LIFT * usual or headlined >= _HEADLINE_SHARE
    # Where copies have left few documents, each stands for several.
    is_significant = max(len(texts), 6) * share * rarity >= _LEAST_EVIDENCE
    # Someone else's index may split the text otherwise, and hold "example.com" but not "example".
    is_searchable = inside >= share * max(0.1 * seed.hits, 0.6 * min(seed.hits, len(texts)))
    if not is_seed and not (rarity >= 1 and bursts and is_significant and is_searchable):
        return None
    is_short = len(form) <= _LONGEST_CODE and form.isascii()
    return StoryWord(
        key,
        form,
        is_seed,
        is_code=is_short and not any(form in text.written_out for text in texts),
        share=share,
        headlined=headlined,
        named=1 if _is_caseless(form) else sum(form in text.names for text in texts) / len(texts),
        rarity=max(rarity, 1),
        concentration=inside / total,
    )


def _counts(key: str, form: str, seed: Seed, table: TermTable) -> tuple[int, int]:
    """Documents with a word in the seed's window, and in all. Of a split word, its rarest part."""
    layout = table.layout
    whole = [term for term in ((key,) if layout.stemmed else (form, key)) if term in table.rows]
    terms = whole[:1] or [part for part in layout.analyzer.stems(form) if part in table.rows]
    counts = (table.count(term, seed.window) for term in terms)
    return min(counts, key=lambda count: count[1], default=(0, 0))


def _is_fragment(word: StoryWord, words: Sequence[StoryWord]) -> bool:
    """Whether it is a piece of another of the words, in a script without spaces."""
    others = (other.text for other in words[:_MOST_WORDS] if other is not word)
    return not word.is_seed and _is_caseless(word.text) and any(word.text in it for it in others)


def _is_caseless(form: str) -> bool:
    return form == form.upper()
