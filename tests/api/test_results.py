"""`detect`, `compare`, `discover` and `terms` on every source, and what their results can do."""

import inspect
import math
import pickle
import pydoc
import re

import pandas as pd
import polars as pl
import pytest
from elasticsearch import Elasticsearch

import burstline
from burstline.demo.news import generate_rows
from burstline_indexer.load import load_rows

QUERIES = {
    "detect": ["harbour strike"],
    "compare": ["harbour strike", "dockers"],
    "discover": [],
    "terms": [],
}
TABLES = {
    "detect": ["bursts", "documents", "activation"],
    "compare": ["bursts", "documents", "activation", "leads"],
    "discover": ["bursts", "documents"],
    "terms": ["bursts"],
}
every_function = pytest.mark.parametrize("name", QUERIES)


@pytest.fixture(scope="module")
def frame():
    return pd.DataFrame(generate_rows())


@pytest.fixture(scope="module")
def results(frame):
    return {
        name: getattr(burstline, name)(frame, *queries, timezone="Asia/Tokyo")
        for name, queries in QUERIES.items()
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its index has the name that a frame goes by, on which the ids of bursts depend."""
    path = tmp_path_factory.mktemp("data")
    load_rows(path, "frame", generate_rows())
    return path


@every_function
def test_a_frame_a_folder_and_the_command_agree(name, results, folder, burstline_cli):
    options = "--index", "frame", "--timezone", "Asia/Tokyo", "--format", "json"
    printed = burstline_cli(name, *QUERIES[name], *options, "--data-dir", folder).json()
    from_folder = getattr(burstline, name)(folder, "frame", *QUERIES[name], timezone="Asia/Tokyo")
    assert results[name].to_dict() == from_folder.to_dict() == printed


@every_function
def test_a_client_finds_the_harbour_strike(name, server, news):
    with Elasticsearch(server.url) as client:
        found = getattr(burstline, name)(client, news(server), *QUERIES[name])
    assert "2025-03-25" in set(found.to_dataframe()["start"].dt.strftime("%Y-%m-%d"))


@pytest.mark.parametrize(("name", "table"), [(n, t) for n in TABLES for t in TABLES[n]])
def test_a_table_is_the_same_in_pandas_and_polars(results, name, table):
    in_pandas, in_polars = results[name].to_dataframe(table), results[name].to_polars(table)
    assert len(in_pandas) > 0
    assert in_pandas.replace({math.nan: None}).to_dict("records") == in_polars.to_dicts()
    zones = [kind.time_zone for kind in in_polars.dtypes if kind == pl.Datetime]
    assert set(zones) == {"Asia/Tokyo"}


def test_a_notebook_shows_the_marked_quote_and_names_a_table_of_leads(results):
    assert "<mark>strike</mark>" in results["detect"]._repr_html_()
    assert "Who led whom</caption>" in results["compare"]._repr_html_()


def test_an_empty_table_keeps_its_columns_and_types(frame, results):
    nothing = burstline.detect(frame, "zeppelin", timezone="Asia/Tokyo")
    assert nothing.to_polars().schema == results["detect"].to_polars().schema
    assert list(nothing.to_dataframe()) == list(results["detect"].to_dataframe())


def test_an_unknown_table_lists_those_there_are(results):
    with pytest.raises(burstline.BurstlineError, match="bursts or documents"):
        results["discover"].to_dataframe("activation")


@every_function
def test_a_result_has_a_short_repr_and_survives_pickling(name, results):
    assert "in frame" in repr(results[name])
    assert len(repr(results[name])) < 300
    assert pickle.loads(pickle.dumps(results[name])) == results[name]


@every_function
def test_a_result_saves_its_figure_and_its_page(name, results, tmp_path):
    figure, page = tmp_path / "figure.SVG", tmp_path / "page.html"
    results[name].save(figure, source="The Courier")
    results[name].save(page, title="Spring")
    assert re.fullmatch(r"(?s)\s*<svg.*Source: The Courier.*</svg>\s*", figure.read_text())
    assert re.match(r"(?si)<!doctype html>.*Spring", page.read_text())


def test_a_figures_options_may_come_with_the_call(frame, tmp_path):
    result = burstline.detect(frame, "comet", title="A comet", size="640x480")
    result.save(tmp_path / "comet.png")
    assert "A comet" in result._repr_html_()
    assert (tmp_path / "comet.png").read_bytes()[16:24] == (640).to_bytes(4) + (480).to_bytes(4)


@pytest.mark.parametrize(("file", "cause"), [("a.gif", "ends in .png"), ("no/a.svg", "No such")])
def test_a_file_that_cannot_be_written_is_named(results, tmp_path, file, cause):
    with pytest.raises(burstline.BurstlineError, match=cause):
        results["detect"].save(tmp_path / file)


def test_queries_may_be_a_list_or_a_dict_of_labels(frame, results):
    listed = burstline.compare(frame, queries=QUERIES["compare"], timezone="Asia/Tokyo")
    labelled = burstline.compare(frame, {"Sky": "comet", "Water": "flood"}, interval="week")
    assert listed == results["compare"]
    assert [topic.label for topic in labelled.topics] == ["Sky", "Water"]
    assert labelled.topics[0].result.to_dataframe("activation").shape[0] == 8


def test_the_client_index_and_query_may_be_keywords(embedded, news):
    by_name = burstline.detect(client=embedded.target, index=news(embedded), query="comet")
    assert by_name == burstline.detect(embedded.target, news(embedded), "comet")


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda frame: burstline.detect(frame, "news", "comet"), TypeError, r"\(frame, query"),
        (lambda frame: burstline.detect(frame, "a", query="b"), TypeError, "too many"),
        (lambda frame: burstline.detect(frame, index="news"), ValueError, "no `index`"),
        (lambda frame: burstline.discover(frame, "comet"), TypeError, "too many"),
        (lambda frame: burstline.terms(frame, tops=3), TypeError, "no option tops"),
        (lambda frame: burstline.compare(frame, "comet"), ValueError, "not 1"),
        (lambda frame: burstline.compare(frame), ValueError, "not 0"),
        (lambda frame: burstline.detect("data", query="comet"), TypeError, "name of an index"),
        (lambda frame: burstline.detect("data", "a", language="de"), ValueError, "Only a frame"),
        (lambda frame: burstline.detect([{}], "comet"), ValueError, "type list"),
    ],
)
def test_a_wrong_call_names_its_cause(frame, call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(frame)


@every_function
def test_help_explains_every_option(name):
    function = getattr(burstline, name)
    options = set(inspect.signature(function).parameters) - {"client", "progress"}
    assert {"index", "filters", "language", "title"} < options
    assert [each for each in options if f"    {each}: " not in pydoc.render_doc(function)] == []
