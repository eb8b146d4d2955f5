"""One view of an index over one window, for all the topics that look at the same documents."""

from collections.abc import Hashable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime

from burstline.app.detect import detect_in
from burstline.detection.pipeline import Analysis
from burstline.detection.stream import Stream
from burstline.domain.options import Scope
from burstline.domain.spans import Span
from burstline.query.parse import Query
from burstline.watch.settings import Topic
from burstline.watch.settled import Backdrop
from burstline.watch.window import Windows
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import record_of


def window_key(topic: Topic) -> Hashable:
    """Topics can share a window if this is equal. One that discovers opens its own."""
    if topic.discover:
        return Topic, topic.name
    scope, model = record_of(Scope, vars(topic.search)), topic.model
    return scope, topic.window, topic.delay, model.paper, model.direction.falls


class SharedWindow:
    backdrop: Backdrop  # Once it is open.

    def __init__(self, windows: Windows, topics: Sequence[Topic], now: datetime | None) -> None:
        """With no `now`, it ends when it is opened."""
        self.windows, self.topics = windows, topics
        self.now, self._is_live = now or datetime.now(UTC), now is None
        self._view = ExitStack()
        self._stream: Stream | None = None
        self._failure: Exception = RuntimeError("The window is not open.")

    def open(self) -> bool:
        """Whether there is a view. A failure is raised to each topic, which records it."""
        self.now = datetime.now(UTC) if self._is_live else self.now
        if self.topics[0].discover:
            return False
        try:
            with ExitStack() as view:
                stream = view.enter_context(self.windows.stream(self.topics[0], self.now))
                self.backdrop = Backdrop.of(stream, self.now)
                self._view, self._stream = view.pop_all(), stream
        except Exception as error:  # noqa: BLE001 - `analyse` raises it
            self._failure = error
        return self._stream is not None

    def close(self) -> None:
        self._stream = None
        self._view.close()

    def is_older_than(self, run: Json | None) -> bool:
        """Whether another process has run a topic since this view was taken."""
        if not (self._is_live and run):
            return False
        return self.now < datetime.fromisoformat(run["@timestamp"]) <= datetime.now(UTC)

    def analyse(self, topic: Topic) -> Analysis:
        if self._stream is None:
            raise self._failure
        query, by = Query.of(topic.search), topic.search.by
        # The volume and the sample are in the memo. What a topic adds to a stream goes with it.
        own = replace(self._stream, _counts={}, _groups={})
        vars(own)["memo"] = self._stream.memo
        return detect_in(own, query, by, topic.model, topic.explain, suggest=False)

    def digests(self, queries: Sequence[Query], since: Backdrop) -> Sequence[Hashable]:
        """Of the hits from that window's start to this one's end. None if they cannot be had."""
        if (stream := self._stream) and stream.unmasked.layout.complete:
            span = Span(since.start_ms, stream.span.end_ms)
            with suppress(Exception):  # With no digest a topic is analysed, and any fault is told.
                return stream.unmasked.digests(queries, span)
        return [None] * len(queries)
