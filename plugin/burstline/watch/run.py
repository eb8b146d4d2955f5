"""One run of one topic: analyse, save and alert, all under the topic's lease."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from burstline.domain.results import Result, Status
from burstline.store.lease import TopicBusyError
from burstline.store.reconcile import with_stored_ids
from burstline.store.store import Store
from burstline.store.tables import Kind
from burstline.watch.alerting import advance
from burstline.watch.keys import as_keys
from burstline.watch.ledger import Alert
from burstline.watch.log import log_event, log_failure
from burstline.watch.message import compose
from burstline.watch.outbox import deliver, read_ledger, write_ledger
from burstline.watch.settings import Config, Topic
from burstline.watch.targets import AlertTarget
from burstline.watch.window import Windows
from burstline_indexer.core.errors import BurstlineError, Exit


@dataclass(frozen=True)
class Service:
    config: Config
    targets: Mapping[str, Sequence[AlertTarget]]
    dry_run: bool = False
    stopping: Callable[[], bool] = lambda: False


def run_topic(
    service: Service, store: Store, windows: Windows, topic: Topic, now: datetime
) -> Exit:
    """Never raises: whatever goes wrong is logged, so that the other topics go on."""
    try:
        if service.dry_run:
            return _rehearse(service, store, windows, topic, now)
        with store.lease(topic.name, patience_s=0, cancelled=service.stopping):
            store.tables.prepare([Kind.ALERTS])
            code = _update(service, store, windows, topic, now)
            # Alerts from earlier runs are due even if this one failed.
            targets, kibana_url = service.targets[topic.name], service.config.kibana_url
            if not deliver(store, topic.name, targets, kibana_url, now):
                code = Exit.FAILED
            store.forget_runs(topic.name, until=now - service.config.keep_runs)
            return code
    except TopicBusyError as error:
        log_event(logging.WARNING, "skipped", str(error), topic=topic.name)
        return Exit.DONE
    except Exception as error:  # noqa: BLE001 - one topic must not stop the others
        _report(topic, error)
        return Exit.FAILED


def _update(service: Service, store: Store, windows: Windows, topic: Topic, now: datetime) -> Exit:
    began = time.monotonic()
    interval_s = topic.interval.total_seconds()
    try:
        result = windows.analyse(topic, now)
        duration_s = time.monotonic() - began
        result = store.save(topic.name, result, duration_s, interval_s=interval_s, now=now)
        alerts: list[Alert] = []
        if result.complete or store.latest_runs(topic.name)[0].saved:
            before = read_ledger(store, topic.name)
            ledger, alerts = advance(
                before, topic, result, now, windows.cause_finder(topic, result, now)
            )
            if ledger != before:
                write_ledger(store, topic.name, ledger)
    except TopicBusyError:
        raise
    except Exception as error:  # noqa: BLE001 - the failure is recorded, whatever it is
        cause = _report(topic, error)
        with suppress(BurstlineError):  # The store may be what failed.
            duration_s = time.monotonic() - began
            store.record_failure(topic.name, cause, duration_s, interval_s=interval_s, now=now)
        return Exit.FAILED
    return _log_result(service, topic, result, alerts, time.monotonic() - began)


def _rehearse(
    service: Service, store: Store, windows: Windows, topic: Topic, now: datetime
) -> Exit:
    began = time.monotonic()
    result = with_stored_ids(topic.name, windows.analyse(topic, now), store.bursts(topic.name))
    _, alerts = advance(
        read_ledger(store, topic.name), topic, result, now, windows.cause_finder(topic, result, now)
    )
    return _log_result(service, topic, result, alerts, time.monotonic() - began)


def _log_result(
    service: Service, topic: Topic, result: Result, alerts: list[Alert], duration_s: float
) -> Exit:
    ongoing = sum(burst.status is Status.ONGOING for burst in result.bursts)
    summary = f"Hits: {result.hits:,}. Bursts: {len(result.bursts)}, ongoing: {ongoing}."
    log_event(
        logging.INFO if result.complete else logging.WARNING,
        "run",
        summary if result.complete and result.hits else " ".join([summary, *result.notes]),
        topic=topic.name,
        hits=result.hits,
        bursts=len(result.bursts),
        ongoing=ongoing,
        complete=result.complete,
        notes=result.notes,
        duration_s=round(duration_s, 3),
    )
    for alert in alerts:
        message = compose(alert, service.config.kibana_url)
        words = f"{message.title}. {message.body.splitlines()[0]}"
        event, lead = ("would-alert", "Would alert. ") if service.dry_run else ("alert", "")
        log_event(logging.INFO, event, lead + words, topic=topic.name, alert=message.fields)
    return Exit.DONE if result.complete else Exit.INCOMPLETE


def _report(topic: Topic, error: Exception) -> str:
    """Log a failure, and give its cause in words that are safe to store."""
    if isinstance(error, BurstlineError):
        log_failure("run-failed", error, topic=topic.name)
        return as_keys(str(error))
    # An unforeseen error's own text could quote anything, secrets included.
    detail = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    cause = f"Unexpected {type(error).__name__}{detail}."
    where = "".join(traceback.format_tb(error.__traceback__))
    log_event(logging.ERROR, "run-failed", cause, topic=topic.name, traceback=where)
    return cause
