"""How the search syntax is read, and how it refuses what it cannot read."""

import re
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.domain.filters import filters_text, parse_filters
from burstline.domain.options import Match, Syntax
from burstline.query.numbers import number_patterns
from burstline.query.parse import Query
from burstline.query.tree import Filter, Range, Wildcard
from burstline.query.writing import written
from burstline_indexer.core.errors import UsageError


def search(text, match=Match.ANY):
    return Query(text, match, Syntax.SEARCH)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Texaco -Pennzoil", "Texaco AND NOT Pennzoil"),
        ("iran gulf NOT iraq", "(iran OR gulf) AND NOT iraq"),
        ("“crude oil” –opec", '"crude oil" AND NOT opec'),
        ("a OR b AND c", "a OR (b AND c)"),
        ("a || b && NOT(c)", "a OR (b AND NOT c)"),
        ("a OR NOT b", "a OR NOT b"),
        ("a OR b -c", "(a OR b) AND NOT c"),
        ("desk:x a OR b", "(a OR b) AND desk:x"),
        ("a -b OR c -d", "(a AND NOT b) OR (c AND NOT d)"),
        ("a:1 b:2 OR a:3 b:4", "(a:1 AND b:2) OR (a:3 AND b:4)"),
        ("+iran +gulf", "iran AND gulf"),
        ("+iran gulf", "iran AND (iran OR gulf)"),
        ("error host:a Host:b status>=500", "error AND (host:a OR Host:b) AND status >= 500"),
        ("error (host:a OR status:500)", "error AND (host:a OR status:500)"),
        ("connection refused and host:web", "(connection OR refused) AND host:web"),
        ('not host.name: (web-* or "db 1")', 'NOT (host.name:web-* OR host.name:"db 1")'),
        ("status:>=500 and status : 503", "status >= 500 AND status:503"),
        ("status:[500 TO 600} size:[* TO 9]", "status >= 500 AND status < 600 AND size <= 9"),
        ("status:(>=5 AND <7)", "status >= 5 AND status < 7"),
        ("a != 5 b = 3 c==4", "NOT a:5 AND b:3 AND c:4"),
        ("at:10:30 delta:-5 state:OR", 'at:"10:30" AND delta:-5 AND state:"OR"'),
        (r'"Author Keywords":x Page\ count>9', '"Author Keywords":x AND "Page count" > 9'),
        ("東京 -地震 分類:スポーツ", "東京 AND NOT 地震 AND 分類:スポーツ"),
        ("NOT NOT iran*", "iran*"),
        ("*", "*"),
    ],
)
def test_how_a_query_is_read(typed, meant):
    assert written(search(typed).tree) == meant


