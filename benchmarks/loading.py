"""Loading articles from a file, stemming included, beside `helpers.bulk` on their raw text."""

import json
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np
from elasticsearch import Elasticsearch, helpers

from benchmarks.plain_client import ClientForServer8
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.connection import Connection
from burstline_indexer.load import load_files

_VOCABULARY = 60_000
_MEAN_WORDS = 130  # As in a newswire story.
_COMMONEST = ("the", "of", "to", "and", "in", "a", "said", "for", "it", "on", "is", "that", "by")
_WARM_UP_ARTICLES = 10_000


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
