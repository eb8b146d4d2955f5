"""A large index of short messages, as another program would have written it."""

import numpy as np

from benchmarks.simulation import MONDAY_MS, arrivals
from burstline_indexer.connection import Connection, ServerError
from burstline_indexer.core.json import to_json
from burstline_indexer.core.progress import progress
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS

# Each word is in this share of the documents. The first also bursts, at PLANTED.
WORDS = {"flood": 1 / 3, "storm": 1 / 30, "gale": 1 / 300, "hail": 1 / 3000, "fog": 1 / 30_000}
PLANTED = [
    (MONDAY_MS + 23 * DAY_MS + 9 * HOUR_MS + 7 * MINUTE_MS, 5 * HOUR_MS),
    (MONDAY_MS + 58 * DAY_MS + 13 * HOUR_MS + 41 * MINUTE_MS, 40 * MINUTE_MS),
]
_DAYS = 91
_BATCH = 20_000
_FILLERS = [
    a + b + c for a in "bdfgklmprtvz" for b in "aiou" for c in ("ra", "mo", "ki", "lu", "te")
]


def ensure_corpus(connection: Connection, index: str, documents: int) -> None:
    """Make the index, unless a whole one was kept from an earlier run."""
    try:
        if connection.request("GET", f"/{index}/_count")["count"] == documents:
            return
        connection.request("DELETE", f"/{index}")
    except ServerError as error:
        if error.status != 404:
            raise
    settings = {"number_of_shards": 2, "number_of_replicas": 0, "requests.cache.enable": False}
    fields = {"@timestamp": {"type": "date"}, "message": {"type": "text"}}
    connection.request(
        "PUT", f"/{index}", {"settings": settings, "mappings": {"properties": fields}}
    )
    random = np.random.default_rng(8)
    times_ms = arrivals(random, documents, _DAYS, rhythm=True)
    with progress("Making the corpus", documents) as advance:
        for batch in np.array_split(times_ms, max(1, documents // _BATCH)):
            shares = np.tile(list(WORDS.values()), (len(batch), 1))
            for start_ms, length_ms in PLANTED:
                shares[(start_ms <= batch) & (batch < start_ms + length_ms), 0] = 0.95
            counts = (random.random(shares.shape) < shares) * random.geometric(0.7, shares.shape)
            fillers = random.integers(len(_FILLERS), size=(len(batch), 20)).tolist()
            lengths = random.integers(4, 20, len(batch)).tolist()
            lines = []
            for time_ms, held, filler, length in zip(
                batch.tolist(), counts.tolist(), fillers, lengths, strict=True
            ):
                words = [
                    word for word, count in zip(WORDS, held, strict=True) for _ in range(count)
                ]
                message = " ".join(words + [_FILLERS[number] for number in filler[:length]])
                lines += [
                    b'{"create":{}}',
                    to_json({"@timestamp": time_ms, "message": message}),
                ]
            answer = connection.request(
                "POST", f"/{index}/_bulk", b"\n".join([*lines, b""]), {"filter_path": "errors"}
            )
            if answer["errors"]:
                raise RuntimeError("the server rejected part of the corpus")
            advance(len(batch))
    connection.request("POST", f"/{index}/_refresh")
    connection.request("POST", f"/{index}/_flush")
