"""Compares a draft with a large story by the engine's counts of their words over time."""

from collections.abc import Sequence

import numpy as np

from burstline.discovery.candidates import StoryCandidate
from burstline.domain.spans import Span
from burstline.engines.base import Snapshot
from burstline.model.arrays import Floats, Ints
from burstline.model.grid import round_width
from burstline.model.hits import Histogram
from burstline.query.parse import EVERYTHING, Query

_MOST_MARKS = 60
_BUCKETS = 1000
_FEWEST_BUCKETS = 10  # A course of fewer, as in date-only data, is like any other.
_SHARED_DOCUMENTS = 0.3
_SHARED_SHORT_DOCUMENTS = 0.05  # A post with one word for its subject seldom adds a second.
_SHORTEST_PART = 5
_FILLING_SHARE = 0.3
_SAME_COURSE = 0.25
_OTHER_COURSE = 0.45


def relatedness(
    snapshot: Snapshot, marks: Sequence[str], period: Span, candidate: StoryCandidate
) -> float:
    """At least 1 if the draft is a side of the story that has these marks in this period.

    It is if its word is a compound of a mark, as hashtags are, if it shares documents with the
    story, or if the two fill the stream on one course.
    """
    span = period.hull(candidate.span)
    width_ms = round_width(span.length_ms / _BUCKETS)
    texts = " ".join(marks[:_MOST_MARKS]), candidate.seed_word.text
    side = snapshot.histogram(Query(texts[1]), [candidate.span], width_ms)
    if not len(side.counts) or np.diff(_passed(side, np.array(period) - (width_ms, 0)))[0] < 0.5:
        return 0
    if any(len(mark) >= _SHORTEST_PART and mark in texts[1] for mark in marks):
        return 1
    story = snapshot.histogram(Query(texts[0]), [period], width_ms)
    if not len(story.counts):
        return 0
    counts = [snapshot.count(Query(text), period) for text in (*texts, " ".join(texts))]
    shared = (counts[0] + counts[1] - counts[2]) / max(min(counts[:2]), 1)
    times_ms = np.union1d(story.starts_ms, side.starts_ms)
    passed = _passed(story, times_ms), _passed(side, times_ms)
    distance = float(abs(passed[0] - passed[1]).max())  # Kolmogorov and Smirnov's.
    # Two large stories of one week share some documents too, but each has its own course.
    is_rival = distance > _OTHER_COURSE and 3 * counts[1] > counts[0]
    is_telling = candidate.is_short and not is_rival
    degree = shared / (_SHARED_SHORT_DOCUMENTS if is_telling else _SHARED_DOCUMENTS)
    if degree < 1 and distance <= _SAME_COURSE and len(side.counts) >= _FEWEST_BUCKETS:
        first_ms, last_ms = times_ms[np.searchsorted(passed[0] + passed[1], (0.1, 1.9))].tolist()
        everything = snapshot.count(EVERYTHING, Span(first_ms, last_ms + width_ms))
        return float(counts[2] >= _FILLING_SHARE * everything)
    return degree


def _passed(course: Histogram, times_ms: Ints) -> Floats:
    """The share of the course's documents in buckets that start at or before each time."""
    shares = np.append(0, np.cumsum(course.counts) / course.counts.sum())
    return shares[np.searchsorted(course.starts_ms, times_ms, side="right")]
