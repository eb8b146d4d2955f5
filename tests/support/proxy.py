"""A loopback proxy that injects faults between burstline and a real test server.

    with Proxy(site.url) as proxy:
        proxy.on("/_search", refuse(429), times=2)
        burstline_cli("detect", "flood", "--index", name, "--url", proxy.url)

A fault is a function of the request and of `forward`, which asks the real server. It returns the
answer to give, or None to drop the connection.
"""

import http.client
import json
import math
import re
import socket
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_PER_HOP = {"connection", "content-length", "transfer-encoding", "host", "accept-encoding"}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: bytes

    def __str__(self):
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    body: bytes


@dataclass
class Rule:
    pattern: str
    fault: object
    times: float
    skip: int
    body: bytes
    fired: int = 0


class Proxy:
    """`requests` lists all that came in. With no `upstream`, rules must answer everything."""

    def __init__(self, upstream=None):
        self.upstream = upstream
        self.requests = []
        self.rules = []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def on(self, pattern, fault, *, times=math.inf, skip=0, body=b""):
        """Apply `fault` to requests whose "METHOD /path" matches and whose body holds `body`."""
        self.rules.append(Rule(pattern, fault, times, skip, body))
        return self.rules[-1]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            fault = self._fault_for(request)
        return fault(request, self._forward) if fault else self._forward(request)

    def _fault_for(self, request):
        for rule in self.rules:
            matches = re.search(rule.pattern, str(request)) and rule.body in request.body
            if matches and rule.skip:
                rule.skip -= 1
            elif matches and rule.fired < rule.times:
                rule.fired += 1
                return rule.fault
        return None

    def _forward(self, request):
        try:
            with closing(http.client.HTTPConnection(urlsplit(self.upstream).netloc)) as server:
                server.request(request.method, request.path, request.body or None, request.headers)
                response = server.getresponse()
                return Answer(response.status, _end_to_end(response.headers), response.read())
        except (OSError, http.client.HTTPException):
            return None


def reply(status, value):
    """Answer with this JSON, without asking the server."""
    headers = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
    return lambda request, forward: Answer(status, headers, json.dumps(value).encode())


def refuse(status, kind="injected_exception"):
    return reply(status, {"error": {"type": kind, "reason": "injected"}, "status": status})


def edit(change):
    """Let `change` alter the server's JSON answer in place."""

    def fault(request, forward):
        answer = forward(request)
        value = json.loads(answer.body)
        change(value)
        return replace(answer, body=json.dumps(value).encode())

    return fault


def drop(request, forward):
    """The request never arrives."""


def lose_answer(request, forward):
    """The server acts on the request, and the client never hears of it."""
    forward(request)


def expire_point_in_time(request, forward):
    """Really close the point in time that a search names. Use with `body=b'"pit"'`."""
    name = json.loads(request.body)["pit"]["id"]
    for path, body in (("/_pit", {"id": name}), ("/_search/point_in_time", {"pit_id": [name]})):
        answer = forward(Request("DELETE", path, request.headers, json.dumps(body).encode()))
        if answer.status == 200:
            break
    return forward(request)


@edit
def lose_shard(answer):
    """As OpenSearch reports it: fewer shards succeeded, though none failed."""
    if "_shards" in answer:
        answer["_shards"]["total"] += 1
        hits = answer.get("hits", {}).get("hits", [])
        del hits[len(hits) // 2 :]


@edit
def time_out(answer):
    answer["timed_out"] = True


def _end_to_end(headers):
    return {name.lower(): value for name, value in headers.items() if name.lower() not in _PER_HOP}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def relay(self):
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        request = Request(self.command, self.path, _end_to_end(self.headers), body)
        answer = self.server.proxy.answer(request) if len(body) == length else None
        if answer is None:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        self.send_response_only(answer.status)
        for name, value in {**answer.headers, "content-length": len(answer.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        pass
