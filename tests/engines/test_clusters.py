"""Clusters as they are run: remote, tiered, old, serverless, and behind proxies."""

import json
from dataclasses import replace

import pytest

from burstline.domain.options import Search
from burstline.domain.spans import ALL_TIME
from burstline.engines.base import PartialReadError
from burstline.query.parse import Query
from tests.support import field_reports
from tests.support.indices import foreign
from tests.support.nodes import oldest_opensearch, private_node, site_of
from tests.support.proxy import Proxy, reply
from tests.support.streams import DAY, at, detect, logged, periods
from tests.support.watching import news

TIMES = field_reports.WEAK_THEN_STRONG
BURSTS = [(2250, 2330), (1000, 1150)]


def test_a_remote_cluster_that_is_down_makes_a_result_incomplete():
    seeds = "cluster.remote.far.seeds=127.0.0.1:9453"
    with (
        private_node("cluster.name=far", "transport.port=9453") as far_node,
        private_node("cluster.name=near", seeds) as near_node,
        site_of(far_node) as far,
        site_of(near_node) as near,
    ):
        foreign(near, logged(TIMES[::2]), name="logs")
        foreign(far, logged(TIMES[1::2]), name="logs")
        whole = detect(near, "logs,far:logs")
        assert (whole.complete, periods(whole)) == (True, BURSTS)
        foreign(far, logged([-90 * DAY]), name="old")
        assert detect(near, "logs,far:*", start=at(0)).hits == 88
        assert searches_of(far, "old") == 0
        with near.backend.open(Search(index="logs,far:logs")) as snapshot:
            assert snapshot.count(Query("flood"), ALL_TIME) == 88
            far_node.stop()
            with pytest.raises(PartialReadError, match="remote cluster"):
                snapshot.count(Query("flood"), ALL_TIME)
        for pattern in ("logs,far:logs", "log*,*:log*"):
            part = detect(near, pattern)
            assert (part.complete, part.hits) == (False, 44)
            assert "far:" in part.notes[0]


def searches_of(server, index):
    stats = server.connection.request("GET", f"/{index}/_stats/search")
    return stats["_all"]["total"]["search"]["query_total"]


@pytest.fixture
def tiers(server):
    name = server.new_name()
    foreign(server, logged(range(-90 * DAY, -60 * DAY, DAY)), name=f"{name}-old")
    foreign(server, logged(TIMES), name=f"{name}-new")
    return name


def test_indices_outside_the_span_are_not_searched(server, tiers, burstline_cli, tmp_path):
    assert periods(detect(server, f"{tiers}-*", start=at(0))) == BURSTS
    assert detect(server, f"{tiers}-*", "flod", start=at(0)).hits == 0
    file = tmp_path / "watch.toml"
    file.write_text(
        f'prefix = "{server.new_name()}"\n[topics.a]\nindex = "{tiers}-*"\nquery = "flood"'
    )
    outcome = burstline_cli("watch", file, "--once", "--now", at(DAY).isoformat(), *server.args)
    assert "Hits: 88." in outcome.err
    assert searches_of(server, f"{tiers}-old") == 0
    # The old index still shows that the window's first days were silent, and not unrecorded.
    prefix = server.names[-1]
    [run] = server.connection.request("GET", f"/{prefix}-runs/_search")["hits"]["hits"]
    assert run["_source"]["from"] == at(-29 * DAY).isoformat()
    assert detect(server, f"{tiers}-*").hits == 88 + 30


def test_a_missing_shard_still_shows_when_indices_are_left_out(server, tiers):
    nowhere = {"index.routing.allocation.require._name": "no-such-node"}
    foreign(server, [], name=f"{tiers}-lost", settings=nowhere)
    result = detect(server, f"{tiers}-*", start=at(0))
    assert (result.hits, result.complete) == (88, False)


def test_an_alias_keeps_its_filter_when_indices_are_left_out(server, tiers):
    early = {"range": {"@timestamp": {"lt": at(1000).isoformat()}}}
    alias = {"index": f"{tiers}-*", "alias": f"{tiers}.early", "filter": early}
    server.connection.request("POST", "/_aliases", {"actions": [{"add": alias}]})
    assert detect(server, f"{tiers}.early", start=at(0)).hits == 10


