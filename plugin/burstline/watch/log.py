"""The service's log: one record for each event, through `logging`."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import RLock
from typing import Any

from burstline.domain.json import plain
from burstline.watch.keys import as_keys
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import json_text
from burstline_indexer.core.text import printable

_log = logging.getLogger("burstline.watch")


class EventLog:
    """Logs events, each with these fields beside its own."""

    def __init__(self, **fields: Any) -> None:
        self._fields = fields

    def __call__(self, event: str, message: str, level: int = logging.INFO, **fields: Any) -> None:
        _log.log(level, "%s", message, extra={"event": event, "fields": self._fields | fields})

    def failure(self, event: str, error: BurstlineError, **fields: Any) -> None:
        self(event, as_keys(str(error)), logging.ERROR, hint=as_keys(error.hint), **fields)


@contextmanager
def in_order(topics: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """Holds a topic's lines back until those before it are done, which the function is told."""
    order, done, lock = deque(topics), set[str](), RLock()
    held: dict[str | None, list[logging.LogRecord]] = {topic: [] for topic in topics[1:]}

    def passes(record: logging.LogRecord) -> bool:
        with lock:
            lines = held.get(getattr(record, "fields", {}).get("topic"))
            if lines is not None:
                lines.append(record)
            return lines is None

    def release(topic: str) -> None:
        with lock:
            done.add(topic)
            while order and order[0] in done:
                order.popleft()
                for record in held.pop(order[0], []) if order else ():
                    _log.handle(record)

    _log.addFilter(passes)
    try:
        yield release
    finally:
        for topic in topics:
            release(topic)
        _log.removeFilter(passes)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        head = {
            "@timestamp": datetime.fromtimestamp(record.created, UTC).isoformat(
                "T", "milliseconds"
            ),
            "level": record.levelname.lower(),
            "event": getattr(record, "event", ""),
            "message": record.getMessage(),
        }
        return json_text(plain(head | getattr(record, "fields", {}), UTC))


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = getattr(record, "fields", {})
        topic = f"{fields['topic']}: " if "topic" in fields else ""
        words = f"{topic}{record.getMessage()} {fields.get('hint', '')}".rstrip()
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return printable(f"{time} {record.levelname.lower():7} {words}")
