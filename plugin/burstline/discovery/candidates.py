"""Builds a candidate story from a seed: its best documents, co-occurring words and score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from burstline.detection.duplicates import split_copies
from burstline.detection.fetching import read_hits
from burstline.detection.stream import Stream
from burstline.discovery.cooccurrence import StoryWord, story_words
from burstline.discovery.ranking import news_degree, prose_degree, score_bound
from burstline.discovery.seeds import Seed, p_without_copies
from burstline.discovery.settings import StorySettings
from burstline.discovery.term_table import TermTable
from burstline.discovery.texts import TextParser
from burstline.domain.options import ModelOptions
from burstline.domain.spans import Span
from burstline.engines.base import Hit
from burstline.query.parse import Query


@dataclass(frozen=True)
class StoryCandidate:
    seed: Seed
    span: Span
    documents: Sequence[Hit]
    is_posts: bool  # Whether its documents are short: posts or headlines.
    words: Sequence[StoryWord]  # Best first.
    query_words: Sequence[StoryWord]
    score: float  # At most the seed's `score_bound`.

    @property
    def seed_word(self) -> StoryWord:
        return next(word for word in self.words if word.is_seed)

    @property
    def query(self) -> str:
        return " ".join(word.text for word in self.query_words)


class CandidateBuilder:
    def __init__(
        self, stream: Stream, table: TermTable, largest_p: float, settings: StorySettings
    ) -> None:
        self.stream, self.settings = stream, settings
        self._table, self._largest_p = table, largest_p
        self.texts = TextParser(stream)

    def candidate(self, seed: Seed) -> StoryCandidate | None:
        """None if the seed is no story: a date, boilerplate, a table, copies or a stray word."""
        settings, span = self.settings, self._table.span(seed.window)
        found = self.stream.snapshot.terms.documents_with(seed.term, span, settings.documents_read)
        originals = split_copies(self.texts.shared(found), self.texts)[0]
        distinct = len(originals) / max(len(found), 1)
        has_read_all = len(found) == seed.hits
        if has_read_all:
            share = seed.documents / self._table.documents
            p = p_without_copies(seed.hits, seed.total, share, distinct, self.stream.settings)
            if p > self._largest_p:
                return None
        # Copies would make every word of the copied text look like a word of the story.
        texts = [self.texts.read(document) for document in originals]
        quality = distinct and distinct * prose_degree(texts, self.texts.usual_figures, settings)
        words = story_words(seed, originals, self.texts, self._table, settings) if quality else []
        if not words:
            return None
        query_words = words[: settings.query_words]
        is_posts = median(len(text.keys) for text in texts) <= settings.post_length
        # Articles on one subject share several words. Posts may share only a hashtag.
        is_stray_word = len(words) == 1 and not is_posts and 2 * seed.hits < seed.total
        if is_stray_word:
            return None
        if not is_posts:
            quality *= news_degree(query_words, settings)
        score = score_bound(seed, settings) * quality**2
        return StoryCandidate(seed, span, originals, is_posts, words, query_words, score)

    def with_typical_words(self, candidate: StoryCandidate) -> StoryCandidate:
        """Choose the words again from a sample of posts, as BM25 ranks the shortest ones first."""
        settings = self.settings
        if not candidate.is_posts or candidate.seed.hits <= settings.documents_read:
            return candidate
        hits = read_hits(self.stream, Query(candidate.seed_word.text), ModelOptions()).sample
        inside = [hit for hit in hits if candidate.span.holds(hit.time_ms)]
        originals = split_copies(inside, self.texts)[0]
        if len(originals) <= settings.documents_read:
            return candidate
        lenient = replace(settings, word_share=settings.post_word_share)
        # A word of few posts that is mostly used at other times would draw other stories in.
        words = [
            word
            for word in story_words(candidate.seed, originals, self.texts, self._table, lenient)
            if word.is_seed or word.share >= settings.word_share or 2 * word.concentration >= 1
        ] or candidate.words
        return replace(candidate, words=words, query_words=words[: settings.query_words])
