"""What the demo of logs says around its reports."""

import shlex
from datetime import timedelta
from pathlib import Path

from burstline.backends.location import Location
from burstline.demo.logs import Logs
from burstline.demo.tour import location_flags, program_name

ERRORS = "When did errors rise, and where? This is `detect --filter log.level=ERROR`:"
SILENCE = "Did a service go quiet? This is `detect --by service.name --direction down`:"
MESSAGES = "Which messages burst? This is `discover --filter log.level!=INFO`:"


def introduction(logs: Logs, index: str) -> str:
    planted = "; ".join(
        f"{it.name} ({it.host or it.service}, {it.start.day} {it.start:%b})"
        for it in sorted(logs.incidents.values(), key=lambda it: it.start)
    )
    return (
        f"The index {index} holds {len(logs.rows):,} generated log lines, with a backup that fails "
        f"every night and {len(logs.incidents)} planted incidents: {planted}."
    )


def next_steps(logs: Logs, index: str, location: Location, page: Path, watch: Path) -> list[str]:
    """Lines that a shell can run as they are."""
    program, where = program_name(), location_flags(location)
    soon = logs.incidents["full disk"].start + timedelta(minutes=3)
    detect = ["--filter", "log.level=ERROR", "--by", "service.name", "--index", index, *where]
    replay = [str(watch), "--dry-run", "--now", f"{soon:%Y-%m-%dT%H:%MZ}", *where]
    return [
        f"# Next, open {page} in a browser.",
        "# Judge each service by itself, which also shows the slow rise:",
        f"{program} detect {shlex.join(detect)}",
        f"# See the alerts that {watch} would send, three minutes after the disk filled up:",
        f"{program} watch {shlex.join(replay)}",
    ]
