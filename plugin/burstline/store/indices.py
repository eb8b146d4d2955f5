"""Results on Elasticsearch or OpenSearch: one index per kind, each from a template."""

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from burstline.store.documents import FIELDS
from burstline.store.tables import FORMAT_VERSION, Kind, NewerFormatError, Version
from burstline_indexer.cluster.indices import bulk, field_meta, put_settings, raise_for_errors
from burstline_indexer.connection import Connection, ServerError
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.json import Json

_PAGE = 5000
_BATCH = 2000
_TRUST_S = 5.0  # A round of many topics need not check the mappings for each one.
_TEMPLATE_PRIORITY = 731  # Above the built-in templates, and unlikely to tie with a user's own.


def index_definition(kind: Kind) -> dict[str, Any]:
    return {
        "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
        "mappings": {
            "_meta": {"burstline_format": FORMAT_VERSION},
            "dynamic": False,
            "properties": FIELDS[kind],
        },
    }


class IndexTables:
    """Needs only `read`, `write` and `create_index`, and holds no search context open."""

    def __init__(self, connection: Connection, prefix: str) -> None:
        self._connection = connection
        self._prefix = prefix
        self._trusted_until: dict[Kind, float] = {}

    def name(self, kind: Kind) -> str:
        return f"{self._prefix}-{kind}"

    def check(self) -> None:
        for kind in (Kind.BURSTS, Kind.ACTIVATION, Kind.RUNS):
            self._exists(kind)

    def prepare(self, kinds: Sequence[Kind]) -> None:
        for kind in [kind for kind in kinds if not self._exists(kind)]:
            self._create(kind)

    def read(
        self,
        kind: Kind,
        topic: str | None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> dict[str, Json]:
        filters = [_of(topic)]
        bounds = {"gte": since, "lte": until}
        if limits := {name: at.isoformat() for name, at in bounds.items() if at}:
            filters.append({"range": {kind.time_field: limits}})
        body = {"query": {"bool": {"filter": filters}}, "sort": ["key"], "size": _PAGE}
        found: dict[str, Json] = {}
        while True:
            hits = self._search(kind, body)["hits"]["hits"]
            found |= {hit["_id"]: hit["_source"] for hit in hits}
            if len(hits) < _PAGE:
                return found
            body["search_after"] = hits[-1]["sort"]

    def latest_runs(self, topic: str | None, *, saved_only: bool) -> list[Json]:
        filters = [_of(topic), *([{"term": {"saved": True}}] if saved_only else [])]
        query = {"bool": {"filter": filters}}
        last = {"size": 1, "sort": [{"number": "desc"}]}
        if topic is not None:
            return _sources(self._search(Kind.RUNS, {"query": query, **last}))
        topics: dict[str, Any] = {
            "size": 1000,
            "sources": [{"topic": {"terms": {"field": "topic"}}}],
        }
        aggregations = {"topics": {"composite": topics, "aggs": {"last": {"top_hits": last}}}}
        runs: list[Json] = []
        while True:
            answer = self._search(Kind.RUNS, {"query": query, "size": 0, "aggs": aggregations})
            page = answer.get("aggregations", {}).get("topics", {})
            runs += [run for bucket in page.get("buckets", []) for run in _sources(bucket["last"])]
            if "after_key" not in page:
                return runs
            topics["after"] = page["after_key"]

    def write(self, kind: Kind, upserts: Mapping[str, Json], deletes: Sequence[str]) -> None:
        writes = [[{"index": {"_id": key}}, document] for key, document in upserts.items()]
        for actions in (writes, [[{"delete": {"_id": key}}] for key in deletes]):
            for first in range(0, len(actions), _BATCH):
                batch = actions[first : first + _BATCH]
                raise_for_errors(bulk(self._connection, self.name(kind), batch, refresh="true"))

    def get(self, kind: Kind, key: str) -> tuple[Json, Version] | None:
        try:
            answer = self._connection.request(
                "GET", f"/{self.name(kind)}/_doc/{key}", expect="_source"
            )
        except ServerError as error:
            if error.status == 404:
                return None
            raise
        version = {"if_seq_no": answer["_seq_no"], "if_primary_term": answer["_primary_term"]}
        return answer["_source"], version

    def swap(self, kind: Kind, key: str, expected: Version | None, document: Json | None) -> bool:
        path = f"/{self.name(kind)}/_doc/{key}"
        try:
            if document is None:
                self._connection.request(
                    "DELETE", path, None, {**(expected or {}), "refresh": "true"}
                )
            else:
                self._connection.request("PUT", path, document, expected or {"op_type": "create"})
        except ServerError as error:
            if error.status in (404, 409):
                return False
            raise
        return True

    def _exists(self, kind: Kind) -> bool:
        if time.monotonic() < self._trusted_until.get(kind, 0):
            return True
        name = self.name(kind)
        try:
            answer = self._connection.request(
                "GET", f"/{name}/_field_caps?fields=format", expect="indices fields"
            )
        except ServerError as error:
            if "index_not_found_exception" in error.kinds:
                return False
            raise
        if answer.get("failed_indices") or not answer["indices"]:
            raise _unreadable(name)
        meta = field_meta(answer["fields"], "format", "integer")
        if "burstline_format" not in meta:
            raise UsageError(
                f"The index {name!r} exists, and does not hold burstline's results.",
                hint="Give another `prefix`.",
            )
        version = max(map(int, meta["burstline_format"]))
        if version > FORMAT_VERSION:
            raise NewerFormatError(f"The index {name!r}", version)
        self._trusted_until[kind] = time.monotonic() + _TRUST_S
        return True

    def _create(self, kind: Kind) -> None:
        name, definition = self.name(kind), index_definition(kind)

        def index_with(settings: Mapping[str, Any]) -> dict[str, Any]:
            return definition | {"settings": settings}

        def template_with(settings: Mapping[str, Any]) -> dict[str, Any]:
            # An exact name: a pattern such as burstline-* would catch a user's burstline-news.
            matching = {"index_patterns": [name], "priority": _TEMPLATE_PRIORITY}
            return matching | {"template": index_with(settings)}

        settings = definition["settings"]
        try:
            put_settings(self._connection, f"/_index_template/{name}", settings, template_with)
        except ServerError as error:
            # The template serves a restore or a rebuild. The index gets its mapping either way.
            if error.status != 403:
                raise
        try:
            put_settings(self._connection, f"/{name}", settings, index_with)
        except ServerError as error:
            if "resource_already_exists_exception" not in error.kinds:
                raise

    def _search(self, kind: Kind, body: dict[str, Any]) -> Any:
        try:
            answer = self._connection.request(
                "POST",
                f"/{self.name(kind)}/_search?allow_partial_search_results=false",
                {**body, "track_total_hits": False},
                expect="hits _shards",
            )
        except ServerError as error:
            if "index_not_found_exception" in error.kinds:
                return {"hits": {"hits": []}}
            raise
        if answer["timed_out"] or answer["_shards"]["successful"] < answer["_shards"]["total"]:
            raise _unreadable(self.name(kind))
        return answer


def _of(topic: str | None) -> dict[str, Any]:
    # A lease has no topic, and so is never read as a run.
    return {"exists": {"field": "topic"}} if topic is None else {"term": {"topic": topic}}


def _sources(answer: Any) -> list[Json]:
    return [hit["_source"] for hit in answer["hits"]["hits"]]


def _unreadable(name: str) -> BurstlineError:
    return BurstlineError(
        f"Not every shard of {name!r} answered.", hint="Check the cluster's health, and try again."
    )
