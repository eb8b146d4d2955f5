"""Where the documents and the saved results are: a cluster, or the embedded engine's folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.core.paths import expanded

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection

# Settings that exclude each other. Giving one of them sets aside a fallback's choice of any.
_ALTERNATIVES = (
    ("url", "cloud_id"),
    ("user", "api_key_file", "aws_region"),
    ("ca_certs", "ca_fingerprint"),
)


@dataclass(frozen=True)
class Location:
    access: ClusterAccess = field(default_factory=ClusterAccess)
    data_dir: Path | None = None
    wants_folder: bool = False  # The folder was typed, so no fallback's cluster may replace it.

    def over(self, fallback: "Location") -> "Location":
        """These settings, with the fallback's where they are silent."""
        given = {name: value for name, value in vars(self.access).items() if value}
        displaced = [group for group in _ALTERNATIVES if given.keys() & set(group)]
        displaced += [("url", "cloud_id")] * self.wants_folder
        settings = {name: None for group in displaced for name in group} | given
        access = replace(fallback.access, **settings)
        return Location(access, self.data_dir or fallback.data_dir, self.wants_folder)

    @contextmanager
    def open(self) -> Iterator["Connection | Path"]:
        """Give the backend: a connection if a cluster is named, else the data folder."""
        if self.access.names_a_cluster:
            from burstline_indexer.cluster.aws import AwsSigner
            from burstline_indexer.connection import Connection

            sign = AwsSigner(self.access.aws_region) if self.access.aws_region else None
            with closing(Connection(build_client(self.access), sign)) as connection:
                yield connection
        else:
            from platformdirs import user_data_path

            yield expanded(self.data_dir or user_data_path("burstline"))
