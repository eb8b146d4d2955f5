"""When an open episode is over, and how it ended."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from burstline.domain.results import Burst, BurstKind, Status
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode, Reason
from burstline.watch.lulls import lull_after
from burstline.watch.notices import alert_of

_LEAST_LULL = timedelta(minutes=10)  # For which an episode stays open though no run judges it.


def ending_of(gate: Gate, episode: Episode, parts: Sequence[Burst]) -> tuple[Episode, Alert | None]:
    """The episode after this run, whose `parts` continue it, and the alert if it has ended."""
    result, last_seen = gate.survey.result, episode.ongoing
    if last_seen is None or last_seen.start > result.end:
        return episode, None
    going = next((part for part in parts if part.status is Status.ONGOING), None)
    if not parts and _awaits_judgement(gate, episode):
        going = last_seen
    event = AlertEvent.ENDED
    if not parts and not going:
        # A run cannot disprove a burst that began before its span, or one that it did not judge.
        if last_seen.start >= result.start and not _is_unjudged(gate, episode):
            event = AlertEvent.WITHDRAWN
        if last_seen.kind is BurstKind.DROP:
            # A long silence drops out of sight, as what went before it leaves the window.
            count = gate.survey.count_hits(last_seen, (last_seen.start, result.end))
            if count is not None and count <= last_seen.hits:
                going = replace(last_seen, end=result.end)
                episode = replace(episode, end=result.end)
            elif not last_seen.hits and _count_inside(gate, last_seen) == 0:
                event = AlertEvent.ENDED
    is_drop = episode.kind is BurstKind.DROP
    if going and not (is_drop and gate.has_lasted(episode.level.until, result.end)):
        return replace(episode, ongoing=going), None
    shown = going or max(parts, key=lambda part: part.score, default=None)
    alert = alert_of(
        gate,
        episode,
        AlertEvent.ENDED if going else event,
        shown or replace(last_seen, status=Status.ENDED),
        Reason.LASTING if going else None,
    )
    level = replace(episode.level, until=max(episode.level.until, episode.end))
    return replace(episode, ongoing=None, open_alerts=(), level=level, lasting=bool(going)), alert


def _is_unjudged(gate: Gate, episode: Episode) -> bool:
    """A group may be past the limit. A story may be too, or have become part of another."""
    by, group = gate.survey.result.by, episode.group
    return episode.story is not None or bool(by and group and group.value in by.left_out)


def _awaits_judgement(gate: Gate, episode: Episode) -> bool:
    """It stays open for a lull and, if it is a group, while those that took its place go on."""
    result = gate.survey.result
    if not _is_unjudged(gate, episode):
        return False
    lull = max(lull_after((episode.start, episode.end), result), _LEAST_LULL)
    going = (burst for burst in result.bursts if burst.status is Status.ONGOING)
    if episode.group:
        lull = _LEAST_LULL
        if any(burst.kind is episode.kind for burst in going):
            return True
    return result.end <= episode.end + lull


def _count_inside(gate: Gate, drop: Burst) -> int | None:
    """Hits that came late, and fill what was taken for a silence."""
    return gate.survey.count_hits(drop, (drop.start, drop.end))
