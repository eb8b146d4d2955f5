"""One REST connection for Elasticsearch and OpenSearch: requests, retries and errors."""

import copy
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import elastic_transport
import urllib3

from burstline_indexer.core.cancellation import check_cancelled
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import from_json, to_json
from burstline_indexer.core.retry import Backoff, retried

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

CONNECT_TIMEOUT_S = 10.0
REQUEST_TIMEOUT_S = 120.0
CLEAN_UP_TIMEOUT_S = 1.0

_GATEWAY = "gateway"  # Stands for the type of an error that did not come from the cluster itself.
_STARTING = "illegal_index_shard_state_exception"

# From a request's method, URL and body to the headers that sign it.
Signer = Callable[[str, str, bytes | None], Mapping[str, str]]
_Params = Mapping[str, Any] | None  # For the query string.


class UnreachableError(BurstlineError):
    """No answer came."""


class SlowAnswerError(UnreachableError):
    """The request timed out. Sending it again would only add to the cluster's load."""


class TlsFailedError(BurstlineError):
    """The handshake failed, which no retry can mend."""


class NotAClusterError(BurstlineError):
    def __init__(self, address: str) -> None:
        super().__init__(
            f"This is not a search cluster: {address} does not answer like Elasticsearch or "
            "OpenSearch.",
            hint="`url` takes the cluster's own address (often port 9200), not Kibana's.",
        )


class ServerError(BurstlineError):
    """The server refused a request. `kinds` holds every exception type in its answer."""

    def __init__(self, status: int, answer: bytes) -> None:
        causes = _causes(answer)
        self.status = status
        self.kinds = {kind for kind, _ in causes}
        self.reason = causes[0][1] if causes else "no reason given"
        hints = {
            401: "Set or correct BURSTLINE_API_KEY, or `user` and BURSTLINE_PASSWORD.",
            403: "Run `burstline doctor` to see which privileges are missing.",
            429: "The cluster is busy. Check its load and free disk, and try again later.",
        }
        if status in (401, 403) and _GATEWAY in self.kinds:
            hints[status] += " Amazon OpenSearch Service needs `aws_region` and an access policy."
        super().__init__(
            f"The cluster answered {status}: {self.reason}",
            hint=hints.get(status, "Run `burstline doctor`, and look at the cluster's log."),
        )