@pytest.mark.parametrize("match", Match)
@pytest.mark.parametrize(
    "text",
    [
        "o'brien c++ covid-19 10:30",
        "https://example.com/wiki/Foo_(bar)?a=b:c&d=* www.example.com:8080/x",
        "could not connect",
        "rock and",
        "Texaco <TX> List<String> flood <img src=x>y",
        r"std::vector C:\temp a->b status=500 --verbose a - b close()",
        'AT&T #tag @name $5 3.5% 12" why? u.s. ロンドン五輪',
    ],
)
def test_bare_words_mean_what_plain_words_do(text, match):
    assert search(text, match).tree == Query(text, match).tree
    assert search(text, match).simplest_syntax is Syntax.PLAIN


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ('oil "crude gas', "character 5, '\"crude gas'", "quote is never closed"),
        ("(a) (oil (gas)", "character 5, '(oil (gas)'", "parenthesis is never closed"),
        ("oil) gas", "character 4, ') gas'", "never opened"),
        ("oil AND", "its end, after 'oil AND'", "is missing"),
        ("oil OR OR gas", "character 8, 'OR gas'", "is missing"),
        ("oil ()", "character 6, ')'", "is missing"),
        ("status >=", "its end", "'status >=' needs a value"),
        ("status: AND oil", "character 9", "'status:' needs a value"),
        ("status:[1 TO", "character 8", "needs a value"),
        ("status > (1 2)", "character 1", "takes one value"),
        ("a:(b:c)", "character 4", "inside the values of 'a'"),
        ("oil wom*n", "character 8, '*n'", "may only end a word"),
        ('"crude oil"~3', "character 12", "only Lucene's"),
        ("(" * 40 + "oil" + ")" * 40, "character 18", "nested over 16"),
        ("a OR (b AND -(" * 6 + "oil" + "))" * 6, "character", "nested over 16"),
        ("NOT " * 20_000, "character 8001", "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_query_names_the_place_and_the_cause(text, place, cause):
    with pytest.raises(UsageError, match=f"{re.escape(place)}.*{re.escape(cause)}"):
        search(text)


def test_a_note_tells_where_only_a_small_word_was_an_operator():
    assert "read as NOT found." in search("not found").notes[0]
    assert "read as oil AND gas." in search("oil and gas").notes[0]
    others = ("could not connect", "oil AND gas", "oil and desk:x", "oil")
    assert [search(text).notes for text in others] == [()] * 4


def test_over_200_words_are_refused():
    assert len(search(" OR ".join(["oil"] * 200)).conditions) == 200
    with pytest.raises(UsageError, match="200 words"):
        search(" OR ".join(["oil"] * 200) + " desk:x")


_PIECES = [*'()"-+*:<>=\\[]{}~“ ', " ", " ", "a", "b", "5", "AND", "OR", "NOT", "not", "or", " TO "]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join), st.sampled_from(Match))
def test_any_text_is_read_or_refused_and_each_condition_reads_back(text, match):
    query = None
    with suppress(UsageError):
        query = search(text, match)
    for condition in query.conditions if query else ():
        [alone] = query.only(condition).conditions
        assert (alone.field, alone.value) == (condition.field, condition.value)


def test_a_star_in_a_value_is_a_wildcard_unless_it_is_escaped_or_quoted():
    assert search(r"path:C\:\\*.log").tree == Wildcard("path", ("C:\\", ".log"))
    assert search(r"grade:A\*").tree == search('grade:"A*"').tree == Filter("grade", ("A*",))


def test_filters_take_comparisons_and_wildcards():
    given = ["a=1", " b != x* ", "c>=5", "c<9", "url=/p?q=1>2", r"grade=A\*", r"dir=C:\logs\\*"]
    assert parse_filters(given) == (
        ("a", "1"),
        ("b", "!=", "x*"),
        ("c", ">=", "5"),
        ("c", "<", "9"),
        ("url", "/p?q=1>2"),
        ("grade", "A*"),
        ("dir", "=", r"C:\logs\\*"),
    )
    assert filters_text(parse_filters(given[:4])) == "a=1, b!=x*, c>=5, c<9"
    assert parse_filters({"a>b": ["x*", 7.0]}) == (("a>b", "=", "x*"), ("a>b", "7"))


@pytest.mark.parametrize("text", ["status", "=5", ">5", "status>", "status>>5", "status<>5"])
def test_a_filter_that_tests_nothing_is_refused(text):
    with pytest.raises(UsageError, match="is not FIELD=VALUE"):
        parse_filters([text])


_NUMBERS = st.from_regex(
    r"[-+]?([019]{1,3}(\.[059]{0,3})?|\.[059]{1,2}|[159](\.[05]{1,2})?[eE][-+]?0?[012])",
    fullmatch=True,
)


@settings(max_examples=300)
@given(_NUMBERS, st.lists(_NUMBERS, min_size=5, max_size=10))
def test_the_patterns_of_a_comparison_match_just_the_numbers_that_pass(bound, values):
    for operator, signs in {">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}}.items():
        matches = re.compile("|".join(number_patterns(Range("x", operator, bound)))).fullmatch
        for value in (bound, *values):
            assert bool(matches(value)) == (Decimal(value).compare(Decimal(bound)) in signs), value
        assert not any(map(matches, ["", "-", ".", "n/a", "5 kg", "1-2", "e5"]))
