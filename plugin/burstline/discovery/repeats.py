"""Deduplicates stories: tells a new one from another aspect of one that is already listed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burstline.discovery.candidates import StoryCandidate
from burstline.discovery.cooccurrence import StoryWord
from burstline.discovery.records import Story
from burstline.discovery.texts import TextParser
from burstline.discovery.time_profiles import relatedness
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Snapshot
from burstline.query.parse import EVERYTHING

# The share of a story's query, by word weight, that a document must hold to be about it.
_HELD_IN_ITS_TIME = 0.3
_HELD_AT_ANY_TIME = 0.6

_SIGNATURE_CONCENTRATION = 0.8
_SIGNATURE_SHARE = 0.4
_SURE_CONCENTRATION = 0.97
_NEARLY_ALL = 0.8
_LARGE_HITS = 40
_LARGE_SHARE = 0.1
_BRIEF_SLICES = 8


@dataclass
class _ListedStory:
    candidate: StoryCandidate
    span: Span
    headline_id: str
    is_large: bool  # Whether it is a large share of all documents in a brief window.
    signature: dict[str, str]  # Words that are rare at other times, from key to readable form.

    def extend_signature(self, candidate: StoryCandidate) -> None:
        """Add the seed word of a candidate that repeats this story, such as its hashtag."""
        own, other = self.candidate.seed.window, candidate.seed.window
        is_inside = own.start - 1 <= other.start and other.stop <= own.stop + 1
        word = candidate.seed_word
        if self.is_large and is_inside and word.concentration >= _SIGNATURE_CONCENTRATION:
            self.signature[word.key] = word.text


class StoryList:
    """The stories listed so far."""

    def __init__(self, snapshot: Snapshot, texts: TextParser) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._stories: list[_ListedStory] = []

    def __len__(self) -> int:
        return len(self._stories)

    def add(self, candidate: StoryCandidate, burst: Story, hits: float) -> None:
        """`hits` is the burst's, scaled to the documents in which terms were counted."""
        seed, span, headline_id = candidate.seed, burst.span, burst.documents[0].id
        least = max(_LARGE_HITS, _LARGE_SHARE * seed.documents)
        is_large = max(hits, seed.hits) >= least and len(seed.window) <= _BRIEF_SLICES
        if is_large:  # Its burst may be only its peak, and its aftermath is no new story.
            end_ms = min(candidate.span.end_ms, span.end_ms + 2 * span.length_ms)
            span = span.hull(Span(span.start_ms, end_ms))
        signature = {word.key: word.text for word in candidate.query_words if _is_signature(word)}
        signature[candidate.seed_word.key] = candidate.seed_word.text
        self._stories.append(_ListedStory(candidate, span, headline_id, is_large, signature))

    def has(self, candidate: StoryCandidate) -> bool:
        """Whether a candidate repeats a listed story."""
        checks = self._has_words, self._has_documents, self._has_related
        return any(check(candidate) for check in checks)

    def has_burst(self, candidate: StoryCandidate, burst: Story) -> bool:
        """The same, by the period and best documents of the burst that was detected for it."""
        span, ids = burst.span, [document.id for document in burst.documents]
        best = self._snapshot.documents(EVERYTHING, ids)
        middle_ms = (span.start_ms + span.end_ms) / 2
        for story in self._stories:
            shared = candidate.query_keys & story.candidate.query_keys
            coincides = story.span.holds(middle_ms) or span.covers(story.span)
            if ids[0] == story.headline_id or (len(shared) > 1 and coincides):
                return True
        return self.has(replace(candidate, span=span, documents=best))

    def _has_words(self, candidate: StoryCandidate) -> bool:
        """Whether a story of the same time has every word of a candidate's query."""
        return any(
            story.span.overlaps(candidate.span)
            and candidate.query_keys <= {word.key for word in story.candidate.words}
            for story in self._stories
        )

    def _has_documents(self, candidate: StoryCandidate) -> bool:
        """Whether half of a candidate's documents are about listed stories."""
        documents, stories = candidate.documents, self._stories
        about = [[self._is_about(hit, story, candidate) for hit in documents] for story in stories]
        if 2 * sum(map(any, zip(*about, strict=True))) < max(len(documents), 1):
            return False
        repeated = [story for story, row in zip(stories, about, strict=True) if any(row)]
        if len(repeated) == 1:
            repeated[0].extend_signature(candidate)
        return True

    def _has_related(self, candidate: StoryCandidate) -> bool:
        """Whether it is a large story's hashtag or translation, which takes counts over time."""
        closeness = [
            (relatedness(self._snapshot, list(each.signature.values()), each.span, candidate), each)
            for each in self._stories
            if each.is_large and each.span.overlaps(candidate.span)
        ]
        degree, story = max(closeness, key=lambda pair: pair[0], default=(0, None))
        if story and degree >= 1:
            story.extend_signature(candidate)
        return degree >= 1

    def _is_about(self, document: Hit, story: _ListedStory, candidate: StoryCandidate) -> bool:
        forms = self._texts.read(document).forms
        held = [word for word in story.candidate.query_words if word.key in forms]
        part = _weight(held) / _weight(story.candidate.query_words) if held else 0
        if story.span.holds(document.time_ms):
            has_signature = story.is_large and (
                not forms.keys().isdisjoint(story.signature)
                or any(word.share >= _NEARLY_ALL for word in held)
            )
            return has_signature or part >= _HELD_IN_ITS_TIME
        is_mutual = any(word.key == story.candidate.seed_word.key for word in candidate.words)
        return is_mutual and part >= _HELD_AT_ANY_TIME and len(held) > 1


def _is_signature(word: StoryWord) -> bool:
    """Whether it is specific to the story. One in few of its documents must be more so."""
    least = _SIGNATURE_CONCENTRATION if word.share >= _SIGNATURE_SHARE else _SURE_CONCENTRATION
    return word.concentration >= least


def _weight(words: Sequence[StoryWord]) -> float:
    return sum(word.weight for word in words)
