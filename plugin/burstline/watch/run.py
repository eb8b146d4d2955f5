"""One run of one topic: analyse, save and alert, all under the topic's lease."""

import logging
import time
import traceback
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING

from burstline.detection.stream import Stream
from burstline.domain.results import Result, Status
from burstline.query.parse import Query
from burstline.store.documents import run_from
from burstline.store.lease import TopicBusyError
from burstline.store.naming import STILL_PLAIN, with_saved_meaning
from burstline.store.reconcile import with_stored_ids
from burstline.store.store import Store
from burstline.store.tables import Kind
from burstline.watch.alerting import advance
from burstline.watch.keys import as_keys
from burstline.watch.ledger import Alert, Ledger
from burstline.watch.log import EventLog
from burstline.watch.message import compose
from burstline.watch.outbox import DeliveryTally, deliver, read_ledger, write_ledger
from burstline.watch.settings import Config, Topic
from burstline.watch.settled import Settled, can_settle, is_at_rest, stands_until
from burstline.watch.shared_window import SharedWindow
from burstline.watch.stories import FoundStories, followed, horizon
from burstline.watch.targets import AlertTarget
from burstline_indexer.core.errors import BurstlineError, Exit
from burstline_indexer.core.json import Json

if TYPE_CHECKING:
    from burstline.watch.metrics import ServiceMetrics


@dataclass(frozen=True)
class Service:
    config: Config
    targets: Mapping[str, Sequence[AlertTarget]]
    dry_run: bool = False
    stopping: Callable[[], bool] = lambda: False
    metrics: "ServiceMetrics | None" = None
    # By topic, the analyses that may stand in the next cycle. None if there will be none.
    settled: dict[str, Settled] | None = None
    slow: set[Hashable] = field(default_factory=set)  # The topics and windows that last were.


