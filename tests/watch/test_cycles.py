"""A service that lasts analyses only what has changed, and must agree with fresh runs."""

import logging
from contextlib import closing
from dataclasses import replace

import pytest

from burstline.backends.location import Location
from burstline.watch.alerting import advance
from burstline.watch.config import load_config
from burstline.watch.run import Service
from burstline.watch.scheduler import as_lasting, run_once
from burstline.watch.settled import is_at_rest
from burstline.watch.survey import Survey
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import Exit
from burstline_indexer.text.analyzer import shared_analyzer
from tests.support.indices import index_rows
from tests.support.made_up import at, burst, hour_of
from tests.support.proxy import Proxy, refuse
from tests.support.watching import NO_PAUSES, TOPIC, articles, going, run

WORDS = ("flood", "storm", "strike", "calm")
STEP = 0.001  # Hours. So small that no analysis grows too old in a test.


@pytest.fixture(autouse=True)
def _nothing_is_slow(monkeypatch):
    monkeypatch.setattr("burstline.watch.workers.SLOW_S", 600)


def named(name, rows):
    return [row | {"id": f"{name}-{number}"} for number, row in enumerate(rows)]


def steady():
    rows = named("other", articles(0, 200, 16))
    return rows + [row for word in WORDS for row in named(word, articles(0, 199, 0.2, word))]


class Services:
    """One that lasts and one that starts anew for each cycle, each with results of its own."""

    def __init__(self, watch, caplog, keys="", url=None):
        self.watch, self.caplog, site = watch, caplog, watch.site
        caplog.set_level(logging.INFO, "burstline")
        watch.index = index_rows(site, steady(), id_field="id")
        watch.configure(keys + "".join(f'\n[topics.{it}]\nquery = "{it}"' for it in WORDS))
        place = (
            {"access": ClusterAccess(url or site.url)} if site.url else {"data_dir": site.target}
        )
        config = load_config(watch.file, Location(**place, limits=NO_PAUSES))
        self.lasting = as_lasting(Service(config, dict.fromkeys(WORDS, ())))
        self.fresh = Service(replace(config, prefix=site.new_name()), self.lasting.targets)
        self.hour = 200

    def load(self, rows):
        index_rows(self.watch.site, rows, self.watch.index, id_field="id")

    def delete(self, rows):
        with closing(self.watch.site.backend.writer(self.watch.index)) as writer:
            meta = writer.inspect()
            writer.begin(shared_analyzer(meta.language))
            writer.delete([row["id"] for row in rows])
            writer.finish(meta.columns)

    def run(self, service):
        """The topics that were analysed, and the alerts."""
        self.caplog.clear()
        assert run_once(service, at(self.hour)) is Exit.DONE, self.caplog.text
        lines = [record.fields for record in self.caplog.records if hasattr(record, "event")]
        analysed = {line["topic"] for line in lines if line.get("analysed")}
        return analysed, [(it["topic"], it["alert"]["event"]) for it in lines if "alert" in it]

    def saved(self, service):
        store = self.watch.site.backend.store(service.config.prefix)
        bursts = sorted((it.id, it.start, it.end, it.status, it.hits) for it in store.bursts())
        runs = [(it.number, it.finished_at, it.result.hits) for it in store.latest_runs()]
        return bursts, runs

    def cycle(self, hours=STEP):
        self.hour += hours
        analysed, alerts = self.run(self.lasting)
        assert self.run(self.fresh) == (set(WORDS), alerts)
        assert self.saved(self.lasting) == self.saved(self.fresh)
        return analysed, alerts


