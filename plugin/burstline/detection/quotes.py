"""The sentence of a document that matches a query best, with the matching words marked."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from burstline.engines.base import Hit, IndexLayout
from burstline.query.parse import Query
from burstline.query.tree import Phrase, Prefix, Stems, Term, leaves_of
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage.schema import STEMS
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.offsets import located_stems, without_markup
from burstline_indexer.text.sentences import passages, sentences

MOST_QUOTE_CHARS = 400
_FRAGMENT_STEMS = 4  # With fewer, it is a heading or a caption and says little.
_LONGEST_WORD = 20  # A cut moves at most this far to fall between words.

Marks = tuple[tuple[int, int], ...]


class Quote(NamedTuple):
    text: str = ""
    marks: Marks = ()


class _Mark(NamedTuple):
    start: int
    end: int
    pattern: re.Pattern[str]


def asked_words(query: Query, layout: IndexLayout) -> list[Term]:
    """What a query looks for in the text, with its words and phrases stemmed."""
    fields = (STEMS, *layout.text_fields, *[None] * query.is_native)
    values = [it.value for it in query.conditions if it.field in fields and not it.is_negated]
    try:
        words = leaves_of(query.stemmed(layout.analyzer))
    except UsageError:  # Only stop words, which another program's index may well hold.
        words = []
    values += [word.text for word in words if isinstance(word, Phrase)]
    phrases = [Stems(tuple(layout.analyzer.stems(value)), value) for value in values]
    words = [word for word in words if not isinstance(word, Phrase)]
    return list(dict.fromkeys(words + [phrase for phrase in phrases if phrase.stems]))


class Quoter:
    """Quotes for one query. `shares` has, by its text, the share of documents with each word.

    A prefix stands for the words that start with it in these `hits`.
    """

    def __init__(
        self,
        words: Sequence[Term],
        analyzer: Analyzer,
        shares: Mapping[str, float],
        hits: Sequence[Hit] = (),
    ) -> None:
        self._analyzer = analyzer
        self._rarity = {
            _pattern_of(word, analyzer, hits): -math.log(shares.get(word.text) or 1)
            for word in words
        }

    def quote(self, hit: Hit) -> Quote:
        """The sentence with most of the words, and then the rarest. Empty if none has any.

        Of equals the first is taken, and the title last, since it is shown anyway.
        """
        best, best_rank = "", (0, 0.0, False)
        unbeatable = self._rank_of(list(self._rarity), _FRAGMENT_STEMS)
        for passage in self._passages(hit) if self._rarity else ():
            if self._rank(passage) <= best_rank:  # No sentence outranks its own passage.
                continue
            for sentence in sentences(passage, self._analyzer.language):
                if (rank := self._rank(sentence)) > best_rank:
                    best, best_rank = sentence, rank
            if best_rank == unbeatable:
                break
        return _excerpt(best, sorted(self._marks(best), key=lambda mark: mark[:2]))

    def _passages(self, hit: Hit) -> Iterator[str]:
        yield from passages(without_markup(hit.text))
        yield " ".join(without_markup(hit.title).split())

    def _rank(self, text: str) -> tuple[int, float, bool]:
        stems = f" {self._analyzer.joined_stems(text)} "
        held = [pattern for pattern in self._rarity if pattern.search(stems)]
        return self._rank_of(held, stems.count(" ") - 1)

    def _rank_of(self, held: list[re.Pattern[str]], stems: int) -> tuple[int, float, bool]:
        is_whole = bool(held) and stems >= _FRAGMENT_STEMS
        return len(held), sum(map(self._rarity.__getitem__, held)), is_whole

    def _marks(self, sentence: str) -> Iterator[_Mark]:
        located = list(located_stems(sentence, self._analyzer))
        stems = f" {' '.join(each.stem for each in located)} "
        for pattern in self._rarity:
            for found in pattern.finditer(stems):
                first = stems.count(" ", 0, found.start())
                last = first + found[0].count(" ") - 1
                yield _Mark(located[first].start, located[last].end, pattern)


def _pattern_of(word: Term, analyzer: Analyzer, hits: Sequence[Hit]) -> re.Pattern[str]:
    """Finds the word, with the space before it, among stems that have a space on each side."""
    if isinstance(word, Stems):
        return re.compile(f" {re.escape(' '.join(word.stems))}(?= )")
    # A stem may be shorter than the prefix, as that of "negotiations" is than negotiat*.
    starting = re.compile(rf"(?<!\w){re.escape(word.text)}\w*", re.IGNORECASE)
    written = {found for hit in hits for found in starting.findall(f"{hit.title} {hit.text}")}
    forms = sorted(map(re.escape, filter(None, map(analyzer.joined_stems, written))))
    forms += [rf"{re.escape(word.stem)}\S*"] if isinstance(word, Prefix) and word.stem else []
    return re.compile(f" (?:{'|'.join(forms) or '(?!)'})(?= )")


def _excerpt(sentence: str, marks: list[_Mark]) -> Quote:
    start, end = _window(sentence, marks)
    opening, closing = "…" * (start > 0), "…" * (end < len(sentence))
    shift = len(opening) - start
    merged: list[tuple[int, int]] = []
    for mark in marks:
        left, right = max(mark.start, start) + shift, min(mark.end, end) + shift
        if left < right and merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        elif left < right:
            merged.append((left, right))
    return Quote(opening + sentence[start:end] + closing, tuple(merged))


def _window(sentence: str, marks: list[_Mark]) -> tuple[int, int]:
    """The part of a long sentence around the most distinct words, cut between words."""
    if len(sentence) <= MOST_QUOTE_CHARS:
        return 0, len(sentence)
    room = MOST_QUOTE_CHARS - 2  # An ellipsis may stand at each end.
    groups = (
        [mark for mark in marks[n : n + room] if mark.end <= first.start + room] or [first]
        for n, first in enumerate(marks)
    )
    shown = max(groups, key=lambda group: len({mark.pattern for mark in group}), default=[])
    left, right = (shown[0].start, max(mark.end for mark in shown)) if shown else (0, 0)
    centred = min((left + right - room) // 2, left, len(sentence) - room)
    start = 0 if right + _LONGEST_WORD <= room else max(centred, 0)
    end = start + room
    if start and (gap := sentence.find(" ", start - 1, min(left, start + _LONGEST_WORD))) >= 0:
        start = gap + 1
    gap = sentence.rfind(" ", max(right, end - _LONGEST_WORD), end + 1)
    return start, gap if gap >= 0 and end < len(sentence) else end
