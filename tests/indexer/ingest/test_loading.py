"""What becomes of each row, on every engine."""

import json
import subprocess
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from burstline.store.tables import Kind
from burstline_indexer import load
from burstline_indexer.core.errors import BurstlineError, MissingIndexError, UsageError
from burstline_indexer.storage import embedded_index, schema
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.writers.embedded import EmbeddedWriter
from tests.support.loading import Stored, counts
from tests.support.sites import unavailable
from tests.support.streams import prose

STRIKE = {"id": 1, "time": "2024-03-01T10:00:00Z", "body": "Dockers strike at the north port"}
BRIDGE = {"id": 1, "time": "2024-04-02T11:00:00Z", "body": "Council approves a new bridge"}
RESULT_INDICES = [f"burstline-{kind}" for kind in Kind]


def test_a_document_has_its_text_stems_and_columns(load_anywhere, write):
    summary = load_anywhere(
        write([{**STRIKE, "title": "Ports", "labels": ["a:b"]}, {**BRIDGE, "id": 2}])
    )
    assert (summary["indexed"], summary["rejected"]) == (2, 0)
    assert summary["first"] == "2024-03-01T10:00:00+00:00"
    assert summary["last"] == "2024-04-02T11:00:00+00:00"
    documents = load_anywhere.stored.documents()
    assert len(documents["1"].pop("_fingerprints")) == 2
    assert documents["1"] == {
        "@timestamp": "2024-03-01T10:00:00.000Z",
        "title": "Ports",
        "body": STRIKE["body"],
        "stems": "port docker strike north port",
        "id": 1,
        "labels": ["a:b"],
    }
    assert "title" not in documents["2"]


def test_an_id_too_long_for_a_server_spoils_nothing(load_anywhere, write):
    file = write([{**STRIKE, "id": "é" * 300}, {**BRIDGE, "id": 'a"\n/?b'}])
    assert counts(load_anywhere(file)) == {"added": 2}
    assert counts(load_anywhere(file)) == {"unchanged": 2}


def test_rejected_rows_are_written_down_with_line_and_reason(load_anywhere, write):
    lines = [STRIKE, {**BRIDGE, "id": 2, "time": "soon"}, {"id": 3, "body": "undated"}, [1]]
    file = write("".join(json.dumps(each) + "\n" for each in lines) + '\n{"id": 5, "ti')
    summary = load_anywhere(file, code=3)
    assert (summary["indexed"], summary["rejected"]) == (1, 4)
    rejects = [json.loads(line) for line in Path(summary["rejects_file"]).read_text().splitlines()]
    assert [each["line"] for each in rejects] == [2, 3, 4, 6]
    causes = ["'soon'", "no time", "not an object", "not valid JSON"]
    assert all(cause in each["reason"] for cause, each in zip(causes, rejects, strict=True))
    assert rejects[1]["row"] == lines[2]


def test_a_csv_row_with_too_many_cells_is_rejected_at_its_own_line(load, write):
    file = write('date,text\n2024-01-01,"two\nlines"\n2024-01-02,one, two\n2024-01-03,fine\n')
    outcome = load.run(file, "--rejects", "bad.jsonl")
    assert outcome.code == 3
    assert "line 4: it has 3 cells" in outcome.err
    assert json.loads(Path("bad.jsonl").read_text())["row"] == ["2024-01-02", "one", "two"]


def test_another_language_is_refused_and_none_means_the_same(load_anywhere, write):
    load_anywhere(write([STRIKE]), "--language", "german")
    file = write([{**BRIDGE, "id": 2, "body": "die Häuser"}])
    assert "in german, not french" in load_anywhere.refusal(file, "--language", "french")
    assert load_anywhere.stored.count() == 1
    assert load_anywhere(file)["language"] == "german"
    assert load_anywhere.stored.values("stems")[1] == "haus"


def test_an_interrupted_load_is_completed_by_running_it_again(load_anywhere, write):
    rows = 12_000  # Enough for several batches.
    file = write("time,message\n" + "2024-03-01T10:00:00Z,disk full\n" * rows)

    def interrupt(step):
        if step.label.startswith("Loading") and step.done > 0.9 * step.total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load.load_files(load_anywhere.site.target, load_anywhere.name, [file], progress=interrupt)
    again = load_anywhere(file)
    assert again["indexed"] == load_anywhere.stored.count() == rows
    # A server keeps the batches that reached it, and the embedded engine commits all or nothing.
    assert again["unchanged"] in (range(1, rows) if load_anywhere.site.url else (0,))


def test_rows_from_python(load_anywhere):
    times = [date(1790, 1, 8), datetime(2024, 3, 1, 10, tzinfo=UTC)]
    rows = ({"time": time, "body": "Strikes"} for time in times)
    summary = load.load_rows(load_anywhere.site.target, load_anywhere.name, rows)
    assert (summary.indexed, summary.first.date(), summary.last) == (2, *times)
    assert load_anywhere.stored.values("stems") == ["strike", "strike"]


