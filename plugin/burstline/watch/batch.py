"""The runs of topics that share a window: one view of the index, one volume and one check."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from burstline.store.records import Run
from burstline.store.store import Store
from burstline.watch.run import Service, TopicRun, log_run
from burstline.watch.settings import Topic
from burstline.watch.settled import Settled
from burstline.watch.shared_window import SharedWindow, window_key
from burstline.watch.workers import Job, Dispatcher
from burstline_indexer.core.errors import BurstlineError, Exit

Finished = Callable[[Topic, Exit | None], object]  # None if a signal kept it from running.
_Kept = dict[str, Settled]  # By topic.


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
        self._unchecked = kept
        self._run([name for name in self._left if name not in kept])
        if kept:
            # One slow query holds up the check of all, so then each topic goes its own way.
            give_up = partial(self._checked, {})
            self._workers.add([Job(partial(self._unchanged, kept), self._checked, None, give_up)])

    def _unchanged(self, kept: _Kept) -> _Kept:
        together: dict[int, _Kept] = defaultdict(dict)
        for name, each in kept.items():
            together[id(each.backdrop)][name] = each
        unchanged: _Kept = {}
        for some in together.values():
            backdrop = next(iter(some.values())).backdrop
            if self._window.backdrop.is_like(backdrop):
                digests = self._window.digests([each.query for each in some.values()], backdrop)
                pairs = zip(some.items(), digests, strict=True)
                unchanged |= {name: each for (name, each), digest in pairs if each.digest == digest}
        return unchanged

    def _checked(self, unchanged: _Kept) -> None:
        asked, self._unchecked = self._unchecked, {}
        self._run([name for name in asked if name not in unchanged])
        if asked and unchanged:
            recorded = partial(self._recorded, unchanged)
            self._workers.add([Job(partial(self._record, unchanged), recorded)])

    def _record(self, unchanged: _Kept) -> dict[str, Run]:
        last_runs = [each.last_run for each in unchanged.values()]
        try:
            return self._store.repeat_runs(last_runs, self._window.now)
        except BurstlineError:  # Each topic's own run will meet it, and tell of it.
            return {}

    def _recorded(self, unchanged: _Kept, runs: dict[str, Run]) -> None:
        service, now = self._service, self._window.now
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
