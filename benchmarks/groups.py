"""What `by` costs beside a plain run: python -m benchmarks.groups LINES [URL]

The log has four weeks of lines from 1,000 hosts of uneven size. Ten of them surge, once each.
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.commands import command
from benchmarks.simulation import MONDAY_MS, arrivals
from benchmarks.soak import scratch_name
from benchmarks.timing import medians
from burstline.app.detect import detect
from burstline.backends.base import Backend
from burstline.backends.location import Location
from burstline.domain.options import Direction, ModelOptions, Search
from burstline.model.kernels import LOOPS
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import DAY_MS, HOUR_MS, from_ms
from burstline_indexer.ingest.pipeline import run_load
from burstline_indexer.ingest.plan import plan_rows
from burstline_indexer.readers.options import LoadOptions

_HOSTS, _SURGING, _DAYS, _ROUNDS = 1000, 10, 28, 5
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


def compare(backend: Backend, index: str, direction: Direction, where: list[str]) -> str:
    model = ModelOptions(direction=direction)
    calls = [partial(detect, backend, Search(index=index, by=by), model) for by in (None, "host")]
    plain = partial(command, "detect", "--index", index, "--direction", direction, *where)
    found = {burst.group.value for burst in calls[1]().bursts if burst.group}
    planted = {f"h{host}" for host in range(_SURGING) if direction.rises}
    lines = [
        f"{direction}: {len(found & planted)} of {len(planted)} found, {len(found - planted)} false"
    ]
    for name, tasks in (("command", [plain, partial(plain, "--by", "host")]), ("warm call", calls)):
        plain_s, by_s = medians(*tasks, rounds=_ROUNDS)
        lines.append(f"  {name}: {plain_s:.2f} s, by host {by_s:.2f} s, {by_s / plain_s:.1f} times")
    return "\n".join(lines)


def main(lines: int, url: str | None) -> None:
    LOOPS.compile_from_now_on()
    with tempfile.TemporaryDirectory() as folder:
        location = Location(ClusterAccess(url=url)) if url else Location(data_dir=Path(folder))
        with location.open() as backend, scratch_name(backend) as index:
            with plan_rows(log_rows(lines), LoadOptions()) as plan:
                run_load(backend.writer, index, plan, LoadOptions())
            where = ["--url", url] if url else ["--data-dir", folder]
            for direction in (Direction.UP, Direction.DOWN):
                print(compare(backend, index, direction, where))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.groups", description=__doc__)
    parser.add_argument("lines", type=int)
    parser.add_argument("url", nargs="?", help="Default: the embedded engine.")
    main(**vars(parser.parse_args()))
