"""Paths as people type them."""

import os
from pathlib import Path

from burstline_indexer.core.errors import UsageError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` replaced by the home folder, which a shell does not do in quotes, nor Python."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on an unknown user


def data_folder(path: str | os.PathLike[str]) -> Path:
    """The embedded engine's folder, as a Python caller names it."""
    if "://" in os.fspath(path):
        raise UsageError(
            "A cluster is given as a client, not a URL.",
            hint="Pass Elasticsearch(url) to detect, and Connection(Elasticsearch(url)) to a load.",
        )
    return expanded(path)
