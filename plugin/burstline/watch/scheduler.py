"""When each topic runs, and how the service stops."""

import signal
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from burstline.model.kernels import LOOPS
from burstline.watch.config import in_file
from burstline.watch.log import EventLog
from burstline.watch.run import Service, TopicRun
from burstline.watch.settings import Config, Topic
from burstline.watch.targets import targets_by_topic
from burstline.watch.window import Windows
from burstline_indexer.core.errors import BurstlineError, Exit

FIRST_RETRY_S = 15.0
_TICK_S = 0.1

_log = EventLog()


def start_service(
    file: Path, config: Config, dry_run: bool, stopping: Callable[[], bool]
) -> Service:
    """Settings that can never work stop the service here, and not in each run."""
    with in_file(file):
        targets = targets_by_topic(config.topics)
    with config.location.open() as backend:
        count = len(config.topics)
        message = f"Topics: {count}, in {backend.address}."
    _log("started", message, topics=count, dry_run=dry_run)
    return Service(config, targets, dry_run, stopping)


def run_once(service: Service, now: datetime | None = None) -> Exit:
    """Run every topic once, at `now` or by the clock, and give the worst outcome."""
    codes = {code for _, code in _run_each(service, service.config.topics, now)}
    return next((code for code in (Exit.FAILED, Exit.INCOMPLETE) if code in codes), Exit.DONE)


def run_forever(service: Service) -> None:
    LOOPS.compile_from_now_on()  # Take numba's memory now, and not as a surprise some day later.
    config = service.config
    with ExitStack() as serving:
        if config.metrics_port:
            from burstline.watch.metrics import ServiceMetrics

            metrics = ServiceMetrics(config.topics)
            serving.enter_context(metrics.served(config.metrics_host, config.metrics_port))
            _log("metrics", f"Metrics are on port {config.metrics_port} of {config.metrics_host}.")
            service = replace(service, metrics=metrics)
        keep_running(config.topics, partial(_run_each, service), service.stopping)
    _log("stopped", "Stopped by a signal.")


def keep_running(
    topics: Sequence[Topic],
    run_round: Callable[[Sequence[Topic]], Iterable[tuple[Topic, Exit]]],
    stopping: Callable[[], bool],
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> None:
    """Run each topic at its interval until told to stop. Missed runs are not made up."""
    due_at = {topic.name: clock() for topic in topics}
    retry_s: dict[str, float] = {}
    while not stopping():
        due = [topic for topic in topics if due_at[topic.name] <= clock()]
        if not due:
            sleep(_TICK_S)
            continue
        for topic, code in run_round(sorted(due, key=lambda topic: due_at[topic.name])):
            interval_s = topic.interval.total_seconds()
            if code is Exit.FAILED:
                pause_s = min(retry_s.get(topic.name, FIRST_RETRY_S), interval_s)
                retry_s[topic.name] = 2 * pause_s
                due_at[topic.name] = clock() + pause_s
            else:
                retry_s.pop(topic.name, None)
                due_at[topic.name] = max(due_at[topic.name] + interval_s, clock())


@contextmanager
def stop_signals() -> Iterator[Callable[[], bool]]:
    """Give a function that says whether SIGTERM or SIGINT came. A second one ends the process."""
    received: list[int] = []
    numbers = (signal.SIGTERM, signal.SIGINT)

    def note(number: int, _frame: object) -> None:
        if received:
            raise SystemExit(128 + number)
        received.append(number)

    before = [signal.signal(number, note) for number in numbers]
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _run_each(
    service: Service, topics: Sequence[Topic], now: datetime | None = None
) -> Iterator[tuple[Topic, Exit]]:
    try:
        # Opened for each round, so that a changed password, key or CA file takes effect.
        with service.config.location.open() as backend:
            store, windows = backend.store(service.config.prefix), Windows(backend)
            for topic in topics:
                if service.stopping():
                    return
                yield (
                    topic,
                    TopicRun(service, store, windows, topic, now or datetime.now(UTC)).run(),
                )
    except BurstlineError as error:
        _log.failure("run-failed", error)
        for topic in topics:
            if service.metrics:
                service.metrics.failed(topic)
            yield topic, Exit.FAILED
