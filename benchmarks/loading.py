"""Loading articles from a file, stemming included, beside the plainest way to index their text.

On a server that is `helpers.bulk`, and on the embedded engine a loop over tantivy. That part needs
no server: python -m benchmarks.loading FILE [growth]
"""

import argparse
import gzip
import json
import os
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from elasticsearch import Elasticsearch, helpers

from benchmarks import plain_tantivy
from benchmarks.plain_client import ClientForServer8
from benchmarks.usage import Usage, run_python
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.connection import Connection
from burstline_indexer.load import load_files
from burstline_indexer.storage.embedded_index import open_index

_VOCABULARY = 60_000
_MEAN_WORDS = 130  # As in a newswire story.
_COMMONEST = ("the", "of", "to", "and", "in", "a", "said", "for", "it", "on", "is", "that", "by")
_WARM_UP_ARTICLES = 10_000


class _TimedLoad(NamedTuple):
    articles: int
    seconds: float
    cpu_s: float
    peak_mb: float


def run(url: str, articles: int = 200_000) -> dict[str, float]:
    """Time both loads on an Elasticsearch server, each until its articles can be searched."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Connection(build_client(ClusterAccess(url=url)))) as connection,
        ClientForServer8(url, request_timeout=120) as client,
    ):
        file = Path(folder, "articles.jsonl")

        def ours(index: str) -> None:
            load_files(connection, index, [file])

        def plain(index: str) -> None:
            _bulk_raw_text(connection, client, index, file)

        def write(count: int) -> None:
            with file.open("w", encoding="utf-8") as lines:
                lines.writelines(json.dumps(article) + "\n" for article in _articles(count))

        write(_WARM_UP_ARTICLES)  # So that neither side pays for a cold server.
        for load in (ours, plain):
            _seconds(connection, load, _WARM_UP_ARTICLES)
        write(articles)
        rounds = [
            [_seconds(connection, load, articles) for load in (ours, plain)] for _ in range(3)
        ]
    burstline_s, bulk_s = map(median, zip(*rounds, strict=True))
    ratios = [ours_s / plain_s for ours_s, plain_s in rounds]
    return {
        "burstline_s": burstline_s,
        "helpers_bulk_s": bulk_s,
        "ratio": burstline_s / bulk_s,
        "best_ratio": min(ratios),
        "worst_ratio": max(ratios),
    }


def embedded(file: Path, rounds: int = 3) -> dict[str, float]:
    """Time both as whole programs, on JSON Lines with an id, time, title, body and labels."""
    ours, plain = zip(*((_ours(file), _plain(file)) for _ in range(rounds)), strict=True)
    if len(counts := {load.articles for load in (*ours, *plain)}) > 1:
        raise RuntimeError(f"The loads left different numbers of articles: {sorted(counts)}.")
    figures = {}
    for name, loads in (("burstline", ours), ("tantivy", plain)):
        figures[f"{name}_s"] = median(load.seconds for load in loads)
        figures[f"{name}_cpu_s"] = median(load.cpu_s for load in loads)
        figures[f"{name}_peak_mb"] = max(load.peak_mb for load in loads)
    return figures | {"ratio": figures["burstline_s"] / figures["tantivy_s"]}


def growth(file: Path, copies: int = 10) -> dict[str, float]:
    """What the embedded load takes for the file so many times over, in times what it takes once."""
    loads = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, copies):
            repeated = Path(folder, "articles.jsonl")
            with repeated.open("w", encoding="utf-8") as lines:
                for copy in range(count):
                    rows = (row | {"id": f"{copy}-{row['id']}"} for row in _rows_in(file))
                    lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            loads.append(_ours(repeated))
    return {name: many / once for name, once, many in zip(_TimedLoad._fields, *loads, strict=True)}


def _rows_in(file: Path) -> Iterator[dict[str, object]]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _ours(file: Path) -> _TimedLoad:
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "burstline", "index", str(file), "--index", "articles"]
        usage, cpu_s, _ = _run(*command, "--url", "", "--data-dir", folder)
        articles = open_index(Path(folder), "articles")[0].searcher().num_docs
    return _TimedLoad(articles, usage.seconds, cpu_s, usage.peak_mb)


def _plain(file: Path) -> _TimedLoad:
    with tempfile.TemporaryDirectory() as folder:
        usage, cpu_s, output = _run(plain_tantivy.__file__, str(file), folder)
    return _TimedLoad(int(output), usage.seconds, cpu_s, usage.peak_mb)


def _run(*arguments: str) -> tuple[Usage, float, bytes]:
    """With the program's seconds of processor time."""
    before = os.times()
    usage, output = run_python(*arguments)
    after = os.times()
    user_s = after.children_user - before.children_user
    return usage, user_s + after.children_system - before.children_system, output


def _seconds(connection: Connection, load: Callable[[str], None], expected: int) -> float:
    index = f"benchmark-loading-{uuid.uuid4().hex[:10]}"
    try:
        started = time.perf_counter()
        load(index)
        elapsed_s = time.perf_counter() - started
        if (count := connection.request("GET", f"/{index}/_count")["count"]) != expected:
            raise RuntimeError(f"{count} of {expected} articles can be searched after the load.")
        return elapsed_s
    finally:
        connection.request("DELETE", f"/{index}", params={"ignore_unavailable": "true"})


def _bulk_raw_text(connection: Connection, client: Elasticsearch, index: str, file: Path) -> None:
    fields = {"time": {"type": "date"}, "title": {"type": "text"}, "body": {"type": "text"}}
    connection.request("PUT", f"/{index}", {"mappings": {"properties": fields}})
    with file.open(encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        helpers.bulk(client, ({"_index": index, "_id": row.pop("id"), **row} for row in rows))
    connection.request("POST", f"/{index}/_refresh")


def _articles(count: int) -> Iterator[dict[str, str]]:
    """Made-up words by Zipf's law, with English endings, capitals and punctuation."""
    random = np.random.default_rng(0)
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
    endings = ["", "", "", "s", "ed", "ing", "ation", "ly"]
    words = [*_COMMONEST] + [
        "".join(random.choice(syllables, random.integers(2, 4))) + random.choice(endings)
        for _ in range(_VOCABULARY)
    ]
    forms = np.array([[word, word.title(), f"{word},", f"{word}."] for word in words], dtype=object)
    shares = np.cumsum(np.arange(2.0, len(words) + 2) ** -1.15)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    for number in range(count):
        length = 12 + random.geometric(1 / (_MEAN_WORDS - 12))
        ranks = np.searchsorted(shares, random.random(length) * shares[-1])
        text = forms[ranks, np.searchsorted([0.8, 0.9, 0.95], random.random(length))]
        yield {
            "id": str(number),
            "time": (start + timedelta(seconds=97 * number)).isoformat(),
            "title": " ".join(text[:8]),
            "body": " ".join(text[8:]),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.loading", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("part", nargs="?", choices=["growth"], help="Load it ten times over too.")
    given = parser.parse_args()
    figures = growth(given.file) if given.part else embedded(given.file)
    print(json.dumps({name: round(it, 2) for name, it in figures.items()}))
