"""Puts the demo's documents into an index, but never among somebody's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from burstline.backends.base import Backend
from burstline.domain.options import Search
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
from burstline_indexer.ingest.pipeline import run_load
from burstline_indexer.ingest.plan import plan_rows
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.storage.schema import check_index_name


def load_demo(backend: Backend, index: str, rows: Sequence[Mapping[str, Any]]) -> None:
    check_index_name(index)
    if _holds_others(backend, index, {row["id"] for row in rows}):
        raise UsageError(
            f"The index {index!r} holds documents that are not the demo's, so nothing was loaded.",
            hint="Give the demo an index of its own with `index`.",
        )
    load_rows_of_demo(backend, index, rows)


def load_rows_of_demo(backend: Backend, index: str, rows: Sequence[Mapping[str, Any]]) -> None:
    options = LoadOptions(id_field="id")
    with plan_rows(rows, options) as plan:
        run_load(backend.writer, index, plan, options)


def _holds_others(backend: Backend, index: str, ids: set[str]) -> bool:
    try:
        with backend.open(Search(index=index)) as snapshot:
            return any(item.id not in ids for item in snapshot.listing(EVERYTHING, ALL_TIME))
    except UsageError:  # It is missing, or so unlike an article index that the loader refuses it.
        return False


def demo_index(logs: bool) -> str:
    return "burstline-demo" + "-logs" * logs


def with_ids(lines: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """So that loading the logs again doubles nothing."""
    return [{**line, "id": f"line-{number}"} for number, line in enumerate(lines)]
