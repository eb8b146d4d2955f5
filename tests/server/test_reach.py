"""What a client can read: which indices, which topics, and in which syntax."""

import json

import pytest

from burstline.app.detect import detect_and_save
from burstline.domain.options import ModelOptions, Search
from tests.support.indices import add, foreign, index_rows
from tests.support.serving import client_of, refusal


def rows(word, count):
    return [{"@timestamp": f"2025-01-0{n + 1}T10:00:00Z", "message": word} for n in range(count)]


def save(site, prefix, index, topic):
    detect_and_save(site.backend, Search(index=index), ModelOptions(), prefix, topic)


def hits(client, index, **more):
    response = client.get("/api/detect", params={"index": index, **more})
    assert response.status_code == 200, response.text
    return response.json()["hits"]


def listed(client, start):
    found = client.get("/api/indices").json()["indices"]
    return {
        it["name"].removeprefix(f"{start}-"): (it["kind"], it["documents"])
        for it in found
        if start in it["name"]
    }


@pytest.fixture(scope="module")
def p(site):
    """The start of the names of two open indices and a private one, with a topic on each kind."""
    start = site.new_name()
    for name, count in {"open-1": 1, "open-2": 2, "private": 4}.items():
        index_rows(site, rows(name, count), f"{start}-{name}")
    save(site, start, f"{start}-open-*", "open topic")
    save(site, start, f"{start}-private", "private topic")
    save(site, start, f"{start}-*e*,-{start}-activation", "private too")
    site.backend.store(start).record_failure("private failure", "It failed.")
    return start


@pytest.fixture(scope="module")
def limited(site, p):
    with client_of(site.backend, indices=(f"{p}-open-*",), prefix=p) as client:
        yield client


def test_allowed_indices_are_read_by_name_list_or_pattern(limited, p):
    assert listed(limited, p) == {"open-1": ("index", 1), "open-2": ("index", 2)}
    expressions = ("{0}-open-2", "{0}-open-1,{0}-open-2", "{0}-open-*", "{0}-open-*,-{0}-open-2")
    assert [hits(limited, each.format(p)) for each in expressions] == [2, 3, 3, 1]


@pytest.mark.parametrize(
    ("expression", "status"),
    [
        *((it, 403) for it in ("{0}-private", "{0}-absent", "{0}-*", "*", "{0}-open*", "*-open-*")),
        ("{0}-open-1,{0}-private", 403),
        ("{0}-open-1, {0}-private", 403),
        ("{0}-*,-{0}-open-1", 403),
        ("remote:{0}-open-1", 403),
        ("*:{0}-open-1", 403),
        ("{0}-open-1:other", 403),
        *((it, 400) for it in ("_all", "-{0}-open-1", "{0}-open-1,", "{0}-open-1,_all", "..")),
        ("<{0}-open-{{now/d}}>", 400),
        ("{0}-open-1::failures", 400),
        ("{0}-open-?", 400),
        ("{0}-open-1/../{0}-private", 400),
        ("http://kibana.test/app/discover#/?_a=(index:{0}-private)", 400),
    ],
)
def test_no_expression_reaches_another_index(limited, p, expression, status):
    refusal(limited.get("/api/detect", params={"index": expression.format(p)}), status)


def test_every_operation_is_held_to_the_allowed_indices(limited, p):
    operations = limited.get("/api/openapi.json").json()["paths"]
    tried = 0
    for path, method in [(at, each) for at in operations for each in operations[at]]:
        if any(it["name"] == "index" for it in operations[path][method]["parameters"]):
            more = {"query": ["one", "two"]} if "compare" in path else {}
            refusal(limited.request(method, path, params={"index": f"{p}-private", **more}), 403)
            tried += 1
    assert tried == 7
    refusal(limited.post("/api/demo"), 403)


def test_topics_of_other_indices_are_not_shown_named_or_changed(site, limited, p):
    assert [it["topic"] for it in limited.get("/api/topics").json()["topics"]] == ["open topic"]
    for method in ("GET", "DELETE"):
        told = refusal(limited.request(method, "/api/topics?topic=private+topic"), 404)
        assert told.endswith("Saved topics include 'open topic'.")
    refusal(limited.post(f"/api/topics?topic=private+topic&index={p}-open-1"), 403)
    runs = site.backend.store(p).latest_runs()
    assert [run.number for run in runs] == [1, 1, 1, 1]


def test_why_there_are_no_hits_tells_nothing_of_other_indices(limited, p):
    response = limited.get(f"/api/detect?index={p}-open-*&query=privat3")
    assert (response.json()["hits"], "private" in response.text) == (0, False)


