"""What a burst must pass to alert: the topic's thresholds, its mute windows and its warm-up."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from burstline.domain.results import Burst, Status
from burstline.domain.spans import Span
from burstline.watch.mute import muted_ms
from burstline.watch.settings import Topic
from burstline.watch.strength import size_of
from burstline.watch.survey import Survey
from burstline_indexer.core.times import to_ms, zone_named

# A burst's edges take in a usual hit or two, and a silence reaches to the hits on either side. So
# it may stick out of a window by this share of its length, if that is worth only so many hits.
_EDGE_SHARE, _EDGE_HITS = 0.25, 6
# A drop that has lasted this long, and this share of the span, is how things now are.
_LASTING, _LASTING_SHARE = timedelta(days=7), 0.25


@dataclass(frozen=True)
class Gate:
    topic: Topic
    survey: Survey
    now: datetime
    news_from: datetime | None  # None in a first run, for which only what is ongoing is news.

    @cached_property
    def is_muted(self) -> bool:
        return bool(self._muted_ms(Span.between(self.now, self.now)))

    @property
    def is_shut(self) -> bool:
        """Whether only ends are sent at present."""
        return self.is_muted or self.survey.is_warming_up

    def lets_through(self, burst: Burst) -> bool:
        lift, hits = size_of(burst)
        is_large = lift >= (self.topic.min_lift or 0) and hits >= (self.topic.min_hits or 0)
        size = max(burst.hits, burst.expected)
        return is_large and not self.is_shut and not self.hides(burst.span, size)

    def hides(self, span: Span, hits: float = 1) -> bool:
        """Whether a span lies in the mute windows and the warm-up."""
        warm_ms = to_ms(self.survey.warm_at) if self.survey.warm_at else span.start_ms
        after = span.cut_to(warm_ms, span.end_ms)
        if after.length_ms <= 0:
            return True
        outside = (after.length_ms - self._muted_ms(after)) / span.length_ms
        return outside <= _EDGE_SHARE and outside * hits <= _EDGE_HITS

    def is_recent(self, burst: Burst) -> bool:
        is_new = self.news_from is not None and burst.end >= self.news_from
        return is_new or burst.status is Status.ONGOING

    def has_lasted(self, since: datetime, until: datetime) -> bool:
        result = self.survey.result
        return until - since > max(_LASTING, (result.end - result.start) * _LASTING_SHARE)

    def _muted_ms(self, span: Span) -> int:
        return muted_ms(self.topic.mute, span, zone_named(self.topic.search.timezone))
