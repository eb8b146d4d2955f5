"""The service from end to end."""

import json
import signal
import threading
from datetime import UTC, datetime

import pytest

from burstline.backends.location import Location
from burstline.domain.results import Status
from burstline.store.records import Outcome
from burstline.store.tables import Kind
from burstline.watch.config import load_config
from burstline.watch.log import JsonLines
from burstline.watch.run import Service
from burstline.watch.scheduler import run_once
from burstline.watch.timetable import Timetable
from burstline_indexer.core.errors import Exit
from tests.support.indices import foreign, index_rows
from tests.support.made_up import at, hour_of, saved_result
from tests.support.proxy import Proxy, refuse
from tests.support.watching import FLOOD, PAST_FLOOD, articles, news

TWO_TOPICS = '[topics.broken]\nindex = "no-such-index"\n[topics.floods]\nquery = "flood"'


def flood(watch):
    [found] = [item for item in watch.store.bursts("floods") if item.end > at(FLOOD[0])]
    return found


def test_a_burst_keeps_its_identity_from_its_start_until_it_is_history(watch_on, site):
    watch = watch_on(site)
    watch.once(195)
    [past] = watch.store.bursts()
    assert hour_of(past.start) == pytest.approx(PAST_FLOOD[0], abs=2)
    assert watch.events() == []

    watch.once(203)
    young = flood(watch)
    assert (young.status, young.detected_at) == (Status.ONGOING, at(203))
    for hour in (203, 205):
        watch.once(hour)
    assert flood(watch).end > young.end
    assert watch.events() == ["began"]

    for hour in (230, 244, 396, 600):  # The window cuts each burst, and then leaves it behind.
        watch.once(hour)
    old = flood(watch)
    assert (old.id, old.detected_at, old.status) == (young.id, at(203), Status.ENDED)
    assert (hour_of(old.start), hour_of(old.end)) == pytest.approx(FLOOD, abs=2)
    assert {item.id for item in watch.store.bursts()} == {past.id, young.id}
    assert watch.events() == ["began", "ended"]
    began = watch.alerts()[0]
    assert (began["topic"], began["burst"]["id"]) == ("floods", young.id)
    assert "levee" in began["burst"]["terms"]
    stored = [watch.store.tables.read(kind, None) for kind in Kind]
    assert "hunter2" not in json.dumps(stored)


def test_a_watch_ends_with_what_one_detect_gives(watch, burstline_cli):
    for hour in range(196, 216, 2):
        watch.once(hour)
    span = ("--from", at(214 - 192).isoformat(), "--to", at(214).isoformat())
    found = burstline_cli(
        "detect", "flood", "--index", watch.index, *span, "--format", "json", *watch.site.args
    ).json()["bursts"]
    saved = saved_result(watch.store, "floods").to_dict()["bursts"]
    assert len(found) == 2
    assert [item | {"id": ""} for item in saved] == [item | {"id": ""} for item in found]


@pytest.fixture
def growing(watch):
    """A watch on an index of its own, which ends in the middle of a flood."""
    watch.index = watch.site.new_name()
    watch.configure()

    def add(*parts):
        index_rows(watch.site, [row for part in parts for row in part], watch.index)

    add(articles(0, 202, 6), articles(0, 200, 0.2, "flood"), articles(200, 202, 10, "flood levee"))
    watch.once(202)
    assert watch.events() == ["began"]
    return add


def test_a_burst_ends_when_no_further_document_comes(watch, growing):
    watch.once(220)
    assert (flood(watch).status, flood(watch).ended_at) == (Status.ENDED, at(220))
    assert watch.events() == ["began", "ended"]


def test_late_documents_move_a_bursts_start_but_not_its_identity(watch, growing):
    before = flood(watch)
    growing(articles(196, 200, 10, "flood rain"))
    watch.once(202.01)
    after = flood(watch)
    assert after.start < at(197) < before.start
    assert (after.id, after.detected_at) == (before.id, before.detected_at)
    assert watch.events() == ["began"]


def test_a_burst_that_late_documents_disprove_is_withdrawn(watch, growing):
    growing(articles(0, 200, 10, "flood levee"))
    watch.once(202.01)
    assert watch.store.bursts() == []
    assert watch.events() == ["began", "withdrawn"]


@pytest.mark.parametrize("query", ["weather", ""])
def test_an_index_younger_than_the_window_is_no_burst(watch, query):
    watch.configure(f'[topics.steady]\nquery = "{query}"', window="30d")
    watch.once(40)
    assert (watch.store.bursts(), watch.events()) == ([], [])


