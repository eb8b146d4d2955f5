"""Writes articles to Elasticsearch or OpenSearch."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from burstline_indexer.connection import (
    BUSY_PAUSES_S,
    Connection,
    ServerError,
    path_of,
    put_settings,
)
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.storage import schema
from burstline_indexer.storage.schema import Article
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.writers.base import Existing, Refusal, foreign_index_error

_BULK_ANSWER = "errors,items.*.status,items.*.error"


class ClusterWriter:
    """Needs `create_index`, `read` and `write`, and changes no setting of the index."""

    senders = 2

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._name = name
        self._is_blank = False
        self._is_made = False
        self._latest: deque[Article] = deque(maxlen=200)

    def inspect(self) -> Existing | None:
        try:
            everything = {"fields": "*", "include_unmapped": "true"}
            found = self._request("GET", "_field_caps", expect="indices fields", **everything)
        except ServerError as error:
            if error.status == 404:
                return None
            raise
        fields = {
            name: kinds
            for name, kinds in found["fields"].items()
            if not all(kind.startswith("_") for kind in kinds) and not name.startswith("_")
        }
        # An index made ahead, say for its number of shards, belongs to nobody yet.
        if not fields and found["indices"] == [self._name]:
            self._is_blank = self._request("GET", "_count", expect="count")["count"] == 0
            if self._is_blank:
                return None
        stems = fields.get(schema.STEMS, {})
        meta = stems["text"].get("meta", {}) if list(stems) == ["text"] else {}
        language = schema.language_of({key: "/".join(values) for key, values in meta.items()})
        if language is None:
            raise foreign_index_error(self._name)
        self._is_made = True
        columns = (name for name, kinds in fields.items() if "object" not in kinds)
        return Existing(language, tuple(name for name in columns if name not in schema.OWN_FIELDS))

    def begin(self, analyzer: Analyzer) -> None:
        definition = schema.index_definition(analyzer)
        settings = definition["settings"]
        if self._is_blank:
            self._request("PUT", "_mapping", definition["mappings"])
            put_settings(self._connection, path_of(self._name, "_settings"), settings, dict)
        elif not self._is_made:
            try:
                put_settings(
                    self._connection,
                    path_of(self._name),
                    settings,
                    lambda allowed: definition | {"settings": allowed},
                )
            except ServerError as error:
                # Another load may have come first, or this request may have been sent twice.
                rival = "resource_already_exists_exception" in error.kinds and self.inspect()
                if not rival or rival.language != analyzer.language:
                    raise

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        refusals: list[Refusal] = []
        pauses_s = iter(BUSY_PAUSES_S)
        while articles:
            busy = []
            for article, item in zip(articles, self._bulk(articles, overwrite), strict=True):
                status = item["status"]
                if status < 300 or status == 409:
                    self._latest.append(article)
                if status in (400, 409):
                    reason = f"the cluster refused it: {item['error'].get('reason', '')}"
                    refusals.append(Refusal(article, reason, id_is_taken=status == 409))
                elif status in (429, 503):
                    busy.append(article)
                    last_error = item["error"]
                elif status >= 300:
                    raise ServerError(status, msgspec.json.encode(item))
            if len(busy) < len(articles):
                pauses_s = iter(BUSY_PAUSES_S)  # A cluster that takes some is only slow.
            if busy:
                if (pause_s := next(pauses_s, None)) is None:
                    raise BurstlineError(
                        f"The cluster keeps turning articles away: {last_error.get('reason')}",
                        hint="Check its load and free disk, then run the same command again.",
                    )
                time.sleep(pause_s)
            articles = busy
        return refusals

    def stored(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        if not ids:
            return {}
        answer = self._connection.request_bytes("POST", path_of(self._name, "_mget"), {"ids": ids})
        documents = msgspec.json.decode(answer)["docs"]  # orjson would round very long integers.
        if failed := next((document for document in documents if "error" in document), None):
            raise ServerError(503, msgspec.json.encode(failed))
        return {document["_id"]: document["_source"] for document in documents if document["found"]}

    def with_fingerprints(self, fingerprints: Sequence[str]) -> dict[str, dict[str, Any]]:
        if not fingerprints:
            return {}
        query = {"terms": {schema.FINGERPRINTS: fingerprints}}
        body = {"query": query, "size": len(fingerprints), "_source": False}
        whole = {"allow_partial_search_results": "false"}
        answer = self._request("POST", "_search", body, expect="hits", **whole)
        return self.stored([hit["_id"] for hit in answer["hits"]["hits"]])

    def delete(self, ids: Sequence[str]) -> None:
        body = msgspec.json.Encoder().encode_lines([{"delete": {"_id": each}} for each in ids])
        for item in self._request("POST", "_bulk", body, expect="items", refresh="true")["items"]:
            if "error" in item["delete"]:
                raise ServerError(item["delete"]["status"], msgspec.json.encode(item["delete"]))

    def finish(self, columns: Iterable[str]) -> None:
        try:
            self._request("POST", "_refresh")
        except ServerError as error:
            if error.status != 403:
                raise
            # A bulk request may refresh the shards that it reaches, and this one changes nothing.
            if self._latest:
                self._bulk(list(self._latest), overwrite=False, refresh="true")

    def close(self) -> None:
        pass

    def _bulk(
        self, articles: Sequence[Article], overwrite: bool, **params: str
    ) -> list[dict[str, Any]]:
        action = "index" if overwrite else "create"
        lines = [line for each in articles for line in ({action: {"_id": each.id}}, each.source)]
        body = msgspec.json.Encoder().encode_lines(lines)
        try:
            answer = self._request(
                "POST", "_bulk", body, expect="items", filter_path=_BULK_ANSWER, **params
            )
        except ServerError as error:
            if error.status != 413:
                raise
            if len(articles) == 1:
                return [{"status": 400, "error": {"reason": "too large for the cluster (413)"}}]
            halves = articles[: len(articles) // 2], articles[len(articles) // 2 :]
            return [item for half in halves for item in self._bulk(half, overwrite, **params)]
        return [item[action] for item in answer["items"]]

    def _request(
        self, method: str, endpoint: str, body: Any = None, expect: str = "", **params: str
    ) -> Any:
        path = path_of(self._name, endpoint)
        return self._connection.request(method, path, body, params, expect=expect)
