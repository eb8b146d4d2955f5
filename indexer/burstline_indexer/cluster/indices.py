"""Requests that both article indices and result indices need: settings, metadata and bulk."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import msgspec

from burstline_indexer.connection import Connection, ServerError, ignoring, path_of
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import Json, to_json
from burstline_indexer.core.retry import retried
from burstline_indexer.storage.schema import STEMS, language_of

_BULK_ANSWER = "errors,items.*.status,items.*.error"
_TOO_LARGE = {"status": 400, "error": {"reason": "too large for the cluster (413)"}}

BulkAction = Sequence[Json]  # The action's line, then any document.


class BulkRejectedError(ServerError):
    """The cluster was too busy to take any action of a bulk request."""


def put_settings(
    connection: Connection, path: str, settings: Json, body_with: Callable[[Json], Json]
) -> None:
    """PUT `body_with(settings)`, retrying without any setting that a serverless cluster refuses."""
    try:
        connection.request("PUT", path, body_with(settings), expect="acknowledged")
    except ServerError as error:
        if error.status != 400 or "serverless" not in error.reason or not settings:
            raise
        allowed = {name: value for name, value in settings.items() if name not in error.reason}
        allowed = allowed if len(allowed) < len(settings) else {}
        if body_with(allowed):
            put_settings(connection, path, allowed, body_with)


def create_index(connection: Connection, name: str, body: Json) -> None:
    """Create an index from its settings and mappings."""
    path = path_of(name)
    put_settings(connection, path, body["settings"], lambda allowed: body | {"settings": allowed})


def field_meta(capabilities: Json, field: str, kind: str) -> dict[str, list[str]]:
    """From `_field_caps`: for each key of a field's `meta`, its values across the indices."""
    return dict(capabilities.get(field, {}).get(kind, {}).get("meta", {}))


def bulk(
    connection: Connection, index: str, actions: Sequence[BulkAction], **params: str
) -> list[Json]:
    """Each action's outcome, with its `status`. The answer is 200 even when documents fail.

    Actions rejected with 429 or 503 are sent again, for as long as the cluster accepts some.
    """
    path, params = path_of(index, "_bulk"), {"filter_path": _BULK_ANSWER, **params}
    outcomes: dict[int, Json] = {}

    def send(numbers: list[int]) -> None:
        items = _send_bulk(connection, path, [actions[number] for number in numbers], params)
        answered = zip(numbers, items, strict=True)
        accepted = {number: item for number, item in answered if item["status"] not in (429, 503)}
        if not accepted:
            raise BulkRejectedError(items[-1]["status"], to_json(items[-1]))
        outcomes.update(accepted)

    def pauses_s(error: BurstlineError) -> Sequence[float]:
        return connection.backoff.busy_s if isinstance(error, BulkRejectedError) else ()

    while waiting := [number for number in range(len(actions)) if number not in outcomes]:
        retried(partial(send, waiting), pauses_s)
    return [outcomes[number] for number in range(len(actions))]


def raise_for_errors(outcomes: Iterable[Json]) -> None:
    if failed := next((item for item in outcomes if "error" in item), None):
        raise ServerError(failed.get("status", 503), to_json(failed))


def _send_bulk(
    connection: Connection, path: str, actions: Sequence[BulkAction], params: dict[str, str]
) -> list[Json]:
    """Send one request, and split it in half whenever the cluster finds it too large."""
    body = msgspec.json.Encoder().encode_lines(chain.from_iterable(actions))
    with ignoring(413):
        answer = connection.request("POST", path, body, params, expect="items")
        return [outcome for item in answer["items"] for outcome in item.values()]
    if len(actions) == 1:
        return [_TOO_LARGE]
    halves = actions[: len(actions) // 2], actions[len(actions) // 2 :]
    return [item for half in halves for item in _send_bulk(connection, path, half, params)]


def stemming_of(capabilities: Json) -> tuple[str | None, bool]:
    """The language of the `stems` field, if any, and whether all the indices stem alike."""
    meta = field_meta(capabilities, STEMS, "text")
    is_uniform = set(capabilities.get(STEMS, ())) == {"text"} and all(
        len(values) == 1 for values in meta.values()
    )
    return language_of({key: max(values) for key, values in meta.items()}), is_uniform
