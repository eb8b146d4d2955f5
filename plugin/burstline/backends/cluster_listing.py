"""Lists a cluster's indices, aliases and data streams, with no privilege beyond `read`."""

from collections.abc import Sequence

from burstline.backends.listing import IndexKind, IndexName
from burstline.store.tables import Kind
from burstline_indexer.cluster.indices import field_meta
from burstline_indexer.connection import Connection, ignoring, path_of
from burstline_indexer.core.json import Json
from burstline_indexer.core.threads import Pool
from burstline_indexer.storage.schema import FORMAT_KEY, TIME

_RESULT_ENDINGS = tuple(f"-{kind}" for kind in Kind)
_KINDS = {
    "indices": IndexKind.INDEX,
    "data_streams": IndexKind.DATA_STREAM,
    "aliases": IndexKind.ALIAS,  # Last, as an alias is judged by its members.
}
_AT_ONCE = 4


def index_names(connection: Connection) -> list[IndexName]:
    # Only an index says whether it is hidden. An alias or a stream shows it by its absence.
    every, shown = (_resolved(connection, states) for states in ("all", "open,closed"))
    visible = {item["name"] for key in _KINDS for item in shown.get(key, ())}
    results = _result_indices(connection, visible)
    streams = {it["name"]: it["data_stream"] for it in every["indices"] if "data_stream" in it}
    found: dict[str, IndexName] = {}
    for key, kind in _KINDS.items():
        for item in every.get(key, ()):
            name = item["name"]
            members = sorted({streams.get(each, each) for each in item.get("indices", ())})
            is_hidden = name not in visible
            is_internal = (
                is_hidden
                or name.startswith(".")
                or name in results
                or any(found[each].is_internal for each in members if each in found)
            )
            found[name] = IndexName(name, kind, is_hidden, is_internal, tuple(members))
    return sorted(found.values())


def _resolved(connection: Connection, states: str) -> Json:
    params = {"expand_wildcards": states}
    answer: Json = connection.request("GET", "/_resolve/index/*", None, params, expect="indices")
    return answer


def _result_indices(connection: Connection, names: set[str]) -> set[str]:
    """Those of any prefix. They are known by the mark on their field `format`."""
    if not any(name.endswith(_RESULT_ENDINGS) for name in names):
        return set()
    patterns = ",".join(f"*{ending}" for ending in _RESULT_ENDINGS)
    answer = _capabilities(connection, patterns, "format")
    if FORMAT_KEY not in field_meta(answer["fields"], "format", "integer"):
        return set()
    return set(answer["fields"]["format"]["integer"].get("indices", answer["indices"]))


def _capabilities(connection: Connection, index: str, fields: str) -> Json:
    path, params = path_of(index, "_field_caps"), {"fields": fields, "include_unmapped": "true"}
    answer: Json = connection.request("GET", path, None, params, expect="indices fields")
    return answer


def sizes(connection: Connection, names: Sequence[str]) -> dict[str, int]:
    def size(name: str) -> int | None:
        with ignoring(400, 403, 404, 500, 503):  # It is closed, forbidden, gone or without shards.
            # All fields are many, so the usual one is tried first.
            if any(_has_a_date(connection, name, fields) for fields in (TIME, "*")):
                answer = connection.request("GET", path_of(name, "_count"), expect="count")
                return int(answer["count"])
        return None

    with Pool(_AT_ONCE) as pool:
        counts = zip(names, pool.map(size, names), strict=True)
        return {name: count for name, count in counts if count is not None}


def _has_a_date(connection: Connection, index: str, fields: str) -> bool:
    found = _capabilities(connection, index, fields)["fields"].values()
    return any(types.keys() & {"date", "date_nanos"} for types in found)
