"""A data folder that commit 11e1f81 wrote opens whole, and answers today's queries."""

import json
import multiprocessing
import os
import signal
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
import tantivy

from burstline.backends.embedded import EmbeddedBackend
from burstline.domain.options import Scope, Syntax
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.load import LoadOptions, load_rows
from burstline_indexer.storage import embedded_index, embedded_upgrade
from tests.released import inputs
from tests.support.serving import client_of, refusal

ARTICLES = {row["id"]: row for row in (*inputs.early(), *inputs.corrected())}
BY_ID = LoadOptions(id_field="id", language="english")


def unpacked(parent):
    with tarfile.open(Path(__file__).with_name("store.tar.xz")) as archive:
        archive.extractall(parent, filter="data")
    return parent / "store"


@pytest.fixture
def store(tmp_path):
    return unpacked(tmp_path)


def hits(store, text, index="news-a", **scope):
    with EmbeddedBackend(store).open(Scope(index=index, **scope)) as snapshot:
        return snapshot.count(Query(text, syntax=Syntax.SEARCH), ALL_TIME)


def contents(store):
    searcher = embedded_index.open_index(store, "news-a")[0].searcher()
    places = [place for _, place in searcher.search(tantivy.Query.all_query(), 1000).hits]
    times = searcher.fast_field_values("time_ms", places)
    stored = (searcher.doc(place).to_dict() for place in places)
    return sorted((it["id"], time, it["source"]) for it, time in zip(stored, times, strict=True))


def files(store):
    return {file: file.read_bytes() for file in store.glob("indices/*/*")}


def format_of(store, index="news-a"):
    return json.loads((store / "indices" / index / "burstline.json").read_text())[
        "burstline_format"
    ]


def test_most_queries_leave_the_index_as_it_is(store):
    before = files(store)
    assert hits(store, "flood -dam") == 30
    assert hits(store, '"floods closing"') == 20
    assert hits(store, "status >= 500") == sum(it["status"] == 503 for it in ARTICLES.values())
    assert hits(store, "flood", "news-*") == 60
    assert files(store) == before


@pytest.mark.parametrize(
    ("text", "scope", "expected"),
    [
        ("negotiat*", {"filters": (("status", "200"),)}, 1),
        ("title:flooding", {}, 20),
        ("floods", {"text_fields": ("title",)}, 20),
        ("", {"filters": (("title", "the dam"),)}, 20),
    ],
)
def test_a_query_for_words_as_written_upgrades_it_whole(store, text, scope, expected):
    before = contents(store)
    assert hits(store, text, **scope) == expected
    assert (format_of(store), format_of(store, "news-b")) == ("2", "1")
    assert contents(store) == before
    assert len(before) == len(ARTICLES)
    assert hits(store, "flood", "news-*") == 60


def test_a_read_only_server_refuses_to_upgrade_it(store):
    def detect(query, index="news-a"):
        return client.get("/api/detect", params={"query": query, "index": index})

    with client_of(EmbeddedBackend(store), read_only=True) as client:
        before = files(store)
        assert detect("flood", "news-*").json()["hits"] == 60
        assert "'news-a' in a newer format" in refusal(detect("title:flooding"), 400)
        assert files(store) == before

        assert hits(store, "title:flooding") == 20
        before = files(store)
        assert detect("title:flooding").json()["hits"] == 20
        assert "'news-b' in a newer format" in refusal(detect("flood", "news-*"), 400)
        assert files(store) == before


def test_an_upgraded_index_counts_values_and_knows_its_rows(store):
    summary = load_rows(store, "news-a", [*ARTICLES.values(), *inputs.late()], BY_ID)
    assert (summary.unchanged, summary.added) == (len(ARTICLES), 10)
    searcher = embedded_index.open_index(store, "news-a")[0].searcher()
    request = {"values": {"terms": {"field": "columns", "size": 3}}}
    buckets = searcher.aggregate(tantivy.Query.all_query(), request)["values"]["buckets"]
    assert {it["key"] for it in buckets} == {f"status\x1f{status}" for status in (99, 200, 503)}
    assert sum(it["doc_count"] for it in buckets) == len(ARTICLES) + 10


def test_readers_side_by_side_share_one_upgrade(store):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: hits(store, "title:flood*"), range(4))) == [50] * 4


def upgrade_until(folder, step):
    """Dies by SIGKILL before its nth change to the folder's files."""
    steps = count()

    def audit(event, _):
        if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    embedded_upgrade.upgrade_when_free(folder)


def test_a_kill_at_any_step_of_an_upgrade_loses_nothing(tmp_path):
    processes = multiprocessing.get_context("forkserver")
    before = contents(unpacked(tmp_path))
    for step in count():
        store = unpacked(tmp_path / str(step))
        victim = processes.Process(target=upgrade_until, args=(store / "indices/news-a", step))
        victim.start()
        victim.join(60)
        assert contents(store) == before
        assert hits(store, "title:flood*") == 50
        assert load_rows(store, "news-a", inputs.corrected(), BY_ID).unchanged == 1
        assert (contents(store), format_of(store)) == (before, "2")
        assert len({it.stem for it in embedded_index.segment_files(store / "indices/news-a")}) == 1
        if victim.exitcode != -signal.SIGKILL:
            break
    assert (victim.exitcode, step > 20) == (0, True)


def test_an_upgrade_that_fails_leaves_the_index_as_it_was(store, monkeypatch):
    def no_space(writer, articles):
        raise ValueError("No space left on device")

    before = contents(store)
    monkeypatch.setattr(embedded_upgrade, "add_articles", no_space)
    with pytest.raises(BurstlineError, match="No space left"):
        hits(store, "flood*")
    assert (contents(store), format_of(store), hits(store, "flood")) == (before, "1", 50)


def test_a_saved_search_keeps_its_meaning_until_a_syntax_is_given(store, burstline_cli):
    def saved_hits(*more):
        where = ("--index", "news-a", "--data-dir", store, "--format", "json")
        return burstline_cli("detect", "flood -dam", *where, *more).json()["hits"]

    assert (saved_hits(), saved_hits("--save"), saved_hits("--save", "--topic=new")) == (30, 50, 30)
    assert saved_hits("--save", "--topic", "flood -dam", "--syntax", "search") == 30
    assert saved_hits("--save") == 30


def test_watched_topics_keep_their_meaning_and_their_bursts(store, burstline_cli, tmp_path):
    def run(text):
        (tmp_path / "watch.toml").write_text(text)
        when = ("--once", "--now", "2024-03-09T01:00Z", "--data-dir", store)
        assert burstline_cli("watch", tmp_path / "watch.toml", *when).code == 0
        return {run.topic: run.result for run in saved.latest_runs()}

    def identities():
        return {
            (it.topic, it.id, it.stream, it.detected_at) for it in saved.bursts() if not it.parent
        }

    saved = EmbeddedBackend(store).store()
    before = identities()
    results = run(inputs.WATCH)
    assert identities() == before
    assert results["marks"].hits == results["unbalanced"].hits == results["bare"].hits == 49
    assert "still have no meaning" in results["marks"].notes[-1]
    assert run(inputs.WATCH.replace('-dam"', '-dam"\nsyntax = "search"'))["marks"].hits == 29
