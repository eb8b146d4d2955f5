"""Who led whom. It takes bursts that meet in time, share documents, and clearly begin apart."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from burstline.comparison.records import Lead, LeadVerdict
from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import Analysis
from burstline.domain.results import Burst, BurstKind
from burstline.domain.spans import Span
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio
from burstline.query.parse import EVERYTHING

STRONGEST_BURSTS = 10  # Of each topic. Every pair that meets costs a few searches.
_CLEAR_ODDS = 100
_MOST_IDS = 20_000  # Of a larger burst, only the opening is read.
_LENGTH_BIAS = 2  # A long document matches any query more often, by about these odds.


class _TopicBurst(NamedTuple):
    label: str
    burst: Burst
    hit_set: HitSet

    def hits(self, span: Span) -> int:
        """Those of the kind that the burst counts, as far as their scores were read."""
        hits, least = self.hit_set.hits, self.burst.min_relevance
        if least and hits.relevance.min() <= least:
            times_ms = hits.exact.times_ms[hits.relevance >= least]
            return int(np.diff(np.searchsorted(times_ms, span))[0])
        return self.matches(span)

    def matches(self, span: Span) -> int:
        return self.hit_set.stream.snapshot.count(self.hit_set.query, span)

    def ids(self, span: Span) -> set[str]:
        return {hit.id for hit in self.hit_set.stream.snapshot.listing(self.hit_set.query, span)}

    def documents(self, span: Span) -> int:
        return self.hit_set.stream.snapshot.count(EVERYTHING, span)


def leads_of(topics: Mapping[str, Analysis]) -> tuple[Lead, ...]:
    """By label. Their stream must still be open."""
    candidates = [_candidates(label, analysis) for label, analysis in topics.items()]
    pairs = (pair for both in combinations(candidates, 2) for pair in _meeting(*both))
    leads = (_judged(*sorted(pair, key=lambda each: each.burst.start)) for pair in pairs)
    return tuple(sorted(leads, key=lambda lead: (lead.first_start, lead.second_start)))


def _candidates(label: str, analysis: Analysis) -> list[_TopicBurst]:
    """A burst with a caveat is not the topic's own, and an untested one may be none at all."""
    result = analysis.result
    rises = (burst for burst in result.bursts if burst.kind is BurstKind.BURST)
    own = [burst for burst in rises if not (burst.parent or burst.caveat)]
    tested = own[:STRONGEST_BURSTS] if result.parameters.alpha < 1 else []
    return [_TopicBurst(label, burst, analysis.hit_set) for burst in tested]


def _meeting(
    ones: Sequence[_TopicBurst], others: Sequence[_TopicBurst]
) -> Iterator[tuple[_TopicBurst, _TopicBurst]]:
    """Bursts no further apart than the shorter is long. Each pairs once, nearest starts first."""
    near = [(one, other) for one in ones for other in others if _meet(one.burst, other.burst)]
    paired: set[tuple[str, str]] = set()
    for pair in sorted(near, key=lambda pair: abs(pair[0].burst.start - pair[1].burst.start)):
        keys = {(each.label, each.burst.id) for each in pair}
        if paired.isdisjoint(keys):
            paired |= keys
            yield pair


def _meet(one: Burst, other: Burst) -> bool:
    lengths_ms = one.span.length_ms, other.span.length_ms
    return one.span.hull(other.span).length_ms - sum(lengths_ms) <= min(lengths_ms)


def _judged(first: _TopicBurst, second: _TopicBurst) -> Lead:
    overlap = _overlap(first, second)
    verdict = LeadVerdict.UNLINKED
    if overlap.is_beyond_chance:
        verdict = LeadVerdict.LED if _begins_earlier(first, second) else LeadVerdict.TOGETHER
    return Lead(
        first=first.label,
        second=second.label,
        first_burst=first.burst.id,
        second_burst=second.burst.id,
        first_start=first.burst.start,
        second_start=second.burst.start,
        lead_s=(second.burst.start - first.burst.start).total_seconds(),
        checked_hits=overlap.checked,
        shared_hits=overlap.shared,
        verdict=verdict,
    )


class _Overlap(NamedTuple):
    checked: int
    shared: int
    is_beyond_chance: bool


def _overlap(first: _TopicBurst, second: _TopicBurst) -> _Overlap:
    """Do the second burst's hits match the first query more often than all documents then do?"""
    span = second.burst.span
    while max(first.matches(span), second.matches(span)) > _MOST_IDS and span.length_ms > 1:
        span = span.cut_to(span.start_ms, span.start_ms + span.length_ms // 2)
    firsts, seconds = first.ids(span), second.ids(span)
    shared = len(firsts & seconds)
    if shared < FEWEST_HITS:
        return _Overlap(len(seconds), shared, False)
    odds = _LENGTH_BIAS * len(firsts)
    chance = odds / (odds + second.documents(span) - len(firsts))
    return _Overlap(len(seconds), shared, _is_clearly_more(shared, len(seconds), chance))


def _begins_earlier(first: _TopicBurst, second: _TopicBurst) -> bool:
    """Between the two starts, was the first already above normal and the second not yet bursting?

    Time is counted in documents, so a night or a hole in the index is no lead.
    """
    between = Span(first.burst.span.start_ms, second.burst.span.start_ms)
    if not between.length_ms or (early := first.hits(between)) < FEWEST_HITS:
        return False
    before, during = first.documents(between), second.documents(second.burst.span)
    normal = first.burst.expected / first.documents(first.burst.span)
    later = second.hits(second.burst.span)
    return _is_clearly_more(early, before, normal) and _is_clearly_more(
        later, later + second.hits(between), during / (during + before)
    )


def _is_clearly_more(hits: int, total: int, chance: float) -> bool:
    """By Chernoff's bound, chance gives so many at most once in `_CLEAR_ODDS` times."""
    ratio = log_likelihood_ratio(np.array(float(hits)), total, np.array(chance))
    return bool(ratio >= math.log(_CLEAR_ODDS))
