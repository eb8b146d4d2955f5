"""One REST connection for Elasticsearch and OpenSearch: requests, retries and errors."""

import copy
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import elastic_transport
import orjson
import urllib3

from burstline_indexer.errors import BurstlineError

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

CONNECT_TIMEOUT_S = 10.0
REQUEST_TIMEOUT_S = 120.0
# A busy cluster gets about a minute; one that does not answer at all fails soon.
BUSY_PAUSES_S = (0.1, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
UNAVAILABLE_PAUSES_S = (0.1, 0.3, 0.8)


class UnreachableError(BurstlineError):
    """No answer came."""


class SlowAnswerError(UnreachableError):
    """Time ran out. Sending the request again would only add to the cluster's load."""


class ServerError(BurstlineError):
    """The server refused a request. `kinds` holds every exception type in its answer."""

    def __init__(self, status: int, answer: bytes) -> None:
        causes = _causes(answer)
        self.status = status
        self.kinds = {kind for kind, _ in causes}
        self.reason = causes[0][1] if causes else "no reason given"
        hints = {
            401: "Set or correct BURSTLINE_API_KEY, or --user and BURSTLINE_PASSWORD.",
            403: "Run `burstline doctor` to see which privileges are missing.",
            429: "The cluster is busy. Try again later.",
        }
        super().__init__(
            f"The cluster answered {status}: {self.reason}",
            hint=hints.get(status, "Run `burstline doctor`, and look at the cluster's log."),
        )


class _RawBodies(elastic_transport.SerializerCollection):
    """Leaves bodies as bytes, so that each caller can use its fastest decoder."""

    def dumps(self, data: Any, mimetype: str | None = None) -> bytes:
        return bytes(data)

    def loads(self, data: bytes, mimetype: str | None = None) -> Any:
        return data


class Connection:
    """Sends plain JSON over the official client's transport, with the client's credentials.

    The client's own request path refuses OpenSearch, and client 9 asks for a media type that
    server 8 rejects. Plain JSON suits them all. Safe to share between threads.
    """

    def __init__(self, client: "Elasticsearch") -> None:
        self._transport = copy.copy(client.transport)
        self._transport.serializers = _RawBodies()
        # The client keeps its credentials here and offers no public way to read them.
        self._headers = {key.lower(): value for key, value in client._headers.items()}
        node = self._transport.node_pool.all()[0]
        self.address = node.base_url
        self._timeout: Any = REQUEST_TIMEOUT_S
        pinned = node.config.ssl_assert_fingerprint  # That check takes only a plain number.
        if isinstance(node, elastic_transport.Urllib3HttpNode) and not pinned:
            # A firewall that drops packets should not cost the patience meant for a long search.
            self._timeout = urllib3.Timeout(connect=CONNECT_TIMEOUT_S, read=REQUEST_TIMEOUT_S)
        self.is_opensearch = False  # Known after the first answer.

    def close(self) -> None:
        self._transport.close()

    def request(
        self, method: str, path: str, body: Any = None, params: Mapping[str, Any] | None = None
    ) -> Any:
        """Send `body` as JSON, or as NDJSON if it is bytes, and return the decoded answer."""
        answer = self.request_bytes(method, path, body, params)
        return orjson.loads(answer) if answer else None

    def request_bytes(
        self, method: str, path: str, body: Any = None, params: Mapping[str, Any] | None = None
    ) -> bytes:
        """Like `request`, undecoded. A request may be sent twice, so it must be safe to repeat."""
        target = f"{path}?{urlencode(params)}" if params else path
        headers = {**self._headers, "accept": "application/json"}
        if isinstance(body, bytes):
            headers["content-type"] = "application/x-ndjson"
        elif body is not None:
            headers["content-type"] = "application/json"
            body = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        attempt = 0
        while True:
            try:
                return self._send(method, target, headers, body)
            except (ServerError, UnreachableError) as error:
                pauses_s = _pauses_before_retries(error)
                if attempt >= len(pauses_s):
                    raise
                time.sleep(pauses_s[attempt])
                attempt += 1

    def _send(self, method: str, target: str, headers: dict[str, str], body: bytes | None) -> bytes:
        try:
            meta, answer = self._transport.perform_request(
                method,
                target,
                headers=headers,
                body=body,
                max_retries=0,
                retry_on_status=(),
                request_timeout=self._timeout,
            )
        except elastic_transport.TlsError as error:
            raise BurstlineError(
                f"TLS with {self.address} failed: {error.message}",
                hint="Give the cluster's CA with --ca-certs or --ca-fingerprint, "
                "and check that the URL's scheme and host are right.",
            ) from error
        except elastic_transport.ConnectionTimeout as error:
            raise SlowAnswerError(
                f"No answer from {self.address} in time.",
                hint="Check the host and port in --url, any firewall, and the cluster's load.",
            ) from error
        except elastic_transport.TransportError as error:
            raise UnreachableError(
                f"No answer from {self.address}.",
                hint="Check that the cluster is running, and the scheme, host and port in --url.",
            ) from error
        if meta.status >= 300:
            raise ServerError(meta.status, answer or b"")
        if answer and "json" not in (meta.mimetype or ""):
            raise BurstlineError(
                f"{self.address} does not answer like Elasticsearch or OpenSearch.",
                hint="--url takes the cluster's own address (often port 9200), not Kibana's.",
            )
        self.is_opensearch = "x-elastic-product" not in meta.headers
        return bytes(answer or b"")


def path_of(name: str, *endpoint: str) -> str:
    """A request path in which a user's index name or id stays one segment."""
    return "/".join(["", quote(name, safe=",*"), *endpoint])


def _pauses_before_retries(error: BurstlineError) -> tuple[float, ...]:
    if isinstance(error, SlowAnswerError):
        return ()
    if not isinstance(error, ServerError):
        return UNAVAILABLE_PAUSES_S
    if error.status == 429:
        return BUSY_PAUSES_S
    # OpenSearch reports too many buckets as a 503, which no retry can mend.
    if error.status in (502, 503, 504) and "too_many_buckets_exception" not in error.kinds:
        return UNAVAILABLE_PAUSES_S
    return ()


def _causes(answer: bytes) -> list[tuple[str, str]]:
    """The type and reason of each exception in an error answer, the most specific first."""
    try:
        error = orjson.loads(answer)["error"]
    except (orjson.JSONDecodeError, KeyError, TypeError):
        return []
    if not isinstance(error, dict):
        return [("", str(error))]
    chain = list(error.get("root_cause", []))
    nested = []
    while error:
        nested.append(error)
        error = error.get("caused_by")
    return [
        (cause.get("type", ""), " ".join(str(cause.get("reason")).split()))
        for cause in chain + nested[::-1]
    ]