@pytest.fixture(scope="module")
def c(server):
    """The start of the names of every kind of thing that a cluster holds."""
    start, request = server.new_name(), server.connection.request
    foreign(server, rows("open", 1), name=f"{start}-open-1")
    foreign(server, [{"id": "1", **rows("private", 1)[0]}], name=f"{start}-private")
    foreign(server, rows("hidden", 2), name=f"{start}-hidden", settings={"hidden": True})
    foreign(server, rows("system", 1), name=f".{start}-system")
    foreign(server, [{"n": 1}], {"n": {"type": "long"}}, name=f"{start}-undated")
    save(server, start, f"{start}-hidden", "hidden topic")
    aliases = {"open-a": "open-1", "open-b": "private", "to-hidden": "hidden", "to-runs": "runs"}
    actions = [
        {"add": {"alias": f"{start}-{a}", "index": f"{start}-{i}"}} for a, i in aliases.items()
    ]
    request("POST", "/_aliases", {"actions": actions})
    yield start
    request("DELETE", f"/.{start}-system")


def test_by_default_only_ordinary_local_indices_are_served(server, c):
    with client_of(server.backend, prefix=c) as client:
        assert listed(client, c) == {
            **dict.fromkeys(("open-1", "private"), ("index", 1)),
            **dict.fromkeys(("open-a", "open-b"), ("alias", 1)),
        }
        assert hits(client, f"{c}-pr*,{c}-ru*,-{c}-runs") == 1
        assert client.get("/api/topics").json()["topics"] == []
        for index in (
            *(f"{c}-{it}" for it in ("hidden", "runs", "bursts", "to-hidden", "to-runs", "*")),
            *(f".{c}-system", f".ds-{c}-*", f"*{c}-sys*", f"remote:{c}-open-1"),
            *(f"{c}-to-*,-{c}-to-*", f"{c}-hidden,{c}-open-*,-{c}-hidden"),
        ):
            refusal(client.get("/api/detect", params={"index": index}), 403)


def test_a_data_stream_is_served_by_its_own_name_only(opensearch):
    name, request = opensearch.new_name(), opensearch.connection.request
    request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    try:
        add(opensearch, name, rows("stream", 3))
        with client_of(opensearch.backend, indices=(f"*{name}*",)) as client:
            assert listed(client, name) == {name: ("data-stream", 3)}
            assert hits(client, name) == hits(client, f"*{name}*") == 3
            refusal(client.get(f"/api/detect?index=.ds-{name}-000001"), 403)
    finally:
        request("DELETE", f"/_data_stream/{name}")


def test_an_alias_that_leads_elsewhere_and_a_hidden_index_must_be_named(server, c):
    with client_of(server.backend, indices=(f"{c}-open-*", f"{c}-hid*")) as client:
        assert set(listed(client, c)) == {"open-1", "open-a"}
        assert hits(client, f"{c}-open-a") == 1
        for index in ("open-b", "open-*", "hidden"):
            refusal(client.get(f"/api/detect?index={c}-{index}"), 403)
        assert hits(client, f"{c}-open-1", filter=f"_index={c}-private") == 0
    with client_of(server.backend, indices=(f"{c}-open-b,{c}-hidden",)) as client:
        assert set(listed(client, c)) == {"open-b", "hidden"}
        assert hits(client, f"{c}-open-b,{c}-hidden") == 3
        refusal(client.get(f"/api/detect?index={c}-private"), 403)


MATCH = json.dumps({"match": {"message": "open"}})
CHEAP = ["*", "op*", 'message:"a/b ~c"~2 open', "message:*", "@timestamp:[* TO now/d]", "open a-*"]
COSTLY = ["*pen", "a -?pen", "message:(a *pen)", "/o.*/", "opem~1", "mess\\*:open", "*:open"]


def test_the_dsl_and_costly_lucene_are_off_by_default(server, c):
    asked = {"index": f"{c}-open-1", "query": MATCH, "syntax": "dsl"}
    with client_of(server.backend, prefix=server.new_name()) as client:
        for path in ("detect", "sweep", "documents"):
            assert "query DSL" in refusal(client.get(f"/api/{path}", params=asked), 403)
        refusal(client.post("/api/topics", params=asked), 403)
        refusal(client.get("/api/compare", params=asked | {"query": [MATCH, "{}"]}), 403)
        unnamed = client.get(
            "/api/detect", params=asked | {"query": '{"match_all":{}}', "syntax": ""}
        )
        assert unnamed.status_code == 400 or unnamed.json()["hits"] == 0
        for query in CHEAP:
            assert hits(client, asked["index"], query=query, syntax="lucene") == 1
        for query in COSTLY:
            lucene = asked | {"query": query, "syntax": "lucene"}
            refusal(client.get("/api/detect", params=lucene), 403)


def test_the_allowed_dsl_still_reads_no_other_index(server, c):
    other = {"index": f"{c}-private", "id": "1", "path": "message"}
    like = {"like": [{"_index": f"{c}-private", "_id": "1"}]}
    with client_of(server.backend, allow_dsl=True) as client:
        assert hits(client, f"{c}-open-1", query=MATCH, syntax="dsl") == 1
        assert hits(client, f"{c}-open-1", query="*pen", syntax="lucene") == 1
        for clause in (
            {"bool": {"filter": [{"terms": {"message": other}}]}},
            {"more_like_this": like},
            {"wrapper": {"query": "e30="}},
        ):
            asked = {"index": f"{c}-open-1", "query": json.dumps(clause), "syntax": "dsl"}
            assert "another index" in refusal(client.get("/api/detect", params=asked), 403)
