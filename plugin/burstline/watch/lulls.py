"""Which bursts continue an episode: those that overlap it, or follow it after a short lull."""

from datetime import timedelta

from burstline.domain.results import Burst, BurstKind, Result
from burstline.domain.spans import Span
from burstline.watch.ledger import Episode, Period

# News pauses for a night or a weekend. A lull may last this many times as long as the episode so
# far, and this share of the span, before what follows is a new episode.
_LULL_LENGTHS, _LULL_SHARE = 2.5, 0.1


def lull_after(period: Period, result: Result) -> timedelta:
    return min((period[1] - period[0]) * _LULL_LENGTHS, (result.end - result.start) * _LULL_SHARE)


def follows(period: Period, burst: Burst, result: Result) -> bool:
    return burst.span.overlaps(Span.between(period[0], period[1] + lull_after(period, result)))


def continues(episode: Episode, burst: Burst, result: Result) -> bool:
    period = episode.start, episode.end
    overlaps = burst.span.overlaps(Span.between(*period))
    is_low = episode.kind is BurstKind.DROP and (episode.ongoing or episode.lasting)
    if overlaps or (is_low and burst.start <= result.start):  # A short window cuts off its start.
        return True
    return episode.announced and not episode.lasting and follows(period, burst, result)
