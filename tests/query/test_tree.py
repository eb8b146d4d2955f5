"""The query tree."""

from burstline.domain.options import Match, Syntax
from burstline.query.filters import filter_groups, filter_node
from burstline.query.parse import Query
from burstline.query.tree import And, Condition, Filter, MatchAll, Or, Range, RawDsl, Word
from burstline_indexer.text.analyzer import Analyzer

FLOOD, RIVER = Word("floods"), Word("river")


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


def test_the_values_of_one_field_are_alternatives_in_any_letter_case():
    filters = (("Desk", "a"), ("page", ">", "1"), ("DESK", "b"), ("page", "<", "5"))
    assert list(map(filter_node, filter_groups(filters, ["desk", "page"]))) == [
        Filter("Desk", ("a", "b")),
        Range("page", ">", "1"),
        Range("page", "<", "5"),
    ]
