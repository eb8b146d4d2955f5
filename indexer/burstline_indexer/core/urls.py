"""Web addresses as people type them."""

import re
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from burstline_indexer.core.errors import UsageError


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
