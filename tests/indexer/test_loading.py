"""What becomes of each row, on every engine."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from burstline_indexer import embedded_index, load, schema
from burstline_indexer.embedded import EmbeddedTarget
from burstline_indexer.errors import BurstlineError, MissingIndexError, UsageError
from burstline_indexer.stems import Analyzer

STRIKE = {"id": 1, "time": "2024-03-01T10:00:00Z", "body": "Dockers strike at the north port"}
BRIDGE = {"id": 1, "time": "2024-04-02T11:00:00Z", "body": "Council approves a new bridge"}


def counts(summary):
    kinds = ("added", "unchanged", "replaced", "duplicates", "rejected")
    return {kind: summary[kind] for kind in kinds if summary[kind]}


def test_a_document_has_its_text_stems_and_columns(load_anywhere, write):
    summary = load_anywhere(
        write([{**STRIKE, "title": "Ports", "labels": ["a:b"]}, {**BRIDGE, "id": 2}])
    )
    assert (summary["indexed"], summary["rejected"]) == (2, 0)
    assert summary["first"] == "2024-03-01T10:00:00+00:00"
    assert summary["last"] == "2024-04-02T11:00:00+00:00"
    documents = load_anywhere.stored.documents()
    assert documents["1"] == {
        "@timestamp": "2024-03-01T10:00:00.000Z",
        "title": "Ports",
        "body": STRIKE["body"],
        "stems": "port docker strike north port",
        "id": 1,
        "labels": ["a:b"],
    }
    assert "title" not in documents["2"]


def test_equal_rows_all_count_and_a_second_load_adds_nothing(load_anywhere, write):
    file = write("time,message\n" + "2024-03-01T10:00:00Z,disk full\n" * 3)
    assert counts(load_anywhere(file)) == {"added": 3}
    again = load_anywhere(file)
    assert (counts(again), again["indexed"]) == ({"unchanged": 3}, 3)
    assert load_anywhere.stored.count() == 3


def test_overlapping_exports_give_the_same_index_together_or_apart(load, write):
    line = "2024-03-01T10:00:00Z,disk full\n"
    two, three = (write("time,message\n" + line * n, f"{n}.csv") for n in (2, 3))
    assert counts(load(two, three)) == {"added": 3, "duplicates": 2}
    assert counts(load(three)) == {"unchanged": 3}


def test_one_id_twice_in_a_file_loses_nothing(load_anywhere, write):
    file = write([STRIKE, BRIDGE, STRIKE, BRIDGE])
    summary = load_anywhere(file, "--id-field", "id")
    assert (counts(summary), summary["shared_ids"]) == ({"added": 2, "duplicates": 2}, 1)
    assert counts(load_anywhere(file, "--id-field", "id")) == {"unchanged": 2, "duplicates": 2}
    assert load_anywhere.stored.values("body") == [STRIKE["body"], BRIDGE["body"]]


def test_an_article_in_two_exports_counts_once_though_a_column_has_changed(load, write):
    rows = [{**row, "likes": likes} for likes in (1, 2) for row in (STRIKE, BRIDGE)]
    assert counts(load(write(rows[:2], "a"), write(rows[2:], "b"))) == {"added": 2, "duplicates": 2}


def test_a_corrected_article_replaces_the_stored_one(load_anywhere, write):
    load_anywhere(write([STRIKE]))
    corrected = {**STRIKE, "body": "Dockers strike at the south port"}
    assert counts(load_anywhere(write([corrected]))) == {"replaced": 1}
    assert load_anywhere.stored.values("body") == [corrected["body"]]


def test_files_that_each_number_their_rows_do_not_overwrite_each_other(load_anywhere, write):
    load_anywhere(write([STRIKE]))
    assert counts(load_anywhere(write([BRIDGE]))) == {"added": 1}
    assert counts(load_anywhere("input")) == {"unchanged": 1}
    assert load_anywhere.stored.values("body") == [STRIKE["body"], BRIDGE["body"]]


def test_another_text_with_the_same_id_and_time_needs_a_word_from_the_user(load_anywhere, write):
    load_anywhere(write([STRIKE]))
    outcome = load_anywhere.run(write([{**STRIKE, "body": BRIDGE["body"]}]))
    assert (outcome.code, "--id-field" in outcome.err) == (3, True)
    assert load_anywhere.stored.values("body") == [STRIKE["body"]]
    assert counts(load_anywhere("input", "--id-field", "id")) == {"replaced": 1}
    assert load_anywhere.stored.values("body") == [BRIDGE["body"]]


def test_a_load_with_the_right_zone_mends_one_with_the_wrong_zone(load, write):
    load(write("time,message\n2024-03-01 10:00,disk full\n"))
    assert counts(load("input", "--timezone", "Asia/Tokyo")) == {"replaced": 1}
    assert load.stored.values("@timestamp") == ["2024-03-01T01:00:00.000Z"]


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


def test_an_interrupted_load_is_completed_by_running_it_again(load_anywhere, write, monkeypatch):
    file = write("time,message\n" + "2024-03-01T10:00:00Z,disk full\n" * 50)
    article_of = load.article_of

    def interrupt(row, *rest):
        if row.line == 40:
            raise KeyboardInterrupt
        return article_of(row, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(load, "_BATCH_ROWS", 10)
        patch.setattr(load, "article_of", interrupt)
        with pytest.raises(KeyboardInterrupt):
            load.load_files(load_anywhere.site.backend, load_anywhere.name, [file])
    expected = {"added": 50} if load_anywhere.site.url is None else {"added": 20, "unchanged": 30}
    assert counts(load_anywhere(file)) == expected
    assert load_anywhere.stored.count() == 50


def test_rows_from_python(load_anywhere):
    times = [date(1790, 1, 8), datetime(2024, 3, 1, 10, tzinfo=UTC)]
    rows = ({"time": time, "body": "Strikes"} for time in times)
    summary = load.load_rows(load_anywhere.site.backend, load_anywhere.name, rows)
    assert (summary.indexed, summary.first.date(), summary.last) == (2, *times)
    assert load_anywhere.stored.values("stems") == ["strike", "strike"]


@pytest.mark.parametrize("name", ["../up", "News", "a b", "news-*", "_all", "", "burstline-bursts"])
def test_a_name_that_no_article_index_can_have_is_refused(load_anywhere, write, name):
    assert repr(name) in load_anywhere.refusal(write([STRIKE]), "--index", name)


def test_the_embedded_index_records_how_it_was_made(tmp_path):
    load.load_rows(tmp_path, "news", [STRIKE], load.LoadOptions(language="fr"))
    assert embedded_index.list_indices(tmp_path) == ["news"]
    meta = embedded_index.open_index(tmp_path, "news")[1]
    assert meta == embedded_index.IndexMeta("french", schema.FORMAT_VERSION, ("id",))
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
    first = EmbeddedTarget(tmp_path, "news")
    first.begin(Analyzer())
    with pytest.raises(BurstlineError, match="Another load"):
        load.load_rows(tmp_path, "news", [STRIKE])
    first.close()
    assert load.load_rows(tmp_path, "news", [STRIKE]).added == 1
