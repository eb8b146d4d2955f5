"""The official client as the baselines use it."""

from typing import Any

from elasticsearch import Elasticsearch


class ClientForServer8(Elasticsearch):
    """Client 9 asks for a media type that server 8 rejects. Both accept this one."""

    def perform_request(self, method: str, path: str, **request: Any) -> Any:
        media = "application/vnd.elasticsearch+{}; compatible-with=8"
        body_type = "x-ndjson" if path.endswith("_bulk") else "json"
        headers = {"accept": media.format("json"), "content-type": media.format(body_type)}
        return super().perform_request(method, path, **{**request, "headers": headers})