@pytest.mark.parametrize("name", ["../up", "News", "a b", "news-*", "_all", "", *RESULT_INDICES])
def test_a_name_that_no_article_index_can_have_is_refused(load_anywhere, write, name):
    assert repr(name) in load_anywhere.refusal(write([STRIKE]), "--index", name)


def test_the_embedded_index_records_how_it_was_made(tmp_path):
    load.load_rows(tmp_path, "news", [STRIKE], load.LoadOptions(language="fr"))
    assert embedded_index.list_indices(tmp_path) == ["news"]
    meta = embedded_index.open_index(tmp_path, "news")[1]
    assert meta == embedded_index.IndexMeta("french", ("id",))
    with pytest.raises(MissingIndexError):
        embedded_index.open_index(tmp_path, "other")


def test_a_newer_embedded_index_is_refused(tmp_path):
    load.load_rows(tmp_path, "news", [STRIKE])
    folder = embedded_index.index_folder(tmp_path, "news")
    embedded_index.write_meta(folder, {schema.FORMAT_KEY: "99"}, [])
    with pytest.raises(BurstlineError, match="format 99"):
        load.load_rows(tmp_path, "news", [BRIDGE])


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    folder = embedded_index.index_folder(tmp_path, "news")
    folder.mkdir(parents=True)
    (folder / "notes").touch()
    with pytest.raises(UsageError, match="nothing was loaded"):
        load.load_rows(tmp_path, "news", [STRIKE])
    assert [file.name for file in folder.iterdir()] == ["notes"]


def test_two_embedded_loads_do_not_write_at_once(tmp_path):
    first = EmbeddedWriter(tmp_path, "news")
    first.begin(Analyzer())
    with pytest.raises(BurstlineError, match="Another load"):
        load.load_rows(tmp_path, "news", [STRIKE])
    first.close()
    assert load.load_rows(tmp_path, "news", [STRIKE]).added == 1


def test_values_from_pandas_and_numpy_are_stored_as_a_file_would_hold_them(tmp_path):
    row = {
        "time": np.datetime64("2024-03-01T10:00:00.000000000"),
        "body": "Strikes",
        "closed": pd.NaT,
        "desk": pd.NA,
        "seen": np.datetime64("NaT"),
        "share": np.float32("nan"),
        "tags": np.array(["port", "union"]),
        "places": {"Hamburg", "Genoa"},
        "sizes": pd.array([1, None], dtype="Int64"),
        "likes": np.int64(7),
        "urgent": np.bool_(True),
    }
    load.load_rows(str(tmp_path), "news", [row])
    assert list(Stored(tmp_path, "news").documents().values()) == [
        {
            "@timestamp": "2024-03-01T10:00:00.000Z",
            "body": "Strikes",
            "stems": "strike",
            "tags": ["port", "union"],
            "places": ["Genoa", "Hamburg"],
            "sizes": [1],
            "likes": 7,
            "urgent": True,
        }
    ]


def test_rows_that_are_no_dicts_are_named(tmp_path):
    with pytest.raises(UsageError, match="type str") as refusal:
        load.load_rows(tmp_path, "news", ["Strikes"])
    assert "Pass dicts" in refusal.value.hint


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, write, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write([STRIKE, {"body": "undated"}], "home/news.jsonl")
    options = load.LoadOptions(rejects="~/bad.jsonl")
    assert load.load_files("~/data", "news", "~/news.jsonl", options).added == 1
    assert {file.name for file in tmp_path.glob("home/*")} == {"news.jsonl", "bad.jsonl", "data"}


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]).returncode:
        unavailable("no small disk: mounting one takes root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def used_bytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("index", ["old", "new"])
def test_a_load_that_fills_the_disk_gives_the_space_back(small_disk, write, burstline_cli, index):
    where = ("--data-dir", small_disk, "--index")
    assert burstline_cli("index", write([STRIKE]), *where, "old").code == 0
    before = used_bytes(small_disk)
    random = np.random.default_rng(1)
    large = write([{"time": STRIKE["time"], "body": prose(random)} for _ in range(9000)], "large")
    outcome = burstline_cli("index", large, *where, index)
    assert (outcome.code, "free space" in outcome.err) == (1, True)
    assert used_bytes(small_disk) < before + 1000
    assert embedded_index.list_indices(small_disk) == ["old"]
    assert burstline_cli("index", write([BRIDGE]), *where, index).code == 0
    assert Stored(small_disk, "old").values("body")[0] == STRIKE["body"]


def test_a_new_index_on_a_full_disk_is_a_clear_error(small_disk, write, burstline_cli):
    (small_disk / "filler").write_bytes(bytes(2**20))
    outcome = burstline_cli("index", write([STRIKE]), "--data-dir", small_disk, "--index", "new")
    assert (outcome.code, "free space" in outcome.err) == (1, True)
