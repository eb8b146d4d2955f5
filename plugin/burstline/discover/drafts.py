"""A seed with its documents and words: a story before its test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstline.copies import split_copies
from burstline.discover.company import StoryWord, cohesion, story_words
from burstline.discover.ranking import likeness_to_a_story, promise
from burstline.discover.seeds import Seed
from burstline.discover.term_table import TermTable
from burstline.discover.texts import Texts
from burstline.engines.base import Found, Span
from burstline.engines.slices import TermSource
from burstline.stream import Stream

DOCUMENTS_READ = 16
_QUERY_WORDS = 4
_LEAST_COHESION = 2.0
_EVIDENCE_TO_STAND_ALONE = 35.0
_SHORT_TEXT_WORDS = 30


@dataclass(frozen=True)
class Draft:
    seed: Seed
    span: Span
    documents: Sequence[Found]
    words: Sequence[StoryWord]  # Best first.
    score: float  # At most the seed's `promise`.

    @property
    def query_words(self) -> Sequence[StoryWord]:
        return self.words[:_QUERY_WORDS]

    @property
    def query(self) -> str:
        return " ".join(word.text for word in self.query_words)


class Drafter:
    def __init__(self, stream: Stream, source: TermSource, table: TermTable) -> None:
        self.texts = Texts(stream.snapshot.layout.analyzer)
        self._stream, self._source, self._table = stream, source, table
        sample = stream.sample
        self._usual_figures = float(np.quantile([self.texts.read(d).figures for d in sample], 0.25))
        # Where most documents repeat another, as in a log, the repeats are the signal.
        self._copies_count = 2 * len(split_copies(sample, self.texts)[1]) > len(sample)

    def draft(self, seed: Seed) -> Draft | None:
        """None if the seed is no story: a date, boilerplate, or a word that keeps no company."""
        span = self._table.span(seed.window)
        found = self._source.documents_with(seed.term, span, DOCUMENTS_READ)
        originals = split_copies(found, self.texts)[0]
        # Copies would make every word of the copied text look like a word of the story.
        texts = [self.texts.read(document) for document in originals]
        words = story_words(seed, texts, self._table, self._stream.snapshot.layout)
        if not words:
            return None
        is_lone = cohesion(words) < _LEAST_COHESION and seed.evidence < _EVIDENCE_TO_STAND_ALONE
        if is_lone and np.median([len(text.keys) for text in texts]) > _SHORT_TEXT_WORDS:
            return None
        distinct = 1 if self._copies_count else len(originals) / len(found)
        likeness = likeness_to_a_story(words[:_QUERY_WORDS], texts, self._usual_figures)
        return Draft(seed, span, originals, words, promise(seed) * distinct * likeness)
