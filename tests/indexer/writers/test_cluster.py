"""What only a server can do to a load."""

import json
from dataclasses import replace

import pytest

from burstline.backends.location import Location
from burstline.domain.limits import Limits
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.retry import Backoff
from burstline_indexer.storage import schema
from burstline_indexer.text.analyzer import Analyzer
from tests.support.loading import counts
from tests.support.nodes import PASSWORD, secured_node
from tests.support.proxy import Proxy, lose_answer, refuse, reply

ROWS = [{"id": n, "time": f"2024-03-01T10:00:{n:02}Z", "body": f"flood {n}"} for n in range(20)]


def turn_away(status, kind, every=2):
    """Refuse some articles inside a 200 answer, and pass the others on to the server."""

    def fault(request, forward):
        lines = request.body.splitlines(keepends=True)
        pairs = [b"".join(lines[at : at + 2]) for at in range(0, len(lines), 2)]
        kept = b"".join(pair for at, pair in enumerate(pairs) if at % every)
        passed = iter(
            json.loads(forward(replace(request, body=kept)).body)["items"] if kept else []
        )
        refused = {"create": {"status": status, "error": {"type": kind, "reason": kind}}}
        items = [next(passed) if at % every else refused for at in range(len(pairs))]
        return reply(200, {"errors": True, "items": items})(request, forward)

    return fault


def too_large_above_five(request, forward):
    return refuse(413)(request, forward) if request.body.count(b"\n") > 10 else forward(request)


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as running:
        yield running


def test_the_index_tells_a_reader_how_it_was_made(load_on_server, server, write):
    load_on_server(write(ROWS), "--language", "french")
    name = load_on_server.name
    meta = server.connection.request("GET", f"/{name}/_mapping")[name]["mappings"]["_meta"]
    assert meta == schema.describe(Analyzer("french"))
    fields = server.connection.request("GET", f"/{name}/_field_caps?fields=stems")["fields"]
    assert fields["stems"]["text"]["meta"] == {key: [value] for key, value in meta.items()}


def test_a_second_load_rewrites_no_document_and_no_setting(load_on_server, server, write):
    load_on_server(write(ROWS))
    load_on_server("input")
    name = load_on_server.name
    hits = server.connection.request("POST", f"/{name}/_search", {"version": True, "size": 50})
    assert [hit["_version"] for hit in hits["hits"]["hits"]] == [1] * 20
    settings = server.connection.request("GET", f"/{name}/_settings")[name]["settings"]["index"]
    assert "refresh_interval" not in settings


@pytest.mark.parametrize("field", ["message", "stems"])
def test_someone_elses_index_is_refused_untouched(load_on_server, server, write, field):
    name = load_on_server.name
    server.connection.request("PUT", f"/{name}/_doc/1?refresh=true", {field: "theirs"})
    mapping = server.connection.request("GET", f"/{name}/_mapping")
    assert "nothing was loaded" in load_on_server.refusal(write(ROWS))
    assert server.connection.request("GET", f"/{name}/_mapping") == mapping
    assert load_on_server.stored.count() == 1


def test_a_newer_format_is_refused(load_on_server, server, write):
    definition = schema.index_definition(Analyzer())
    definition["mappings"]["properties"]["stems"]["meta"][schema.FORMAT_KEY] = "99"
    server.connection.request("PUT", f"/{load_on_server.name}", definition)
    assert "Upgrade" in load_on_server.refusal(write(ROWS), code=1)


def test_an_empty_index_made_for_its_settings_is_taken_over(load_on_server, server, write):
    settings = {"number_of_shards": 3, "refresh_interval": "1h"}
    server.connection.request("PUT", f"/{load_on_server.name}", {"settings": settings})
    assert load_on_server(write(ROWS))["added"] == load_on_server.stored.count() == 20
    assert load_on_server("input")["unchanged"] == 20


@pytest.mark.parametrize(
    "fault",
    [
        refuse(429),
        turn_away(429, "rejected_execution_exception"),
        lose_answer,
        too_large_above_five,
    ],
    ids=["busy", "some busy", "answer lost", "too large"],
)
def test_a_passing_fault_loses_and_doubles_nothing(load_on_server, proxy, write, fault):
    rule = proxy.on("/_bulk", fault, times=2)
    assert counts(load_on_server(write(ROWS), "--url", proxy.url)) == {"added": 20}
    assert rule.fired == 2
    assert load_on_server.stored.values("id") == list(range(20))


def test_a_cluster_that_stays_busy_fails_the_load(load_on_server, proxy, write):
    load_on_server.limits = Limits(backoff=Backoff(busy_s=(0.01, 0.02)))
    rule = proxy.on("/_bulk", turn_away(429, "disk is full", every=1))
    assert "disk is full" in load_on_server.refusal(write(ROWS), "--url", proxy.url, code=1)
    assert rule.fired == 3


def test_an_error_inside_a_200_answer_is_a_rejected_row(load_on_server, server, write):
    definition = schema.index_definition(Analyzer())
    definition["mappings"]["properties"]["size"] = {"type": "long"}
    server.connection.request("PUT", f"/{load_on_server.name}", definition)
    outcome = load_on_server.run(write([*ROWS[:2], {**ROWS[2], "size": "large"}]))
    assert outcome.code == 3
    assert "line 3: the cluster refused it" in outcome.err
    assert load_on_server.stored.count() == 2


def test_a_write_block_fails_the_load(load_on_server, server, write):
    load_on_server(write(ROWS[:1]))
    server.connection.request("PUT", f"/{load_on_server.name}/_settings", {"blocks.write": True})
    message = load_on_server.refusal(write(ROWS), code=1)
    assert "blocked" in message
    assert "unfinished" in message


def test_three_privileges_are_enough_and_articles_are_searchable_at_once(
    burstline_cli, write, monkeypatch
):
    needed = {"names": ["news"], "privileges": ["create_index", "read", "write"]}
    monkeypatch.setenv("BURSTLINE_PASSWORD", PASSWORD)
    with secured_node({"loader": {"indices": [needed]}}) as node:
        where = ["--index", "news", "--url", node.url, "--ca-certs", node.ca_certs]
        where += ["--user", "loader", "--format", "json"]
        assert burstline_cli("index", write(ROWS[:5]), *where).json()["added"] == 5
        summary = burstline_cli("index", write([{**row, "new": 1} for row in ROWS]), *where).json()
        assert (summary["added"], summary["replaced"]) == (15, 5)
        access = ClusterAccess(node.url, user="loader", ca_certs=node.ca_certs)
        with Location(access).open() as backend:
            assert backend.connection.request("GET", "/news/_count?q=new:1")["count"] == 20


def test_an_id_that_a_rival_load_took_meanwhile_loses_neither_article(load_on_server, proxy, write):
    def rival_first(request, forward):
        forward(replace(request, body=request.body.replace(b"flood", b"storm")))
        return forward(request)

    proxy.on("/_bulk", rival_first, times=1)
    assert counts(load_on_server(write(ROWS[:1]), "--url", proxy.url, code=3)) == {"rejected": 1}
    assert load_on_server.stored.values("body") == ["storm 0"]