@contextmanager
def ignoring(*expected: int | str) -> Iterator[None]:
    """Suppress a ServerError that has one of these HTTP statuses or exception types."""
    try:
        yield
    except ServerError as error:
        if error.status not in expected and error.kinds.isdisjoint(expected):
            raise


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

    def __init__(
        self, client: "Elasticsearch", sign: Signer | None = None, backoff: Backoff | None = None
    ) -> None:
        self.backoff = backoff or Backoff()
        self._transport = copy.copy(client.transport)
        self._transport.serializers = _RawBodies()
        # The client keeps its credentials and time-out here, with no public way to read them.
        self._headers = {key.lower(): value for key, value in client._headers.items()}
        own_s = client._request_timeout
        self._timeout_s = own_s if isinstance(own_s, int | float) else REQUEST_TIMEOUT_S
        self._sign = sign
        node = self._transport.node_pool.all()[0]
        self.address = node.base_url
        # The check of a fingerprint takes only a plain number as its time-out.
        self._has_connect_timeout = (
            isinstance(node, elastic_transport.Urllib3HttpNode)
            and not node.config.ssl_assert_fingerprint
        )
        self._is_opensearch: bool | None = None
        self.opensearch_major = 0  # Its version, once an answer has named it.

    @property
    def is_opensearch(self) -> bool:
        """Known from earlier response headers or, if a proxy strips those, from a probe request."""
        if self._is_opensearch is None:
            try:
                # Elasticsearch has no such route, and says so before it checks privileges.
                self.request("GET", "/_search/point_in_time/_all")
                has_route = True
            except ServerError as error:
                if error.status not in (400, 403, 404, 405, 410):
                    raise
                has_route = error.status == 403
            if self._is_opensearch is None:
                self._is_opensearch = has_route
        return self._is_opensearch

    def close(self) -> None:
        self._transport.close()

    def request(
        self, method: str, path: str, body: Any = None, params: _Params = None, *, expect: str = ""
    ) -> Any:
        """Send `body` as JSON, or as NDJSON if it is bytes, and return the decoded answer.

        `expect` is a space-separated list of keys. An answer that lacks one is not a cluster's.
        """
        raw = self.request_bytes(method, path, body, params)
        try:
            answer = from_json(raw)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict) or not answer.keys() >= set(expect.split()):
            raise NotAClusterError(self.address)
        return answer

    def request_bytes(
        self, method: str, path: str, body: Any = None, params: _Params = None
    ) -> bytes:
        """Like `request`, undecoded. A request may be sent twice, so it must be safe to repeat."""
        check_cancelled()
        target = f"{path}?{urlencode(params, quote_via=quote)}" if params else path
        if _is_giving_up():
            return self._send(method, target, body, min(self._timeout_s, CLEAN_UP_TIMEOUT_S))
        return retried(lambda: self._send(method, target, body, self._timeout_s), self._pauses_s)

    def _pauses_s(self, error: BurstlineError) -> tuple[float, ...]:
        if not isinstance(error, ServerError):
            return self.backoff.unavailable_s if type(error) is UnreachableError else ()
        if error.status == 429:
            return self.backoff.busy_s
        # OpenSearch reports too many buckets as a 503, which no retry can mend.
        if error.status in (502, 503, 504) and "too_many_buckets_exception" not in error.kinds:
            return self.backoff.unavailable_s
        # Elasticsearch answers 404 for a shard that is starting, as in an index just made.
        return self.backoff.unavailable_s if _STARTING in error.kinds else ()

    def _send(self, method: str, target: str, body: Any, timeout_s: float) -> bytes:
        headers = {**self._headers, "accept": "application/json"}
        if isinstance(body, bytes):
            headers["content-type"] = "application/x-ndjson"
        elif body is not None:
            headers["content-type"] = "application/json"
            body = to_json(body)
        if self._sign:
            headers |= self._sign(method, self.address + target, body)
        timeout: Any = timeout_s
        if self._has_connect_timeout:
            # Behind a firewall that drops packets, fail long before the read time-out.
            timeout = urllib3.Timeout(connect=min(CONNECT_TIMEOUT_S, timeout_s), read=timeout_s)
        try:
            meta, answer = self._transport.perform_request(
                method,
                target,
                headers=headers,
                body=body,
                max_retries=0,
                retry_on_status=(),
                request_timeout=timeout,
            )
        except elastic_transport.TlsError as error:
            raise TlsFailedError(
                f"TLS with {self.address} failed: {error.message}",
                hint="Check that `ca_certs` or `ca_fingerprint` names the cluster's CA, "
                "and that the URL's scheme and host are right.",
            ) from error
        except elastic_transport.ConnectionTimeout as error:
            raise SlowAnswerError(
                f"No answer from {self.address} in time.",
                hint="Check the host and port in `url`, any firewall, and the cluster's load. "
                f"`timeout` allows each answer {timeout_s:g} s.",
            ) from error
        except elastic_transport.TransportError as error:
            raise UnreachableError(
                f"No answer from {self.address}.",
                hint="Check that the cluster is running, and the scheme, host and port in `url`.",
            ) from error
        if "x-elastic-product" in meta.headers or "x-opensearch-version" in meta.headers:
            self._is_opensearch = "x-elastic-product" not in meta.headers
        if named := re.search(r"/(\d+)\.", meta.headers.get("x-opensearch-version") or ""):
            self.opensearch_major = int(named[1])
        if meta.status >= 300:
            raise ServerError(meta.status, answer or b"")
        if not answer or "json" not in (meta.mimetype or ""):
            raise NotAClusterError(self.address)
        return bytes(answer)


def path_of(name: str, *endpoint: str) -> str:
    """A request path in which a user's index name or id stays one segment."""
    return "/".join(["", quote(name, safe=",*"), *endpoint])


def _is_giving_up() -> bool:
    """Whether a time-out or Ctrl-C is being handled.

    Requests made meanwhile are clean-up, so they get a short time-out and no retries.
    """
    return isinstance(sys.exception(), SlowAnswerError | KeyboardInterrupt | SystemExit)


def _causes(answer: bytes) -> list[tuple[str, str]]:
    """The type and reason of each exception in an error answer, the most specific first."""
    try:
        fields = from_json(answer)
        if message := fields.get("Message") or fields.get("message"):
            # After its first line, AWS repeats the signed headers, which may hold a token.
            return [(_GATEWAY, str(message).partition("\n")[0])]
        error = fields["error"]
    except (ValueError, RecursionError, KeyError, AttributeError):
        return []
    if not isinstance(error, dict):
        return [("", str(error))]
    root_causes, nested = error.get("root_cause", []), []
    while error:
        nested.append(error)
        error = error.get("caused_by")
    causes = [*root_causes, *reversed(nested)]
    return [(each.get("type", ""), " ".join(str(each.get("reason")).split())) for each in causes]
