"""Co-occurrence: the words that burst together with a seed, in the same documents."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from burstline.discovery.seeds import Seed
from burstline.discovery.settings import StorySettings
from burstline.discovery.term_table import TermTable
from burstline.discovery.texts import ParsedText, TextParser, own_key, usual_form
from burstline.discovery.words import naming_test
from burstline.engines.base import Hit

_MOST_WEIGHED = 80  # A limit on work: long documents share hundreds of words.


@dataclass(frozen=True)
class StoryWord:
    """A word of a story, with its statistics in the seed's best documents."""

    key: str
    text: str
    is_seed: bool
    is_code: bool  # Written only in capitals, like a ticker symbol.
    share: float  # Of the documents, those that hold it,
    headlined: float  # that hold it in their title,
    named: float  # and that capitalise it inside a sentence.
    rarity: float  # ln of `share` over the word's share of the documents at other times.
    concentration: float  # Of all documents with this word, the share in the seed's window.

    @property
    def weight(self) -> float:
        """Ticker symbols and abbreviations make poor names, and a headline's words good ones."""
        weight = (self.share + self.headlined) * math.sqrt(self.share * self.rarity)
        return weight / 2 if self.is_code else weight


def story_words(
    seed: Seed,
    documents: Sequence[Hit],
    parser: TextParser,
    table: TermTable,
    settings: StorySettings,
) -> list[StoryWord]:
    """The seed's word and those that go with it, best first. Empty if the seed names nothing."""
    texts = list(map(parser.read, documents))
    own = own_key(seed.term, texts, table.layout)
    can_name = naming_test(documents, table.span(seed.window), parser, settings)
    if own is None or not can_name(own):
        return []
    held = Counter(chain.from_iterable(text.forms for text in texts))
    least = settings.word_share * len(texts)
    keys = [key for key, count in held.items() if count >= least or key == own]
    forms: dict[str, str] = {}
    for text in texts:
        forms |= text.forms
    totals = {key: table.totals.get(_term_of(key, forms[key], table), math.inf) for key in keys}
    keys.sort(key=lambda key: (key != own, totals[key] / held[key], key))
    weighed = (_word(key, key == own, seed, texts, table, settings) for key in keys[:_MOST_WEIGHED])
    ranked = sorted(filter(None, weighed), key=lambda w: (not w.is_seed, -w.weight, w.key))
    most = 2 * settings.query_words
    words = (it for it in ranked if can_name(it.key) and not _is_fragment(it, ranked[:most]))
    return sorted(islice(words, most), key=lambda word: -word.weight)


def _word(
    key: str,
    is_seed: bool,
    seed: Seed,
    texts: Sequence[ParsedText],
    table: TermTable,
    settings: StorySettings,
) -> StoryWord | None:
    """None unless the word is the seed's, or goes with it."""
    form, layout = usual_form(key, texts), table.layout
    if is_seed and not layout.stemmed and len(layout.analyzer.words(seed.term)) > 1:
        form = seed.term  # Such as java.io.ioexception, which that index finds only whole.
    term = _term_of(key, form, table)
    inside, total = table.count(term, seed.window) if term else (0, 0)
    if is_seed and not total:
        inside, total = seed.hits, seed.total
    usual = (total - inside + 1) / (table.documents - seed.documents + 1)
    share = sum(key in text.forms for text in texts) / len(texts)
    headlined = sum(key in text.in_title for text in texts) / len(texts)
    is_specific = share >= settings.least_lift * usual
    # A few documents can share a frequent word by chance, but seldom in their headlines.
    is_raised = inside >= settings.word_lift * usual * seed.documents
    is_no_chance = is_raised or headlined >= settings.word_share
    # Someone else's index may split the text otherwise, and hold "example.com" but not "example".
    is_indexed = 2 * inside >= share * min(seed.hits, len(texts))
    if not is_seed and not (is_specific and is_no_chance and is_indexed):
        return None
    return StoryWord(
        key,
        form,
        is_seed,
        is_code=form.isascii() and not any(form in text.written_out for text in texts),
        share=share,
        headlined=headlined,
        named=1 if _is_caseless(form) else sum(form in text.names for text in texts) / len(texts),
        rarity=min(max(math.log(share / usual), 1), settings.greatest_rarity),
        concentration=inside / total,
    )


def _term_of(key: str, form: str, table: TermTable) -> str:
    """What a word is counted as: if it is split, its rarest part. Empty if it is not counted."""
    layout, totals = table.layout, table.totals
    if not layout.stemmed and form in totals:
        return form
    if key in totals:
        return key
    parts = filter(totals.__contains__, layout.analyzer.stems(form))
    return min(parts, key=totals.__getitem__, default="")


def _is_fragment(word: StoryWord, words: Sequence[StoryWord]) -> bool:
    """Whether it is a piece of another of the words, in a script without spaces."""
    others = (other.text for other in words if other is not word)
    return not word.is_seed and _is_caseless(word.text) and any(word.text in it for it in others)


def _is_caseless(form: str) -> bool:
    return form == form.upper()
