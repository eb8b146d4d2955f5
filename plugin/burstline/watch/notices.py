"""An episode's alert, before storms are folded."""

from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from burstline.domain.results import Burst
from burstline.store.reconcile import as_saved
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode, Reason


class Notice(NamedTuple):
    episode: Episode
    alert: Alert
    onset: datetime  # When that which it tells of began.


def alert_id(episode: Episode, event: AlertEvent) -> str:
    return f"{episode.id}-{event}" + (f"-{episode.rises}" if episode.rises > 1 else "")


def alert_of(
    gate: Gate, episode: Episode, event: AlertEvent, burst: Burst, reason: Reason | None = None
) -> Alert:
    result, topic = gate.survey.result, gate.topic
    saved = as_saved(topic.name, result, burst, gate.now)
    if story := gate.survey.stories.get(burst.id, episode.story):
        saved = replace(saved, query=story.query, discover_url=story.discover_url)
    return Alert(
        id=alert_id(episode, event),
        event=event,
        burst=saved,
        raised_at=gate.now,
        filters=result.filters,
        reason=reason,
        closes=episode.open_alerts if event.closes else (),
        severity=topic.severity,
        is_story=story is not None,
    )
