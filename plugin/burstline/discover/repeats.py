"""Tells a new story from another side of one that is already listed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstline.discover.drafts import Draft
from burstline.discover.texts import Texts
from burstline.engines.base import EVERYTHING, Found, Histogram, Query, Snapshot, Span
from burstline.grid import round_width

# Of the weight of a story's query, what a document of that story holds.
_HELD_IN_ITS_TIME = 0.3
_HELD_AT_ANY_TIME = 0.6

_OWN_WORD_BELONGING = 0.7
_MOST_OWN_WORDS = 40
_LARGE_HITS = 40
_LARGE_SHARE = 0.03
_SHARED_DOCUMENTS = 0.15
_FILLING_SHARE = 0.3
_SAME_COURSE_DISTANCE = 0.22
_COURSE_BUCKETS = 1000
_FEWEST_COURSE_BUCKETS = 10


@dataclass
class _Listed:
    draft: Draft
    span: Span
    own_words: dict[str, None]  # Words hardly seen at other times. Its repeats add theirs.


class Listing:
    """The stories so far."""

    def __init__(self, snapshot: Snapshot, texts: Texts) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._stories: list[_Listed] = []

    def add(self, draft: Draft, span: Span) -> None:
        self._stories.append(_Listed(draft, span, _own_words(draft)))

    def absorbs(self, draft: Draft, documents: Sequence[Found]) -> bool:
        """Whether these documents of a draft tell a listed story, which then learns its words."""
        owners = [[self._tells(item, story) for item in documents] for story in self._stories]
        if 2 * sum(map(any, zip(*owners, strict=True))) < max(len(documents), 1):
            return False
        story, told = max(zip(self._stories, owners, strict=True), key=lambda pair: sum(pair[1]))
        if 2 * sum(told) >= len(told) and _is_large(draft):
            story.own_words |= _own_words(draft)
        return True

    def absorbs_by_counts(self, draft: Draft) -> bool:
        """A few documents cannot show that a large story is another's hashtag or translation."""
        for story in self._stories if _is_large(draft) else ():
            if _is_large(story.draft) and overlap(story.span, draft.span):
                span = Span(min(story.span[0], draft.span[0]), max(story.span[1], draft.span[1]))
                if self._move_as_one(story.own_words, _own_words(draft), span):
                    story.own_words |= _own_words(draft)
                    return True
        return False

    def _tells(self, document: Found, story: _Listed) -> bool:
        words, forms = story.draft.query_words, self._texts.of(document)
        held = [word.weight for word in words if word.key in forms]
        if not held:
            return False
        part = sum(held) / sum(word.weight for word in words)
        if story.span.start_ms <= document.time_ms < story.span.end_ms:
            return part >= _HELD_IN_ITS_TIME
        return part >= _HELD_AT_ANY_TIME and len(held) > 1

    def _move_as_one(self, ones: dict[str, None], others: dict[str, None], span: Span) -> bool:
        """Whether two sets of words share many documents, or fill the stream on one course."""
        snapshot, width_ms = self._snapshot, round_width((span[1] - span[0]) / _COURSE_BUCKETS)
        texts = [" ".join(list(words)[:_MOST_OWN_WORDS]) for words in (ones, others)]
        one, other = (snapshot.histogram(Query(text), [span], width_ms) for text in texts)
        sizes = int(one.counts.sum()), int(other.counts.sum())
        if not all(sizes):
            return False
        either = snapshot.count(Query(" ".join(texts)), span)
        if sum(sizes) - either >= _SHARED_DOCUMENTS * min(sizes):
            return True
        return (
            min(len(one.counts), len(other.counts)) >= _FEWEST_COURSE_BUCKETS
            and _distance(one, other) <= _SAME_COURSE_DISTANCE
            and either >= _FILLING_SHARE * snapshot.count(EVERYTHING, _core(one, other))
        )


def overlap(one: Span, other: Span) -> bool:
    return one.start_ms < other.end_ms and other.start_ms < one.end_ms


def _is_large(draft: Draft) -> bool:
    return draft.seed.hits >= max(_LARGE_HITS, _LARGE_SHARE * draft.seed.documents)


def _own_words(draft: Draft) -> dict[str, None]:
    own = [word for word in draft.words if word.belonging >= _OWN_WORD_BELONGING]
    own = own or [word for word in draft.words if word.is_seed] or list(draft.words[:1])
    return dict.fromkeys(word.text for word in own)


def _distance(one: Histogram, other: Histogram) -> float:
    """Kolmogorov and Smirnov's, between two courses in time."""
    times_ms = np.union1d(one.starts_ms, other.starts_ms)
    return float(abs(_passed(one, times_ms) - _passed(other, times_ms)).max())


def _passed(course: Histogram, times_ms: np.ndarray) -> np.ndarray:
    shares = np.append(0, np.cumsum(course.counts) / course.counts.sum())
    return shares[np.searchsorted(course.starts_ms, times_ms, side="right")]


def _core(one: Histogram, other: Histogram) -> Span:
    """The time that holds both courses, without their stragglers."""
    times_ms = np.union1d(one.starts_ms, other.starts_ms)
    passed = (_passed(one, times_ms) + _passed(other, times_ms)) / 2
    first_ms, last_ms = times_ms[np.searchsorted(passed, (0.05, 0.95))].tolist()
    return Span(first_ms, last_ms + one.width_ms)
