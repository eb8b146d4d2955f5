"""Cells that join several values."""

from datetime import date, timedelta

import pytest

from burstline_indexer.ingest.preview import preview_files
from burstline_indexer.readers.options import LoadOptions
from tests.support.loading import counts

PLACES = ["Oslo; Rome", "Rome;Lima", "Lima", "Rome; Oslo;"]
AGENTS = ["Mozilla/5.0 (X11; Linux)", "Feed/1.0; bot", "bot; Feed/1.0", "bot"]


def stored(write, column, cells):
    rows = [{"date": "2024-03-01", "text": "A; b", column: cell} for cell in cells]
    options = LoadOptions(language="english", text_fields=("text",))
    return [row.source[column] for row in preview_files([write(rows)], options).rows]


@pytest.mark.parametrize("separator", [";", "；", "|"])
def test_labels_are_split_under_any_name(write, separator):
    cells = [cell.replace(";", separator) for cell in PLACES]
    expected = [["Oslo", "Rome"], ["Rome", "Lima"], "Lima", ["Rome", "Oslo"]]
    assert stored(write, "where", cells) == expected


@pytest.mark.parametrize("column", ["Author Keywords", "Author full names", "tags", "Schlagwörter"])
def test_a_column_that_is_named_like_a_list_needs_no_other_sign(write, column):
    cell = "Roe, J. (a; b); R&amp;D; Roe, J. (a; b)"
    assert stored(write, column, [cell]) == [["Roe, J. (a; b)", "R&amp;D"]]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("client", AGENTS),
        ("outcome", ["timed out; retrying", "refused; retrying", "timed out; giving up", "done"]),
        ("kind", ["text/html; charset=utf-8", "charset=utf-8; text/html"]),
        ("remark", ["It rained all through the night in town; we left", "we left"]),
        ("message", PLACES),
        ("author_bio", ["Writer; runner", "runner; Writer"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_prose_agents_and_messages_stay_whole(write, column, cells):
    assert stored(write, column, cells) == cells


def test_each_value_serves_filters_groups_causes_and_terms(load_anywhere, write, burstline_cli):
    usual = [(day, ["wind; rain", "rain; sun", "sun; wind"][day % 3]) for day in range(300)]
    burst = [(150, f"{other}; flood") for other in ["wind", "rain", "sun"] * 10]
    lines = [
        f"{date(2024, 1, 1) + timedelta(day)}T{number % 24:02}:00,word{number},{cell}\n"
        for number, (day, cell) in enumerate([*usual, *burst, (20, "sun; flood")])
    ]
    path = write("date,text,keywords\n" + "".join(lines))
    load_anywhere(path)

    def run(*arguments):
        where = ["--index", load_anywhere.name, *load_anywhere.site.args]
        return burstline_cli(*arguments, *where, "--format", "json").json()

    assert run("detect", "--filter", "keywords=flood")["hits"] == 31
    assert "flood" in str(run("detect", "--by", "keywords")["bursts"][0]["group"])
    assert run("detect")["bursts"][0]["causes"][0]["value"] == "flood"
    assert run("terms", "--field", "keywords")["bursts"][0]["term"] == "flood"
    assert counts(load_anywhere(path)) == {"unchanged": 331}


@pytest.mark.parametrize(
    ("file", "column", "value"),
    [("scopus.csv", "Author Keywords", "labour markets"), ("savedrecs.txt", "DE", "Saudi Arabia")],
)
def test_the_keywords_of_real_exports_can_be_filtered(load, shared, file, column, value):
    load.run(shared(f"data/exports/{file}"))
    assert load.stored.documents(column, value)
