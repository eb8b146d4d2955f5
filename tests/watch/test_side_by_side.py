"""Topics run side by side under one limit, and one that hangs holds up no other."""

import signal
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from burstline.backends.location import Location
from burstline.domain.limits import Limits
from burstline.watch import workers
from burstline.watch.config import load_config
from burstline.watch.run import Service
from burstline.watch.scheduler import run_forever, run_once
from burstline.watch.workers import Dispatcher, Job
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import Exit
from tests.support.indices import index_rows
from tests.support.made_up import at, hour_of, result
from tests.support.proxy import Proxy
from tests.support.watching import articles

PATIENCE_S = 120


def service_of(watch, url, words, concurrency, **limits):
    topics = "".join(f'[topics.{word}]\nquery = "{word}"\n' for word in words)
    watch.configure(f'interval = "1s"\n{topics}')
    watch.file.write_text(f"concurrency = {concurrency}\n{watch.file.read_text()}")
    config = load_config(watch.file, Location(ClusterAccess(url), limits=Limits(**limits)))
    return Service(config, dict.fromkeys(words, ()))


@contextmanager
def running(service, *to_set):
    stop = threading.Event()
    thread = threading.Thread(target=run_forever, args=[replace(service, stopping=stop.is_set)])
    thread.start()
    try:
        yield
    finally:
        for event in (stop, *to_set):
            event.set()
        thread.join()


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("hangs_from_run", [0, 2])
def test_the_others_keep_running_while_a_topic_hangs(
    watch_on, elasticsearch, monkeypatch, hangs_from_run
):
    """From its second run on, its query hangs the request that checks all the topics."""
    monkeypatch.setattr(workers, "SLOW_S", 2)
    watch, now, go_on = watch_on(elasticsearch), hour_of(datetime.now(UTC)), threading.Event()
    words = ("stuck", "flood", "storm")
    rows = [row for word in ("", *words) for row in articles(now - 100, now - 1, 1, word)]
    watch.index = index_rows(elasticsearch, rows)

    def runs():
        return Counter({run.topic: run.number for run in watch.store.latest_runs()})

    def hang(request, forward):
        if b'"pit"' in request.body:
            hung.set()
            go_on.wait(2 * PATIENCE_S)
        return forward(request)

    hung = threading.Event()
    with Proxy(elasticsearch.url) as proxy:
        if not hangs_from_run:
            proxy.on("POST /_search", hang, body=b"stuck")
        with running(service_of(watch, proxy.url, words, concurrency=3), go_on):
            wait_until(lambda: runs()["stuck"] >= hangs_from_run)
            proxy.on("POST /_search", hang, body=b"stuck")
            wait_until(hung.is_set)
            before = runs()
            wait_until(lambda: all(runs()[word] >= before[word] + 3 for word in words[1:]))
            assert runs()["stuck"] <= before["stuck"] + 1
            go_on.set()
            wait_until(lambda: runs()["stuck"] >= before["stuck"] + 2)


def test_the_limit_bounds_the_searches_and_the_log_keeps_the_files_order(
    watch_on, elasticsearch, caplog
):
    caplog.set_level("INFO", "burstline")
    watch, words = watch_on(elasticsearch), ("flood", "weather", "levee", "dam")
    lock, under_way, counts, last_began = threading.Lock(), set(), [], threading.Event()

    def count(request, forward):
        with lock:
            under_way.add(id(request))
            counts.append(len(under_way))
        if b'"dam"' in request.body:
            last_began.set()
        if b'"flood"' in request.body:
            last_began.wait(PATIENCE_S)
        answer = forward(request)
        under_way.remove(id(request))
        return answer

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("_search", count)
        # With small pages, a topic on its own would read several at once.
        service = service_of(watch, proxy.url, words, concurrency=2, page_size=12)
        assert run_once(service, at(203)) is Exit.DONE
    assert max(counts) == 2
    assert sum(str(it).endswith("_pit?keep_alive=5m") for it in proxy.requests) <= 2
    assert tuple(it.fields["topic"] for it in caplog.records if it.event == "run") == words


def test_jobs_that_were_slow_leave_half_of_the_places_to_the_others():
    go_on, began, done = threading.Event(), [], []

    def job(name):
        return Job(
            lambda: (began.append(name), name == "quick" or go_on.wait(), name)[2],
            done.append,
            name,
        )

    pool = Dispatcher(4, slow=set("abcde"))
    pool.add(map(job, [*"abcde", "quick"]))
    pool.step(PATIENCE_S)
    wait_until(lambda: len(began) >= 3)
    assert (done, sorted(began), pool.has_room) == (["quick"], ["a", "b", "quick"], True)
    go_on.set()
    while not pool.is_idle:
        pool.step(PATIENCE_S)
    assert sorted(done) == [*"abcde", "quick"]


def test_a_view_never_replaces_what_another_process_saved_since(watch_on, elasticsearch, caplog):
    watch = watch_on(elasticsearch)

    def overtake(request, forward):
        watch.store.save("flood", result(0, 24))
        return forward(request)

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("PUT .*/lease-", overtake, times=1)
        assert run_once(service_of(watch, proxy.url, ["flood"], concurrency=1)) is Exit.DONE
    assert [record.event for record in caplog.records] == ["skipped"]
    assert [run.number for run in watch.store.latest_runs()] == [1]


def test_a_second_signal_does_not_wait_for_a_topic_that_hangs(watch_on, elasticsearch):
    watch, hung, go_on = watch_on(elasticsearch), threading.Event(), threading.Event()

    def hang(request, forward):
        hung.set()
        go_on.wait(2 * PATIENCE_S)

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("POST /_search", hang)
        with watch.start("watch", watch.file, "--url", proxy.url) as service:
            try:
                wait_until(hung.is_set)
                # Two that come in the same instant count as one.
                wait_until(lambda: service.terminate() or time.sleep(1) or service.poll())
            finally:
                go_on.set()
    assert service.returncode in (128 + signal.SIGTERM, -signal.SIGTERM)
