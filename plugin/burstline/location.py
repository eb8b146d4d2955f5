"""Where the documents and the saved results are: a cluster, or the embedded engine's folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from burstline_indexer.access import ClusterAccess, build_client

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection


@dataclass(frozen=True)
class Location:
    access: ClusterAccess = field(default_factory=ClusterAccess)
    data_dir: Path | None = None

    @contextmanager
    def open(self) -> Iterator["Connection | Path"]:
        """Give the backend: a connection if a cluster is named, else the data folder."""
        if self.access.names_a_cluster:
            from burstline_indexer.connection import Connection

            with closing(Connection(build_client(self.access))) as connection:
                yield connection
        else:
            from platformdirs import user_data_path

            yield (self.data_dir or user_data_path("burstline")).expanduser()