def test_new_late_replaced_and_deleted_hits_count_in_the_very_next_cycle(watch_on, site, caplog):
    both = Services(watch_on(site), caplog)
    assert both.cycle() == (set(WORDS), [])
    assert both.cycle() == (set(), [])

    both.load(named("new", articles(200, 200.002, 500, "storm")))
    assert both.cycle() == ({"storm"}, [])

    # One hit gets another time, and one another text, so that no count changes.
    moved, rewritten = (next(it for it in steady() if it["id"] == f"{w}-20") for w in WORDS[2:])
    both.load([moved | {"time": at(101).isoformat()}, rewritten | {"body": "calm calm calm"}])
    assert both.cycle() == ({"strike", "calm"}, [])

    late = named("late", articles(199, 200, 12, "flood levee"))
    both.load(late)
    assert both.cycle()[1] == [("flood", "began")]
    assert both.cycle() == ({"flood"}, [])  # Only the clock can end a burst that goes on.

    both.delete(late)
    assert both.cycle()[1] == [("flood", "withdrawn")]

    # Documents that were no hits become hits, and the volume stays as it was.
    both.load([row | {"title": f"strike {row['title']}"} for row in steady()[2880:2910]])
    assert both.cycle() == ({"strike"}, [("strike", "began-and-ended")])

    both.delete([row for row in steady() if row["id"] == "calm-30"])
    assert both.cycle() == ({"calm"}, [])


def test_a_change_in_the_other_documents_or_an_hour_ends_every_rest(watch, caplog):
    both = Services(watch, caplog)
    both.cycle()
    both.delete(steady()[600:610])
    assert both.cycle()[0] == set(WORDS)
    assert both.cycle()[0] == set()
    assert both.cycle(hours=1)[0] == set(WORDS)
    assert both.cycle(hours=-0.01)[0] == set(WORDS)


def test_a_hit_that_leaves_the_window_counts_at_once_if_there_are_few(watch, caplog):
    both = Services(watch, caplog)
    both.load(named("edge", articles(8.01, 8.02, 100, "storm")))
    both.cycle()
    assert "storm" in both.cycle(hours=0.03)[0]


def test_a_burst_from_a_mute_window_alerts_as_it_closes_with_no_new_hit(watch, caplog):
    window = f'mute = "{at(200):%Y-%m-%dT%H:%M} to {at(200 + 1 / 60):%Y-%m-%dT%H:%M}"'
    both = Services(watch, caplog, window)
    both.cycle()
    both.load(named("late", articles(180, 182, 12, "flood levee")))
    assert both.cycle()[1] == []
    assert both.cycle(hours=0.02)[1] == [("flood", "began-and-ended")]


def test_a_topic_that_another_process_touched_is_analysed_again(watch_on, site, caplog):
    both = Services(watch_on(site), caplog)
    both.cycle()
    store = both.watch.store
    store.delete("flood")
    store.record_failure("storm", "No answer.")
    both.hour += STEP
    with store.lease("strike"):
        assert both.run(both.lasting)[0] == {"flood", "storm"}
    assert [it.fields["topic"] for it in caplog.records if it.event == "skipped"] == ["strike"]
    runs = {run.topic: (run.number, run.saved) for run in store.latest_runs()}
    assert runs == {"flood": (1, True), "storm": (3, True), "strike": (1, True), "calm": (2, False)}
    assert hour_of(store.latest_runs("calm")[0].finished_at) == pytest.approx(both.hour)


@pytest.mark.parametrize("failing", [{"pattern": "_mget"}, {"pattern": "", "body": b'"writes"'}])
def test_a_quiet_cycle_takes_few_requests_and_a_failed_check_is_no_proof(
    watch_on, elasticsearch, caplog, failing
):
    with Proxy(elasticsearch.url) as proxy:
        both = Services(watch_on(elasticsearch), caplog, url=proxy.url)
        both.run(both.lasting)
        proxy.requests.clear()
        assert both.run(both.lasting)[0] == set()
        assert sum(b"flood" in it.body and b"calm" in it.body for it in proxy.requests) == 2
        assert sum(b"flood" in it.body for it in proxy.requests) == 2  # One check and one write.
        proxy.on(fault=refuse(500), **failing)
        assert both.run(both.lasting)[0] == set(WORDS)


@pytest.mark.parametrize(
    ("found", "rests"),
    [
        (burst(190, 192, p_value=0.001), True),
        (burst(190, 192, p_value=0.02), False),
        (burst(110, 112, p_value=0.02), True),  # Too old to alert.
        (going(198, 200, p_value=0.001), False),
    ],
)
def test_no_analysis_is_kept_that_drift_or_the_clock_could_make_alert(found, rests):
    survey = Survey(run(200, found))
    ledger, _ = advance(None, TOPIC, survey, at(200))
    assert is_at_rest(TOPIC, survey, ledger, at(200)) is rests
