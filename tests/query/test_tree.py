"""The query tree, and that every engine compiles any nesting of it."""

import pytest

from burstline.domain.options import Match, Scope, Syntax
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query, filter_nodes
from burstline.query.tree import And, Condition, Filter, MatchAll, Or, RawDsl, Word
from burstline_indexer.text.analyzer import Analyzer
from tests.support.streams import load

FLOOD, RIVER, STRIKE = Word("floods"), Word("river"), Word("strike")
TEXTS = ["river floods", "river", "floods", "strike", "river strike", "calm"]


def query_of(tree):
    """Plain syntax gives flat trees only, so this one is put in by hand."""
    query = Query(repr(tree))
    vars(query)["tree"] = tree
    return query


def test_each_syntax_parses_to_its_node():
    assert Query(" ").tree == Query("", syntax=Syntax.DSL).tree == MatchAll()
    assert Query("floods river").tree == Or((FLOOD, RIVER))
    assert Query("floods river", Match.ALL).tree == And((FLOOD, RIVER))
    assert Query('{"query": {"match_all": {}}}', syntax=Syntax.DSL).tree == RawDsl(
        {"match_all": {}}, ()
    )
    assert Query("title:dam -rain", syntax=Syntax.LUCENE).conditions == (
        Condition("title", "dam", "title:dam"),
        Condition(None, "rain", "rain", is_negated=True),
    )


def test_stemming_drops_stop_words_and_repeats_and_keeps_phrases():
    tree = Query("the floods flooding covid-19").stemmed(Analyzer())
    assert [(word.stems, word.text) for word in tree.children] == [
        (("flood",), "floods"),
        (("covid", "19"), "covid-19"),
    ]


def test_filters_on_one_field_become_one_node_in_its_own_letter_case():
    filters = (("Desk", "a"), ("page", "1"), ("DESK", "b"))
    assert filter_nodes(filters, ["desk", "page"]) == [
        Filter("desk", ("a", "b")),
        Filter("page", ("1",)),
    ]


@pytest.mark.parametrize(
    ("tree", "matching"),
    [
        (Or((And((FLOOD, RIVER)), STRIKE)), {"d0", "d3", "d4"}),
        (And((Or((FLOOD, STRIKE)), RIVER)), {"d0", "d4"}),
    ],
)
def test_every_engine_compiles_a_nested_tree(site, tree, matching):
    with site.backend.open(Scope(index=load(site, enumerate(TEXTS)))) as snapshot:
        assert {hit.id for hit in snapshot.listing(query_of(tree), ALL_TIME)} == matching
