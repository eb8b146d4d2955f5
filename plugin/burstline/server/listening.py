"""The running server: its socket, its token, and how it starts and stops."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import uvicorn

from burstline.backends.location import Location
from burstline.domain.commands import ServeOptions
from burstline.server.application import application
from burstline.server.guard import host_name, is_loopback
from burstline.server.protocol import LimitedHttp
from burstline.server.site import Site
from burstline_indexer.cluster.access import read_secret
from burstline_indexer.core.errors import BurstlineError, UsageError

_SHORTEST_TOKEN = 16
_PATIENCE_S = 3  # At a stop, for cancelled work to close what it has open.
_MAKE_A_TOKEN = "Set BURSTLINE_TOKEN or give `token_file`. `openssl rand -hex 24` makes one."


class WebServer(uvicorn.Server):
    def __init__(self, site: Site, token: str | None, listener: socket.socket) -> None:
        config = uvicorn.Config(
            application(site, token),
            http=LimitedHttp,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_PATIENCE_S,
        )
        super().__init__(config)
        self.site = site
        self._listener = listener

    @property
    def url(self) -> str:
        host, port = self._listener.getsockname()[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def serve_until_stopped(self) -> None:
        self.run([self._listener])

    def stop(self) -> None:
        self.should_exit = True

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, it does not raise the signal again: a stop is a normal end."""
        self.stop()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.site.workers.cancel_all()  # So that requests in hand are answered, and at once.
        await super().shutdown(sockets)


@contextmanager
def listening(location: Location, options: ServeOptions) -> Iterator[WebServer]:
    """A server whose socket takes connections already."""
    token = _token(options)
    if location.wants_folder and location.data_dir and not location.data_dir.is_dir():
        raise UsageError(
            f"There is no folder {location.data_dir}.",
            hint="Check `data_dir`. To start with no data, make the folder first.",
        )
    with location.open() as backend:
        site = Site(backend, options)
        with _listener(options, has_token=token is not None) as listener:
            try:
                yield WebServer(site, token, listener)
            finally:
                has_ended = site.workers.close(_PATIENCE_S)
        if not has_ended:
            raise BurstlineError(
                "The server stopped with work that had not ended.",
                hint="A cluster drops any search context of that work within five minutes.",
            )


def _token(options: ServeOptions) -> str | None:
    token = read_secret(options.token_file, "token")
    if token and (len(token) < _SHORTEST_TOKEN or not all("!" <= it <= "~" for it in token)):
        raise UsageError(
            f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no space.",
            hint=_MAKE_A_TOKEN,
        )
    for name in options.host_names:
        if not host_name(name):
            hint = "Write it like `host_names=bursts.example.org`, with no scheme or path."
            raise UsageError("`host_names` takes a host's name.", hint=hint)
        if not token:
            raise UsageError("`host_names` needs a token.", hint=_MAKE_A_TOKEN)
    return token


def _listener(options: ServeOptions, has_token: bool) -> socket.socket:
    host, port = options.host.strip("[]"), options.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found)  # IPv4, if the name has both kinds.
        if not has_token and not is_loopback(str(address[0])):
            raise UsageError(
                f"Other machines could reach {host}, so it needs a token.", hint=_MAKE_A_TOKEN
            )
        listener = socket.create_server(address, family=family)
        # asyncio does this only for its own sockets. Without it a small answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            hint = "Stop what is using it, or give another `port`."
            raise UsageError(f"Port {port} of {host} is in use.", hint=hint) from None
        cause = (getattr(error, "strerror", None) or "That is no host's name").split(" (")[0]
        raise UsageError(
            f"The server cannot listen on port {port} of {host!r}: {cause}.",
            hint="Give `host` an address of this machine, and `port` one from 1024 up.",
        ) from None
