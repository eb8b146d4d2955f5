"""Part of the hits is never passed off as all of them."""

import pytest

from burstline.domain.limits import Limits
from tests.support import field_reports, proxy
from tests.support.indices import add, foreign
from tests.support.proxy import Proxy
from tests.support.streams import logged

PAGE = b'"size":%d' % Limits().page_size  # Marks a request for a page of hits.


@pytest.fixture(scope="module")
def index(server):
    return foreign(server, logged(field_reports.WEAK_THEN_STRONG))


@proxy.edit
def lose_a_hit(answer):
    answer["hits"]["hits"].pop()


@proxy.edit
def lose_a_score(answer):
    answer["hits"]["hits"][0]["sort"][1] = None


@pytest.mark.parametrize(
    ("fault", "body", "cause"),
    [
        (proxy.lose_shard, PAGE, "shards did not answer"),
        (proxy.lose_shard, b'"aggs"', "shards did not answer"),
        (proxy.time_out, PAGE, "timed out"),
        (proxy.expire_point_in_time, PAGE, "expired"),
        (lose_a_hit, PAGE, "88 matched and 87 came"),
        (lose_a_score, PAGE, "damaged"),
    ],
)
def test_a_faulty_answer_fails_the_run(server, index, burstline_cli, fault, body, cause):
    with Proxy(server.url) as between:
        rule = between.on(r"POST /_search\?", fault, body=body, times=1)
        options = ("--index", index, "--baseline", "volume", "--url", between.url)
        outcome = burstline_cli("detect", "flood", *options)
    assert (rule.fired, outcome.code, outcome.out) == (1, 1, "")
    assert cause in outcome.err
    assert between.requests[-1].method == "DELETE"


def test_a_shard_that_is_missing_from_the_start_gives_an_incomplete_result(server, burstline_cli):
    name = server.new_name()
    foreign(server, logged(range(20)), name=f"{name}-a")
    nowhere = {"index.routing.allocation.require._name": "no-such-node"}
    foreign(server, [], name=f"{name}-b", settings=nowhere)
    outcome = burstline_cli(
        "detect", "flood", "--index", f"{name}-*", "--format", "json", *server.args
    )
    assert outcome.code == 3, outcome.err
    assert '"complete": false' in outcome.out
    assert "Unavailable shards were left out: 1." in outcome.out
    assert burstline_cli("detect", "flood", "--index", f"{name}-b", *server.args).code == 1


def test_a_closed_index_in_a_pattern_gives_an_incomplete_result(server, burstline_cli):
    name = server.new_name()
    foreign(server, logged(range(20)), name=f"{name}-a")
    add(server, foreign(server, [], name=f"{name}-b"), logged([30]))
    server.connection.request("POST", f"/{name}-b/_close")
    outcome = burstline_cli("detect", "flood", "--index", f"{name}-*", *server.args)
    assert outcome.code == 3
    assert f"{name}-b" in outcome.out + outcome.err
    alone = burstline_cli("detect", "flood", "--index", f"{name}-b", *server.args)
    assert (alone.code, "is closed" in alone.err) == (2, True)


def test_a_failed_run_is_recorded_and_replaces_nothing(server, index, burstline_cli):
    prefix = server.new_name()
    saving = ("detect", "flood", "--index", index, "--save", "--prefix", prefix)
    assert burstline_cli(*saving, *server.args).code == 0
    with Proxy(server.url) as between:
        between.on(r"POST /_search\?", proxy.time_out, body=PAGE, times=1)
        assert burstline_cli(*saving, "--url", between.url).code == 1
    store = server.backend.store(prefix)
    assert [run.outcome for run in store.latest_runs()] == ["failed"]
    assert len(store.bursts("flood")) == 2
