"""How strong a burst or a drop is, beside the level at which its episode last alerted."""

import math
from datetime import datetime

from burstline.domain.results import Burst, BurstKind
from burstline.domain.spans import Span
from burstline.watch.ledger import AlertLevel, Episode

STRONGER = 3.0  # Times the lift of the last alert.
# A lift among only the best hits is inflated by selection. Beside a lift among all hits, it counts
# as no more than this.
_MOST_LIFT_OF_STRONG_HITS = 10.0
# A drop this deep, or with so few hits, is a silence. It gets no deeper by going on.
_DEPTH_OF_SILENCE, _STRAY_HITS = 50.0, 2
# Past this a lift rests on next to no usual hits, and jumps from run to run.
_MOST_TELLING_LIFT = 1000.0


def size_of(burst: Burst) -> tuple[float, float]:
    """What `min-lift` and `min-hits` are held against."""
    if burst.kind is BurstKind.BURST:
        return burst.lift, burst.hits
    return burst.expected / burst.hits if burst.hits else math.inf, burst.expected - burst.hits


def strength_of(burst: Burst) -> float:
    lift, _ = size_of(burst)
    if burst.kind is BurstKind.BURST:
        return lift
    return _DEPTH_OF_SILENCE if burst.hits <= _STRAY_HITS else min(lift, _DEPTH_OF_SILENCE)


def level_of(burst: Burst, until: datetime) -> AlertLevel:
    return AlertLevel(
        until=until,
        hits=burst.hits,
        lift=strength_of(burst),
        pace=_pace_of(burst),
        strong_hits_only=burst.min_relevance > 0,
        period=(burst.start, burst.end),
    )


def is_stronger(burst: Burst, episode: Episode) -> bool:
    """A lift can also rise as the same hits are cut to a shorter period, which is no news."""
    level = episode.level
    is_same_period = not level.period or burst.span.overlaps(Span.between(*level.period))
    has_late_hits = is_same_period and burst.hits >= STRONGER * level.hits > 0
    lift, before = _comparable_lifts(burst, level)
    if (episode.group or episode.story) and burst.kind is BurstKind.BURST:
        if before > _MOST_TELLING_LIFT:
            lift, before = _pace_of(burst), level.pace
        # These alert on a handful of hits, so each count is given its two standard deviations.
        lift *= (1 - 1 / math.sqrt(max(burst.hits, 1))) ** 2
        before *= (1 + 1 / math.sqrt(max(level.hits, 1))) ** 2
    return (burst.end > level.until or has_late_hits) and lift >= STRONGER * before


def is_as_strong(burst: Burst, level: AlertLevel) -> bool:
    lift, before = _comparable_lifts(burst, level)
    return STRONGER * lift > before


def _pace_of(burst: Burst) -> float:
    return 1000 * burst.hits / burst.span.length_ms


def _comparable_lifts(burst: Burst, level: AlertLevel) -> tuple[float, float]:
    lift = strength_of(burst)
    if level.strong_hits_only and not burst.min_relevance:
        return lift, min(level.lift, _MOST_LIFT_OF_STRONG_HITS)
    if burst.min_relevance and not level.strong_hits_only:
        return min(lift, _MOST_LIFT_OF_STRONG_HITS), level.lift
    return lift, level.lift
