"""Warm queries in Python on the embedded engine, beside the same at the first release.

python -m benchmarks.warm FILE EVENTS

Each version loads FILE itself, and has a process of its own that is asked no query twice. The two
take turns on the queries of EVENTS, a file as `evaluate` takes it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from benchmarks.released import released
from benchmarks.usage import run_python

_WARM_UPS = ("weather", "music festival", "school budget", "last year", "river", "new president")
_ANSWERING = """
import sys, time, burstline
burstline.decode([1, 2, 3, 5, 8])  # Starts numba.
for query in sys.stdin:
    started = time.perf_counter()
    burstline.detect(sys.argv[1], "articles", query.strip())
    print(time.perf_counter() - started, flush=True)
"""


def run(file: Path, queries: list[str]) -> dict[str, float]:
    with released() as old, _timer(file, old) as first, _timer(file, os.environ) as today:
        turns = [(first(query), today(query)) for query in (*_WARM_UPS, *queries)][len(_WARM_UPS) :]
    released_s, today_s = map(median, zip(*turns, strict=True))
    deciles = quantiles([old_s / new_s for old_s, new_s in turns], n=10)
    return {
        "released_s": released_s,
        "today_s": today_s,
        "speed_up": released_s / today_s,
        "first_decile": deciles[0],
        "ninth_decile": deciles[-1],
    }


@contextmanager
def _timer(file: Path, env: Mapping[str, str]) -> Iterator[Callable[[str], float]]:
    """A function that gives the seconds of one query."""
    with tempfile.TemporaryDirectory() as folder:
        place = "--index", "articles", "--url", "", "--data-dir", folder
        run_python("-m", "burstline", "index", str(file), *place, env=env)
        # The threads of BLAS stay busy after a query, and would slow the other version's turn.
        env = {**env, "OPENBLAS_NUM_THREADS": "1"}
        program, pipe = [sys.executable, "-c", _ANSWERING, folder], subprocess.PIPE
        with subprocess.Popen(program, stdin=pipe, stdout=pipe, text=True, env=env) as process:

            def seconds(query: str) -> float:
                print(query, file=process.stdin, flush=True)
                return float(process.stdout.readline())

            yield seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.warm", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("events", type=Path)
    given = parser.parse_args()
    events = json.loads(given.events.read_bytes())["events"]
    for name, value in run(given.file, [event["query"] for event in events]).items():
        print(f"{name}: {value:.3g}")