class TopicRun:
    def __init__(self, service: Service, store: Store, window: SharedWindow, topic: Topic) -> None:
        self._service, self._store, self._window = service, store, window
        self._topic, self._now = topic, window.now
        self._log = EventLog(topic=topic.name)
        self._began = time.monotonic()
        self._stories: FoundStories | None = None
        self._stream: Stream | None = None
        self._ledger: Ledger | None = None  # As stored, once this run has advanced it.
        self._is_at_rest, self._stands_until = False, self._now

    def run(self) -> Exit:
        """Never raises: whatever goes wrong is logged, so that the other topics go on."""
        service, store, name = self._service, self._store, self._topic.name
        try:
            if service.dry_run:
                result = self._analyse()
                if not self._stories:
                    result = with_stored_ids(name, result, store.bursts(name))
                return self._log_result(result, self._alerts(result))
            # After `--once`, a script may search the runs at once, and must find no lease there.
            is_once = service.settled is None
            with store.lease(name, patience_s=0, cancelled=service.stopping, tidy=is_once):
                store.tables.prepare([Kind.ALERTS])
                if self._window.is_older_than(store.last_run(name)):
                    raise TopicBusyError(name)
                code = self._update()
                # Alerts from earlier runs are due even if this one failed.
                targets, kibana_url = service.targets[name], service.config.kibana_url
                tally = DeliveryTally()
                if not self._ledger or self._ledger.outbox:
                    tally = deliver(store, name, targets, kibana_url, self._now)
                if service.metrics:
                    service.metrics.delivered(self._topic, tally)
                store.forget_runs(name, until=self._now - service.config.keep_runs)
                if self._is_at_rest and code is Exit.DONE and not tally.waiting:
                    self._settle()
                return Exit.FAILED if tally.failed else code
        except TopicBusyError as error:
            self._log("skipped", str(error), logging.WARNING)
            if service.metrics:
                service.metrics.skipped(self._topic)
            return Exit.DONE
        except Exception as error:  # noqa: BLE001 - one topic must not stop the others
            self._log_error(error)
            return Exit.FAILED

    def _settle(self) -> None:
        topic, window, settled = self._topic, self._window, self._service.settled
        if settled is None or self._stands_until <= self._now:
            return
        query, run = Query.of(topic.search), self._store.last_run(topic.name)
        [digest] = window.digests([query], window.backdrop)
        if run and digest is not None:
            until = self._stands_until
            settled[topic.name] = Settled(query, digest, window.backdrop, until, run_from(run))

    def _update(self) -> Exit:
        store, name = self._store, self._topic.name
        when: Json = {"interval_s": self._topic.interval.total_seconds(), "now": self._now}
        self._began = time.monotonic()  # The wait for the lease does not count.
        try:
            result = self._analyse()
            stories = self._stories.stored if self._stories else None
            took_s = time.monotonic() - self._began
            result = store.save(name, result, took_s, bursts=stories, **when)
            is_saved = result.complete or store.latest_runs(name)[0].saved
            alerts = self._alerts(result) if is_saved else []
        except TopicBusyError:
            raise
        except Exception as error:  # noqa: BLE001 - the failure is recorded, whatever it is
            cause = self._log_error(error)
            with suppress(BurstlineError):  # The store may be what failed.
                store.record_failure(name, cause, time.monotonic() - self._began, **when)
            return Exit.FAILED
        return self._log_result(result, alerts)

    def _analyse(self) -> Result:
        if self._topic.discover:
            self._stories = self._discover()
            return self._stories.result
        given = self._topic.search
        search = with_saved_meaning(self._store, given, self._topic.name)
        self._topic = replace(self._topic, search=search)
        result, hit_set, _ = self._window.analyse(self._topic)
        self._stream = hit_set.stream
        if self._service.settled is not None and can_settle(self._topic):
            self._stands_until = stands_until(self._topic, hit_set, self._now)
        return result if search is given else result.noting(STILL_PLAIN)

    def _discover(self) -> FoundStories:
        topic, now = self._topic, self._now
        stored, ending_after = self._store.bursts(topic.name), None
        for run in self._store.latest_runs(topic.name, saved_only=True):
            if run.result and run.result.end <= now - topic.delay:
                within = topic.news_within(run.result.end - run.result.start)
                ending_after = horizon(stored, run.result.end, within)
        found = self._window.windows.discover(topic, now, ending_after)
        return followed(topic.name, *found, stored, ending_after, now)

    def _alerts(self, result: Result) -> list[Alert]:
        """The new alerts. Unless this is a dry run, they are now in the stored outbox."""
        topic, now = self._topic, self._now
        before = read_ledger(self._store, topic.name)
        with self._window.windows.surveying(topic, result, now, self._stream) as survey:
            marks = self._stories.marks if self._stories else {}
            ledger, alerts = advance(before, topic, replace(survey, stories=marks), now)
        if survey.warm_at and survey.is_warming_up:
            until = f"{survey.warm_at:%Y-%m-%d %H:%M} UTC"
            self._log("warming-up", f"Warming up: nothing alerts before {until}.")
        if ledger != before and not self._service.dry_run:
            write_ledger(self._store, topic.name, ledger)
        self._ledger, self._is_at_rest = ledger, is_at_rest(topic, survey, ledger, now)
        return alerts

    def _log_result(self, result: Result, alerts: list[Alert]) -> Exit:
        duration_s = round(time.monotonic() - self._began, 3)
        log_run(self._service, self._topic, result, self._now, alerts, duration_s)
        event, lead = ("would-alert", "Would alert. ") if self._service.dry_run else ("alert", "")
        for alert in alerts:
            message = compose(alert, self._service.config.kibana_url)
            words = f"{message.title}. {message.body.splitlines()[0]}"
            self._log(event, lead + words, alert=message.fields)
        return Exit.DONE if result.complete else Exit.INCOMPLETE

    def _log_error(self, error: Exception) -> str:
        """Gives its cause in words that are safe to store."""
        if self._service.metrics:
            self._service.metrics.failed(self._topic)
        if isinstance(error, BurstlineError):
            self._log.failure("run-failed", error)
            return as_keys(str(error))
        # An unforeseen error's own text could quote anything, secrets included.
        detail = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
        cause = f"Unexpected {type(error).__name__}{detail}."
        where = "".join(traceback.format_tb(error.__traceback__))
        self._log("run-failed", cause, logging.ERROR, traceback=where)
        return cause


def log_run(
    service: Service,
    topic: Topic,
    result: Result,
    now: datetime,
    alerts: Sequence[Alert] = (),
    duration_s: float = 0.0,
    *,
    kept_bursts: int | None = None,
) -> None:
    """The result of an earlier analysis comes without its bursts, whose number is `kept_bursts`."""
    bursts = kept_bursts or len(result.bursts)
    ongoing = sum(burst.status is Status.ONGOING for burst in result.bursts)
    summary = f"Hits: {result.hits:,}. Bursts: {bursts}, ongoing: {ongoing}."
    if service.metrics:
        service.metrics.ran(topic, result, alerts, duration_s, now)
    EventLog(topic=topic.name)(
        "run",
        summary if result.complete and result.hits else " ".join([summary, *result.notes]),
        logging.INFO if result.complete else logging.WARNING,
        hits=result.hits,
        bursts=bursts,
        ongoing=ongoing,
        complete=result.complete,
        analysed=kept_bursts is None,
        notes=result.notes,
        duration_s=duration_s,
    )
