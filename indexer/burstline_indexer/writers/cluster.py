"""Writes articles to Elasticsearch or OpenSearch."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from burstline_indexer.cluster import indices
from burstline_indexer.connection import Connection, ServerError, ignoring, path_of
from burstline_indexer.core.json import Json, to_json
from burstline_indexer.storage import schema
from burstline_indexer.storage.schema import Article, IndexMeta
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.writers.base import Refusal, foreign_index_error


class ClusterWriter:
    """Needs `create_index`, `read` and `write`, and changes no setting of the index."""

    senders = 2

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._name = name
        self._is_blank = False  # The index exists, with no fields and no documents.
        self._is_made = False  # It exists as an article index.
        self._latest: deque[Article] = deque(maxlen=200)  # Resent by `finish` to force a refresh.

    def inspect(self) -> IndexMeta | None:
        everything, found = {"fields": "*", "include_unmapped": "true"}, None
        with ignoring(404):
            found = self._request("GET", "_field_caps", expect="indices fields", **everything)
        if found is None:
            return None
        fields = {
            name: kinds
            for name, kinds in found["fields"].items()
            if not all(kind.startswith("_") for kind in kinds) and not name.startswith("_")
        }
        # An empty index that was created in advance, say to set its shard count, may be used.
        if not fields and found["indices"] == [self._name]:
            self._is_blank = self._request("GET", "_count", expect="count")["count"] == 0
            if self._is_blank:
                return None
        language, is_uniform = indices.stemming_of(fields)
        if language is None or not is_uniform:
            raise foreign_index_error(self._name)
        self._is_made = True
        columns = (name for name, kinds in fields.items() if "object" not in kinds)
        return IndexMeta(language, tuple(name for name in columns if name not in schema.OWN_FIELDS))

    def begin(self, analyzer: Analyzer) -> None:
        definition = schema.index_definition(analyzer)
        if self._is_blank:
            self._request("PUT", "_mapping", definition["mappings"])
            path = path_of(self._name, "_settings")
            indices.put_settings(self._connection, path, definition["settings"], dict)
        elif not self._is_made:
            try:
                indices.create_index(self._connection, self._name, definition)
            except ServerError as error:
                # Another load may have come first, or this request may have been sent twice.
                rival = "resource_already_exists_exception" in error.kinds and self.inspect()
                if not rival or rival.language != analyzer.language:
                    raise

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        refusals = []
        for article, item in zip(articles, self._bulk(articles, overwrite), strict=True):
            status = item["status"]
            if status < 300 or status == 409:
                self._latest.append(article)
            if status in (400, 409):
                reason = f"the cluster refused it: {item['error'].get('reason', '')}"
                refusals.append(Refusal(article, reason, id_is_taken=status == 409))
            elif status >= 300:
                raise ServerError(status, to_json(item))
        return refusals

    def stored(self, ids: Sequence[str]) -> dict[str, Json]:
        if not ids:
            return {}
        documents = self._request("POST", "_mget", {"ids": ids}, expect="docs")["docs"]
        indices.raise_for_errors(documents)
        return {document["_id"]: document["_source"] for document in documents if document["found"]}

    def with_fingerprints(self, fingerprints: Sequence[str]) -> dict[str, Json]:
        if not fingerprints:
            return {}
        query = {"terms": {schema.FINGERPRINTS: fingerprints}}
        body = {"query": query, "size": len(fingerprints), "_source": False}
        strict = {"allow_partial_search_results": "false"}
        answer = self._request("POST", "_search", body, expect="hits", **strict)
        return self.stored([hit["_id"] for hit in answer["hits"]["hits"]])

    def delete(self, ids: Sequence[str]) -> None:
        actions = [({"delete": {"_id": each}},) for each in ids]
        indices.raise_for_errors(
            indices.bulk(self._connection, self._name, actions, refresh="true")
        )

    def finish(self, columns: Iterable[str]) -> None:
        with ignoring(403):
            self._request("POST", "_refresh")
            return
        # Without that privilege, a bulk request that changes nothing can still refresh shards.
        self._bulk(list(self._latest), overwrite=False, refresh="true")

    def close(self) -> None:
        pass

    def _bulk(self, articles: Sequence[Article], overwrite: bool, **params: str) -> list[Json]:
        action = "index" if overwrite else "create"
        actions = [({action: {"_id": each.id}}, each.source) for each in articles]
        return indices.bulk(self._connection, self._name, actions, **params)

    def _request(
        self, method: str, endpoint: str, body: Any = None, expect: str = "", **params: str
    ) -> Any:
        path = path_of(self._name, endpoint)
        return self._connection.request(method, path, body, params, expect=expect)
