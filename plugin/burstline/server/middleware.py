"""Around every route: the guards, the headers, errors as JSON and the access log."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from burstline.domain.commands import ServeOptions
from burstline.server import guard
from burstline.server.errors import as_known, problem_response
from burstline.server.signing_in import Doorkeeper
from burstline_indexer.core.text import shortened

_log = logging.getLogger(__name__)

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With none, a form would send `Origin: null`.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guarded:
    def __init__(self, app: ASGIApp, options: ServeOptions, doorkeeper: Doorkeeper | None) -> None:
        self._app = app
        self._options = options
        self._doorkeeper = doorkeeper

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, began, status = Request(scope), time.monotonic(), 0
        path = shortened(scope["raw_path"].decode("latin-1"), 100)

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            await self._handler(request)(scope, receive, send_with_headers)
        except Exception as error:  # noqa: BLE001 - a client gets JSON, whatever went wrong
            response = problem_response(as_known(error))
            if not status:
                await response(scope, receive, send_with_headers)
        # Without the query string, which holds what people search for, and may hold a stray token.
        _log.info("%s %s %d %.3f s", request.method, path, status, time.monotonic() - began)

    def _handler(self, request: Request) -> ASGIApp:
        guard.check_size(request)
        guard.check_host(request, self._options, self._doorkeeper is not None)
        guard.check_origin(request, self._options)
        if self._doorkeeper and not self._doorkeeper.admits(request):
            return self._doorkeeper.refusal(request)
        return self._app
