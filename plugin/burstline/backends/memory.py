"""One index in memory as a backend. It is filled by one load, and leaves nothing behind."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from burstline.backends.listing import IndexName
from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX, Scope
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import Snapshot
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from burstline.store.store import Store
from burstline_indexer.core.errors import UsageError
from burstline_indexer.writers.base import IndexWriter
from burstline_indexer.writers.memory import MemoryWriter


@dataclass(frozen=True)
class MemoryBackend:
    limits: Limits = field(default_factory=Limits)
    _articles: MemoryWriter = field(default_factory=MemoryWriter)
    address = "memory"
    is_opensearch = False

    def open(self, scope: Scope, within: Span = ALL_TIME) -> AbstractContextManager[Snapshot]:
        index, meta = self._articles.index, self._articles.meta
        return nullcontext(EmbeddedSnapshot(index, meta, scope, self.limits))

    def indices(self) -> list[IndexName]:
        return []  # Its one index has no name.

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        return {}

    def writer(self, index: str) -> IndexWriter:
        return self._articles

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        raise UsageError(
            "An index in memory has nowhere to save results.",
            hint="Load the rows into a data folder or a cluster with `load_rows`.",
        )