def test_a_proxy_may_strip_the_products_headers(server, burstline_cli):
    def strip(request, forward):
        answer = forward(request)
        kept = {name: value for name, value in answer.headers.items() if name[:2] != "x-"}
        return replace(answer, headers=kept)

    index = foreign(server, logged(TIMES))
    with Proxy(server.url) as proxy:
        proxy.on("", strip)
        where = ("--index", index, "--url", proxy.url)
        assert burstline_cli("detect", "flood", *where, "--format", "json").json()["hits"] == 88
        assert f"version: {server.engine}" in burstline_cli("doctor", *where).out.lower()


def test_opensearch_2_loses_no_tied_hit(burstline_cli, tmp_path):
    with oldest_opensearch() as node, site_of(node, "opensearch") as site:
        assert periods(detect(site, foreign(site, logged(TIMES)))) == BURSTS
        # Every shard has hits of the same time, score and number.
        documents = [line | {"labels": "a"} for line in logged([0] * 300 + [60] * 200)]
        index = foreign(site, documents, shards=5, settings={"max_result_window": 33})
        with site.backend.open(Search(index=index)) as snapshot:
            ids = [hit.id for hit in snapshot.listing(Query("flood"), ALL_TIME)]
            assert len(snapshot.best_hits(Query("flood"), [ALL_TIME], 100).scores) == 100
        assert len(ids) == len(set(ids)) == detect(site, index).hits == 500
        assert burstline_cli("keywords", "--index", index, *site.args).code == 0
        assert burstline_cli("doctor", "--index", index, *site.args).code == 0
        assert_loads_saves_and_watches(site, site.url, burstline_cli, tmp_path)


def assert_loads_saves_and_watches(site, url, burstline_cli, folder):
    index, prefix = site.new_name(), site.new_name()
    (folder / "news.jsonl").write_text("".join(json.dumps(row) + "\n" for row in news()))
    (folder / "watch.toml").write_text(f'[topics.floods]\nindex = "{index}"\nquery = "flood"')
    for command in (
        ("index", folder / "news.jsonl", "--index", index),
        ("detect", "flood", "--index", index, "--save", "--prefix", prefix),
        ("watch", folder / "watch.toml", "--once", "--now", "2024-03-21", "--prefix", prefix),
    ):
        outcome = burstline_cli(*command, "--url", url)
        assert outcome.code == 0, outcome.err
    assert site.connection.request("GET", f"/{prefix}-bursts/_count")["count"] == 4


def test_serverless_gets_none_of_the_settings_that_it_refuses(
    elasticsearch, burstline_cli, tmp_path
):
    def serverless(request, forward):
        managed = ("number_of_shards", "auto_expand_replicas", "search.idle.after")
        if names := [f"index.{name}" for name in managed if name.encode() in request.body]:
            reason = (
                f"Settings [{','.join(names)}] are not available when running in serverless mode"
            )
            error = {"type": "illegal_argument_exception", "reason": reason}
            return reply(400, {"error": error})(request, forward)
        return forward(request)

    with Proxy(elasticsearch.url) as proxy:
        proxy.on("PUT", serverless)
        assert_loads_saves_and_watches(elasticsearch, proxy.url, burstline_cli, tmp_path)
    index = elasticsearch.names[-2]
    assert "total_fields" in json.dumps(
        elasticsearch.connection.request("GET", f"/{index}/_settings")
    )


def test_the_server_is_spared_work_that_nobody_reads(server, burstline_cli):
    index = foreign(server, logged(TIMES))
    with Proxy(server.url) as proxy:
        where = ("--index", index, "--url", proxy.url)
        assert burstline_cli("detect", "flood", *where, "--format", "json").json()["hits"] == 88
    searches = [json.loads(it.body) for it in proxy.requests if it.path.startswith("/_search?")]
    # Only documents tell which words they hold.
    assert {"_source" in it for it in searches if '"_name"' in json.dumps(it)} == {True}
    # The search for the latest time has counted all documents already.
    everything = {"constant_score": {"filter": {"match_all": {}}}}
    assert {"aggs" in it for it in searches if it["query"] == everything} == {True}
