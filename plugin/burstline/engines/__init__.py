"""Elasticsearch, OpenSearch and the embedded engine behind one interface."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from burstline.engines.base import Engine
    from burstline_indexer.connection import Connection


def open_engine(backend: "Connection | Path") -> "Engine":
    """The engine for a cluster's connection, or for the embedded engine's folder."""
    if isinstance(backend, Path):
        from burstline.engines.embedded.snapshot import EmbeddedEngine

        return EmbeddedEngine(backend)
    from burstline.engines.cluster.snapshot import ClusterEngine

    return ClusterEngine(backend)
