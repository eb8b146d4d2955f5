"""Elasticsearch or OpenSearch as a backend."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from burstline.backends import cluster_listing
from burstline.backends.listing import IndexName
from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX, Scope, checked_prefix
from burstline.domain.spans import ALL_TIME, Span
from burstline.store.indices import IndexTables
from burstline.store.store import Store
from burstline_indexer.connection import Connection
from burstline_indexer.writers.base import IndexWriter
from burstline_indexer.writers.cluster import ClusterWriter

if TYPE_CHECKING:
    from burstline.engines.base import Snapshot


@dataclass(frozen=True)
class ClusterBackend:
    connection: Connection
    limits: Limits = field(default_factory=Limits)

    @property
    def address(self) -> str:
        return self.connection.address

    @property
    def is_opensearch(self) -> bool:
        return self.connection.is_opensearch

    def open(self, scope: Scope, within: Span = ALL_TIME) -> AbstractContextManager["Snapshot"]:
        from burstline.engines.cluster.snapshot import open_cluster

        return open_cluster(self.connection, scope, within, self.limits)

    def indices(self) -> list[IndexName]:
        return cluster_listing.index_names(self.connection)

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        return cluster_listing.sizes(self.connection, names)

    def writer(self, index: str) -> IndexWriter:
        return ClusterWriter(self.connection, index)

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        return Store(IndexTables(self.connection, checked_prefix(prefix)), self.limits)
