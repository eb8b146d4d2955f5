"""A data folder as a backend: articles in tantivy, and results in SQLite."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from burstline.backends.listing import IndexName
from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX, Scope, checked_prefix
from burstline.domain.spans import ALL_TIME, Span
from burstline.store.sqlite import SqliteTables
from burstline.store.store import Store
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.writers.base import IndexWriter

if TYPE_CHECKING:
    from burstline.engines.base import Snapshot


@dataclass(frozen=True)
class EmbeddedBackend:
    data_dir: Path
    limits: Limits = field(default_factory=Limits)
    may_upgrade: bool = True  # Whether a search may rewrite an index of an older format.
    is_opensearch = False

    @property
    def address(self) -> str:
        return str(self.data_dir)

    def open(self, scope: Scope, within: Span = ALL_TIME) -> AbstractContextManager["Snapshot"]:
        from burstline.engines.embedded.opening import open_embedded

        snapshot = open_embedded(self.data_dir, scope, self.limits, may_upgrade=self.may_upgrade)
        return nullcontext(snapshot)

    def indices(self) -> list[IndexName]:
        from burstline_indexer.storage.embedded_index import list_indices

        return [IndexName(name) for name in list_indices(self.data_dir)]

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        from burstline_indexer.storage.embedded_index import open_index

        found = {}
        for name in names:
            with suppress(BurstlineError):  # It is damaged, or gone.
                found[name] = open_index(self.data_dir, name)[0].searcher().num_docs
        return found

    def writer(self, index: str) -> IndexWriter:
        from burstline_indexer.writers.embedded import EmbeddedWriter

        return EmbeddedWriter(self.data_dir, index)

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        file = self.data_dir / f"{checked_prefix(prefix)}.results.sqlite3"
        return Store(SqliteTables(file), self.limits)
