"""The runs of topics that share a window: one view of the index, one volume and one check."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from burstline.store.records import Run
from burstline.store.repeats import repeat_runs
from burstline.store.store import Store
from burstline.watch.run import Service, TopicRun, log_run
from burstline.watch.settings import Topic
from burstline.watch.settled import Settled
from burstline.watch.shared_window import SharedWindow, window_key
from burstline.watch.workers import Dispatcher, Job
from burstline_indexer.core.errors import Exit

Finished = Callable[[Topic, Exit | None], object]  # None if a signal kept it from running.
_Kept = dict[str, Settled]  # By topic.

_MOST_IN_A_CHECK = 100


class Batch:
    """A topic whose last analysis still stands only gets its run recorded. The others run whole."""

    def __init__(
        self,
        service: Service,
        store: Store,
        window: SharedWindow,
        workers: Dispatcher,
        finished: Finished,
        closed: Callable[[], object],
    ) -> None:
        self._service, self._store, self._window = service, store, window
        self._workers, self._finished, self._closed = workers, finished, closed
        self._left = {topic.name: topic for topic in window.topics}
        self._unchecked: _Kept = {}
        self._unchanged: _Kept = {}

    @property
    def first_job(self) -> Job[_Kept]:
        return Job(self._open, self._opened, window_key(self._window.topics[0]))

    def _open(self) -> _Kept:
        """Gives the topics whose last analysis may still stand."""
        window, known = self._window, self._service.settled
        if self._service.stopping() or not window.open() or not known:
            return {}
        kept = {name: known.pop(name) for name in self._left if name in known}
        return {name: each for name, each in kept.items() if window.now < each.until}

    def _opened(self, kept: _Kept) -> None:
        self._run([name for name in self._left if name not in kept])
        by_age: dict[int, list[str]] = defaultdict(list)
        for name, each in kept.items():
            by_age[id(each.backdrop)].append(name)
        self._unchecked = dict(kept)
        for names in by_age.values():
            for first in range(0, len(names), _MOST_IN_A_CHECK):
                some = {name: kept[name] for name in names[first : first + _MOST_IN_A_CHECK]}
                checked = partial(self._checked, some)
                # One slow query holds up the whole check, so then each topic goes its own way.
                job = Job(partial(self._check, some), checked, if_slow=partial(checked, set()))
                self._workers.add([job])

    def _check(self, some: _Kept) -> set[str]:
        """Of topics that were analysed together, those for which nothing has changed."""
        backdrop = next(iter(some.values())).backdrop
        if self._service.stopping() or not self._window.backdrop.is_like(backdrop):
            return set()
        digests = self._window.digests([each.query for each in some.values()], backdrop)
        return {name for name, new in zip(some, digests, strict=True) if some[name].digest == new}

    def _checked(self, some: _Kept, unchanged: set[str]) -> None:
        if not (names := [name for name in some if self._unchecked.pop(name, None)]):
            return  # It was given up.
        self._run([name for name in names if name not in unchanged])
        self._unchanged |= {name: some[name] for name in names if name in unchanged}
        if self._unchanged and not self._unchecked:
            self._workers.add([Job(self._record, self._recorded)])

    def _record(self) -> dict[str, Run]:
        last_runs = [each.last_run for each in self._unchanged.values()]
        try:
            return repeat_runs(self._store.tables, last_runs, self._window.now)
        except Exception:  # noqa: BLE001 - each topic's own run will meet it, and tell of it
            return {}

    def _recorded(self, runs: dict[str, Run]) -> None:
        service, now, unchanged = self._service, self._window.now, self._unchanged
        self._run([name for name in unchanged if name not in runs])
        for name, run in runs.items():
            if run.result and service.settled is not None:
                service.settled[name] = replace(unchanged[name], last_run=run)
                log_run(service, self._left[name], run.result, now, kept_bursts=run.burst_count)
            service.slow.discard(name)
            self._done(name, Exit.DONE)

    def _run(self, names: Sequence[str]) -> None:
        def run(name: str) -> Exit | None:
            if self._service.stopping():
                return None
            return TopicRun(self._service, self._store, self._window, self._left[name]).run()

        self._workers.add(Job(partial(run, it), partial(self._done, it), it) for it in names)

    def _done(self, name: str, code: Exit | None) -> None:
        self._finished(self._left.pop(name), code)
        if not self._left:
            self._workers.add([Job(self._window.close, lambda _: self._closed())])
