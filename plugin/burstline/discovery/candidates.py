"""Builds a candidate story from a seed: its best documents, co-occurring words and score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burstline.detection.duplicates import LOG_COPY_SHARE, split_copies
from burstline.detection.fetching import read_hits
from burstline.detection.stream import Stream
from burstline.discovery.cooccurrence import StoryWord, cohesion, story_words
from burstline.discovery.ranking import profile_of, score_bound, story_quality
from burstline.discovery.seeds import Seed, p_without_copies
from burstline.discovery.term_table import TermTable
from burstline.discovery.texts import TextParser, are_short
from burstline.domain.options import ModelOptions
from burstline.domain.spans import Span
from burstline.engines.base import Hit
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
    is_short: bool  # Whether its documents are posts, headlines or log lines.
    seed_word: StoryWord
    words: Sequence[StoryWord]  # Best first.
    score: float  # At most the seed's `score_bound`.

    @property
    def query_words(self) -> Sequence[StoryWord]:
        return self.words[:_QUERY_WORDS]

    @property
    def query_keys(self) -> set[str]:
        return {word.key for word in self.query_words}

    @property
    def query(self) -> str:
        return " ".join(word.text for word in self.query_words)


class CandidateBuilder:
    def __init__(self, stream: Stream, table: TermTable, largest_p: float) -> None:
        self.stream, self._table, self._largest_p = stream, table, largest_p
        self.texts = TextParser(table.layout.analyzer)
        self.profile = profile_of(stream.sample, self.texts)
        self.counted_share = table.documents / stream.size  # Below 1 if terms were sampled.

    def candidate(self, seed: Seed) -> StoryCandidate | None:
        """None if the seed is no story: a date, boilerplate, a table or a lone word."""
        span = self._table.span(seed.window)
        found = self.stream.snapshot.terms.documents_with(seed.term, span, DOCUMENTS_READ)
        originals = split_copies(found, self.texts)[0]
        # Where most documents repeat another, as in a log, the repeats are the signal.
        is_log = self.profile.copies > LOG_COPY_SHARE
        distinct = 1 if is_log else len(originals) / max(len(found), 1)
        has_read_all = len(found) == seed.hits
        if has_read_all and p_without_copies(seed, distinct, self._table) > self._largest_p:
            return None
        # Copies would make every word of the copied text look like a word of the story.
        texts = [self.texts.read(document) for document in originals]
        words = story_words(seed, texts, self._table, _LEAST_SHARE)
        if not words:
            return None
        seed_word = words[0]
        words = _best_first(words)
        is_short = are_short(texts)
        # Short texts have few co-occurring words, and a very strong seed needs none.
        stands_alone = is_short or seed.evidence >= _EVIDENCE_TO_STAND_ALONE
        if cohesion(words) < _LEAST_COHESION and not stands_alone:
            return None
        quality = story_quality(words[:_QUERY_WORDS], texts, self.profile)
        score = score_bound(seed) * (distinct * quality) ** 2
        if not score:
            return None
        return StoryCandidate(seed, span, originals, is_short, seed_word, words, score)

    def with_typical_words(self, candidate: StoryCandidate) -> StoryCandidate:
        """Choose the words again from a sample of posts, as BM25 ranks the shortest ones first."""
        if not candidate.is_short or candidate.seed.hits <= 2 * DOCUMENTS_READ:
            return candidate
        hits = read_hits(self.stream, Query(candidate.seed_word.text), ModelOptions()).sample
        inside = [hit for hit in hits if candidate.span.holds(hit.time_ms)]
        texts = list(map(self.texts.read, split_copies(inside, self.texts)[0]))
        if len(texts) <= DOCUMENTS_READ:
            return candidate
        words = story_words(candidate.seed, texts, self._table, _LEAST_SHARE_OF_POSTS)
        # A word of few posts that is mostly used at other times would draw other stories in.
        words = [word for word in words if word.share >= _LEAST_SHARE or word.concentration >= 0.5]
        return replace(candidate, words=_best_first(words or candidate.words))


def _best_first(words: Sequence[StoryWord]) -> list[StoryWord]:
    return sorted(words, key=lambda word: -word.weight)
