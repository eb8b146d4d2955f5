"""Puts the demo's articles into an index, but never among somebody's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from burstline.demo.news import DemoRow
from burstline.domain.options import Search
from burstline.engines import open_engine
from burstline.engines.base import ALL_TIME, EVERYTHING
from burstline_indexer.core.errors import UsageError
from burstline_indexer.load import load_rows
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.storage.schema import check_index_name

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection


def load_demo(backend: "Connection | Path", index: str, rows: Sequence[DemoRow]) -> None:
    check_index_name(index)
    if _holds_others(backend, index, {row["id"] for row in rows}):
        raise UsageError(
            f"The index {index!r} holds documents that are not the demo's, so nothing was loaded.",
            hint="Give the demo an index of its own with --index.",
        )
    load_rows(backend, index, rows, LoadOptions(id_field="id"))


def _holds_others(backend: "Connection | Path", index: str, ids: set[str]) -> bool:
    try:
        with open_engine(backend).open(Search(index=index)) as snapshot:
            return any(item.id not in ids for item in snapshot.listing(EVERYTHING, ALL_TIME))
    except UsageError:  # It is missing, or so unlike an article index that the loader refuses it.
        return False
