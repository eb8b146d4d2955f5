"""Results on Elasticsearch or OpenSearch: one index per kind, each from a template."""

import time
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

from burstline.store.documents import FIELDS
from burstline.store.tables import FORMAT_VERSION, Kind, NewerFormatError, TimeBound, Version
from burstline_indexer.cluster import indices
from burstline_indexer.connection import Connection, ignoring
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.core.retry import retried

_PAGE = 5000
_BATCH = 2000
_TRUST_S = 5.0  # How long a mapping check is cached, so that many topics can share one.
_TEMPLATE_PRIORITY = 731  # Above the built-in templates, and unlikely to tie with a user's own.


class _ShardsMissingError(BurstlineError):
    def __init__(self, name: str) -> None:
        hint = "Check the cluster's health, and try again."
        super().__init__(f"Not every shard of {name!r} answered.", hint=hint)


def index_definition(kind: Kind) -> Json:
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
        self._preparing = Lock()
        self._trusted_until: dict[Kind, float] = {}
        self._lacks_new_fields: bool | None = (
            None  # Whether the bursts' index has an older mapping.
        )

    def name(self, kind: Kind) -> str:
        return f"{self._prefix}-{kind}"

    def check(self) -> None:
        for kind in (Kind.BURSTS, Kind.ACTIVATION, Kind.RUNS):
            self._exists(kind)

    def prepare(self, kinds: Sequence[Kind]) -> None:
        with self._preparing:
            for kind in [kind for kind in kinds if not self._exists(kind)]:
                self._create(kind)
        if Kind.BURSTS in kinds and self._lacks_new_fields:
            self._lacks_new_fields = False
            # Without the privilege they are still stored, and only cannot be searched.
            with ignoring(403):
                fields = {"properties": FIELDS[Kind.BURSTS]}
                self._connection.request("PUT", f"/{self.name(Kind.BURSTS)}/_mapping", fields)

    def read(
        self, kind: Kind, topic: str | None, since: TimeBound = None, until: TimeBound = None
    ) -> dict[str, Json]:
        filters = [_of_topic(topic)]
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
        filters = [_of_topic(topic), *([{"term": {"saved": True}}] if saved_only else [])]
        query = {"bool": {"filter": filters}}
        last = {"size": 1, "sort": [{"number": "desc"}]}
        if topic is not None:
            return _sources(self._search(Kind.RUNS, {"query": query, **last}))
        topics: Json = {"size": 1000, "sources": [{"topic": {"terms": {"field": "topic"}}}]}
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
                outcomes = indices.bulk(self._connection, self.name(kind), batch, refresh="true")
                indices.raise_for_errors(outcomes)

    def get(self, kind: Kind, key: str) -> tuple[Json, Version] | None:
        with ignoring(404):
            found = self._connection.request(
                "GET", f"/{self.name(kind)}/_doc/{key}", expect="_source"
            )
            return found["_source"], _version(found)
        return None

    def get_many(self, kind: Kind, keys: Sequence[str]) -> dict[str, Json]:
        path = f"/{self.name(kind)}/_mget?filter_path=docs._id,docs._source,docs.error"
        found = self._connection.request("POST", path, {"ids": keys}, expect="docs")["docs"]
        indices.raise_for_errors(found)
        return {each["_id"]: each["_source"] for each in found if "_source" in each}

    def create(self, kind: Kind, documents: Mapping[str, Json]) -> set[str]:
        actions = [[{"create": {"_id": key}}, document] for key, document in documents.items()]
        outcomes = indices.bulk(self._connection, self.name(kind), actions, refresh="true")
        return {key for key, each in zip(documents, outcomes, strict=True) if "error" not in each}

    def swap(
        self,
        kind: Kind,
        key: str,
        expected: Version | None,
        document: Json | None,
        *,
        at_once: bool = False,
    ) -> Version | None:
        method, path = "DELETE" if document is None else "PUT", f"/{self.name(kind)}/_doc/{key}"
        with ignoring(404, 409):
            params = (expected or {"op_type": "create"}) | ({"refresh": "true"} if at_once else {})
            return _version(
                self._connection.request(method, path, document, params, expect="_seq_no")
            )
        return None

    def _exists(self, kind: Kind) -> bool:
        def pauses_s(error: BurstlineError) -> tuple[float, ...]:
            # Another run may just have made the index, whose shard has yet to start.
            return self._connection.backoff.unavailable_s * isinstance(error, _ShardsMissingError)

        is_trusted = time.monotonic() < self._trusted_until.get(kind, 0)
        return is_trusted or retried(lambda: self._is_found(kind), pauses_s)

    def _is_found(self, kind: Kind) -> bool:
        name, answer = self.name(kind), None
        with ignoring("index_not_found_exception"):
            path = f"/{name}/_field_caps?fields=format,kind"
            answer = self._connection.request("GET", path, expect="indices fields")
        if answer is None:
            return False
        if answer.get("failed_indices") or not answer["indices"]:
            raise _ShardsMissingError(name)
        meta = indices.field_meta(answer["fields"], "format", "integer")
        if "burstline_format" not in meta:
            raise UsageError(
                f"The index {name!r} exists, and does not hold burstline's results.",
                hint="Give another `prefix`.",
            )
        version = max(map(int, meta["burstline_format"]))
        if version > FORMAT_VERSION:
            raise NewerFormatError(f"The index {name!r}", version)
        if kind is Kind.BURSTS and self._lacks_new_fields is None:
            self._lacks_new_fields = "kind" not in answer["fields"]
        self._trusted_until[kind] = time.monotonic() + _TRUST_S
        return True

    def _create(self, kind: Kind) -> None:
        name, definition = self.name(kind), index_definition(kind)

        def template_with(settings: Json) -> Json:
            # An exact name: a pattern such as burstline-* would catch a user's burstline-news.
            matching = {"index_patterns": [name], "priority": _TEMPLATE_PRIORITY}
            return matching | {"template": definition | {"settings": settings}}

        # The template only serves a restore or a rebuild. The index gets its mapping either way.
        with ignoring(403):
            path = f"/_index_template/{name}"
            indices.put_settings(self._connection, path, definition["settings"], template_with)
        with ignoring("resource_already_exists_exception"):
            indices.create_index(self._connection, name, definition)

    def _search(self, kind: Kind, body: Json) -> Any:
        path = f"/{self.name(kind)}/_search?allow_partial_search_results=false"
        body = body | {"track_total_hits": False}
        with ignoring("index_not_found_exception"):
            answer = self._connection.request("POST", path, body, expect="hits _shards")
            if answer["timed_out"] or answer["_shards"]["successful"] < answer["_shards"]["total"]:
                raise _ShardsMissingError(self.name(kind))
            return answer
        return {"hits": {"hits": []}}


def _version(answer: Json) -> Version:
    return {"if_seq_no": answer["_seq_no"], "if_primary_term": answer["_primary_term"]}


def _of_topic(topic: str | None) -> Json:
    # A lease has no topic, and so is never read as a run.
    return {"exists": {"field": "topic"}} if topic is None else {"term": {"topic": topic}}


def _sources(answer: Any) -> list[Json]:
    return [hit["_source"] for hit in answer["hits"]["hits"]]
