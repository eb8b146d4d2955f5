"""Tells a new story from another side of one that is already listed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burstline.discovery.candidates import StoryCandidate
from burstline.discovery.cooccurrence import StoryWord
from burstline.discovery.texts import TextParser
from burstline.discovery.time_profiles import relatedness
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Snapshot

# Of the weight of a story's query, what a document of that story holds.
_HELD_IN_ITS_TIME = 0.3
_HELD_AT_ANY_TIME = 0.6

_MARK_CONCENTRATION = 0.8
_MARK_SHARE = 0.4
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
    is_large: bool  # Much of all that was written in a brief time.
    marks: dict[str, str]  # Words hardly seen at other times, by key. Its repeats add theirs.

    def learn(self, candidate: StoryCandidate) -> None:
        own, other = self.candidate.seed.window, candidate.seed.window
        is_inside = own.start - 1 <= other.start and other.stop <= own.stop + 1
        if self.is_large and is_inside and candidate.seed_word.concentration >= _MARK_CONCENTRATION:
            self.marks[candidate.seed_word.key] = candidate.seed_word.text


class StoryList:
    """The stories so far."""

    def __init__(self, snapshot: Snapshot, texts: TextParser) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._stories: list[_ListedStory] = []

    def __len__(self) -> int:
        return len(self._stories)

    def add(self, candidate: StoryCandidate, span: Span, hits: float, headline_id: str) -> None:
        """`span`, `hits` and the headline are those of the story's burst."""
        seed = candidate.seed
        least = max(_LARGE_HITS, _LARGE_SHARE * seed.documents)
        is_large = max(hits, seed.hits) >= least and len(seed.window) <= _BRIEF_SLICES
        if is_large:  # Its burst may be only its peak, and its aftermath is no new story.
            reach_ms = 2 * span.length_ms
            span = span.hull(
                Span(span.start_ms, min(candidate.span.end_ms, span.end_ms + reach_ms))
            )
        marks = {word.key: word.text for word in candidate.query_words if _is_mark(word)}
        marks[candidate.seed_word.key] = candidate.seed_word.text
        self._stories.append(_ListedStory(candidate, span, headline_id, is_large, marks))

    def holds(self, candidate: StoryCandidate) -> bool:
        return (
            self._has_words(candidate) or self._has_documents(candidate) or self._has_kin(candidate)
        )

    def _has_words(self, candidate: StoryCandidate) -> bool:
        """Whether a story of the same time has every word of a draft's query."""
        keys = {word.key for word in candidate.query_words}
        return any(
            story.span.overlaps(candidate.span)
            and keys <= {word.key for word in story.candidate.words}
            for story in self._stories
        )

    def retells(
        self, candidate: StoryCandidate, span: Span, best: list[Hit], headline_id: str
    ) -> bool:
        """Whether a draft's detected burst and `best` documents are a listed story's."""
        keys = {word.key for word in candidate.query_words}
        for story in self._stories:
            shared = keys & {word.key for word in story.candidate.query_words}
            is_inside = story.span.holds((span.start_ms + span.end_ms) / 2)
            is_around = span.covers(story.span)
            if headline_id == story.headline_id or (len(shared) > 1 and (is_inside or is_around)):
                return True
        return self.holds(replace(candidate, span=span, documents=best))

    def _has_documents(self, candidate: StoryCandidate) -> bool:
        """Whether half of a draft's documents tell listed stories."""
        documents = candidate.documents
        owners = [
            [self._tells(item, story, candidate) for item in documents] for story in self._stories
        ]
        if 2 * sum(map(any, zip(*owners, strict=True))) < max(len(documents), 1):
            return False
        tellers = [s for s, told in zip(self._stories, owners, strict=True) if any(told)]
        if len(tellers) == 1:
            tellers[0].learn(candidate)
        return True

    def _has_kin(self, candidate: StoryCandidate) -> bool:
        """A few documents cannot show that a draft is a large story's hashtag or translation."""
        closeness = [
            (relatedness(self._snapshot, list(story.marks.values()), story.span, candidate), story)
            for story in self._stories
            if story.is_large and story.span.overlaps(candidate.span)
        ]
        degree, story = max(closeness, key=lambda pair: pair[0], default=(0, None))
        if story and degree >= 1:
            story.learn(candidate)
        return degree >= 1

    def _tells(self, document: Hit, story: _ListedStory, candidate: StoryCandidate) -> bool:
        forms = self._texts.read(document).forms
        held = [word for word in story.candidate.query_words if word.key in forms]
        part = _weight(held) / _weight(story.candidate.query_words) if held else 0
        if story.span.holds(document.time_ms):
            is_marked = story.is_large and (
                not forms.keys().isdisjoint(story.marks)
                or any(w.share >= _NEARLY_ALL for w in held)
            )
            return is_marked or part >= _HELD_IN_ITS_TIME
        is_mutual = any(word.key == story.candidate.seed_word.key for word in candidate.words)
        return is_mutual and part >= _HELD_AT_ANY_TIME and len(held) > 1


def _is_mark(word: StoryWord) -> bool:
    """A word that few of the story's documents hold may belong to another story of its week."""
    return word.concentration >= (
        _MARK_CONCENTRATION if word.share >= _MARK_SHARE else _SURE_CONCENTRATION
    )


def _weight(words: Sequence[StoryWord]) -> float:
    return sum(word.weight for word in words)
