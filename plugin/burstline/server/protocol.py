"""uvicorn's HTTP/1.1, with errors as JSON even where no request reaches the application."""

import asyncio

from starlette.types import Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from burstline.server.errors import RefusedError, problem, problem_response
from burstline_indexer.core.json import to_json

MOST_CONNECTIONS = 512  # Under the usual limit of 1,024 open files.
_FIRST_REQUEST_S = 30


class LimitedHttp(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > MOST_CONNECTIONS:
            self.app = _refuse
        self._silence = self.loop.call_later(_FIRST_REQUEST_S, self._close_if_silent)

    def connection_lost(self, exc: Exception | None) -> None:
        self._silence.cancel()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        hint = "Percent-encode the address, keep it short, and use http:// and not https://."
        body = to_json(problem(RefusedError(400, "The request cannot be read.", hint=hint))[1])
        head = (
            "HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        self.transport.close()

    def _close_if_silent(self) -> None:
        if self.cycle is None:
            self.transport.close()


async def _refuse(scope: Scope, receive: Receive, send: Send) -> None:
    error = RefusedError(503, "The server has too many connections.", hint="Try again in a moment.")
    await problem_response(error, {"Connection": "close"})(scope, receive, send)
