"""Failures, limits and cancellation. A proxy holds or breaks the server's requests to a cluster."""

import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from burstline.backends.embedded import EmbeddedBackend
from burstline.backends.location import Location
from burstline.domain.limits import Limits
from burstline.engines.embedded.values import EmbeddedValues
from burstline.store.records import Outcome
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.cancellation import Cancelled, cancelled_by, pause
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.progress import progress
from burstline_indexer.core.retry import Backoff
from burstline_indexer.core.threads import Pool
from tests.support.indices import index_rows
from tests.support.proxy import Proxy, drop, lose_shard, refuse, reply
from tests.support.serving import client_of, eventually, refusal, running_server

PASSWORD = "a-password-for-tests"
NO_RETRIES = Limits(backoff=Backoff(busy_s=(), unavailable_s=()))
SEARCH = {"pattern": "POST /_search", "body": b'"pit"'}


class Hold:
    """A fault that keeps requests waiting until it is released."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, request, forward):
        self.reached.set()
        self.released.wait(30)
        return forward(request)


@contextmanager
def through_proxy(server, timeout=None, limits=NO_RETRIES, **options):
    with Proxy(server.url) as proxy:
        url = proxy.url.replace("//", f"//reader:{PASSWORD}@")
        location = Location(ClusterAccess(url=url, timeout=timeout), limits=limits)
        with (
            running_server(location, **options) as web,
            httpx.Client(base_url=web.url, timeout=60) as client,
        ):
            yield SimpleNamespace(proxy=proxy, web=web, client=client, workers=web.site.workers)


@contextmanager
def asking(served, line):
    """A request whose client leaves when the block ends."""
    url = served.client.base_url
    with socket.create_connection((url.host, url.port)) as raw:
        raw.sendall(f"{line} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        yield raw


def until_noticed(served):
    eventually(lambda: not served.web.server_state.tasks)


def open_contexts(server, index):
    stats = server.connection.request("GET", f"/{index}/_stats/search")
    return stats["_all"]["total"]["search"]["open_contexts"]


def telling(status):
    reason = "user [reader] on node [10.1.2.3:9300]"
    return reply(status, {"error": {"type": "injected", "reason": reason}})


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (drop, 502),
        (lose_shard, 502),
        (reply(200, []), 502),
        *((telling(it), 502) for it in (401, 403, 404, 500)),
        *((telling(it), 503) for it in (429, 503)),
        (Hold(), 504),
    ],
)
def test_a_failing_cluster_is_a_gateway_error_that_tells_nothing_of_it(
    elasticsearch, news, fault, status, caplog
):
    index, timeout = news(elasticsearch), 1 if status == 504 else None
    with through_proxy(elasticsearch, timeout) as served:
        served.proxy.on(fault=fault, **SEARCH)
        told = refusal(served.client.get(f"/api/detect?index={index}"), status)
        getattr(fault, "released", threading.Event()).set()
    assert [it for it in ("127.0.0.1", "10.1.2.3", "reader", PASSWORD) if it in told] == []
    assert [record.levelname for record in caplog.records if "burstline" in record.name].count(
        "ERROR"
    ) == 1
    assert PASSWORD not in caplog.text


def test_a_refused_search_a_note_and_a_stored_failure_name_no_address(elasticsearch, news):
    asked, prefix = {"index": news(elasticsearch), "query": "flood"}, elasticsearch.new_name()
    with through_proxy(elasticsearch, prefix=prefix) as served:
        client, proxy = served.client, served.proxy
        proxy.on(fault=telling(400), times=1, **SEARCH)
        assert "10.1.2.3" not in refusal(client.get("/api/detect", params=asked), 400)
        proxy.on(fault=drop, times=1, **SEARCH)
        refusal(client.post("/api/topics", params=asked), 502)
        assert proxy.url in elasticsearch.backend.store(prefix).latest_runs()[0].error
        for form in ("json", "markdown"):
            text = client.get(f"/api/topics?format={form}").text
            assert ("failed" in text, "127.0.0.1" in text) == (True, False)
        proxy.on("POST /_search", drop, body=b'"field":"labels"')
        notes = client.get("/api/detect", params=asked).json()["notes"]
    assert notes[-1].endswith("could not be counted. The cluster cannot be reached.")


def test_a_save_waits_for_result_indices_that_are_starting(elasticsearch, news):
    with through_proxy(elasticsearch, limits=Limits(), prefix=elasticsearch.new_name()) as served:
        starting = refuse(404, "illegal_index_shard_state_exception")
        rules = [
            served.proxy.on("runs/_field_caps", reply(200, {"indices": [], "fields": {}}), times=1),
            served.proxy.on("runs/_search", starting, times=1),
        ]
        saved = served.client.post(f"/api/topics?index={news(elasticsearch)}&query=flood")
    assert (saved.status_code, [rule.fired for rule in rules]) == (200, [1, 1])


def test_a_damaged_folder_and_a_bug_name_no_path(tmp_path, monkeypatch, embedded, news, caplog):
    backend = EmbeddedBackend(tmp_path)
    index_rows(SimpleNamespace(target=tmp_path), [{"time": "2025-01-01", "title": "a b"}], "news")
    (tmp_path / "indices" / "news" / "meta.json").write_text("{")
    (tmp_path / "burstline.results.sqlite3").write_text("no database " * 100)
    with client_of(backend) as client:
        assert client.get("/api/indices").json() == {"indices": []}
        for address in ("/api/detect?index=news", "/api/topics"):
            assert str(tmp_path) not in refusal(client.get(address), 503)
    assert str(tmp_path) in caplog.text

    def failing_with(error):
        def fail(*_):
            raise error

        monkeypatch.setattr(EmbeddedValues, "fields_in", fail)
        return client.get(f"/api/detect?index={news(embedded)}&query=flood")

    with client_of(embedded.backend) as client:
        noted = failing_with(BurstlineError(str(tmp_path), hint=""))
        assert ("No causes" in noted.text, str(tmp_path) in noted.text) == (True, False)
        for error in (KeyError(tmp_path), BaseException(tmp_path)):
            assert str(tmp_path) not in refusal(failing_with(error), 500)
    assert "Traceback" in caplog.text


@pytest.mark.parametrize("operation", ["detect", "discover", "terms"])
def test_work_stops_when_its_client_leaves_and_closes_its_point_in_time(server, news, operation):
    hold, index = Hold(), news(server)
    with through_proxy(server) as served:
        served.proxy.on(fault=hold, times=1, skip=1, **SEARCH)
        with asking(served, f"GET /api/{operation}?index={index}"):
            assert hold.reached.wait(30)
        until_noticed(served)
        before = len(served.proxy.requests)
        assert (served.workers.busy, open_contexts(server, index)) == (1, 1)
        hold.released.set()
        eventually(lambda: not served.workers.busy)
    assert [request.method for request in served.proxy.requests[before:]] == ["DELETE"]
    assert open_contexts(server, index) == 0


def test_work_past_the_time_limit_keeps_its_place_until_it_has_ended(server, news):
    hold, address = Hold(), f"/api/detect?index={news(server)}"
    with through_proxy(server, workers=1, queue=0, time_limit=1) as served:
        served.proxy.on(fault=hold, times=1, **SEARCH)
        late, refused = served.client.get(address), served.client.get(address)
        assert "limit of 1 s" in refusal(late, 503)
        refusal(refused, 429)
        assert late.headers["retry-after"] == refused.headers["retry-after"] == "2"
        hold.released.set()
        eventually(lambda: not served.workers.busy)
        assert served.client.get("/api/topics").status_code == 200
    assert open_contexts(server, news(server)) == 0


def test_the_queue_is_bounded_and_one_who_leaves_it_makes_room(elasticsearch, news):
    hold, address = Hold(), f"/api/detect?index={news(elasticsearch)}&query=comet"
    with through_proxy(elasticsearch, workers=1, queue=1) as served:
        served.proxy.on(fault=hold, times=1, **SEARCH)
        with asking(served, f"GET {address}") as first:
            with asking(served, f"GET {address}"):
                eventually(lambda: served.workers.busy == 2)
                refusal(served.client.get(address), 429)
            eventually(lambda: served.workers.busy == 1)
            with asking(served, f"GET {address}") as second:
                eventually(lambda: served.workers.busy == 2)
                hold.released.set()
                assert first.recv(12) == second.recv(12) == b"HTTP/1.1 200"
    assert sum("_pit" in it.path for it in served.proxy.requests if it.method == "POST") == 2


@pytest.mark.parametrize(
    ("held", "runs"), [(SEARCH, []), ({"pattern": "activation/_bulk"}, [(Outcome.OK, 1)])]
)
def test_a_cancelled_save_is_whole_or_leaves_no_trace(server, news, held, runs):
    hold, prefix = Hold(), server.new_name()
    with through_proxy(server, prefix=prefix) as served:
        served.proxy.on(fault=hold, times=1, **held)
        with asking(served, f"POST /api/topics?index={news(server)}&query=harbour+strike&topic=t"):
            assert hold.reached.wait(30)
        until_noticed(served)
        hold.released.set()
        eventually(lambda: not served.workers.busy)
    store = server.backend.store(prefix)
    assert [(run.outcome, len(store.bursts())) for run in store.latest_runs()] == runs
    if runs:  # And no lease is left.
        assert server.connection.request("GET", f"/{prefix}-runs/_count")["count"] == 1


def test_a_stop_answers_the_requests_in_hand_and_cancels_their_work(elasticsearch, news):
    waiting = Limits(backoff=Backoff(busy_s=(600,)))
    with through_proxy(elasticsearch, limits=waiting) as served:
        busy = served.proxy.on(fault=telling(429), **SEARCH)
        with asking(served, f"GET /api/detect?index={news(elasticsearch)}") as raw:
            eventually(lambda: busy.fired)
            served.web.stop()
            assert b"The server is stopping." in raw.makefile("rb").read()
    assert open_contexts(elasticsearch, news(elasticsearch)) == 0


def test_cancellation_reaches_progress_and_the_threads_of_a_pool():
    stop, began, ended = threading.Event(), threading.Event(), []

    def wait_long():
        try:
            began.set()
            pause(600)
        finally:
            ended.append(True)

    def work():
        with progress("Waiting", 1) as advance, Pool(1) as pool:
            pool.submit(wait_long)
            began.wait()
            stop.set()
            advance(1)

    with cancelled_by(stop), pytest.raises(Cancelled):
        work()
    assert ended == [True]
