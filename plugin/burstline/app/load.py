"""`index`: files into an article index."""

from collections.abc import Sequence

from burstline.backends.base import Backend
from burstline_indexer.ingest.pipeline import Summary, run_load
from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers.options import LoadOptions


def load(backend: Backend, index: str, files: Sequence[str], options: LoadOptions) -> Summary:
    with plan_files(files, options) as plan:
        return run_load(backend.writer, index, plan, options)
