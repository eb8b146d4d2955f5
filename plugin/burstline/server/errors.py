"""What a client is told of an error: a status, a message and a hint.

Only an error in what the client asked for keeps its own words. Any other may hold the cluster's
address, its user or a path, so it is told by its kind, and its words go to the server's log.
"""

import logging
import re
import traceback
from collections.abc import Mapping

from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from burstline.app.saved import MissingTopicError
from burstline.domain import charting, commands, options
from burstline.engines.base import PartialReadError
from burstline.store.lease import TopicBusyError
from burstline_indexer.connection import (
    NotAClusterError,
    ServerError,
    SlowAnswerError,
    TlsFailedError,
    UnreachableError,
)
from burstline_indexer.core.errors import BurstlineError, MissingIndexError, UsageError
from burstline_indexer.core.options import declared, respelt

_log = logging.getLogger(__name__)

_RETRY_AFTER = {"Retry-After": "2"}
_SEE_THE_LOG = "Try again later. The server's log has the details."
_PARAMETERS = {
    each.field: f"`{each.key}`"
    for module in (commands, charting, options)
    for record in vars(module).values()
    if isinstance(record, type) and hasattr(record, "__dataclass_fields__")
    for each in declared(record)
} | {"queries": "`query`"}
_FAILURES: dict[type[BurstlineError], tuple[int, str]] = {  # The more specific first.
    SlowAnswerError: (504, "The cluster did not answer in time."),
    UnreachableError: (502, "The cluster cannot be reached."),
    TlsFailedError: (502, "No secure connection to the cluster could be made."),
    NotAClusterError: (502, "What answered in the cluster's place is no search cluster."),
    PartialReadError: (502, "The hits could not all be read, so no result is given."),
    BurstlineError: (503, "An index or the saved results cannot be used."),
}
# A cluster that refuses a search may name one of its nodes.
_NODE = re.compile(r"[\w.-]+:\d{4,5}\b|\[[\da-f:]+\]:\d+|https?://\S+")
_CLUSTERS_WORDS = "The cluster refused"


class RefusedError(BurstlineError):
    """The server's own rules or limits refuse a request."""

    def __init__(self, status: int, message: str, *, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.status = status


class ClientLeftError(RefusedError):
    """Its status is for the log, as in nginx's. Nobody is there to be sent it."""

    def __init__(self) -> None:
        super().__init__(499, "The client has left.", hint="Ask again.")


def problem(error: BurstlineError) -> tuple[int, dict[str, str]]:
    """The status, and the message and hint with options named as parameters."""
    public = for_clients(error)
    return public.status, {"message": _spelt(str(public)), "hint": _spelt(public.hint)}


def _spelt(text: str) -> str:
    """Such as `text-field`, or with a value filter=source=reuters."""
    text = re.sub(r"`([\w-]+)`=", r"\1=", respelt(text, _PARAMETERS, "{}={}"))
    return text.encode(errors="backslashreplace").decode()


def problem_response(error: BurstlineError, headers: Mapping[str, str] = {}) -> JSONResponse:
    status, body = problem(error)
    return JSONResponse(body, status, {**(_RETRY_AFTER if status in (429, 503) else {}), **headers})


def for_clients(error: BurstlineError) -> RefusedError:
    message, hint = str(error), error.hint
    match error:
        case RefusedError():
            return error
        case MissingIndexError():
            return RefusedError(404, message, hint="/api/indices lists those that there are.")
        case MissingTopicError():
            hint = hint if error.has_others else "There are no saved topics."
            return RefusedError(404, message, hint=hint)
        case UsageError():
            message = _NODE.sub("…", message) if message.startswith(_CLUSTERS_WORDS) else message
            return RefusedError(400, message, hint=hint)
        case TopicBusyError():
            return RefusedError(409, message, hint=hint)
        case ServerError():
            status = 503 if error.status in (429, 503) else 502
            message = f"The cluster answered {error.status}."
        case _:
            status, message = next(it for kind, it in _FAILURES.items() if isinstance(error, kind))
    _log.error("%s %s", error, error.hint)
    return RefusedError(status, message, hint=_SEE_THE_LOG)


def as_known(error: Exception) -> BurstlineError:
    if isinstance(error, BurstlineError):
        return error
    if isinstance(error, ClientDisconnect):
        return ClientLeftError()
    if isinstance(error, OSError):
        return BurstlineError(str(error), hint="Check the permissions and the free space.")
    for line in "".join(traceback.format_exception(error)).splitlines():
        _log.error("%s", line)
    return RefusedError(500, "The server failed.", hint="The server's log has the details.")
