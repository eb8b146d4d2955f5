"""Tells a new story from another aspect of one that is already listed."""

from dataclasses import dataclass
from functools import cache

from burstline.discovery.candidates import StoryCandidate
from burstline.discovery.settings import StorySettings
from burstline.discovery.texts import TextParser
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Snapshot
from burstline.query.parse import EVERYTHING, Query

_MOST_TAGS = 60  # A limit on work.


@dataclass(frozen=True)
class _ListedStory:
    candidate: StoryCandidate
    span: Span
    headline_id: str
    tags: list[str]  # Words that mark its posts. Only a large story has any.


class StoryList:
    """The stories listed so far."""

    def __init__(self, snapshot: Snapshot, texts: TextParser, settings: StorySettings) -> None:
        self._texts, self._settings = texts, settings
        self._count = cache(snapshot.count)
        self._stories: list[_ListedStory] = []

    def __len__(self) -> int:
        return len(self._stories)

    def add(self, candidate: StoryCandidate, burst: Span, headline_id: str) -> None:
        tags = self._tags(candidate)
        # A large story's burst may be only its peak, and its aftermath is no new story.
        span = burst.hull(candidate.span) if tags else burst
        self._stories.append(_ListedStory(candidate, span, headline_id, tags))

    def covers(self, candidate: StoryCandidate) -> bool:
        """Whether listed stories have its headline, two of its words or half of its documents."""
        stories = [story for story in self._stories if story.span.overlaps(candidate.span)]
        keys, documents = {word.key for word in candidate.query_words}, candidate.documents
        for story in stories:
            shared = sum(word.key in keys for word in story.candidate.query_words)
            if shared >= min(2, len(keys)) or story.headline_id == documents[0].id:
                return True
        about = sum(any(self._is_about(hit, story) for story in stories) for hit in documents)
        return 2 * about >= len(documents)

    def absorb(self, candidate: StoryCandidate) -> bool:
        """If it is a large story's hashtag or translation, make it a tag of that story."""
        shares = [
            (self._tagged_share(candidate, story), story.tags)
            for story in self._stories
            if story.tags and story.span.overlaps(candidate.span)
        ]
        share, tags = max(shares, default=(0, []))
        if share < self._settings.tagged_share:
            return False
        if len(tags) < _MOST_TAGS:
            tags.append(candidate.seed_word.text)
        return True

    def _is_about(self, document: Hit, story: _ListedStory) -> bool:
        if not story.span.holds(document.time_ms):
            return False
        words, keys = story.candidate.query_words, self._texts.read(document).forms
        held = sum(word.weight for word in words if word.key in keys)
        return held >= self._settings.query_share * sum(word.weight for word in words)

    def _tags(self, candidate: StoryCandidate) -> list[str]:
        """Its words that are rare at other times, if their posts briefly fill the stream."""
        settings, count = self._settings, self._count
        if not candidate.is_posts or len(candidate.seed.window) > settings.brief_slices:
            return []
        tags = [
            word.text
            for word in candidate.query_words
            if word.is_seed or word.concentration >= settings.tag_concentration
        ]
        hits = count(Query(" ".join(tags)), candidate.span)
        is_mostly_unread = hits > 2 * settings.documents_read  # Otherwise `covers` will do.
        fills = hits >= settings.large_share * count(EVERYTHING, candidate.span)
        return tags if is_mostly_unread and fills else []

    def _tagged_share(self, candidate: StoryCandidate, story: _ListedStory) -> float:
        """The share of its posts with a tag of the story, or 0 if most are from another time."""
        count, tags, word = self._count, " ".join(story.tags), candidate.seed_word.text
        own = count(Query(word), story.span)
        if 2 * own <= count(Query(word), candidate.span):
            return 0
        untagged = count(Query(f"{tags} {word}"), story.span) - count(Query(tags), story.span)
        return 1 - untagged / own
