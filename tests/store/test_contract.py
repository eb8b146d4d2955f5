"""What every store promises, on SQLite, Elasticsearch and OpenSearch."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from burstline.domain.limits import Limits
from burstline.domain.results import ActivationPoint, Status
from burstline.store.lease import TopicBusyError
from burstline.store.records import Outcome, key_of
from burstline.store.store import Store
from burstline.store.tables import Kind
from burstline_indexer.core.errors import BurstlineError, UsageError
from tests.support.made_up import at, burst, hour_of, result, saved_result


@pytest.fixture(scope="module")
def store(site):
    return site.backend.store(site.new_name())


@pytest.fixture
def topic(request):
    return request.node.name


def spans(store, topic):
    return sorted((hour_of(item.start), hour_of(item.end)) for item in store.bursts(topic))


def test_a_store_that_was_never_written_is_empty(site):
    store = site.backend.store(site.new_name())
    assert (store.bursts(), store.activation(), store.latest_runs()) == ([], [], [])
    assert saved_result(store, "flood") is None


def test_a_saved_result_reads_back_whole(store, topic):
    story = burst(2, 9)
    found = result(0, 24, story, burst(4, 5, parent=story.id, score=9.0), filters=(("a", "b"),))
    saved = store.save(topic, found, 1.5, interval_s=60, now=at(24))
    assert saved_result(store, topic) == saved
    assert saved.bursts[1].parent == saved.bursts[0].id
    assert replace(saved, bursts=()) == replace(found, bursts=())
    [run] = store.latest_runs(topic)
    assert (run.outcome, run.duration_s, run.burst_count) == (Outcome.OK, 1.5, 2)
    assert not run.is_stale(at(24.05))
    assert run.is_stale(at(25))


def test_two_topics_with_one_query_keep_their_own_bursts(store, topic):
    names = [topic, topic.upper(), f"{topic} */?#\"' 洪水 " + "x" * 600]
    ids = {store.save(name, result(0, 24, burst(2, 9))).bursts[0].id for name in names}
    assert len(ids) == 3
    assert [spans(store, name) for name in names] == [[(2, 9)]] * 3
    assert set(names) <= {run.topic for run in store.latest_runs()}


def test_a_rerun_keeps_ids_and_drops_what_it_disproves(store, topic):
    first = result(0, 12, burst(1, 2), burst(8, 11, status=Status.ONGOING))
    before = store.save(topic, first, now=at(12))
    store.save(topic, result(0, 24, burst(7, 15), burst(20, 21, score=5.0)), now=at(24))
    grown, new = store.bursts(topic)
    assert spans(store, topic) == [(7, 15), (20, 21)]
    assert (grown.id, grown.detected_at, grown.ended_at) == (before.bursts[1].id, at(12), at(24))
    assert new.detected_at == at(24)
    assert [hour_of(point.time) for point in store.activation(topic)] == list(range(24))


def test_history_outside_the_span_is_kept(store, topic):
    store.save(topic, result(0, 24, burst(1, 2), burst(8, 14), burst(20, 21)))
    store.save(topic, result(10.5, 34))
    assert spans(store, topic) == [(1, 2), (8, 14)]
    assert [point.hits for point in store.activation(topic)] == [10] * 34
    assert (saved_result(store, topic).start, saved_result(store, topic).end) == (at(0), at(34))


def test_buckets_of_another_width_replace_the_old_ones(store, topic):
    for width in (1, 6, 2):
        store.save(topic, result(0, 24, width=width))
        assert [point.hits for point in store.activation(topic)] == [10 * width] * (24 // width)


def test_a_changed_query_replaces_its_span_and_names_what_it_leaves(store, topic):
    store.save(topic, result(0, 24, burst(1, 2), burst(15, 16)))
    saved = store.save(topic, result(12, 24, burst(20, 21, score=5.0), query="storm"))
    assert [(item.query, hour_of(item.start)) for item in store.bursts(topic)] == [
        ("flood", 1),
        ("storm", 20),
    ]
    assert "another query" in saved.notes[0]


def test_neither_a_failure_nor_a_partial_read_replaces_a_good_result(store, topic):
    good = store.save(topic, result(0, 24, burst(2, 9)))
    partial = store.save(topic, result(0, 24, complete=False))
    assert "not saved" in partial.notes[0]
    assert store.latest_runs(topic)[0].outcome is Outcome.INCOMPLETE
    store.record_failure(topic, "No answer.")
    [run] = store.latest_runs(topic)
    assert (run.outcome, run.error, run.number) == (Outcome.FAILED, "No answer.", 3)
    assert saved_result(store, topic) == good


def test_a_partial_read_is_saved_where_there_is_nothing_better(store, topic):
    store.save(topic, result(0, 24, burst(2, 9), complete=False))
    assert spans(store, topic) == [(2, 9)]
    assert not saved_result(store, topic).complete


def test_reading_and_deleting_go_past_ten_thousand_documents(store, topic):
    store.save(topic, result(0, 10_050, burst(2, 9)))
    store.save("bystander", result(0, 3, burst(1, 2)))
    assert len({point.time for point in store.activation(topic)}) == 10_050
    store.delete(topic)
    assert not any(store.count(topic).values())
    assert spans(store, "bystander") == [(1, 2)]


def test_years_long_before_1970_are_stored(store, topic):
    years = [datetime(year, 1, 1, tzinfo=UTC) for year in range(1790, 1797)]
    points = [ActivationPoint(time=year, activation=0, hits=1, expected=1) for year in years[:-1]]
    old = replace(burst(0, 1), start=years[1], end=years[2], peak=years[1])
    found = replace(
        result(0, 1, old), start=years[0], end=years[-1], activation=points, bucket_s=31_556_952
    )
    for _ in range(2):
        store.save(topic, found)
    assert [point.end for point in store.activation(topic)] == years[1:]
    assert [item.start for item in store.bursts(topic)] == [years[1]]


def test_old_runs_are_forgotten_but_not_the_last_good_one(store, topic):
    for hour in range(3):
        store.save(topic, result(0, 2), now=at(hour))
    for hour in range(3, 6):
        store.record_failure(topic, "No answer.", now=at(hour))
    store.forget_runs(topic, until=at(9))
    assert sorted(run["number"] for run in store.tables.read(Kind.RUNS, topic).values()) == [3, 6]


@pytest.mark.parametrize("failing", [Kind.ACTIVATION, Kind.BURSTS, Kind.RUNS])
def test_the_next_run_repairs_a_write_cut_after_its_upserts(store, topic, monkeypatch, failing):
    store.save(topic, result(0, 24, burst(1, 2), burst(8, 9)))
    write = store.tables.write
    later = result(0, 30, burst(8, 12), burst(26, 27), width=2)

    def cut_short(kind, upserts, deletes):
        write(kind, upserts, [] if kind is failing else deletes)
        if kind is failing:
            raise BurstlineError("Cut.", hint="")

    with monkeypatch.context() as patch:
        patch.setattr(store.tables, "write", cut_short)
        with pytest.raises(BurstlineError, match="Cut"):
            store.save(topic, later)
    store.save(topic, later)
    assert spans(store, topic) == [(8, 12), (26, 27)]
    assert [point.hits for point in store.activation(topic)] == [20] * 15


def test_writers_take_turns_and_a_reader_never_sees_the_topic_empty(store, topic):
    store.save(topic, result(0, 24, burst(0, 1)))

    def save(hour):
        store.save(topic, result(0, 24, burst(hour, hour + 1)))

    writers = [threading.Thread(target=save, args=(hour,)) for hour in (3, 6, 9, 12)]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert store.bursts(topic)
    assert len(store.bursts(topic)) == 1
    assert store.latest_runs(topic)[0].number == store.count(topic)[Kind.RUNS] == 5


def test_a_lease_keeps_others_out_and_is_no_run(store, topic):
    rival = Store(store.tables, Limits())
    with store.lease(topic):
        store.save(topic, result(0, 2))
        assert len(rival.latest_runs(topic)) == 1
        with pytest.raises(TopicBusyError), rival.lease(topic, patience_s=0):
            pass
    with rival.lease(topic, patience_s=0):
        pass


def test_a_silent_holder_on_another_machine_is_replaced(store, topic):
    store = Store(store.tables, Limits(lease_expiry_s=0.3))
    store.save(topic, result(0, 2))
    store.tables.swap(Kind.RUNS, f"lease-{key_of(topic)}", None, {"holder": "far away"})
    with store.lease(topic, patience_s=0):
        store.save(topic, result(0, 24, burst(2, 9)))
    assert spans(store, topic) == [(2, 9)]


def test_a_holder_that_was_replaced_writes_nothing(store, topic):
    store = Store(store.tables, Limits(lease_renewal_s=0.2))
    key = f"lease-{key_of(topic)}"
    with store.lease(topic):
        while not store.tables.swap(
            Kind.RUNS, key, store.tables.get(Kind.RUNS, key)[1], {"holder": "rival"}
        ):
            pass  # The holder renewed it in between.
        time.sleep(0.25)
        with pytest.raises(TopicBusyError):
            store.save(topic, result(0, 24, burst(2, 9)))
    assert not any(store.count(topic).values())
    assert store.tables.get(Kind.RUNS, key)[0]["holder"] == "rival"


def test_detected_at_follows_the_clock_by_default(store, topic):
    store.save(topic, result(0, 24, burst(2, 9)))
    assert datetime.now(UTC) - store.bursts(topic)[0].detected_at < timedelta(hours=1)


@pytest.mark.parametrize("name", ["", "  ", "x" * 8001, "\udcff"])
def test_an_unusable_topic_is_refused(store, name):
    with pytest.raises(UsageError, match="topic's name"):
        store.save(name, result(0, 2))


@pytest.mark.parametrize("prefix", ["", "News", "a/b", "../up", "a*", "a,b", "_a"])
def test_an_unusable_prefix_is_refused(site, prefix):
    with pytest.raises(UsageError, match="prefix"):
        site.backend.store(prefix)


def test_first_writers_that_start_together_all_succeed(site):
    prefix = site.new_name()

    def save(topic):
        return site.backend.store(prefix).save(topic, result(0, 3, burst(1, 2)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, "aabc"))
    assert [item.topic for item in site.backend.store(prefix).bursts()] == ["a", "b", "c"]
