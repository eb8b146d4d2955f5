"""When a topic's last analysis still stands, so that a run need not make another. No I/O.

It stands while its hits are the same, nothing in it waits for the clock, and the window and the
volume have hardly moved. A new, late or deleted hit thus counts in the very next run.
"""

import zlib
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

import numpy as np

from burstline.detection.hit_set import HitSet
from burstline.detection.stream import Stream
from burstline.domain.results import Result, Status
from burstline.model.hits import Histogram
from burstline.query.parse import Query
from burstline.store.records import Run
from burstline.watch.gate import Gate
from burstline.watch.ledger import Ledger
from burstline.watch.settings import Topic
from burstline.watch.survey import Survey
from burstline_indexer.core.times import HOUR_MS, to_ms

# An analysis stands for an hour at most, and for this share of the time that it covers.
_MOST_AGE_MS, _MOST_AGE_SHARE = HOUR_MS, 0.005
# Of all documents, the share that may come and go at the window's ends, and inside it.
_MOST_AT_ENDS, _MOST_INSIDE = 0.01, 0.001
_MOST_HITS_GONE = 0.02  # The share of the hits that may have left the window.
_CLOSE_CALL = 10  # A p-value within this many times `alert-alpha` might drift below it.


class Backdrop(NamedTuple):
    """What the topics of one window were judged against."""

    now: datetime
    start_ms: int  # With the history.
    layout: Hashable
    volumes: tuple[Histogram, ...]

    @classmethod
    def of(cls, stream: Stream, now: datetime) -> Self:
        volumes = tuple(part.volume for part in stream.parts)
        return cls(now, stream.with_history.start_ms, stream.unmasked.layout, volumes)

    def is_like(self, earlier: "Backdrop") -> bool:
        """Whether the documents are much the same."""
        widths = [[each.width_ms for each in it.volumes] for it in (self, earlier)]
        has_grown = self.start_ms < earlier.start_ms or self.now < earlier.now
        if has_grown or self.layout != earlier.layout or widths[0] != widths[1]:
            return False
        at_ends, inside = np.sum(list(map(_changes, earlier.volumes, self.volumes)), axis=0)
        documents = sum(each.counts.sum() for each in self.volumes)
        return bool(at_ends <= _MOST_AT_ENDS * documents and inside <= _MOST_INSIDE * documents)


@dataclass(frozen=True)
class Settled:
    """All that is kept of a topic between its runs. Its size does not depend on the hits."""

    query: Query
    digest: Hashable  # Of the hits from the backdrop's start on.
    backdrop: Backdrop
    until: datetime  # When the window will have moved too far.
    last_run: Run


def stands_until(topic: Topic, hit_set: HitSet, now: datetime) -> datetime:
    """The next of the topic's own hours, unless hits that matter leave the window before."""
    stream, hits = hit_set.stream, hit_set.hits
    times_ms, scores = hits.exact
    if len(times_ms) < hits.count:  # They were counted in buckets.
        return now
    most_ms = max(min(_MOST_AGE_MS, round(_MOST_AGE_SHARE * stream.with_history.length_ms)), 1)
    # Each topic has a phase of its own, so that they do not all fall due together.
    waits_ms = [most_ms - (to_ms(now) + zlib.crc32(topic.name.encode())) % most_ms]
    for span in (part.span for part in stream.parts):
        first, beyond = times_ms.searchsorted(np.array(span))
        if first < beyond:
            last_best = beyond - 1 - scores[first:beyond][::-1].argmax()  # It sets the scale.
            needed = min(first + int(_MOST_HITS_GONE * (beyond - first)), last_best)
            waits_ms.append(int(times_ms[needed]) - span.start_ms)
    return now + timedelta(milliseconds=min(waits_ms))


def can_settle(topic: Topic) -> bool:
    """A drop needs no hit to begin, and groups and stories rest on more than the hits' times."""
    return not (topic.discover or topic.search.by or topic.model.direction.falls)


def is_at_rest(topic: Topic, survey: Survey, ledger: Ledger, now: datetime) -> bool:
    """Whether it would take a change in the hits for a later run to alert."""
    result = survey.result
    is_open = any(it.ongoing for it in ledger.stories) or any(it.held for it in ledger.waves)
    return result.complete and not (
        is_open
        or Gate(topic, survey, now, None).is_shut
        or any(burst.status is Status.ONGOING for burst in result.bursts)
        or _has_close_call(topic, result, ledger)
    )


def _has_close_call(topic: Topic, result: Result, ledger: Ledger) -> bool:
    if result.parameters.alpha < _CLOSE_CALL * topic.alert_alpha * (1 - 1e-9):
        return True  # One might not be listed.
    news_from = ledger.analysed_to - topic.news_within(result.end - result.start)
    return any(
        topic.alert_alpha < burst.p_value <= _CLOSE_CALL * topic.alert_alpha
        for burst in result.bursts
        if burst.end >= news_from
    )


def _changes(before: Histogram, after: Histogram) -> tuple[float, float]:
    """How many documents came or went: at the ends, as the window moved on, and between them."""
    starts_ms, places = np.unique(np.append(before.starts_ms, after.starts_ms), return_inverse=True)
    changes = abs(np.bincount(places, np.append(-before.counts, after.counts), len(starts_ms)))
    if not (len(before.counts) and len(after.counts)):
        return 0, changes.sum()
    inside = changes[(after.starts_ms[0] < starts_ms) & (starts_ms < before.starts_ms[-1])].sum()
    return changes.sum() - inside, inside