def test_documents_that_retention_deleted_disprove_nothing(watch):
    watch.once(230)
    watch.index = watch.site.new_name()
    recent = [row for row in news() if row["time"] > at(100).isoformat()]
    index_rows(watch.site, recent, watch.index)
    watch.configure()
    watch.once(231)
    assert len(watch.store.bursts()) == 2


def test_an_index_with_nothing_in_it_yet_is_no_failure(watch_on, elasticsearch):
    watch = watch_on(elasticsearch)
    watch.once(-5)
    watch.index = foreign(elasticsearch, [])
    watch.configure()
    watch.once(203)
    [last] = watch.store.latest_runs()
    assert (last.number, last.result.hits) == (2, 0)


def test_a_delay_holds_the_window_back(watch):
    watch.configure('[topics.floods]\nquery = "flood"\ndelay = "4h"', window="1d")
    watch.once(203)
    span = watch.store.latest_runs()[0].result
    assert (span.start, span.end, watch.events()) == (at(175), at(199), [])


def test_a_failed_delivery_is_retried_in_order_and_only_where_it_failed(watch):
    urls = [watch.alert_url, watch.alert_url + "/flaky"]
    watch.configure(f'[topics.floods]\nquery = "flood"\nalert = {json.dumps(urls)}')
    accept = watch.hook.rules.pop()
    watch.hook.on("flaky", refuse(503), times=2)
    watch.hook.rules.append(accept)
    log = watch.once(203, code=1)
    assert any("alert[2] (JSON)" in line["message"] and "503" in line["message"] for line in log)
    watch.once(230, code=1)
    for hour in (231, 232):
        watch.once(hour)
    sent = [
        ("flaky" in request.path, event)
        for request, event in zip(watch.hook.requests, watch.events(), strict=True)
    ]
    assert [event for flaky, event in sent if not flaky] == ["began", "ended"]
    assert [event for flaky, event in sent if flaky] == ["began", "began", "began", "ended"]


def test_an_alert_that_nobody_takes_is_given_up_aloud(watch):
    watch.hook.rules.clear()
    watch.hook.on("POST", refuse(404))
    watch.once(203, code=1)
    assert "delivery-abandoned" in [line["event"] for line in watch.once(203 + 8 * 24, code=1)]


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (403, 2)])
def test_an_alert_that_is_refused_holds_up_no_other(watch, status, tries):
    accept = watch.hook.rules.pop()
    watch.hook.on("POST", refuse(status), body=b'"event": "began"')
    watch.hook.rules.append(accept)
    log = watch.once(203, code=1) + watch.once(230, code=int(tries > 1)) + watch.once(231)
    assert watch.events() == ["began"] * tries + ["ended"]
    assert [line["event"] for line in log].count("delivery-abandoned") == 1


def test_a_topic_with_no_hits_logs_why(watch):
    watch.configure('[topics.typo]\nquery = "flod"')
    assert "No document has 'flod' in title or body." in watch.once(203)[-1]["message"]


def test_a_misspelt_field_fails_the_topic_and_its_health(watch_on, server):
    watch = watch_on(server)
    watch.configure('[topics.typo]\nquery = "titel:flood"\nsyntax = "lucene"')
    assert watch.cli("watch", watch.file, "--once", *server.args).code == 1
    outcome = watch.cli("health", watch.file, "--strict", *server.args)
    assert (outcome.code, "no field 'titel'" in outcome.out) == (1, True)


def test_one_failing_topic_does_not_stop_the_others(watch):
    watch.configure(TWO_TOPICS)
    log = watch.once(203, code=1)
    broken, floods = watch.store.latest_runs()
    assert (broken.outcome, floods.outcome) == (Outcome.FAILED, Outcome.OK)
    assert "no-such-index" in broken.error
    assert [line["topic"] for line in log if line["level"] == "error"] == ["broken"]
    assert watch.events() == ["began"]


def test_an_unforeseen_error_is_recorded_without_its_text(watch, caplog, monkeypatch):
    def broken(*_):
        raise KeyError(watch.alert_url)

    monkeypatch.setattr(type(watch.site.backend), "open", broken)
    config = load_config(watch.file, Location(data_dir=watch.site.target))
    assert run_once(Service(config, {"floods": []}), at(203)) is Exit.FAILED
    assert watch.store.latest_runs()[0].error == "Unexpected KeyError."
    [logged] = [JsonLines().format(record) for record in caplog.records]
    assert ("Unexpected KeyError." in logged, "hunter2" in logged) == (True, False)


