"""The service's log: one line per event on standard error."""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.progress import printable


@dataclass(frozen=True)
class Log:
    as_json: bool

    def info(self, event: str, message: str, **fields: Any) -> None:
        self.write("info", event, message, **fields)

    def failure(self, event: str, error: BurstlineError, **fields: Any) -> None:
        self.write("error", event, str(error), hint=error.hint, **fields)

    def write(self, level: str, event: str, message: str, **fields: Any) -> None:
        now = datetime.now(UTC)
        if self.as_json:
            stamp = now.isoformat(timespec="milliseconds")
            head = {"@timestamp": stamp, "level": level, "event": event, "message": message}
            line = json.dumps(head | fields)
        else:
            topic = f"{fields['topic']}: " if "topic" in fields else ""
            words = f"{topic}{message} {fields.get('hint', '')}".rstrip()
            line = printable(f"{now.astimezone():%Y-%m-%d %H:%M:%S} {level:7} {words}")
        with suppress(OSError):  # A full disk or a closed pipe must not stop the alerts.
            print(line, file=sys.stderr, flush=True)
