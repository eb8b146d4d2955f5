"""Saving and reading results, with the same rules over any implementation of `Tables`."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from burstline.domain.limits import Limits
from burstline.domain.results import Result
from burstline.store import documents, reconcile
from burstline.store.records import (
    Outcome,
    Run,
    SavedBurst,
    SavedPoint,
    key_of,
    stream_of,
    whole_ms,
)
from burstline.store.tables import FORMAT_VERSION, Kind, Tables
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json

if TYPE_CHECKING:
    from burstline.store.lease import Lease

MAX_TOPIC_LENGTH = 8000  # A keyword holds 32,766 bytes.
RESULT_KINDS = (Kind.BURSTS, Kind.ACTIVATION, Kind.RUNS)
_PATIENCE_S = 600.0  # How long to wait for a topic's lease.
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_topic(topic: str) -> None:
    if not topic.strip() or len(topic) > MAX_TOPIC_LENGTH or _SURROGATE.search(topic):
        raise UsageError(
            f"The topic's name must be UTF-8 text of 1 to {MAX_TOPIC_LENGTH:,} characters.",
            hint="Name the topic with `topic`.",
        )


class Store:
    """Where a method takes a `topic`, None means all topics. `now` defaults to the clock."""

    def __init__(self, tables: Tables, limits: Limits) -> None:
        self._limits = limits
        self.tables = tables
        self._leases: dict[tuple[int, str], Lease] = {}

    def bursts(self, topic: str | None = None) -> list[SavedBurst]:
        """Best first."""
        self.tables.check()
        bursts = self._bursts_from(self.tables.read(Kind.BURSTS, topic).values())
        return sorted(bursts, key=lambda burst: (-burst.score, burst.topic, burst.start))

    def activation(self, topic: str | None = None) -> list[SavedPoint]:
        """By topic, oldest first."""
        self.tables.check()
        found = self.tables.read(Kind.ACTIVATION, topic).values()
        points = [documents.record_from(document, SavedPoint) for document in found]
        return sorted(points, key=lambda point: (point.topic, point.time))

    def latest_runs(self, topic: str | None = None, *, saved_only: bool = False) -> list[Run]:
        """Each topic's last run, or its last one that wrote results, in the topics' order."""
        self.tables.check()
        found = self.tables.latest_runs(topic, saved_only=saved_only)
        return sorted(map(documents.run_from, found), key=lambda run: run.topic)

    def last_run(self, topic: str) -> Json | None:
        """Its stored document. It is read only once under a lease."""
        with self.lease(topic) as lease:
            if lease.latest_runs is None:
                lease.latest_runs = self.tables.latest_runs(topic, saved_only=False)
            return lease.latest_runs[0] if lease.latest_runs else None

    def save(
        self,
        topic: str,
        result: Result,
        duration_s: float = 0.0,
        *,
        interval_s: float | None = None,
        now: datetime | None = None,
        bursts: Sequence[SavedBurst] | None = None,
    ) -> Result:
        """Replace the topic's results in the span analysed. Returns them with the stored ids.

        An incomplete result never replaces a complete one: only its run is recorded, and a note
        in the result says so. A caller whose bursts each have a query of their own merges them
        itself, and gives as `bursts` all that the topic is to have.
        """
        now = whole_ms(now)
        with self.lease(topic):
            saved = result.complete or not any(
                run["complete"] for run in self.tables.latest_runs(topic, saved_only=True)
            )
            if saved:
                result = self._replace_results(topic, result, now, bursts)
            else:
                result = result.noting("It was not saved, as the topic has a complete result.")
            self._add_run(
                topic,
                finished_at=now,
                duration_s=duration_s,
                outcome=Outcome.OK if result.complete else Outcome.INCOMPLETE,
                saved=saved,
                interval_s=interval_s,
                burst_count=len(result.bursts),
                result=replace(result, bursts=(), strongest=None, activation=()),
            )
        return result

    def record_failure(
        self,
        topic: str,
        error: str,
        duration_s: float = 0.0,
        *,
        interval_s: float | None = None,
        now: datetime | None = None,
    ) -> None:
        """Record a failed run, and leave the topic's results as they are."""
        with self.lease(topic):
            self._add_run(
                topic,
                finished_at=whole_ms(now),
                duration_s=duration_s,
                outcome=Outcome.FAILED,
                saved=False,
                interval_s=interval_s,
                error=error,
            )

    def forget_runs(self, topic: str, until: datetime) -> None:
        """Delete old run records, but never the last one nor the last that wrote results."""
        with self.lease(topic):
            if old := self.tables.read(Kind.RUNS, topic, until=until):
                for saved_only in (False, True):
                    for run in self.tables.latest_runs(topic, saved_only=saved_only):
                        old.pop(run["key"], None)
                self.write(Kind.RUNS, topic, {}, stored=old)

    def count(self, topic: str) -> dict[Kind, int]:
        self.tables.check()
        return {kind: len(self.tables.read(kind, topic)) for kind in Kind}

    def delete(self, topic: str) -> None:
        """Remove all that the topic has. Its runs go last, so it is listed until it is gone."""
        with self.lease(topic) as lease:
            lease.latest_runs = None
            for kind in (Kind.ALERTS, *RESULT_KINDS):
                self.write(kind, topic, {}, stored=self.tables.read(kind, topic))

    @contextmanager
    def lease(
        self,
        topic: str,
        patience_s: float = _PATIENCE_S,
        cancelled: Callable[[], bool] = lambda: False,
        *,
        tidy: bool = True,
    ) -> Iterator["Lease"]:
        """Be the topic's only writer, or raise TopicBusyError. A thread may nest these.

        Unless it is `tidy`, which costs a refresh, a search of a cluster finds the lease's own
        document for a moment after.
        """
        from burstline.store.lease import Lease

        owner = (threading.get_ident(), topic)
        if owner in self._leases:
            yield self._leases[owner]
            return
        check_topic(topic)
        self.tables.prepare(RESULT_KINDS)
        with Lease(self.tables, topic, self._limits).held(
            patience_s, cancelled, tidy=tidy
        ) as lease:
            self._leases[owner] = lease
            try:
                yield lease
            finally:
                del self._leases[owner]

    def write(
        self, kind: Kind, topic: str, wanted: Mapping[str, Json], stored: Mapping[str, Json]
    ) -> None:
        """Turn the `stored` documents into the `wanted` ones, writing only what differs."""
        stamped = {
            key: document | {"key": key, "topic": topic, "format": FORMAT_VERSION}
            for key, document in wanted.items()
        }
        upserts = {key: new for key, new in stamped.items() if new != stored.get(key)}
        deletes = [key for key in stored if key not in wanted]
        if upserts or deletes:
            with self.lease(topic) as lease:
                lease.confirm()
                self.tables.write(kind, upserts, deletes)

    def _replace_results(
        self, topic: str, result: Result, now: datetime, merged: Sequence[SavedBurst] | None
    ) -> Result:
        since = min([result.start, *(point.time for point in result.activation[:1])])
        stored = self.tables.read(Kind.ACTIVATION, topic, since=since)
        old_points = [documents.record_from(item, SavedPoint) for item in stored.values()]
        wanted = {
            key_of(topic, point.time): documents.point_document(point)
            for point in reconcile.merged_points(topic, result, old_points)
        }
        self.write(Kind.ACTIVATION, topic, wanted, stored)

        stored = self.tables.read(Kind.BURSTS, topic)
        if merged is not None:
            wanted = {burst.id: documents.burst_document(burst) for burst in merged}
            self.write(Kind.BURSTS, topic, wanted, stored)
            return result
        old_bursts = self._bursts_from(stored.values())
        result = reconcile.with_stored_ids(topic, result, old_bursts)
        bursts = reconcile.merged_bursts(topic, result, old_bursts, now)
        wanted = {burst.id: documents.burst_document(burst) for burst in bursts}
        self.write(Kind.BURSTS, topic, wanted, stored)
        if any(burst.stream != stream_of(result) for burst in bursts):
            return result.noting(
                "Outside this span the topic keeps bursts that another query, index or filter "
                "found. `burstline delete` clears the topic."
            )
        return result

    def _bursts_from(self, stored: Iterable[Json]) -> list[SavedBurst]:
        """Decode bursts. One stored without `analysed_from` takes the start of the last run."""
        bursts = [documents.record_from(document, SavedBurst) for document in stored]
        if all(burst.analysed_from for burst in bursts):
            return bursts
        topics = {burst.topic for burst in bursts}
        runs = self.latest_runs(topics.pop() if len(topics) == 1 else None, saved_only=True)
        starts = {run.topic: run.result.start for run in runs if run.result}
        return [
            replace(each, analysed_from=each.analysed_from or starts.get(each.topic, each.start))
            for each in bursts
        ]

    def _add_run(self, topic: str, **fields: Any) -> None:
        with self.lease(topic) as lease:
            earlier, lease.latest_runs = self.last_run(topic), None
            run = Run(topic=topic, number=earlier["number"] + 1 if earlier else 1, **fields)
            document = documents.run_document(run)
            self.write(Kind.RUNS, topic, {key_of(topic, run.number): document}, {})
            lease.latest_runs = [document]
