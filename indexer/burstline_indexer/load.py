"""Loads files, or rows from Python, into an index on any engine."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from burstline_indexer.core.addresses import data_folder
from burstline_indexer.core.progress import ProgressCallback, reporting_to
from burstline_indexer.ingest.pipeline import Summary, run_load
from burstline_indexer.ingest.plan import plan_files, plan_frame, plan_rows
from burstline_indexer.readers.frames import AnyFrame, frame_of, is_frame
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.writers.base import IndexWriter

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection

    # A cluster, or the embedded engine's folder.
    Destination = Connection | str | os.PathLike[str]

__all__ = ["LoadOptions", "load_files", "load_rows"]

_DEFAULTS = LoadOptions()


def load_files(
    backend: "Destination",
    index: str,
    files: Sequence[str | os.PathLike[str]],
    options: LoadOptions = _DEFAULTS,
    *,
    progress: ProgressCallback | None = None,
) -> Summary:
    """Load files and folders into an index, as `burstline index` does. "-" is standard input.

    `backend` is the embedded engine's data folder, or a `Connection` to a cluster.
    """
    paths = [files] if isinstance(files, str | os.PathLike) else files
    with reporting_to(progress), plan_files(paths, options) as plan:
        return run_load(_writer_for(backend), index, plan, options)


def load_rows(
    backend: "Destination",
    index: str,
    rows: Iterable[Mapping[str, Any]] | AnyFrame,
    options: LoadOptions = _DEFAULTS,
    *,
    progress: ProgressCallback | None = None,
) -> Summary:
    """Load dicts or a pandas or Polars frame, as if they were the lines of a JSON Lines file."""
    planning = (
        nullcontext(plan_frame(frame_of(rows), options))
        if is_frame(rows)
        else plan_rows(rows, options)
    )
    with reporting_to(progress), planning as plan:
        return run_load(_writer_for(backend), index, plan, options)


def _writer_for(backend: "Destination") -> Callable[[str], IndexWriter]:
    if isinstance(backend, str | os.PathLike):
        from burstline_indexer.writers.embedded import EmbeddedWriter

        return partial(EmbeddedWriter, data_folder(backend))
    from burstline_indexer.writers.cluster import ClusterWriter

    return partial(ClusterWriter, backend)
