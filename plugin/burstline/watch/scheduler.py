"""How the service starts, runs its rounds of topics, and stops."""

import signal
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from burstline.model.kernels import LOOPS
from burstline.watch.batch import Batch, Finished
from burstline.watch.config import in_file
from burstline.watch.log import EventLog, in_order
from burstline.watch.run import Service
from burstline.watch.settings import Config, Topic
from burstline.watch.shared_window import SharedWindow, window_key
from burstline.watch.targets import targets_by_topic
from burstline.watch.timetable import Timetable
from burstline.watch.window import Windows
from burstline.watch.workers import Dispatcher
from burstline_indexer.core.errors import BurstlineError, Exit

_MOST_IN_A_VIEW = 500  # So that the view is still fresh for the last of them.
_STEPS_PER_TOPIC = 10_000  # Of the model's loops, for a usual one.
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


def as_lasting(service: Service) -> Service:
    """For many cycles, in which an analysis that still stands is not made again."""
    return replace(service, settled={})


def run_once(service: Service, now: datetime | None = None) -> Exit:
    """Run every topic once, at `now` or by the clock, and give the worst outcome."""
    topics, workers = service.config.topics, Dispatcher(service.config.concurrency, service.slow)
    codes: set[Exit | None] = set()
    LOOPS.expect(_STEPS_PER_TOPIC * len(topics))
    with in_order([topic.name for topic in topics]) as release:

        def finished(topic: Topic, code: Exit | None) -> None:
            codes.add(code)
            release(topic.name)

        _start_round(service, topics, workers, finished, now)
        while not workers.is_idle:
            workers.step(_TICK_S)
    return next((code for code in (Exit.FAILED, Exit.INCOMPLETE) if code in codes), Exit.DONE)


def run_forever(service: Service) -> None:
    """Run each topic at its interval until told to stop."""
    LOOPS.compile_from_now_on()  # Take numba's memory now, and not as a surprise some day later.
    config, service = service.config, as_lasting(service)
    with ExitStack() as serving:
        if config.metrics_port:
            from burstline.watch.metrics import ServiceMetrics

            metrics = ServiceMetrics(config.topics)
            serving.enter_context(metrics.served(config.metrics_host, config.metrics_port))
            _log("metrics", f"Metrics are on port {config.metrics_port} of {config.metrics_host}.")
            service = replace(service, metrics=metrics)
        timetable, workers = Timetable(config.topics), Dispatcher(config.concurrency, service.slow)
        while not (service.stopping() and workers.is_idle):
            # Topics that fall due while others wait are left to gather, so that they share more.
            if not service.stopping() and workers.has_room and (due := timetable.take_due()):
                _start_round(service, due, workers, timetable.finished)
            workers.step(_TICK_S)
    _log("stopped", "Stopped by a signal.")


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


def _start_round(
    service: Service,
    topics: Sequence[Topic],
    workers: Dispatcher,
    finished: Finished,
    now: datetime | None = None,
) -> None:
    opened = ExitStack()
    try:
        # Opened for each round, so that a changed password, key or CA file takes effect.
        backend = opened.enter_context(service.config.location.open())
        store, windows = backend.store(service.config.prefix), Windows(backend)
    except BurstlineError as error:
        opened.close()
        _log.failure("run-failed", error)
        for topic in topics:
            if service.metrics:
                service.metrics.failed(topic)
            finished(topic, Exit.FAILED)
        return
    shared = [SharedWindow(windows, each, now) for each in _batches(topics, service.slow)]
    unclosed = set(shared)

    def closed(window: SharedWindow) -> None:
        unclosed.remove(window)
        if not unclosed:
            opened.close()

    batches = (Batch(service, store, it, workers, finished, partial(closed, it)) for it in shared)
    workers.add(batch.first_job for batch in batches)


def _batches(topics: Sequence[Topic], slow: Container[Hashable]) -> Iterator[Sequence[Topic]]:
    """A slow topic may have to wait for its turn, and would keep a shared view open."""
    groups: dict[Hashable, list[Topic]] = defaultdict(list)
    for topic in topics:
        groups[topic.name if topic.name in slow else window_key(topic)].append(topic)
    for group in groups.values():
        yield from (
            group[at : at + _MOST_IN_A_VIEW] for at in range(0, len(group), _MOST_IN_A_VIEW)
        )
