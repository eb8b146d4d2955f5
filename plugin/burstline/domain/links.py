"""Kibana's address, and links below it."""

import re
from functools import partial
from urllib.parse import urlunsplit

from burstline_indexer.core.addresses import split_url
from burstline_indexer.core.options import option


def absolute_link(kibana_url: str, link: str) -> str:
    """Put Kibana's address (with any base path and `/s/SPACE`) before a relative link."""
    return f"{kibana_base(kibana_url)}/app/{link}"


def kibana_base(kibana_url: object) -> str:
    """Kibana's address without credentials, or the page that the browser happened to show."""
    parts = split_url(str(kibana_url), "Kibana's", "Write it like http://localhost:5601.")
    path = re.sub(r"/app(/.*)?$", "", parts.path).rstrip("/")
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))


kibana_url_option = partial(
    option, help="Kibana's address, with any base path.", metavar="URL", from_env=True
)
