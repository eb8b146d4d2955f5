"""What `by` costs beside a plain run: python -m benchmarks.groups LINES [URL]

The log has four weeks of lines from 1,000 hosts of uneven size. Ten of them surge, once each.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.simulation import MONDAY_MS, arrivals
from benchmarks.soak import scratch_name
from burstline.app.detect import detect
from burstline.backends.base import Backend
from burstline.backends.location import Location
from burstline.domain.options import Direction, ModelOptions, Search
from burstline.domain.results import Result
from burstline.model.kernels import LOOPS
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import DAY_MS, HOUR_MS, from_ms
from burstline_indexer.ingest.pipeline import run_load
from burstline_indexer.ingest.plan import plan_rows
from burstline_indexer.readers.options import LoadOptions

_HOSTS, _SURGING, _DAYS, _TURNS = 1000, 10, 28, 5
_MESSAGES = ("GET /items/{} done", "User {} logged in", "Cache miss for key {}", "Took {} ms")


def log_rows(lines: int) -> Iterator[Json]:
    random = np.random.default_rng(0)
    sizes = random.lognormal(0, 0.5, _HOSTS)
    times_ms = [arrivals(random, lines, _DAYS, rhythm=True)]
    hosts = [random.choice(_HOSTS, lines, p=sizes / sizes.sum())]
    for host in range(_SURGING):
        start_ms, extra = MONDAY_MS + random.integers(_DAYS * DAY_MS), 20 + lines // 10_000
        times_ms.append(start_ms + random.integers(HOUR_MS // 3, size=extra))
        hosts.append(np.full(extra, host))
    every = sorted(zip(np.concatenate(times_ms).tolist(), np.concatenate(hosts), strict=True))
    for number, (time_ms, host) in enumerate(every):
        message = _MESSAGES[number % len(_MESSAGES)].format(number)
        yield {"@timestamp": from_ms(time_ms).isoformat(), "message": message, "host": f"h{host}"}


def compare(backend: Backend, index: str, direction: Direction) -> str:
    def timed(by: str | None) -> tuple[float, Result]:
        began = time.perf_counter()
        result = detect(backend, Search(index=index, by=by), ModelOptions(direction=direction))
        return time.perf_counter() - began, result

    turns = [(timed(None)[0], *timed("host")) for _ in range(1 + _TURNS)][1:]
    plain_s, by_s = median(turn[0] for turn in turns), median(turn[1] for turn in turns)
    found = {burst.group.value for burst in turns[0][2].bursts if burst.group}
    planted = {f"h{host}" for host in range(_SURGING) if direction.rises}
    return (
        f"{direction}: plain {plain_s:.2f} s, by host {by_s:.2f} s, {by_s / plain_s:.1f} times; "
        f"{len(found & planted)} of {len(planted)} found, {len(found - planted)} false"
    )


def main(lines: int, url: str | None) -> None:
    LOOPS.compile_from_now_on()
    with tempfile.TemporaryDirectory() as folder:
        location = Location(ClusterAccess(url=url)) if url else Location(data_dir=Path(folder))
        with location.open() as backend, scratch_name(backend) as index:
            with plan_rows(log_rows(lines), LoadOptions()) as plan:
                run_load(backend.writer, index, plan, LoadOptions())
            for direction in Direction:
                print(compare(backend, index, direction))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None)
