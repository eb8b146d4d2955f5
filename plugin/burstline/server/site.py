"""What a route may use: the application layer, under the operator's rules."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from msgspec import structs
from starlette.requests import Request

from burstline.app import saved
from burstline.app.detect import detect_and_save
from burstline.app.indices import IndexSummary, indices
from burstline.backends.base import Backend
from burstline.backends.embedded import EmbeddedBackend
from burstline.demo.loading import demo_index, load_demo, with_ids
from burstline.demo.logs import generate_logs
from burstline.demo.news import generate_rows
from burstline.domain.charting import CurveOptions
from burstline.domain.commands import ReportOptions, ServeOptions
from burstline.domain.options import ExplainOptions, ModelOptions, Search
from burstline.domain.results import Result
from burstline.server.backend import ServedBackend
from burstline.server.errors import RefusedError
from burstline.server.index_rules import IndexRules
from burstline.server.parameters import Group, Pairs, read_parameters
from burstline.server.workers import Workers
from burstline.store.naming import default_topic_of
from burstline.store.records import stream_of
from burstline.store.store import check_topic
from burstline.store.tables import Kind
from burstline_indexer.core.cancellation import cancelled_by
from burstline_indexer.core.progress import ProgressCallback

_T = TypeVar("_T")

_FAILED = "Its last run failed. `burstline report` on the server says why."


class Site:
    """Only `read`, `run` and `may_load_demo` are quick. Call the rest in work given to `run`."""

    def __init__(self, backend: Backend, options: ServeOptions) -> None:
        if options.read_only and isinstance(backend, EmbeddedBackend):
            backend = replace(backend, may_upgrade=False)
        self._whole, self._rules = backend, IndexRules(options.indices)
        self._loading = threading.Lock()
        self.options = options
        self.backend: Backend = ServedBackend(backend, self._rules)
        self.workers = Workers(options)

    def read(self, pairs: Pairs, *groups: Group) -> tuple[Any, ...]:
        """A record of each type, from query parameters. An unknown name is refused."""
        return read_parameters(pairs, groups, self.options)

    async def run(
        self, request: Request, work: Callable[[], _T], on_progress: ProgressCallback | None = None
    ) -> _T:
        """Run `work` in a thread. It is cancelled once nobody waits for it, or its time is up."""
        return await self.workers.run(request, work, on_progress)

    def indices(self) -> list[IndexSummary]:
        return indices(self.backend)

    def overview(self, options: ReportOptions, with_activation: bool = False) -> saved.Overview:
        found = saved.report(
            self.backend,
            replace(options, prefix=self.options.prefix),
            with_activation=with_activation,
            hidden=self._hidden_topics(),
        )
        found = replace(found, topics=list(map(_without_failures, found.topics)))
        if not self._rules.is_limited:
            return found
        # A topic's curve may keep a part from when it was saved from another index.
        streams = {burst.stream for burst in found.bursts}
        streams |= {stream_of(it.run.result) for it in found.topics if it.run.result}
        return replace(found, points=[it for it in found.points if it.stream in streams])

    def save(
        self,
        topic: str | None,
        search: Search,
        model: ModelOptions,
        curve: CurveOptions,
        explain: ExplainOptions,
    ) -> tuple[str, Result]:
        """The name that it was saved under, and the result."""
        self.check_writable()
        # Before the run, which would record a refusal as the topic's failure.
        self._rules.check(search.index, self._whole.indices)
        prefix = self.options.prefix
        if topic is not None:
            check_topic(topic)
            if topic in self._hidden_topics():
                message = f"The name {topic!r} is taken by a topic that this server may not change."
                raise RefusedError(403, message, hint="Give `topic` another name.")
        result = detect_and_save(
            self.backend, search, model, prefix, topic, curve=curve, explain=explain
        )
        return topic or default_topic_of(self.backend.store(prefix), result), result

    def delete(self, topic: str) -> dict[Kind, int]:
        self.check_writable()
        return saved.delete(self.backend, self.options.prefix, topic, hidden=self._hidden_topics())

    def may_load_demo(self, logs: bool = False) -> bool:
        return not self.options.read_only and self._rules.allows(demo_index(logs), list)

    def load_demo(self, logs: bool = False) -> str:
        """Gives the index's name."""
        self.check_writable()
        index = demo_index(logs)
        self._rules.check(index, self._whole.indices)
        rows = with_ids(generate_logs().rows) if logs else generate_rows()
        with self._loading, cancelled_by(None):  # Half a demo would have bursts of its own.
            load_demo(self.backend, index, rows)
        return index

    def check_writable(self) -> None:
        if self.options.read_only:
            hint = "To save or delete, use the command line, or a server without --read-only."
            raise RefusedError(403, "This server is read-only.", hint=hint)

    def _hidden_topics(self) -> set[str]:
        listing = cache(self._whole.indices)

        @cache
        def allows(index: str | None) -> bool:
            if index is None:
                return not self._rules.is_limited
            return self._rules.allows(index, listing)

        return saved.topics_outside(self.backend.store(self.options.prefix), allows)


def _without_failures(state: saved.TopicState) -> saved.TopicState:
    """Any process may have stored the error or the notes, with any address or path in them."""
    if state.health is saved.TopicHealth.FAILED:
        return replace(state, run=structs.replace(state.run, error=_FAILED), problem=_FAILED)
    result = state.run.result and structs.replace(state.run.result, notes=())
    return replace(state, run=structs.replace(state.run, result=result))
