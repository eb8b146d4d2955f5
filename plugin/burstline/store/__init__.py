"""Saved results: in three indices on a cluster, or in SQLite beside the embedded engine."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from burstline.store.store import Store
from burstline_indexer.core.errors import UsageError

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection

__all__ = ["Store", "check_prefix", "open_store"]


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,99}", prefix):
        raise UsageError(
            f"The prefix {prefix!r} cannot start an index's name.",
            hint="Give --prefix up to 100 lower-case letters, digits, dots, '_' and '-'.",
        )


def open_store(backend: "Connection | Path", prefix: str = "burstline") -> Store:
    """Nothing is created until the first write, and there is nothing to close."""
    check_prefix(prefix)
    if isinstance(backend, Path):
        from burstline.store.sqlite import SqliteTables

        return Store(SqliteTables(backend / f"{prefix}.results.sqlite3"))
    from burstline.store.indices import IndexTables

    return Store(IndexTables(backend, prefix))
