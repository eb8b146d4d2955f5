"""Sends an open episode again, or a storm's as one."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from burstline.watch.folding import folded
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode
from burstline.watch.notices import alert_of
from burstline.watch.storms import StormPass
from burstline_indexer.core.times import to_ms


def reminded(
    gate: Gate, episodes: Sequence[Episode], storms: StormPass
) -> tuple[list[Episode], list[Alert]]:
    """The episodes after the reminders that are due, and those reminders."""
    pause, now = gate.topic.remind, gate.now
    if not pause or gate.is_shut:
        return list(episodes), []
    together: dict[int | str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        if episode.ongoing and not storms.is_held(episode.id):
            storm = storms.storm_of(episode.id)
            together[episode.id if storm is None else storm].append(episode)
    alerts: list[Alert] = []
    told: set[str] = set()
    for group in together.values():
        if now - max(episode.told_at or episode.level.until for episode in group) < pause:
            continue
        each = [
            replace(
                alert_of(gate, episode, AlertEvent.REMINDER, episode.ongoing),
                id=f"{episode.id}-{AlertEvent.REMINDER}-{to_ms(now)}",
                repeats=storms.incident_of(episode.open_alerts[-1]),
            )
            for episode in group
            if episode.ongoing
        ]
        alerts.append(folded(gate, each) if len(each) > 1 else each[0])
        told.update(episode.id for episode in group)
    return [replace(it, told_at=now) if it.id in told else it for it in episodes], alerts
