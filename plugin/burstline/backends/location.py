"""Where the documents and the saved results are: a cluster, or the embedded engine's folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from burstline.domain.limits import Limits
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.options import option

if TYPE_CHECKING:
    from burstline.backends.base import Backend

# Settings that exclude each other. Giving one of them sets aside a fallback's choice of any.
_ALTERNATIVES = (
    ("url", "cloud_id"),
    ("user", "api_key_file", "aws_region"),
    ("ca_certs", "ca_fingerprint"),
)


@dataclass(frozen=True)
class Location:
    access: ClusterAccess = field(default_factory=ClusterAccess)
    data_dir: Path | None = option(
        None,
        "The embedded engine's folder. Default: your data folder, such as "
        "~/.local/share/burstline.",
        from_env=True,
    )
    wants_folder: bool = False  # The folder was typed, so no fallback's cluster may replace it.
    limits: Limits = field(default_factory=Limits)

    def over(self, fallback: "Location") -> "Location":
        """These settings, with the fallback's where they are silent."""
        given = {name: value for name, value in vars(self.access).items() if value}
        displaced = [group for group in _ALTERNATIVES if given.keys() & set(group)]
        displaced += [("url", "cloud_id")] * self.wants_folder
        settings = {name: None for group in displaced for name in group} | given
        access = replace(fallback.access, **settings)
        return replace(self, access=access, data_dir=self.data_dir or fallback.data_dir)

    @contextmanager
    def open(self) -> Iterator["Backend"]:
        """The cluster if one is named, else the data folder. Only that engine is imported."""
        if self.access.names_a_cluster:
            from burstline.backends.cluster import ClusterBackend
            from burstline_indexer.cluster.aws import AwsSigner
            from burstline_indexer.connection import Connection

            sign = AwsSigner(self.access.aws_region) if self.access.aws_region else None
            connection = Connection(build_client(self.access), sign, self.limits.backoff)
            with closing(connection):
                yield ClusterBackend(connection, self.limits)
        else:
            from platformdirs import user_data_path

            from burstline.backends.embedded import EmbeddedBackend

            folder = expanded(self.data_dir or user_data_path("burstline"))
            yield EmbeddedBackend(folder, self.limits)
