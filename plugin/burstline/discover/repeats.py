"""Tells a new story from another side of one that is already listed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burstline.discover.company import StoryWord
from burstline.discover.courses import kinship
from burstline.discover.drafts import Draft
from burstline.discover.spans import hull, overlap
from burstline.discover.texts import Texts
from burstline.engines.base import Found, Snapshot, Span

# Of the weight of a story's query, what a document of that story holds.
_HELD_IN_ITS_TIME = 0.3
_HELD_AT_ANY_TIME = 0.6

_MARK_BELONGING = 0.8
_MARK_SHARE = 0.4
_SURE_BELONGING = 0.97
_NEARLY_ALL = 0.8
_LARGE_HITS = 40
_LARGE_SHARE = 0.1
_BRIEF_SLICES = 8


@dataclass
class _Listed:
    draft: Draft
    span: Span
    headline_id: str
    is_large: bool  # Much of all that was written in a brief time.
    marks: dict[str, str]  # Words hardly seen at other times, by key. Its repeats add theirs.

    def learn(self, draft: Draft) -> None:
        own, other = self.draft.seed.window, draft.seed.window
        is_inside = own.start - 1 <= other.start and other.stop <= own.stop + 1
        if self.is_large and is_inside and draft.seed_word.belonging >= _MARK_BELONGING:
            self.marks[draft.seed_word.key] = draft.seed_word.text


class Listing:
    """The stories so far."""

    def __init__(self, snapshot: Snapshot, texts: Texts) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._stories: list[_Listed] = []

    def __len__(self) -> int:
        return len(self._stories)

    def add(self, draft: Draft, span: Span, hits: float, headline_id: str) -> None:
        """`span`, `hits` and the headline are those of the story's burst."""
        seed = draft.seed
        least = max(_LARGE_HITS, _LARGE_SHARE * seed.documents)
        is_large = max(hits, seed.hits) >= least and len(seed.window) <= _BRIEF_SLICES
        if is_large:  # Its burst may be only its peak, and its aftermath is no new story.
            reach_ms = 2 * (span.end_ms - span.start_ms)
            span = hull(span, Span(span.start_ms, min(draft.span.end_ms, span.end_ms + reach_ms)))
        marks = {word.key: word.text for word in draft.query_words if _is_mark(word)}
        marks[draft.seed_word.key] = draft.seed_word.text
        self._stories.append(_Listed(draft, span, headline_id, is_large, marks))

    def holds(self, draft: Draft) -> bool:
        return self._has_words(draft) or self._has_documents(draft) or self._has_kin(draft)

    def _has_words(self, draft: Draft) -> bool:
        """Whether a story of the same time has every word of a draft's query."""
        keys = {word.key for word in draft.query_words}
        return any(
            overlap(story.span, draft.span) and keys <= {word.key for word in story.draft.words}
            for story in self._stories
        )

    def retells(self, draft: Draft, span: Span, best: list[Found], headline_id: str) -> bool:
        """Whether a draft's detected burst and `best` documents are a listed story's."""
        keys = {word.key for word in draft.query_words}
        for story in self._stories:
            shared = keys & {word.key for word in story.draft.query_words}
            is_inside = story.span.start_ms <= (span.start_ms + span.end_ms) / 2 < story.span.end_ms
            is_around = span.start_ms <= story.span.start_ms and story.span.end_ms <= span.end_ms
            if headline_id == story.headline_id or (len(shared) > 1 and (is_inside or is_around)):
                return True
        return self.holds(replace(draft, span=span, documents=best))

    def _has_documents(self, draft: Draft) -> bool:
        """Whether half of a draft's documents tell listed stories."""
        documents = draft.documents
        owners = [
            [self._tells(item, story, draft) for item in documents] for story in self._stories
        ]
        if 2 * sum(map(any, zip(*owners, strict=True))) < max(len(documents), 1):
            return False
        tellers = [s for s, told in zip(self._stories, owners, strict=True) if any(told)]
        if len(tellers) == 1:
            tellers[0].learn(draft)
        return True

    def _has_kin(self, draft: Draft) -> bool:
        """A few documents cannot show that a draft is a large story's hashtag or translation."""
        closeness = [
            (kinship(self._snapshot, list(story.marks.values()), story.span, draft), story)
            for story in self._stories
            if story.is_large and overlap(story.span, draft.span)
        ]
        degree, story = max(closeness, key=lambda pair: pair[0], default=(0, None))
        if story and degree >= 1:
            story.learn(draft)
        return degree >= 1

    def _tells(self, document: Found, story: _Listed, draft: Draft) -> bool:
        forms = self._texts.read(document).forms
        held = [word for word in story.draft.query_words if word.key in forms]
        part = _weight(held) / _weight(story.draft.query_words) if held else 0
        if story.span.start_ms <= document.time_ms < story.span.end_ms:
            is_marked = story.is_large and (
                not forms.keys().isdisjoint(story.marks)
                or any(w.share >= _NEARLY_ALL for w in held)
            )
            return is_marked or part >= _HELD_IN_ITS_TIME
        is_mutual = any(word.key == story.draft.seed_word.key for word in draft.words)
        return is_mutual and part >= _HELD_AT_ANY_TIME and len(held) > 1


def _is_mark(word: StoryWord) -> bool:
    """A word that few of the story's documents hold may belong to another story of its week."""
    return word.belonging >= (_MARK_BELONGING if word.share >= _MARK_SHARE else _SURE_BELONGING)


def _weight(words: Sequence[StoryWord]) -> float:
    return sum(word.weight for word in words)
