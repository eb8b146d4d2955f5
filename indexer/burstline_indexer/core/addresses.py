"""Paths and web addresses as people type them."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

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


def split_url(url: str, whose: str, hint: str) -> SplitResult:
    """The parts of an http or https address. No error repeats it, as it may hold a password."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        # An @ past the host means that a password's / ? or # has cut the address short. Only
        # the state of a Kibana page may hold one.
        is_cut_short = "@" in parts.path or (
            "@" in parts.query + parts.fragment and "/app/" not in parts.path
        )
        has_host = re.fullmatch(r"[\w.:%-]+", parts.hostname or "") and parts.port != 0
        has_space = re.search(r"\s", parts.path)
        if parts.scheme in ("http", "https") and has_host and not (is_cut_short or has_space):
            return parts
    raise UsageError(f"{whose} URL is not valid.", hint=hint)


def credentials_in(url: str) -> tuple[str, str]:
    """The user and password of a URL; empty where it has none."""
    address = urlsplit(url.strip())
    return unquote(address.username or ""), unquote(address.password or "")
