"""The API gives what the commands print, on every engine."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
import typer

from burstline.backends.embedded import EmbeddedBackend
from burstline.cli import app
from burstline.demo.news import generate_rows
from tests.support.indices import foreign, index_rows
from tests.support.serving import client_of, refusal


@pytest.fixture(scope="module")
def prefix(site):
    return site.new_name()


@pytest.fixture(scope="module")
def client(site, prefix):
    """It holds every answer to the OpenAPI document."""
    with client_of(site.backend, prefix=prefix) as client:
        schema = schemathesis.openapi.from_dict(client.get("/api/openapi.json").json())

        def check(response):
            response.read()
            request = response.request
            schema[request.url.path][request.method].validate_response(response)

        client.event_hooks["response"].append(check)
        yield client


@pytest.mark.parametrize(
    ("command", "parameters"),
    [
        ("detect 'harbour strike'", "query=harbour+strike"),
        (
            "detect 'strike OR flood' --from 2025-03-10 --to 2025-04-20 --timezone Asia/Tokyo "
            "--filter 'labels!=x' --filter 'labels!=y' --beta 1.5 --gamma .5 --delta inf --share "
            "--interval day --zoom 2025-03-20..2025-04-01 --no-explain",
            "query=strike+OR+flood&from=2025-03-10&to=2025-04-20&timezone=Asia/Tokyo"
            "&filter=labels!=x&filter=labels!=y&beta=1.5&gamma=.5&delta=inf&share"
            "&interval=day&zoom=2025-03-20..2025-04-01&no_explain=true&alpha=",
        ),
        ("detect strike --by labels --paper", "query=strike&by=labels&paper=1"),
        ("detect nosuchword", "query=nosuchword"),
        ("compare flood comet --label '' --label Sky", "query=flood&query=comet&label=&label=Sky"),
        ("sweep flood --beta 1.1,2 --beta 3", "query=flood&beta=1.1,2&beta=3"),
        ("discover --top 2", "top=2"),
        ("terms --top 3 --stop-word cup", "top=3&stop-word=cup"),
        ("detect flood --format csv", "query=flood&format=csv"),
        ("terms --field labels --format markdown", "field=labels&format=markdown"),
    ],
    ids=lambda text: text[:20],
)
def test_an_answer_is_what_the_command_prints(
    site, client, news, burstline_cli, command, parameters
):
    name, *words = shlex.split(command)
    printed = burstline_cli(name, "--format", "json", *words, "--index", news(site), *site.args)
    response = client.get(f"/api/{name}?index={news(site)}&{parameters}")
    assert (response.status_code, printed.code) == (200, 0), response.text
    assert response.text == printed.out
    assert dict(response.url.params).get("format", "json") in response.headers["content-type"]


def test_a_bursts_documents_come_in_pages(site, client, news):
    asked = {"index": news(site), "query": "harbour strike", "copies": "all"}
    [burst] = client.get("/api/detect", params=asked).json()["bursts"]
    asked |= {"during": f"{burst['start']}..{burst['end']}", "per-page": 30}
    asked |= {"min-relevance": burst["min_relevance"]}
    pages = [client.get("/api/documents", params=asked | {"page": n}).json() for n in (1, 2)]
    ids = [document["id"] for page in pages for document in page["documents"]]
    assert len(set(ids)) == len(ids) == pages[0]["total"] == burst["hits"]


def test_a_topic_is_saved_reported_and_deleted(site, client, prefix, news, burstline_cli):
    def save(**more):
        asked = {"index": news(site), "query": "harbour strike", **more}
        return client.post("/api/topics", params=asked).json()["topic"]

    longer = f"harbour strike ({news(site)}, labels!=x)"
    names = [save(), save(filter="labels!=x"), save(), save(topic="港 & <b>")]
    assert names == ["harbour strike", longer, "harbour strike", "港 & <b>"]
    printed = burstline_cli("report", "--format", "json", "--prefix", prefix, *site.args).json()
    answer = client.get("/api/topics").json()
    assert answer | {"as_of": None} == printed | {"as_of": None}
    assert len(answer["bursts"]) == 3
    assert client.delete("/api/topics", params={"topic": "港 & <b>"}).json()["bursts"] == 1
    assert "harbour strike" in refusal(client.delete("/api/topics?topic=harbour"), 404)
    assert [it["topic"] for it in client.get("/api/topics").json()["topics"]] == names[:2]


def test_saves_at_once_take_their_turns(site, news):
    prefix, asked = site.new_name(), {"index": news(site), "query": "flood"}
    with client_of(site.backend, prefix=prefix) as client, ThreadPoolExecutor(4) as pool:
        saves = [pool.submit(client.post, "/api/topics", params=asked) for _ in range(4)]
        assert [save.result().json().get("topic") for save in saves] == ["flood"] * 4
    store = site.backend.store(prefix)
    assert ([run.number for run in store.latest_runs()], len(store.bursts())) == ([4], 1)


def test_the_indices_are_listed_with_their_sizes(site, client, news):
    entry = {"name": news(site), "kind": "index", "documents": len(generate_rows())}
    assert entry in client.get("/api/indices").json()["indices"]


@pytest.mark.parametrize(
    ("address", "status", "told"),
    [
        ("detect", 400, "`index` is missing"),
        ("detect?index=bltest-none", 404, "/api/indices"),
        ("detect?index=News", 400, "not the name of an index"),
        ("detect?index={}&frm=2025", 400, "Did you mean from?"),
        ("detect?index={}&from=x", 400, "`from`: 'x' is not a date"),
        ("detect?index={}&from=2026&to=2025", 400, "is after `to`"),
        ("detect?index={}&beta=1", 400, "Change `beta`"),
        ("detect?index={}&beta=2&beta=3", 400, "`beta` is given twice"),
        ("detect?index={}&filter=x", 400, "like filter=source=reuters"),
        ("detect?index={}&query=%22open", 400, "quote"),
        ("detect?index={}&format=table", 400, "one of json, csv, markdown"),
        ("compare?index={}&query=one", 400, "from 2 to 8 queries"),
        ("compare?index={}&query=a&query=b&by=labels", 400, "no parameter 'by'"),
    ],
)
def test_bad_input_is_named(site, client, news, address, status, told):
    assert told in refusal(client.get(f"/api/{address.format(news(site))}"), status)


def test_causes_leave_private_fields_out_as_the_command_does(site, client):
    rows = [
        row | {"user_email": "a@example.org" if row["labels"] else "b@example.org"}
        for row in generate_rows()
        if "strike" in row["title"] + row["body"]
    ]
    response = client.get("/api/detect", params={"index": index_rows(site, rows)})
    assert response.json()["bursts"][0]["causes"]
    assert "example.org" not in response.text


def test_rows_of_an_incomplete_result_are_marked(server):
    name = server.new_name()
    for ending in "ab":
        foreign(server, [{"@timestamp": "2025-01-01", "message": "x"}], name=f"{name}-{ending}")
    server.connection.request("POST", f"/{name}-b/_close")
    with client_of(server.backend, indices=(f"{name}-*",)) as client:
        whole, part = (client.get(f"/api/detect?format=csv&index={name}-{it}") for it in "a*")
        assert [it["name"] for it in client.get("/api/indices").json()["indices"]] == [f"{name}-a"]
    assert [it.headers.get("burstline-incomplete") for it in (whole, part)] == [None, "true"]


def test_with_no_data_reading_makes_nothing_and_the_demo_can_be_loaded(tmp_path):
    with client_of(EmbeddedBackend(tmp_path / "data")) as client:
        assert client.get("/api/indices").json() == {"indices": []}
        assert client.get("/api/topics").json()["topics"] == []
        assert list(tmp_path.iterdir()) == []
        for _ in range(2):
            assert client.post("/api/demo").json() == {"index": "burstline-demo"}
        [listed] = client.get("/api/indices").json()["indices"]
        assert listed["documents"] == len(generate_rows())


def test_the_description_is_valid_and_has_the_commands_flags(embedded):
    with client_of(embedded.backend) as client:
        document = client.get("/api/openapi.json").json()
    schemathesis.openapi.from_dict(document).validate()
    withheld = {"stop-words", "encoding", "save", "prefix", "topic", "hits-file"}
    withheld |= {"html", "plot", "series", "title", "source", "size"}
    for name in ("detect", "compare", "sweep", "discover", "terms"):
        flags = {
            each.opts[0].removeprefix("--").replace("queries", "query")
            for each in typer.main.get_command(app).commands[name].params
            if each.rich_help_panel != "Where"
        }
        described = document["paths"][f"/api/{name}"]["get"]["parameters"]
        assert {each["name"] for each in described} == flags - withheld
