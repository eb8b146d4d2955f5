"""What is particular to indices, and to the SQLite file."""

import sqlite3
from contextlib import closing

import pytest

from burstline.backends.location import Location
from burstline.store.documents import FIELDS
from burstline.store.indices import index_definition
from burstline.store.tables import Kind, NewerFormatError
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import BurstlineError, UsageError
from tests.support.made_up import at, burst, result, saved_result, sqlite_store
from tests.support.proxy import Proxy, edit, lose_answer, lose_shard, time_out


@pytest.fixture
def proxied(server):
    with Proxy(server.url) as proxy, Location(ClusterAccess(proxy.url)).open() as backend:
        yield proxy, backend.store(server.new_name())


def count(server, index, query):
    return server.connection.request("POST", f"/{index}/_count", {"query": query})["count"]


def test_saving_makes_three_indices_that_map_every_field(server):
    prefix = server.new_name()
    server.backend.store(prefix).save("Two Words", result(0, 24, burst(10, 14)))
    mappings = server.connection.request("GET", f"/{prefix}-*/_mapping")
    assert sorted(mappings) == [f"{prefix}-{kind}" for kind in ("activation", "bursts", "runs")]
    for name, index in mappings.items():
        [hit] = server.connection.request("GET", f"/{name}/_search?size=1")["hits"]["hits"]
        assert set(hit["_source"]) <= set(index["mappings"]["properties"])
        assert count(server, name, {"term": {"topic": "Two Words"}}) > 0
    assert count(server, f"{prefix}-runs", {"match_all": {}}) == 1
    assert count(server, f"{prefix}-bursts", {"range": {"p_value": {"gt": 0, "lt": 1e-59}}}) == 1
    for hour, overlaps in ((9, 0), (11, 1), (15, 0)):
        picked = {"gte": at(hour).isoformat(), "lte": at(hour + 0.5).isoformat()}
        assert count(server, f"{prefix}-bursts", {"range": {"date_range": picked}}) == overlaps


def test_templates_serve_their_own_index_and_no_other(server):
    prefix = server.new_name()
    server.backend.store(prefix).save("flood", result(0, 2))
    server.connection.request("DELETE", f"/{prefix}-bursts")
    for name, fields in (("bursts", set(FIELDS[Kind.BURSTS])), ("news", set())):
        server.connection.request("PUT", f"/{prefix}-{name}")
        [index] = server.connection.request("GET", f"/{prefix}-{name}/_mapping").values()
        assert set(index["mappings"].get("properties", ())) == fields


def test_someone_elses_index_is_refused_before_anything_is_written(server):
    prefix = server.new_name()
    server.connection.request("PUT", f"/{prefix}-runs/_doc/1?refresh=true", {"topic": "flood"})
    store = server.backend.store(prefix)
    for action in (lambda: store.save("flood", result(0, 2)), lambda: store.delete("flood")):
        with pytest.raises(UsageError, match="does not hold burstline's results"):
            action()
    assert count(server, f"{prefix}-*", {"match_all": {}}) == 1


def test_a_newer_format_is_refused(site):
    prefix = site.new_name()
    if site.url:
        mappings = index_definition(Kind.BURSTS)["mappings"]
        newer = {"format": {"type": "integer", "meta": {"burstline_format": "2"}}}
        body = {"mappings": mappings | {"properties": newer}}
        site.connection.request("PUT", f"/{prefix}-bursts", body)
    else:
        with closing(sqlite3.connect(site.target / f"{prefix}.results.sqlite3")) as database:
            database.execute("PRAGMA user_version = 2")
    store = site.backend.store(prefix)
    for action in (store.bursts, store.latest_runs, lambda: store.save("flood", result(0, 2))):
        with pytest.raises(NewerFormatError, match="format 2"):
            action()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    file = tmp_path / "burstline.results.sqlite3"
    file.write_text("my notes " * 20)
    with pytest.raises(BurstlineError, match="not a database"):
        sqlite_store(tmp_path).save("flood", result(0, 2))
    assert file.read_text() == "my notes " * 20


def test_a_failure_inside_a_bulk_answer_stops_the_save_before_it_deletes(server):
    prefix = server.new_name()
    store = server.backend.store(prefix)
    good = store.save("flood", result(0, 24, burst(1, 2)))
    with pytest.raises(BurstlineError, match="400"):
        store.save("flood", result(0, 24, burst(5, 6, hits=2**63)))
    assert saved_result(store, "flood") == good
    assert store.latest_runs()[0].number == 1


def test_documents_that_a_busy_cluster_rejects_are_sent_again(proxied):
    proxy, store = proxied

    def reject_first(answer):
        answer["items"][0]["index"] |= {"status": 429, "error": {"type": "rejected"}}

    proxy.on("activation/_bulk", edit(reject_first), times=1)
    store.save("flood", result(0, 24))
    bulks = [request for request in proxy.requests if "activation/_bulk" in request.path]
    assert [request.body.count(b"\n") for request in bulks] == [48, 2]


def test_every_write_is_safe_to_send_twice(proxied):
    proxy, store = proxied
    seen = set()

    def lose_first_answer(request, forward):
        fresh = (str(request), request.body) not in seen
        seen.add((str(request), request.body))
        return lose_answer(request, forward) if fresh else forward(request)

    proxy.on("^(PUT|DELETE)|_bulk", lose_first_answer)
    store.save("flood", result(0, 24, burst(1, 2)))
    saved = store.save("flood", result(0, 24, burst(5, 6)))
    assert saved_result(store, "flood") == saved
    assert store.count("flood")[Kind.RUNS] == 2


@pytest.mark.parametrize("fault", [lose_shard, time_out])
def test_a_partial_read_of_stored_bursts_is_not_taken_for_all_of_them(proxied, fault):
    proxy, store = proxied
    good = store.save("flood", result(0, 24, burst(1, 2), burst(5, 6, score=5.0)))
    proxy.on("bursts/_search", fault, times=1)
    with pytest.raises(BurstlineError, match="Not every shard"):
        store.save("flood", result(0, 24, burst(0, 2), burst(4, 6)))
    assert saved_result(store, "flood") == good
