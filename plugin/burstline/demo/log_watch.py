"""A watch file for a whole cluster's logs. It names no host, service or error."""

from burstline_indexer.core.json import json_text

_TEMPLATE = """\
[defaults]
index = {index}
interval = "1m"
warm-up = "3d"
[topics]
hosts = {{ filter = "log.level=ERROR", by = "host.name" }}
services = {{ filter = "log.level=ERROR", by = "service.name" }}
silence = {{ by = "service.name", direction = "down" }}
ingest = {{ direction = "down" }}
messages = {{ filter = "log.level!=INFO", discover = true }}
"""


def log_watch_file(index: str) -> str:
    return _TEMPLATE.format(index=json_text(index))
