"""A seed with its documents and words: a story before its test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burstline.detection.duplicates import split_copies
from burstline.detection.fetching import read_hits
from burstline.detection.stream import Stream
from burstline.discovery.cooccurrence import StoryWord, cohesion, story_words
from burstline.discovery.profile import profile_of
from burstline.discovery.ranking import likeness_to_a_story, score_bound
from burstline.discovery.seeds import Seed, p_without
from burstline.discovery.term_table import TermTable
from burstline.discovery.texts import TextParser, are_short
from burstline.domain.options import ModelOptions
from burstline.domain.spans import Span
from burstline.engines.base import Hit, TermSource
from burstline.query.parse import Query

DOCUMENTS_READ = 16
_QUERY_WORDS = 4
_LEAST_SHARE, _LEAST_SHARE_OF_POSTS = 0.35, 0.12  # Of the documents, that hold a story's word.
_LEAST_COHESION = 2.0
_EVIDENCE_TO_STAND_ALONE = 35.0


@dataclass(frozen=True)
class StoryCandidate:
    seed: Seed
    span: Span
    documents: Sequence[Hit]
    is_short: bool  # Of its documents.
    seed_word: StoryWord
    words: Sequence[StoryWord]  # Best first.
    score: float  # At most the seed's `promise`.

    @property
    def query_words(self) -> Sequence[StoryWord]:
        return self.words[:_QUERY_WORDS]

    @property
    def query(self) -> str:
        return " ".join(word.text for word in self.query_words)


class CandidateBuilder:
    def __init__(
        self, stream: Stream, source: TermSource, table: TermTable, largest_p: float
    ) -> None:
        self.texts = TextParser(stream.snapshot.layout.analyzer)
        self._stream, self._source, self._table = stream, source, table
        self.profile = profile_of(stream.sample, self.texts)
        self.counted_share = table.documents / stream.size  # Below 1 if terms were sampled.
        self._largest_p = largest_p

    def candidate(self, seed: Seed) -> StoryCandidate | None:
        """None if the seed is no story: a date, boilerplate, a table or a lone word."""
        span = self._table.span(seed.window)
        found = self._source.documents_with(seed.term, span, DOCUMENTS_READ)
        originals = split_copies(found, self.texts)[0]
        # Where most documents repeat another, as in a log, the repeats are the signal.
        distinct = 1 if self.profile.copies > 0.5 else len(originals) / max(len(found), 1)
        if len(found) == seed.hits and p_without(seed, distinct, self._table) > self._largest_p:
            return None
        # Copies would make every word of the copied text look like a word of the story.
        texts = [self.texts.read(document) for document in originals]
        words = story_words(seed, texts, self._table, self._stream.snapshot.layout, _LEAST_SHARE)
        if not words:
            return None
        seed_word = words[0]
        words = _best_first(words)
        is_short = are_short(texts)
        # A short text has little room for company, and overwhelming evidence needs none.
        stands_alone = is_short or seed.evidence >= _EVIDENCE_TO_STAND_ALONE
        if cohesion(words) < _LEAST_COHESION and not stands_alone:
            return None
        likeness = likeness_to_a_story(words[:_QUERY_WORDS], texts, self.profile)
        score = score_bound(seed) * (distinct * likeness) ** 2
        return (
            StoryCandidate(seed, span, originals, is_short, seed_word, words, score)
            if score
            else None
        )

    def filled_out(self, candidate: StoryCandidate) -> StoryCandidate:
        """The best matches among posts are the shortest, which say least. Read typical ones."""
        if not candidate.is_short or candidate.seed.hits <= 2 * DOCUMENTS_READ:
            return candidate
        hits = read_hits(self._stream, Query(candidate.seed_word.text), ModelOptions()).sample
        inside = [hit for hit in hits if candidate.span.holds(hit.time_ms)]
        texts = list(map(self.texts.read, split_copies(inside, self.texts)[0]))
        layout = self._stream.snapshot.layout
        if len(texts) <= DOCUMENTS_READ:
            return candidate
        words = story_words(candidate.seed, texts, self._table, layout, _LEAST_SHARE_OF_POSTS)
        # A word of few posts that is mostly used at other times would draw other stories in.
        words = [word for word in words if word.share >= _LEAST_SHARE or word.concentration >= 0.5]
        return replace(candidate, words=_best_first(words or candidate.words))


def _best_first(words: Sequence[StoryWord]) -> list[StoryWord]:
    return sorted(words, key=lambda word: -word.weight)
