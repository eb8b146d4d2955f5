"""What the page's links and its equivalent command and watch entry mean."""

import shlex
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.domain.filters import parse_filters
from burstline.domain.options import Direction, Search, Syntax
from burstline.domain.results import FieldValue
from burstline.query.parse import Query
from burstline.query.tree import And, Filter, Word
from burstline.server.page.address import Address
from burstline.server.page.equivalents import command_line, watch_entries
from burstline.server.page.narrowing import Narrowing, filter_text
from burstline.watch.config import load_config
from tests.support.indices import index_rows


def address(**parts):
    lists = {name: it if isinstance(it, list) else [it] for name, it in parts.items()}
    return Address(tuple((name, value) for name in lists for value in lists[name]))


@pytest.mark.parametrize(
    ("query", "narrowed"),
    [
        ("*", "gulf"),
        ("oil", "oil AND gulf"),
        ('"crude oil"', '"crude oil" AND gulf'),
        ("oil gas", "(oil gas) AND gulf"),
        ("oil OR gas", "(oil OR gas) AND gulf"),
        ("oil OR gas -opec", "(oil OR gas -opec) AND gulf"),
        ("(oil gas) AND iran", "(oil gas) AND iran AND gulf"),
    ],
)
def test_a_term_is_added_with_only_the_brackets_that_are_needed(query, narrowed):
    link = Narrowing(address(query=query, burst="b", page="2")).by_term("gulf")

    assert link == address(query=narrowed)


def test_another_syntax_takes_no_term():
    assert Narrowing(address(query="a:b", syntax="lucene")).by_term("gulf") is None


@settings(max_examples=60)
@given(st.text('ab *\\"():=-', min_size=1).filter(lambda it: it == it.strip() != ""))
def test_a_cause_stays_one_exact_value_in_a_filter_and_in_a_query(value):
    assert parse_filters(filter_text(("host", value))) == (("host", value),)
    query = Narrowing(address(query="oil")).by_value(FieldValue("host", value)).value("query")
    assert Query(query, syntax=Syntax.SEARCH).tree == And((Word("oil"), Filter("host", (value,))))


def test_a_cause_takes_the_place_of_its_fields_other_values():
    asked = address(query="*", filter=["host=web-*", "level=error"])

    link = Narrowing(asked).by_value(FieldValue("host", "web-2"))

    assert link.values("filter") == ["level=error", "host=web-2"]


@pytest.mark.parametrize("query", ["-opec oil", "o'brien $(date) `x`", '"a b" --help'])
def test_the_command_takes_a_query_as_it_was_typed(embedded, burstline_cli, query):
    index = index_rows(embedded, [{"time": "2024-01-01", "body": "oil"}])
    asked = address(index=index, query=query, format="json", share="true", paper="false")

    _, command, *words = shlex.split(command_line("detect", asked))
    result = burstline_cli(command, *embedded.args, *words).json()

    assert (result["query"], result["shows_share"]) == (query, True)
    assert not result["parameters"]["paper"]


def test_the_watch_entries_are_a_watch_file_with_the_same_searches(tmp_path):
    queries = ['"crude oil" -opec', "原油 c:\\\\x"]
    asked = address(index="news", query=queries, filter=["a=1", "b>2"], direction="both")
    asked = Address((*asked.pairs, ("from", "now-1y"), ("to", "now"), ("zoom", "2024..2025")))
    asked = asked.having("delta", "inf").having("beta", "2").having("paper", "true")
    file = tmp_path / "watch.toml"
    file.write_text(watch_entries("compare", asked) + watch_entries("discover", address(index="a")))

    *topics, stories = load_config(file).topics

    filters = parse_filters(["a=1", "b>2"])
    assert [it.search for it in topics] == [
        Search(index="news", query=query, filters=filters) for query in queries
    ]
    model = topics[0].model
    assert (model.direction, model.delta, model.beta) == (Direction.BOTH, float("inf"), 2)
    assert (model.paper, topics[0].window, stories.discover) == (True, timedelta(365), True)
