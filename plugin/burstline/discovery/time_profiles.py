"""Compares a candidate with a large story by co-occurrence and by their profiles over time."""

from collections.abc import Sequence

import numpy as np

from burstline.discovery.candidates import StoryCandidate
from burstline.domain.spans import Span
from burstline.engines.base import Snapshot
from burstline.model.arrays import Floats, Ints
from burstline.model.grid import round_width
from burstline.model.hits import Histogram
from burstline.query.parse import EVERYTHING, Query

_MOST_SIGNATURE_WORDS = 60
_BUCKETS = 1000
_FEWEST_BUCKETS = 10  # With fewer, as in date-only data, all time profiles look alike.
_SHARED_DOCUMENTS = 0.3
_SHARED_SHORT_DOCUMENTS = 0.05  # A post with one word for its subject seldom adds a second.
_SHORTEST_PART = 5
_FILLING_SHARE = 0.3
_SAME_PROFILE, _OTHER_PROFILE = 0.25, 0.45  # Kolmogorov-Smirnov distances.


def relatedness(
    snapshot: Snapshot, signature: Sequence[str], period: Span, candidate: StoryCandidate
) -> float:
    """At least 1 if the candidate is an aspect of the story with this signature and period.

    It is if its seed word contains a signature word, as hashtags do, if the two share documents,
    or if they have the same time profile and together make up much of the stream.
    """
    span = period.hull(candidate.span)
    width_ms = round_width(span.length_ms / _BUCKETS)
    story_text, seed_text = " ".join(signature[:_MOST_SIGNATURE_WORDS]), candidate.seed_word.text
    own = snapshot.histogram(Query(seed_text), [candidate.span], width_ms)
    if not len(own.counts) or np.diff(_cdf(own, np.array(period) - (width_ms, 0)))[0] < 0.5:
        return 0  # Most of the candidate lies outside the story's period.
    if any(len(word) >= _SHORTEST_PART and word in seed_text for word in signature):
        return 1
    story = snapshot.histogram(Query(story_text), [period], width_ms)
    if not len(story.counts):
        return 0
    texts = story_text, seed_text, f"{story_text} {seed_text}"
    in_story, in_seed, in_either = (snapshot.count(Query(text), period) for text in texts)
    overlap = (in_story + in_seed - in_either) / max(min(in_story, in_seed), 1)
    times_ms = np.union1d(story.starts_ms, own.starts_ms)
    cdfs = _cdf(story, times_ms), _cdf(own, times_ms)
    distance = float(abs(cdfs[0] - cdfs[1]).max())
    # Two large stories of one week share some documents too, but differ in time profile.
    is_rival = distance > _OTHER_PROFILE and 3 * in_seed > in_story
    is_lenient = candidate.is_short and not is_rival
    degree = overlap / (_SHARED_SHORT_DOCUMENTS if is_lenient else _SHARED_DOCUMENTS)
    if degree < 1 and distance <= _SAME_PROFILE and len(own.counts) >= _FEWEST_BUCKETS:
        first_ms, last_ms = times_ms[np.searchsorted(cdfs[0] + cdfs[1], (0.1, 1.9))].tolist()
        everything = snapshot.count(EVERYTHING, Span(first_ms, last_ms + width_ms))
        return float(in_either >= _FILLING_SHARE * everything)
    return degree


def _cdf(histogram: Histogram, times_ms: Ints) -> Floats:
    """The share of its documents in buckets that start at or before each time."""
    shares = np.append(0, np.cumsum(histogram.counts) / histogram.counts.sum())
    return shares[np.searchsorted(histogram.starts_ms, times_ms, side="right")]
