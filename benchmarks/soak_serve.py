"""Many clients at once on a real `burstline serve`: right answers, memory and search contexts.

python -m benchmarks.soak_serve [--url URL] [--clients 20] [--seconds 300]

It loads the demo's news into an index of its own, on the cluster or in a temporary folder. Each
answer is compared with the one that the same request got alone. Some requests are for
views of the page that nobody has asked for yet, which would fill any cache that has no bound. It
exits with 1 on any fault.
"""

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.commands import served
from benchmarks.soak import scratch_name
from burstline.backends.cluster import ClusterBackend
from burstline.backends.location import Location
from burstline.demo.loading import load_demo
from burstline.demo.news import START, generate_rows
from burstline_indexer.cluster.access import ClusterAccess

_QUERIES = ("harbour strike", "flood", '"cup final"', "comet OR eclipse", "dock* -union", "zzz")
_ABANDONED_SHARE, _NEW_SHARE = 0.1, 0.2
_SAMPLES = 10
_CLOCK = re.compile(r'"as_of": "[^"]*"')


def requests_on(index: str) -> list[str]:
    asked: list[tuple[str, dict[str, Any]]] = [
        *(("detect", {"query": query}) for query in _QUERIES),
        *(("detect", {"query": query, "from": "2025-03-20"}) for query in _QUERIES),
        *(("documents", {"query": query, "page": 2}) for query in _QUERIES[:3]),
        ("detect", {"query": "strike", "zoom": "2025-03-24..2025-03-30", "format": "csv"}),
        ("detect", {"query": "flood", "method": "kleinberg", "beta": 2}),
        ("detect", {"query": "strike", "by": "labels"}),
        ("compare", {"query": _QUERIES[:3]}),
        ("sweep", {"query": "flood", "beta": "1.1,2"}),
        ("terms", {"top": 5}),
        ("discover", {"top": 3}),
    ]
    searches = (httpx.URL(f"/api/{path}", params={"index": index, **more}) for path, more in asked)
    return [*map(str, searches), "/api/indices", "/api/topics"]


def run(url: str | None, clients: int, seconds: float) -> dict[str, Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Location(ClusterAccess(url=url), Path(folder)).open() as backend,
        scratch_name(backend) as name,
    ):
        load_demo(backend, name, generate_rows())
        where = ["--url", url] if url else ["--data-dir", folder]
        with served([*where, "--index", name, "--prefix", name]) as (address, process):
            with httpx.Client(base_url=address, timeout=300) as alone:
                alone.post(
                    "/api/topics", params={"index": name, "query": "flood"}
                ).raise_for_status()
                right = {it: _text(alone.get(it).raise_for_status()) for it in requests_on(name)}
            figures = _soak(address, process, name, right, clients, seconds)
            if isinstance(backend, ClusterBackend):
                figures["open_contexts"] = _open_contexts(backend, name)
        return figures


def _soak(
    address: str,
    process: psutil.Process,
    index: str,
    right: dict[str, str],
    clients: int,
    seconds: float,
) -> dict[str, Any]:
    until, samples = time.monotonic() + seconds, [_footprint(process)]
    with ThreadPoolExecutor(clients) as pool:
        running = [
            pool.submit(_client, address, index, right, until, seed) for seed in range(clients)
        ]
        for _ in range(_SAMPLES):
            time.sleep(seconds / _SAMPLES)
            samples.append(_footprint(process))
    outcomes = [outcome for each in running for outcome in each.result()]
    counts = Counter(kind for kind, _ in outcomes)
    waits_s = [wait_s for kind, wait_s in outcomes if kind == "right"]
    return {
        "answers": counts["right"] + counts["wrong"],
        **{kind: counts[kind] for kind in ("wrong", "refused", "failed", "new_views", "abandoned")},
        "median_s": round(statistics.median(waits_s), 2),
        "longest_s": round(max(waits_s), 2),
        **{key: [sample[key] for sample in samples] for key in samples[0]},
    }


def _client(
    address: str, index: str, right: dict[str, str], until: float, seed: int
) -> list[tuple[str, float]]:
    """Each request's outcome and wait. It asks again as soon as it has an answer."""
    chance, outcomes, usual_s = random.Random(seed), [], 1.0
    with httpx.Client(base_url=address) as client:
        while (began := time.monotonic()) < until:
            request, gives_up = chance.choice(list(right)), chance.random() < _ABANDONED_SHARE
            request = _new_view(index, chance) if chance.random() < _NEW_SHARE else request
            try:
                # Near the usual wait, so that it often leaves work that has begun.
                patience_s = usual_s * chance.uniform(0.7, 1.1) if gives_up else 300
                response = client.get(request, timeout=patience_s)
                usual_s = time.monotonic() - began
                if response.is_success and request not in right:
                    kind = "new_views" if '"html"' in response.text else "failed"
                elif response.is_success:
                    kind = "right" if _text(response) == right[request] else "wrong"
                else:
                    kind = "refused" if response.status_code in (429, 503) else "failed"
            except httpx.TransportError as error:
                is_meant = gives_up and isinstance(error, httpx.TimeoutException)
                kind = "abandoned" if is_meant else "failed"
            if kind not in ("right", "new_views", "abandoned"):
                print(kind, request, file=sys.stderr)
            outcomes.append((kind, time.monotonic() - began))
    return outcomes


def _new_view(index: str, chance: random.Random) -> str:
    query = f"{chance.choice(_QUERIES)} w{chance.getrandbits(40)}"
    start = START + timedelta(seconds=chance.randrange(2_000_000))
    return str(
        httpx.URL("/view", params={"index": index, "query": query, "from": start.isoformat()})
    )


def _text(response: httpx.Response) -> str:
    return _CLOCK.sub("", response.text)


def _footprint(process: psutil.Process) -> dict[str, int]:
    return {
        "resident_mb": round(process.memory_info().rss / 2**20),
        "threads": process.num_threads(),
        "open_files": process.num_fds(),
    }


def _open_contexts(backend: ClusterBackend, name: str) -> int:
    """Abandoned work may take a moment to end. A context that leaked would stay for minutes."""
    for _ in range(10):
        stats = backend.connection.request("GET", f"/{name}*/_stats/search")
        if not (count := stats["_all"]["total"]["search"]["open_contexts"]):
            break
        time.sleep(0.5)
    return count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="A cluster. Default: the embedded engine.")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=300)
    found = run(**vars(parser.parse_args()))
    print("\n".join(f"{key}: {json.dumps(value)}" for key, value in found.items()))
    sys.exit(any(found.get(key) for key in ("wrong", "refused", "failed", "open_contexts")))
