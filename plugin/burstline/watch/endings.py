"""When an open episode is over, and how it ended."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from burstline.domain.results import Burst, BurstKind, Result, Status
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode, Reason
from burstline.watch.lulls import lull_after
from burstline.watch.notices import alert_of

# One host or message has few hits, so a short gap between them easily looks like an end.
_LEAST_QUIET = timedelta(minutes=10)


def ending_of(gate: Gate, episode: Episode, parts: Sequence[Burst]) -> tuple[Episode, Alert | None]:
    """The episode after this run, whose `parts` continue it, and the alert if it has ended."""
    result, last_seen = gate.survey.result, episode.ongoing
    if last_seen is None or last_seen.start > result.end:
        return episode, None
    is_drop = episode.kind is BurstKind.DROP
    going = next((part for part in parts if part.status is Status.ONGOING), None)
    if not going and _is_too_soon(gate, episode, is_listed=bool(parts)):
        going = last_seen
    # A long silence drops out of sight, as what went before it leaves the window.
    if is_drop and not parts and not going and _gained(gate, last_seen, until_now=True) <= 0:
        going, episode = replace(last_seen, end=result.end), replace(episode, end=result.end)
    if going and not (is_drop and gate.has_lasted(episode.level.until, result.end)):
        return replace(episode, ongoing=going), None
    if going:
        alert = alert_of(gate, episode, AlertEvent.ENDED, going, Reason.LASTING)
    elif parts:
        alert = alert_of(gate, episode, AlertEvent.ENDED, max(parts, key=lambda part: part.score))
    else:
        event = (
            AlertEvent.WITHDRAWN if _is_disproved(gate, episode, last_seen) else AlertEvent.ENDED
        )
        alert = alert_of(gate, episode, event, replace(last_seen, status=Status.ENDED))
    level = replace(episode.level, until=max(episode.level.until, episode.end))
    return replace(episode, ongoing=None, open_alerts=(), level=level, lasting=bool(going)), alert


def may_go_on(episode: Episode, result: Result) -> bool:
    """Whether a group's or a story's last hit is too recent to say that it has ended."""
    is_part = episode.group is not None or episode.story is not None
    return is_part and episode.kind is BurstKind.BURST and result.end - episode.end < _LEAST_QUIET


def _is_too_soon(gate: Gate, episode: Episode, *, is_listed: bool) -> bool:
    """Whether an episode stays open, though nothing of it is ongoing in the result."""
    result = gate.survey.result
    quiet = result.end - episode.end
    if not is_listed and _is_left_out(gate, episode):
        # All that is known is how those fare that took its place.
        going = (burst.kind for burst in result.bursts if burst.status is Status.ONGOING)
        return episode.kind in going or quiet < _LEAST_QUIET
    if not is_listed and episode.story:
        return quiet < max(lull_after((episode.start, episode.end), result), _LEAST_QUIET)
    return may_go_on(episode, result)


def _is_disproved(gate: Gate, episode: Episode, last_seen: Burst) -> bool:
    """A run cannot disprove what began before its span, or what it did not judge.

    A story that is no longer listed may have become part of another.
    """
    if episode.story or _is_left_out(gate, episode) or last_seen.start < gate.survey.result.start:
        return False
    is_silence = last_seen.kind is BurstKind.DROP and not last_seen.hits
    return not is_silence or _gained(gate, last_seen, until_now=False) > 0


def _is_left_out(gate: Gate, episode: Episode) -> bool:
    by, group = gate.survey.result.by, episode.group
    return by is not None and group is not None and group.value in by.left_out


def _gained(gate: Gate, drop: Burst, *, until_now: bool) -> int:
    """How many more hits a drop has than when it was last seen."""
    end = gate.survey.result.end if until_now else drop.end
    return gate.survey.count_hits(drop, (drop.start, end)) - drop.hits
