"""What a function may search: a cluster's client, a data folder or a frame."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from burstline.backends.base import Backend
from burstline_indexer.core.addresses import data_folder
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import Option, declared, record_of
from burstline_indexer.core.text import listed
from burstline_indexer.core.times import zone_named
from burstline_indexer.core.values import as_list, plain_value
from burstline_indexer.readers.frames import AnyFrame, column_name, is_frame
from burstline_indexer.readers.options import LoadOptions

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

Source: TypeAlias = "Elasticsearch | str | os.PathLike[str] | AnyFrame"

_ONLY_FOR_FRAMES = ("title_field", "id_field", "no_id", "language", "date_format")
_SETTLED_BY_LOADING = ("time_field", "text_fields")
_NAMING_A_COLUMN = ("time_field", "title_field", "id_field", "field")

FRAME_OPTIONS: list[Option] = [
    each._replace(help=f"For a frame. {each.help}")
    for each in declared(LoadOptions)
    if each.field in _ONLY_FOR_FRAMES
]


class Opened(NamedTuple):
    backend: Backend
    values: dict[str, Any]  # The options that remain for the search.
    notes: tuple[str, ...] = ()


def opened(source: Source, values: dict[str, Any]) -> Opened:
    if is_frame(source):
        return _opened_frame(source, values)
    if misplaced := [f"`{field}`" for field in _ONLY_FOR_FRAMES if field in values]:
        raise UsageError(
            f"Only a frame takes {listed(misplaced)}.",
            hint="Leave that out: an index keeps what its load decided.",
        )
    if isinstance(source, str | os.PathLike):
        from burstline.backends.embedded import EmbeddedBackend

        return Opened(EmbeddedBackend(data_folder(source)), values)
    from burstline.backends.cluster import ClusterBackend
    from burstline_indexer.connection import Connection

    return Opened(ClusterBackend(Connection(source)), values)


def check_source(source: object) -> None:
    if is_frame(source) or isinstance(source, str | os.PathLike):
        return
    from elasticsearch import Elasticsearch

    if not isinstance(source, Elasticsearch):
        raise UsageError(
            f"An object of type {type(source).__name__} cannot be searched.",
            hint="Give a pandas or Polars frame, an Elasticsearch client or a data folder.",
        )


def with_column_names(given: Mapping[str, Any]) -> dict[str, Any]:
    """A frame's labels may be numbers or tuples, and options name columns by text."""
    named = {field: given[field] for field in _NAMING_A_COLUMN if given.get(field) is not None}
    named = {field: column_name(label) for field, label in named.items()}
    if given.get("text_fields") is not None:
        named["text_fields"] = list(map(column_name, as_list(plain_value(given["text_fields"]))))
    if isinstance(filters := given.get("filters"), Mapping):
        named["filters"] = {column_name(label): value for label, value in filters.items()}
    return {**given, **named}


def _opened_frame(frame: AnyFrame, values: dict[str, Any]) -> Opened:
    from burstline.api.frame_index import FRAME_INDEX, index_of

    loading = {key: values[key] for key in _ONLY_FOR_FRAMES + _SETTLED_BY_LOADING if key in values}
    zone = zone_named(values.get("timezone", "UTC"))
    index = index_of(frame, record_of(LoadOptions, loading | {"timezone": zone}))
    rest = {key: value for key, value in values.items() if key not in loading}
    return Opened(index.backend, rest | {"index": FRAME_INDEX}, index.notes)
