"""A query from example documents."""

import math

import pytest

from tests.support.indices import DYNAMIC, foreign, index_rows
from tests.support.labelled import STORIES, labelled_news

TEXTS = ["café strike strike port unique", "port strike", "port rain", "port café", "port snow"]
ROWS = [
    {"id": f"d{n}", "time": f"2024-03-0{n + 1}T10:00:00Z", "body": text}
    for n, text in enumerate(TEXTS)
]
FIRST = {"strike": 2 * math.log(5 / 2), "café": math.log(5 / 2)}


@pytest.fixture
def ask(burstline_cli):
    def run(site, index, *options):
        return burstline_cli("keywords", "--index", index, "--format=json", *options, *site.args)

    return run


def weights(outcome):
    [topic] = outcome.json()["topics"]
    return pytest.approx({each["word"]: each["weight"] for each in topic["keywords"]}, abs=1e-3)


def test_idf_is_the_indexes_and_a_word_that_finds_nothing_new_is_dropped(site, ask):
    assert weights(ask(site, index_rows(site, ROWS), "--id", "d0", "--id", "d0")) == FIRST


def test_a_foreign_index_gives_the_same(server, ask):
    index = foreign(server, ROWS, DYNAMIC, shards=3)
    assert weights(ask(server, index, "--id", "d0")) == FIRST


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(embedded, ask, tmp_path, encoding):
    file = tmp_path / "example.txt"
    text = "Strike at the café – a “strike” in the port.\r\nNobody was there to see it."
    file.write_bytes(text.encode(encoding))
    assert weights(ask(embedded, index_rows(embedded, ROWS), "--file", file)) == FIRST


def test_ids_and_files_are_joined(site, labelled_index, ask, tmp_path):
    file = tmp_path / "example.txt"
    file.write_text("The ballot, a second ballot and a third ballot. " * 5)
    ids = [f"--id={row['id']}" for row in labelled_news() if row["labels"] == ["strike"]][:3]
    [topic] = ask(site, labelled_index(site), *ids, "--file", file, "--top=5").json()["topics"]
    first, *others = topic["query"].split()
    assert (topic["documents"], first, len(others)) == (4, "ballot", 4)
    assert set(others) <= set(STORIES["strike"][0].split())


def test_bad_examples_are_named(site, labelled_index, ask, tmp_path):
    for name, content in {
        "other": b"zebra quagga",
        "empty": b"",
        "long": b"a " * 5_000_001,
    }.items():
        (tmp_path / name).write_bytes(content)
    for options, cause in [
        (["--id=n1", "--id=nowhere"], "the id nowhere"),
        (["--file", tmp_path / "missing"], "There is no file"),
        (["--file", tmp_path / "other"], "no telling word"),
        (["--file", tmp_path / "empty"], "no telling word"),
        (["--file", tmp_path / "long", "--encoding=utf-8"], "past the limit"),
        (["--id=n1", "--filter=desk=east"], "whole index"),
    ]:
        outcome = ask(site, labelled_index(site), *options)
        assert outcome.code == 2
        assert cause in outcome.err
