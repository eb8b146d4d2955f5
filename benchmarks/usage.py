"""The time and the peak memory of another process."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

import psutil

_SAMPLE_EVERY_S = 0.05


class Usage(NamedTuple):
    seconds: float
    peak_mb: float  # Resident, with that of its own subprocesses.


def usage_of(process: psutil.Process, task: Callable[[], object]) -> Usage:
    """While the task runs, which waits for that process."""
    sizes, done = [0], threading.Event()

    def sample() -> None:
        with suppress(psutil.NoSuchProcess):
            sizes.append(sum(it.memory_info().rss for it in (process, *process.children(True))))

    def watch() -> None:
        while not done.wait(_SAMPLE_EVERY_S):
            sample()

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    try:
        task()
        seconds = time.perf_counter() - started
    finally:
        done.set()
    sample()
    return Usage(seconds, max(sizes) / 1e6)


def run_python(*arguments: str, env: Mapping[str, str] | None = None) -> tuple[Usage, bytes]:
    """A whole program, and what it printed."""
    program, streams = [sys.executable, *arguments], []
    with psutil.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as process:
        usage = usage_of(process, lambda: streams.extend(process.communicate()))
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed: {streams[1].decode()}")
    return usage, streams[0]
