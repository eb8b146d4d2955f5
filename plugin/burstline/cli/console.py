"""Standard error: messages, the log and progress bars."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from burstline.cli.flags import as_flags
from burstline_indexer.core.progress import Progress
from burstline_indexer.core.text import printable

_SHOW_PROGRESS_AFTER_S = 0.5


def warn(message: str) -> None:
    print(printable(as_flags(message)), file=sys.stderr)


class _Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lead = "Note: " if record.levelno >= logging.WARNING else ""
        return printable(as_flags(lead + record.getMessage()))


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A full disk or a closed pipe must not stop a watch's alerts.
            print(self.format(record), file=sys.stderr, flush=True)


@contextmanager
def logging_to_stderr(formatter: logging.Formatter | None = None) -> Iterator[None]:
    """Print the library's log, in place of any handler that it had."""
    logger, handler = logging.getLogger("burstline"), _Stderr()
    handler.setFormatter(formatter or _Messages())
    before, logger.handlers = logger.handlers, [handler]
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.handlers = before


class ProgressBars:
    """A progress callback. A bar shows on a terminal once its work proves slow."""

    def __init__(self) -> None:
        self._began: dict[str, float] = {}
        self._tasks: dict[str, Any] = {}

    def __call__(self, step: Progress) -> None:
        began = self._began.setdefault(step.label, time.monotonic())
        if step.is_finished:
            del self._began[step.label]
            if step.label in self._tasks:
                self._display.remove_task(self._tasks.pop(step.label))
                if not self._tasks:
                    self._display.stop()
        elif step.label in self._tasks:
            self._display.update(self._tasks[step.label], completed=step.done)
        elif time.monotonic() - began >= _SHOW_PROGRESS_AFTER_S and sys.stderr.isatty():
            label = printable(step.label).replace("[", r"\[")
            self._display.start()
            self._tasks[step.label] = self._display.add_task(
                label, total=step.total, completed=step.done
            )

    @cached_property
    def _display(self) -> Any:
        import rich.console
        import rich.progress

        return rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True)
