"""Many topics for many cycles on a real server: memory, threads, files and search contexts.

python -m benchmarks.soak URL [TOPICS [CYCLES]]
"""

import argparse
import json
import random
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from burstline.backends.base import Backend
from burstline.backends.cluster import ClusterBackend
from burstline.backends.location import Location
from burstline.domain.options import Search
from burstline.model.kernels import LOOPS
from burstline.store.tables import Kind
from burstline.watch.run import Service
from burstline.watch.scheduler import as_lasting, run_once
from burstline.watch.settings import Config, Topic
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import Exit
from burstline_indexer.load import load_files

_START = datetime(2024, 3, 11, tzinfo=UTC)
_WINDOW_HOURS = 24
_ARTICLES_AN_HOUR = 4
_SURGE_SIZE = 20


@contextmanager
def scratch_name(backend: Backend) -> Iterator[str]:
    """A name for an article index and a result prefix. On a server, both are removed after."""
    name = f"burstline-benchmark-{uuid.uuid4().hex[:8]}"
    try:
        yield name
    finally:
        if isinstance(backend, ClusterBackend):
            for index in backend.connection.request("GET", f"/{name}*"):
                backend.connection.request("DELETE", f"/{index}")
                if index.removeprefix(f"{name}-") in list(Kind):
                    backend.connection.request("DELETE", f"/_index_template/{index}")


def run(url: str, topics: int, cycles: int) -> dict[str, Any]:
    """Each cycle moves the clock on by an hour. Every topic has a surge at some time."""
    location = Location(ClusterAccess(url=url))
    words = [f"word{number}x" for number in range(topics)]
    with location.open() as backend, scratch_name(backend) as name:
        assert isinstance(backend, ClusterBackend)
        connection = backend.connection
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "articles.jsonl")
            file.write_text("".join(json.dumps(row) + "\n" for row in _articles(words, cycles)))
            load_files(connection, name, [file])
        window = timedelta(hours=_WINDOW_HOURS)
        watched = [
            Topic(name=word, search=Search(index=name, query=word), window=window) for word in words
        ]
        config = Config(topics=tuple(watched), location=location, prefix=name)
        service = as_lasting(Service(config, dict.fromkeys(words, ())))
        LOOPS.compile_from_now_on()  # As `run_forever` does.
        began = time.monotonic()
        failed, samples = 0, []
        for cycle in range(cycles):
            failed += run_once(service, _START + window + timedelta(hours=cycle)) is not Exit.DONE
            samples.append(_footprint())
            print(f"Cycle {cycle + 1} of {cycles}: {samples[-1]}", file=sys.stderr)
        stats = connection.request("GET", f"/{name}*/_stats/search")
        store = backend.store(name)
        return {
            "runs": sum(last.number for last in store.latest_runs()),
            "failed_cycles": failed,
            "bursts": len(store.bursts()),
            "after_a_tenth": samples[cycles // 10],
            "at_half": samples[cycles // 2],
            "at_end": samples[-1],
            "open_contexts": stats["_all"]["total"]["search"]["open_contexts"],
            "seconds": round(time.monotonic() - began),
        }


def _articles(words: list[str], cycles: int) -> Iterator[dict[str, str]]:
    chance = random.Random(0)
    hours = _WINDOW_HOURS + cycles

    def article(hour: int, about: list[str]) -> dict[str, str]:
        filler = ["".join(chance.choices("bcdfghklm", k=3)) for _ in range(4)]
        when = _START + timedelta(hours=hour)
        return {"time": when.isoformat(), "title": " ".join(about + filler)}

    for hour in range(hours):
        for _ in range(_ARTICLES_AN_HOUR):
            yield article(hour, chance.sample(words, 1))
    for word in words:
        hour = chance.randrange(hours - 1)
        yield from (article(hour, [word]) for _ in range(_SURGE_SIZE))


def _footprint() -> dict[str, float]:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "resident_mb": round(int(status["VmRSS"].split()[0]) / 1024, 1),
        "threads": threading.active_count(),
        "open_files": len(list(Path("/proc/self/fd").iterdir())),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description=__doc__)
    parser.add_argument("url")
    parser.add_argument("topics", nargs="?", type=int, default=200)
    parser.add_argument("cycles", nargs="?", type=int, default=100)
    print(json.dumps(run(**vars(parser.parse_args())), indent=2))
