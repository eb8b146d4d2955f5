"""The real server, in a thread of the tests' process.

with serving(site.backend, indices=("news",), read_only=True) as url:
    httpx.get(f"{url}/api/indices")
"""

import threading
import time
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import httpx

from burstline.backends.location import Location
from burstline.domain.commands import ServeOptions
from burstline.server.listening import listening


@dataclass(frozen=True)
class _Opened(Location):
    backend: object = None

    def open(self):
        return nullcontext(self.backend)


@contextmanager
def running_server(where, **options):
    """`where` is a backend or a `Location`, and the options are those of `ServeOptions`."""
    location = where if isinstance(where, Location) else _Opened(backend=where)
    with listening(location, ServeOptions(**{"port": 0, **options})) as server:
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@contextmanager
def serving(where, **options):
    """As `running_server`, but gives its address, such as http://127.0.0.1:50123."""
    with running_server(where, **options) as server:
        yield server.url


@contextmanager
def client_of(where, **options):
    """A client of a server that runs for as long as the block."""
    with serving(where, **options) as url, httpx.Client(base_url=url, timeout=60) as client:
        yield client


def refusal(response, status):
    """The message and the hint of an error, which must have this status and be JSON."""
    assert response.status_code == status, response.text[:500]
    assert response.headers["content-type"] == "application/json"
    body = response.json()
    assert list(body) == ["message", "hint"]
    assert all(body.values())
    return f"{body['message']} {body['hint']}"


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.01)
