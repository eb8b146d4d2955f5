"""Entries of systemd's journal, as `journalctl -o json` writes them."""

from typing import Any

from burstline_indexer.readers import log_fields

TIME = "__REALTIME_TIMESTAMP"  # Of an entry's several times, the only date that each one has.

_LEVELS = {str(number): name for number, name in enumerate(log_fields.SEVERITIES)}
_SERVICE_FIELDS = ("SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "_COMM")


def usual_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """The host, level and service, under the names that other logs give them."""
    fields = {
        log_fields.HOST: entry.get("_HOSTNAME"),
        log_fields.LEVEL: _LEVELS.get(str(entry.get("PRIORITY"))),
        log_fields.SERVICE: next((entry[name] for name in _SERVICE_FIELDS if name in entry), None),
    }
    return {name: value for name, value in fields.items() if value is not None}
