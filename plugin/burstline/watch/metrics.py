"""The service's Prometheus metrics. Their labels hold topics' names, and nothing from documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)

from burstline.domain.results import BurstKind, Result, Status
from burstline.store.records import Outcome
from burstline.watch.ledger import Alert, AlertEvent
from burstline.watch.outbox import DeliveryTally
from burstline.watch.settings import Topic
from burstline_indexer.core.errors import UsageError

_SKIPPED = "skipped"
_DURATIONS_S = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class ServiceMetrics:
    def __init__(self, topics: Sequence[Topic]) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)

        def counter(name: str, words: str, label: str, values: Sequence[str]) -> Counter:
            made = Counter(name, words, ["topic", label], "burstline", registry=self._registry)
            for topic in topics:  # Or `increase` would miss the first of each.
                for value in values:
                    made.labels(topic.name, value)
            return made

        def gauge(name: str, words: str, *labels: str) -> Gauge:
            return Gauge(name, words, ["topic", *labels], "burstline", registry=self._registry)

        self._runs = counter("runs", "Runs of a topic.", "outcome", [*Outcome, _SKIPPED])
        self._alerts = counter("alerts", "Alerts raised.", "event", list(AlertEvent))
        self._deliveries = counter(
            "deliveries", "Alerts offered to a target.", "outcome", ["sent", "failed", "abandoned"]
        )
        self._duration = Histogram(
            "burstline_run_duration_seconds",
            "How long a run took, without its deliveries.",
            ["topic"],
            registry=self._registry,
            buckets=_DURATIONS_S,
        )
        self._success = gauge("last_success_timestamp_seconds", "When a run was last complete.")
        self._hits = gauge("hits", "Hits in the window.")
        self._ongoing = gauge("ongoing", "Ongoing bursts and drops.", "kind", "severity")
        self._waiting = gauge("waiting_alerts", "Alerts that some target has yet to take.")
        for topic in topics:  # So that a topic that never succeeds looks overdue.
            self._success.labels(topic.name)

    @contextmanager
    def served(self, host: str, port: int) -> Iterator[None]:
        try:
            server, _ = start_http_server(port, host, self._registry)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or "That is no host's name"
            raise UsageError(
                f"Metrics cannot be served on port {port} of {host}: {cause}.",
                hint="Give a free `metrics_port`, and a local address as `metrics_host`.",
            ) from None
        with server:
            try:
                yield
            finally:
                server.shutdown()

    def ran(
        self,
        topic: Topic,
        result: Result,
        alerts: Sequence[Alert],
        duration_s: float,
        now: datetime,
    ) -> None:
        name = topic.name
        self._runs.labels(name, Outcome.OK if result.complete else Outcome.INCOMPLETE).inc()
        self._duration.labels(name).observe(duration_s)
        for alert in alerts:
            self._alerts.labels(name, alert.event).inc()
        if not result.complete:
            return
        self._success.labels(name).set(now.timestamp())
        self._hits.labels(name).set(result.hits)
        going = [it.kind for it in result.bursts if it.status is Status.ONGOING and not it.parent]
        for kind in BurstKind:
            self._ongoing.labels(name, kind, topic.severity or "none").set(going.count(kind))

    def failed(self, topic: Topic) -> None:
        self._runs.labels(topic.name, Outcome.FAILED).inc()

    def skipped(self, topic: Topic) -> None:
        self._runs.labels(topic.name, _SKIPPED).inc()

    def delivered(self, topic: Topic, tally: DeliveryTally) -> None:
        for outcome in ("sent", "failed", "abandoned"):
            self._deliveries.labels(topic.name, outcome).inc(getattr(tally, outcome))
        self._waiting.labels(topic.name).set(tally.waiting)
