"""A service for `benchmarks.watch`, which this release or the first can run.

It takes a watch file, runs a cycle at each time that comes on its input, and prints the cost.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from elastic_transport import Transport


def _today(file: Path, *, is_fresh: bool) -> Callable[[datetime], int]:
    from burstline.cli.console import logging_to_stderr
    from burstline.model.kernels import LOOPS
    from burstline.watch.config import load_config
    from burstline.watch.log import JsonLines
    from burstline.watch.scheduler import as_lasting, run_once, start_service

    LOOPS.compile_from_now_on()
    service = start_service(file, load_config(file), False, lambda: False)
    service = service if is_fresh else as_lasting(service)

    def cycle(now: datetime) -> int:
        with logging_to_stderr(JsonLines()):
            return run_once(service, now)

    return cycle


def _released(file: Path) -> Callable[[datetime], int]:
    config = import_module("burstline.config").load_config(file)
    loop, log = (import_module(f"burstline.service.{name}") for name in ("loop", "log"))
    loop.expect_steps(math.inf)
    targets = {topic.name: () for topic in config.topics}
    service = loop.Service(config, targets, log.Log(as_json=True), False, lambda: False)
    return lambda now: int(loop.run_once(service, now))


def _peak_mb() -> float:
    """Unlike `getrusage`, this leaves out the memory of the process that started this one."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main(file: Path, *flags: str) -> None:
    is_today = find_spec("burstline.watch") is not None
    cycle = _today(file, is_fresh="fresh" in flags) if is_today else _released(file)
    sent, perform = count(), Transport.perform_request

    def counting(*arguments: Any, **named: Any) -> Any:
        next(sent)
        return perform(*arguments, **named)

    Transport.perform_request = counting  # type: ignore[method-assign]
    for line in sys.stdin:
        began, began_cpu, before = time.perf_counter(), time.process_time(), next(sent)
        code = cycle(datetime.fromisoformat(line.strip()))
        cost = {
            "seconds": time.perf_counter() - began,
            "processor_s": time.process_time() - began_cpu,
            "requests": next(sent) - before - 1,
            "peak_mb": _peak_mb(),
        }
        print(json.dumps(cost | {"code": code}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
