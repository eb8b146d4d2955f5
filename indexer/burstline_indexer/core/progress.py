"""Standard error: messages and progress, and the guard that keeps outside text inert."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# Control characters, the bidirectional overrides that can reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHOW_PROGRESS_AFTER_S = 0.5


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _UNPRINTABLE.sub(
        lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text
    )


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each amount done. A bar shows on a terminal if work is slow."""
    show_at = time.monotonic() + _SHOW_PROGRESS_AFTER_S
    done = 0
    update: Callable[[int], None] | None = None
    with ExitStack() as stack:

        def advance(amount: int) -> None:
            nonlocal done, update
            done += amount
            if update is None and time.monotonic() >= show_at and sys.stderr.isatty():
                update = _start_bar(stack, label, total)
            if update:
                update(done)

        yield advance


def _start_bar(stack: ExitStack, label: str, total: int | None) -> Callable[[int], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task(escape(printable(label)), total=total)
    return lambda done: bar.update(task, completed=done)
