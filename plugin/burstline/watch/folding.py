"""One alert that stands for those of several groups or stories."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from burstline.query.discover_link import discover_link
from burstline.store.records import key_of
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, AlertPart, Folding

# A folded alert takes the first of these that any of its parts has.
_EVENTS = (
    *(AlertEvent.BEGAN, AlertEvent.ESCALATED, AlertEvent.ENDED, AlertEvent.WITHDRAWN),
    *(AlertEvent.BEGAN_AND_ENDED, AlertEvent.REMINDER),
)


def folded(gate: Gate, alerts: Sequence[Alert], **details: Any) -> Alert:
    """It shows the strongest burst, and links to the documents of them all."""
    result = gate.survey.result
    event = min((alert.event for alert in alerts), key=_EVENTS.index)
    alerts = sorted(alerts, key=lambda alert: (alert.event is not event, -alert.burst.score))
    lead, burst = alerts[0], alerts[0].burst
    parts: dict[str, AlertPart] = {}
    for part in (AlertPart.of(alert.burst) for alert in alerts):
        parts.setdefault(part.value, part)
    if len(parts) > 1 and burst.group:
        start, end = min(it.start for it in parts.values()), max(it.end for it in parts.values())
        whole = replace(burst, start=start, end=end, group=None, causes=())
        burst = replace(burst, discover_url=discover_link(result, whole))
    left_out = result.by.left_out if result.by and not event.closes else ()
    return replace(
        lead,
        id=f"{key_of(sorted(alert.id for alert in alerts))}-{event}",
        burst=burst,
        raised_at=gate.now,
        reason=lead.reason if all(alert.reason is lead.reason for alert in alerts) else None,
        folding=Folding(parts=tuple(parts.values()), left_out=left_out, **details),
    )
