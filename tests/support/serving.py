"""The real server, in a thread of the tests' process.

with serving(site.backend, indices=("news",), read_only=True) as url:
    httpx.get(f"{url}/api/indices")
"""

import threading
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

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
