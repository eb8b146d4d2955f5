"""Entries of systemd's journal, as `journalctl -o json` writes them."""

from typing import Any

TIME = "__REALTIME_TIMESTAMP"  # Of an entry's several times, the only date that each one has.

SEVERITIES = ("EMERGENCY", "ALERT", "CRITICAL", "ERROR", "WARNING", "NOTICE", "INFO", "DEBUG")
_LEVELS = {str(number): name for number, name in enumerate(SEVERITIES)}
_SERVICE_FIELDS = ("SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "_COMM")


def usual_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """The host, level and service, under the names that other logs give them."""
    fields = {
        "host": entry.get("_HOSTNAME"),
        "level": _LEVELS.get(str(entry.get("PRIORITY"))),
        "service": next((entry[name] for name in _SERVICE_FIELDS if name in entry), None),
    }
    return {name: value for name, value in fields.items() if value is not None}