def test_a_dry_run_writes_and_sends_nothing(watch_on, site):
    watch = watch_on(site)
    log = watch.once(203, "--dry-run")
    assert [line["alert"]["event"] for line in log if line["event"] == "would-alert"] == ["began"]
    assert watch.events() == []
    if site.url:
        assert site.connection.request("GET", f"/{watch.prefix}*") == {}
    else:
        assert list(site.target.glob(f"{watch.prefix}*")) == []


def test_overlapping_runs_alert_once(watch_on, elasticsearch):
    watch = watch_on(elasticsearch)
    saving, go_on = threading.Event(), threading.Event()

    def hold(request, forward):
        saving.set()
        go_on.wait(120)
        return forward(request)

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("bursts/_bulk", hold)
        with watch.start(*watch.arguments(203, proxy.url)) as first:
            assert saving.wait(120)
            log = watch.once(203)
            go_on.set()
    assert first.returncode == 0
    assert log[-1]["event"] == "skipped"
    watch.once(203)
    assert watch.events() == ["began"]


def test_sigterm_finishes_the_write_in_hand_and_starts_no_other(watch_on, elasticsearch):
    watch = watch_on(elasticsearch)
    watch.configure('[topics.floods]\nquery = "flood"\n[topics.later]\nquery = "dam"', "5000d")
    watch.file.write_text(f"concurrency = 1\n{watch.file.read_text()}")

    def terminate(request, forward):
        service.send_signal(signal.SIGTERM)
        return forward(request)

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("activation/_bulk", terminate, times=1)
        with watch.start("watch", watch.file, "--url", proxy.url) as service:
            log = service.communicate(timeout=120)[1].splitlines()
    assert (service.returncode, json.loads(log[-1])["event"]) == (0, "stopped")
    [only] = watch.store.latest_runs()
    assert (only.topic, only.outcome) == ("floods", Outcome.OK)
    assert len(watch.store.bursts()) == only.burst_count > 0


def test_each_topic_runs_at_its_interval_and_a_failing_one_backs_off(watch):
    watch.configure('[topics.a]\ninterval = "2m"\n[topics.b]\n[topics.failing]')
    clock, runs = [0.0], {"a": [], "b": [], "failing": []}

    timetable = Timetable(load_config(watch.file).topics, lambda: clock[0])
    for clock[0] in range(601):
        for topic in timetable.take_due():
            runs[topic.name].append(clock[0])
            fails = topic.name == "failing" or (topic.name, clock[0]) == ("a", 120)
            timetable.finished(topic, Exit.FAILED if fails else Exit.DONE)
    assert runs == {
        "a": [0, 120, 135, 240, 360, 480, 600],
        "b": [0, 300, 600],
        "failing": [0, 15, 45, 105, 225, 465],
    }


def test_health_tells_a_stopped_service_from_a_broken_topic(watch):
    def health(*more):
        outcome = watch.cli("health", watch.file, *more, *watch.site.args)
        return outcome.code, outcome.out

    watch.configure(TWO_TOPICS)
    assert health()[0] == 1
    watch.once(195, code=1)
    code, text = health()
    assert code == 1
    assert "floods: It last ran at 2024-03-19" in text
    watch.once(hour_of(datetime.now(UTC)), code=1)
    code, text = health()
    assert code == 0
    assert "broken: Its last run failed" in text
    assert health("--strict")[0] == 1
    watch.configure('[topics.broken]\nindex = "no-such-index"')
    assert health()[0] == 1


def test_delete_removes_one_topic_and_its_alert_history(watch_on, site):
    watch = watch_on(site)
    watch.configure('[topics.floods]\nquery = "flood"\n[topics.dams]\nquery = "dam"')
    watch.once(203)
    dams = saved_result(watch.store, "dams")

    def delete(*more):
        return watch.cli("delete", "--prefix", watch.prefix, *site.args, "--topic", *more)

    assert "Saved topics include 'floods', 'dams'." in delete("flood").err
    assert delete("*").code == 2
    assert "Would delete 'floods'. Bursts: 2." in delete("floods", "--dry-run").out
    assert all(watch.store.count("floods").values())
    assert delete("floods").code == 0
    assert not any(watch.store.count("floods").values())
    assert saved_result(watch.store, "dams") == dams
