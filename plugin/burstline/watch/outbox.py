"""Keeping a topic's ledger, and delivering the alerts that wait in it.

An alert is stored before it is sent, and each delivery is stored at once. So a kill loses none,
and repeats one only if it falls between a target's answer and that write.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from msgspec.structs import replace

from burstline.domain.json import plain
from burstline.store.documents import record_from
from burstline.store.records import key_of
from burstline.store.store import Store
from burstline.store.tables import Kind
from burstline.watch.ledger import Ledger
from burstline.watch.log import EventLog
from burstline.watch.targets import AlertTarget, DeliveryError
from burstline_indexer.connection import ServerError, UnreachableError
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.retry import retried

GIVE_UP_AFTER = timedelta(days=7)


@dataclass
class DeliveryTally:
    sent: int = 0
    failed: int = 0
    abandoned: int = 0
    waiting: int = 0


def read_ledger(store: Store, topic: str) -> Ledger | None:
    found = store.tables.get(Kind.ALERTS, key_of(topic))
    return record_from({"topic": topic, **found[0]["ledger"]}, Ledger) if found else None


def write_ledger(store: Store, topic: str, ledger: Ledger) -> None:
    fields = plain(ledger, UTC)
    document = {"@timestamp": fields["analysed_to"], "ledger": fields}
    store.write(Kind.ALERTS, topic, {key_of(topic): document}, stored={})


def deliver(
    store: Store, topic: str, targets: Sequence[AlertTarget], kibana_url: str | None, now: datetime
) -> DeliveryTally:
    """Offer each waiting alert to each target that lacks it."""
    tally = DeliveryTally()
    with store.lease(topic) as lease:
        ledger = read_ledger(store, topic)
        if not ledger or not ledger.outbox:
            return tally
        outbox, log = list(ledger.outbox), EventLog(topic=topic)
        down: set[AlertTarget] = set()  # Their later alerts wait too, so that the order holds.
        refused: dict[AlertTarget, list[int]] = defaultdict(list)

        def settle(target: AlertTarget, positions: Sequence[int]) -> None:
            for each in positions:
                sent_to = (*outbox[each].delivered_to, target.key)
                outbox[each] = replace(outbox[each], delivered_to=sent_to)
            # A delivery that is not recorded will be repeated, so this sits out a short outage.
            settled = replace(ledger, outbox=tuple(outbox))
            retried(partial(write_ledger, store, topic, settled), _pauses_s)

        def abandon(message: str, position: int) -> None:
            tally.abandoned += 1
            log("delivery-abandoned", message, logging.ERROR, alert_id=outbox[position].id)

        for position, alert in enumerate(ledger.outbox):
            for target in targets:
                if target in down or target.key in alert.delivered_to:
                    continue
                lease.confirm()
                try:
                    target.send_alert(alert, kibana_url)
                except DeliveryError as error:
                    tally.failed += 1
                    log.failure("delivery-failed", error, alert_id=alert.id)
                    if error.is_final:
                        settle(target, [position])
                        abandon(f"{target.label} refused this alert for good.", position)
                    elif error.is_refusal:
                        refused[target].append(position)
                    else:
                        down.add(target)
                    continue
                # The target works, so retrying the earlier alerts that it refused is useless.
                overtaken = refused.pop(target, [])
                settle(target, [*overtaken, position])
                tally.sent += 1
                log("delivered", f"Sent to {target.label}.", alert_id=alert.id)
                for each in overtaken:
                    abandon(f"{target.label} refused this alert, and took a later one.", each)
        waiting = []
        for position, alert in enumerate(outbox):
            if all(target.key in alert.delivered_to for target in targets):
                continue
            if now - alert.raised_at <= GIVE_UP_AFTER:
                waiting.append(alert)
            else:
                abandon(f"Gave up on an alert after {GIVE_UP_AFTER.days} days.", position)
        if len(waiting) < len(outbox):
            write_ledger(store, topic, replace(ledger, outbox=tuple(waiting)))
        tally.waiting = len(waiting)
        return tally


def _pauses_s(error: BurstlineError) -> Sequence[float]:
    return (1, 2, 4, 8, 15) if isinstance(error, ServerError | UnreachableError) else ()
