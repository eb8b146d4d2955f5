"""Paging, buckets and the significance test on the large corpus."""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

from elasticsearch import helpers

import burstline
from benchmarks.corpus import PLANTED, WORDS
from benchmarks.plain_client import ClientForServer8
from benchmarks.timing import medians, seconds
from burstline.backends.cluster import ClusterBackend
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import detection_of
from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_ALPHA, Fetch, ModelOptions, Search
from burstline.engines.cluster.pit import point_in_time
from burstline.engines.windows import READERS
from burstline.model.detector import Detection
from burstline.model.parameters import parameters_of
from burstline.model.peaks import ScanTest
from burstline.model.selection import select
from burstline.model.thresholds import Threshold
from burstline.query.parse import Query
from burstline_indexer.connection import Connection
from burstline_indexer.core.json import Json
from burstline_indexer.core.threads import Pool
from burstline_indexer.core.times import to_ms

_MANY, _A_TENTH = list(WORDS)[:2]
_SCAN_DEFAULT_SIZE = 1000


def paging(client: ClientForServer8, index: str) -> dict[str, float]:
    def page(word: str) -> None:
        with open_stream(ClusterBackend(Connection(client)), Search(index=index)) as stream:
            read_hits(stream, Query(word), ModelOptions(fetch=Fetch.HITS))

    def scan(size: int, **lean: bool) -> None:
        search = {"query": {"match": {"message": _MANY}}, "sort": ["@timestamp"], **lean}
        hits = helpers.scan(
            client, search, index=index, preserve_order=True, size=size, track_scores=True
        )
        if len([(hit["sort"][0], hit["_score"]) for hit in hits]) != known.hits:
            raise RuntimeError("the scan and burstline read different numbers of hits")

    detect = partial(burstline.detect, client, index, _MANY)
    known = detect(fetch="buckets")

    with _searches_of(partial(page, _MANY), Connection(client), index) as searches:
        page_s, engine_s, tenth_s, detect_s = medians(
            partial(page, _MANY),
            searches,
            partial(page, _A_TENTH),
            partial(detect, fetch="hits"),
            rounds=5,
            warm_ups=2,
        )
    scan_s = seconds(partial(scan, _SCAN_DEFAULT_SIZE))
    tuned_scan_s = seconds(partial(scan, 10_000, _source=False))
    return {
        "hits": known.hits,
        "scan_s": scan_s,
        "paging_s": page_s,
        "engine_s": engine_s,
        "speed_up": scan_s / page_s,
        "tuned_scan_s": tuned_scan_s,
        "speed_up_over_tuned_scan": tuned_scan_s / page_s,
        "whole_detect_s": detect_s,
        "whole_detect_speed_up": scan_s / detect_s,
        "growth": page_s / tenth_s,
        "whole_detect_mb": _peak_mb(partial(detect, fetch="hits")),
    }


def buckets(client: ClientForServer8, index: str) -> dict[str, float]:
    connection = Connection(client)
    hourly = {"date_histogram": {"field": "@timestamp", "fixed_interval": "1h"}}
    search = {"size": 0, "query": {"match": {"message": _MANY}}, "aggs": {"hours": hourly}}
    histogram = partial(connection.request, "POST", f"/{index}/_search", search)
    detect = partial(burstline.detect, client, index, fetch="buckets", no_explain=True)
    with _searches_of(partial(detect, _MANY), connection, index) as searches:
        histogram_s, detect_s, engine_s = medians(
            histogram, partial(detect, _MANY), searches, rounds=21, warm_ups=10
        )
    found = sorted((to_ms(burst.start), to_ms(burst.end)) for burst in detect(_MANY).bursts)
    errors_ms = [
        max(abs(start - start_ms), abs(end - start_ms - length_ms))
        for (start, end), (start_ms, length_ms) in zip(found, PLANTED, strict=True)
    ]
    return {
        "histogram_s": histogram_s,
        "detect_s": detect_s,
        "ratio": detect_s / histogram_s,
        "engine_ratio": engine_s / histogram_s,
        "worst_edge_error_s": max(errors_ms) / 1000,
        "mb": _peak_mb(partial(detect, _MANY)),
        "mb_for_a_tenth": _peak_mb(partial(detect, _A_TENTH)),
    }


def significance(client: ClientForServer8, index: str) -> dict[str, float]:
    """The time to test all candidates, as a share of the time to fetch the hits."""
    shares = {}
    with open_stream(ClusterBackend(Connection(client)), Search(index=index)) as stream:
        for word in reversed(WORDS):
            fetch = partial(read_hits, stream, Query(word), ModelOptions())
            hit_set = fetch()
            judged = detection_of(hit_set, parameters_of(ModelOptions(), hit_set.hits))
            test = partial(_test_candidates, judged, hit_set.hits.weighted(judged.left_out))
            fetch_s, test_s = medians(fetch, test, rounds=7)
            shares[f"{hit_set.hits.count}_hits"] = test_s / fetch_s
    return shares


def _test_candidates(judged: Detection, weighted: Threshold) -> None:
    test = ScanTest(judged.scans, weighted, judged.scans[-1].clock, judged.settings)
    select(test, DEFAULT_ALPHA, judged.hits.asked_from)


@contextmanager
def _searches_of(
    task: Callable[[], object], connection: Connection, index: str
) -> Iterator[Callable[[], object]]:
    """What the engine itself needs: the task's searches, sent side by side and left unread."""
    send = Connection.request_bytes
    with patch.object(Connection, "request_bytes", autospec=True, side_effect=send) as sent:
        task()
    searches = [call.args[3:5] for call in sent.call_args_list if call.args[2] == "/_search"]
    with point_in_time(connection, Limits(), index, (), ()) as pit, Pool(READERS) as readers:

        def search(body: Json, params: dict[str, str]) -> None:
            send(connection, "POST", "/_search", body | {"pit": {"id": pit.id}}, params)

        yield lambda: list(readers.map(search, *zip(*searches, strict=True)))


def _peak_mb(task: Callable[[], object]) -> float:
    """The most that Python and NumPy hold at once beyond what they held before."""
    tracemalloc.start()
    try:
        task()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
