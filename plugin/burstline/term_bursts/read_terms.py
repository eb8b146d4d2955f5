"""Words or phrases counted from the text, where the engine's counts would not do."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burstline.detection.stream import Stream
from burstline.discovery.settings import DEFAULTS as STORIES
from burstline.discovery.words import is_content_word
from burstline.domain.spans import Span
from burstline.engines.windows import histogram_of
from burstline.keywords.numbering import Numbers, Token
from burstline.model.arrays import Flags
from burstline.term_bursts.counts import SLICES, Spelling, Timeline, Uses
from burstline.term_bursts.numbered_text import NumberedText
from burstline.term_bursts.occurrences import Occurrences, PassageOccurrences, frequent_entries
from burstline.term_bursts.phrases import Ngrams, find_phrases
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.text.scripts import HANGUL, UNSPACED
from burstline_indexer.text.stopwords import has_digit

_MOST_LONG_DOCUMENTS, _LONG_PASSAGES = 1000, 20
_LONG_SLICES = 256  # Up to so many long documents each get a slice.
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])(?![{HANGUL}])")


def are_few_and_long(stream: Stream, settings: TermSettings) -> bool:
    """Whether it says little that a document holds a word, and much how often."""
    if stream.size > _MOST_LONG_DOCUMENTS:
        return False
    words = stream.snapshot.layout.analyzer.words
    least = _LONG_PASSAGES * settings.passage_words
    return 2 * sum(len(words(it.text)) >= least for it in stream.sample) > len(stream.sample)


def is_unspaced(stream: Stream) -> bool:
    """Whether much of the text is in a script that an index holds as characters, not words."""
    text = "".join(f"{it.title} {it.text[:1000]}" for it in stream.sample)
    return 5 * sum(map(len, _UNSPACED_RUN.findall(text))) > len(text)


class ReadTerms:
    def __init__(
        self, stream: Stream, settings: TermSettings, *, phrases: bool, by_passage: bool
    ) -> None:
        self._text = NumberedText(stream, settings)
        firsts, times_ms = self._text.firsts, self._text.times_ms
        uses, is_content = _uses_in(self._text, settings, phrases=phrases)
        owners = firsts.searchsorted(uses.starts, side="right") - 1
        order = np.argsort(uses.terms)
        uses, owners = Ngrams(*(column[order] for column in uses)), owners[order]
        self._uses, self._owners = uses, owners
        volume = histogram_of(np.sort(times_ms), stream.volume.width_ms)
        timeline = Timeline(volume, stream.span, _LONG_SLICES if by_passage else SLICES)
        seen = np.flatnonzero(is_content).searchsorted  # The content words before a token.
        seen_before = seen(firsts)
        lengths, fewest = np.diff(seen_before), settings.fewest_documents
        self._counts: Occurrences
        if by_passage:
            sizes = lengths // settings.passage_words + 1
            within = (seen(uses.starts) - seen_before[owners]) // settings.passage_words
            passages = (np.cumsum(sizes) - sizes)[owners] + within
            self._terms, entries = frequent_entries(uses.terms, passages, sizes, fewest)
            self._counts = PassageOccurrences(
                timeline, times_ms, entries, sizes, settings.full_weight
            )
            table = self._counts.table
        else:
            self._terms, entries = frequent_entries(
                uses.terms, owners, np.ones_like(lengths), fewest
            )
            self._counts = Occurrences(timeline, times_ms, entries)
            table = replace(
                self._counts.table, text_sizes=timeline.totals(times_ms, lengths)[timeline.edges]
            )
        self.table = replace(table, sampled=len(times_ms) < stream.size)

    def over_time(self, row: int, strongest: Span) -> Uses:
        return self._counts.over_time(row)

    def spelling(self, row: int, span: Span) -> Spelling:
        holders = self._counts.best_documents(row, span, STORIES.documents_read)
        own = slice(*self._uses.terms.searchsorted(self._terms[row] + np.arange(2)))
        starts = self._uses.starts[own][np.isin(self._owners[own], holders)]
        length = self._uses.lengths[own.start]
        tokens, numbers = self._text.tokens, self._text.numbers
        forms = Counter(
            " ".join(tokens[number][1] for number in numbers[start : start + length])
            for start in np.sort(starts).tolist()
        )
        text = _NEEDLESS_SPACE.sub("", forms.most_common(1)[0][0])
        return Spelling(text, self._text.documents(holders.tolist()))


def _uses_in(text: NumberedText, settings: TermSettings, *, phrases: bool) -> tuple[Ngrams, Flags]:
    """The uses of every term, and for each token of the text whether it could be a term."""
    words, is_content = _as_words(text.tokens)
    words, is_content = words[text.numbers], is_content[text.numbers]
    if phrases:
        return find_phrases(words, is_content, settings.fewest_documents), is_content
    starts = np.flatnonzero(is_content)
    terms = words[starts].astype(np.int64)
    return Ngrams(terms, starts, np.ones(len(starts), np.int64)), is_content


def _as_words(tokens: Sequence[Token]) -> tuple[Numbers, Flags]:
    """For each token its word's number or -1, and whether it could be a term."""
    numbers: dict[tuple[str, str], int] = {}
    words, is_content = [], []
    for key, form in tokens:
        # A number is no term, and neither is an id.
        is_word = bool(form) and not has_digit(form)
        words.append(
            numbers.setdefault((key, "" if key else form), len(numbers)) if is_word else -1
        )
        is_content.append(is_word and bool(key) and is_content_word(form))
    return np.array(words, np.intc), np.array(is_content)
