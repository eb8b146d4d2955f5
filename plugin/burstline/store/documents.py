"""Records to stored documents and back, and the fields that those documents have."""

import math
from datetime import UTC, datetime
from functools import lru_cache
from typing import TypeVar

import msgspec

from burstline.domain.json import plain
from burstline.domain.options import ModelOptions
from burstline.store.records import Run, SavedBurst, SavedPoint
from burstline.store.tables import FORMAT_VERSION, Kind
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import declared
from burstline_indexer.core.times import iso_text

_T = TypeVar("_T")

_KEYWORD = {"type": "keyword"}
_TEXT = {"type": "keyword", "ignore_above": 2000}  # Longer values are stored, but not searchable.
_UNSEARCHED = {"type": "keyword", "index": False, "doc_values": False}
_OPAQUE = {"type": "object", "enabled": False}
_DATE = {"type": "date"}
_LONG = {"type": "long"}
_DOUBLE = {"type": "double"}  # A float would turn a p-value of 1e-60 into 0.
_BOOLEAN = {"type": "boolean"}
_POINT_TIMES = ("@timestamp", "end", "analysed_from", "analysed_to")
_utc_text = lru_cache(maxsize=4096)(iso_text)  # Topics have the same buckets, run after run.


def _fields(mapping: Json, names: str) -> Json:
    return dict.fromkeys(names.split(), mapping)


_COMMON = {
    **_fields(_KEYWORD, "key topic"),
    # Unlike the mapping's _meta, a field's meta can be seen with the `read` privilege alone.
    "format": {"type": "integer", "meta": {"burstline_format": str(FORMAT_VERSION)}},
}
FIELDS: dict[Kind, Json] = {
    Kind.BURSTS: {
        **_COMMON,
        **_fields(_KEYWORD, "id parent status stream resolution timezone start_text end_text"),
        **_fields(_TEXT, "query index terms headline missing_words"),
        **_fields(_DATE, "start end peak detected_at ended_at analysed_from analysed_to"),
        **_fields(_LONG, "level hits"),
        **_fields(_DOUBLE, "score p_value expected lift min_relevance"),
        "everything_rose": _BOOLEAN,
        "date_range": {"type": "date_range"},
        "discover_url": _UNSEARCHED,
        "documents": _OPAQUE,
        "kind": _KEYWORD,
        "group": {"properties": _fields(_TEXT, "field value")},
        "causes": {
            "properties": {
                **_fields(_TEXT, "field value"),
                **_fields(_DOUBLE, "share usual_share"),
                "hits": _LONG,
                "together": _OPAQUE,
            }
        },
        "patterns": {"properties": {"template": _TEXT, "hits": _LONG, "new": _BOOLEAN}},
        **_fields(_TEXT, "group_text cause_text"),
    },
    Kind.ACTIVATION: {
        **_COMMON,
        **_fields(_KEYWORD, "stream resolution"),
        **dict.fromkeys(_POINT_TIMES, _DATE),
        **_fields(_DOUBLE, "activation expected burst_expected share bucket_s"),
        **_fields(_LONG, "hits burst_hits documents"),
    },
    Kind.RUNS: {
        **_COMMON,
        **_fields(_KEYWORD, "outcome resolution timezone match syntax"),
        **_fields(_TEXT, "query index error notes time_field text_fields language"),
        "tested_fields": _TEXT,
        **_fields(_DATE, "@timestamp from to"),
        **_fields(_LONG, "number hits burst_count"),
        **_fields(_DOUBLE, "duration_s interval_s bucket_s"),
        **_fields(_BOOLEAN, "saved complete"),
        "filters": _UNSEARCHED,
        "by": _OPAQUE,
        "parameters": {
            "properties": {
                each.field: {bool: _BOOLEAN, int: _LONG, float: _DOUBLE}.get(each.kind, _KEYWORD)
                for each in declared(ModelOptions)
            }
        },
    },
    Kind.ALERTS: {**_COMMON, "@timestamp": _DATE, "ledger": _OPAQUE},
}


def burst_document(burst: SavedBurst) -> Json:
    document: Json = plain(burst, UTC)
    return document | {
        "date_range": {"gte": document["start"], "lte": document["end"]},
        # Text is the only thing that Kibana does not move into the browser's zone.
        "start_text": burst.time_text(burst.start),
        "end_text": burst.time_text(burst.end),
        # For a column of Discover, and for a query such as cause_text:"host.name=web-1".
        "group_text": burst.group and str(burst.group),
        "cause_text": str(burst.causes[0].leading) if burst.causes else None,
    }


def point_document(point: SavedPoint) -> Json:
    document: Json = msgspec.to_builtins(point, builtin_types=(datetime,))
    for name in _POINT_TIMES:
        document[name] = _utc_text(document[name].astimezone(UTC))
    return document


def run_document(run: Run) -> Json:
    document: Json = plain(run, UTC)
    document["@timestamp"] = document.pop("finished_at")
    if result := document.pop("result"):
        for name in ("bursts", "strongest", "activation", "shows_share"):
            del result[name]
        if result["parameters"]["delta"] == "inf":
            result["parameters"]["delta"] = None  # A numeric field cannot hold infinity.
        document |= result
    return document


def run_from(document: Json) -> Run:
    result: Json | None = None
    if parameters := document.get("parameters"):
        delta = parameters.get("delta") or math.inf
        result = document | {"bursts": [], "parameters": parameters | {"delta": delta}}
    return record_from(document | {"finished_at": document["@timestamp"], "result": result}, Run)


def record_from(document: Json, record: type[_T]) -> _T:
    try:
        return msgspec.convert(document, record)
    except msgspec.ValidationError as error:
        raise BurstlineError(
            f"A stored document of the topic {document.get('topic')!r} is damaged: {error}",
            hint="Remove the topic with `burstline delete`, and run it again.",
        ) from error
