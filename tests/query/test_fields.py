"""Filters, tests of fields, chosen text fields and several indices, alike on every engine."""

import pytest

from burstline.domain.filters import parse_filters
from burstline.domain.options import Scope, Syntax
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from burstline.query.search_syntax import MAX_DEPTH
from burstline.query.tree import depth_of
from burstline_indexer.core.errors import MissingIndexError, UsageError
from tests.support.indices import foreign, index_rows

FIELDS = ("id", "title", "body", "host", "size", "issued", "note")
COLUMNS = {"time_field": "time", "title_field": "title", "text_fields": ("body",), "id_field": "id"}
ROWS = [
    (
        "a",
        "Texaco's appeal",
        "Talks on anti-nuclear law",
        "web-1",
        99,
        "2020-03-31",
        "Late night",
    ),
    ("b", "TEXACO files", "Négociations à Zürich", "web-12", 500, "2020-04-01", "all night long"),
    ("c", "U.S. oil at 3.5", "Texaco in 東京都", "db-1", 1.5e-07, "2019-12-01", "nightly job"),
    ("d", "Oil, crude", "anti-ship and nuclear", None, "n/a", None, None),
    ("e", "Crude oil", "the user_id is 10.0.3.7", "Web-1", 1234567890123456789, None, "x"),
]


def rows():
    for day, row in enumerate(ROWS, start=1):
        yield {"time": f"2024-03-0{day}", **dict(zip(FIELDS, row, strict=True))}


@pytest.fixture
def index(site, loaded_once):
    return loaded_once(site, rows, **COLUMNS)


def scores(site, index, text="", filters=(), **scope):
    with site.backend.open(Scope(index=index, filters=parse_filters(filters), **scope)) as snapshot:
        hits = snapshot.listing(Query(text, syntax=Syntax.SEARCH), ALL_TIME)
        return {hit.id: hit.score for hit in hits}


def found(*arguments, **scope):
    return "".join(scores(*arguments, **scope))


def test_filters(site, index):
    expected = {
        ("host!=web-1",): "bcde",
        ("host!=web-*", "host!=db-1"): "de",
        ("host=web-*",): "ab",
        ("HOST=*-1", "host=web-12"): "abce",
        ("host=*",): "abce",
        ("size>=99",): "abe",
        ("size>99", "size<1e6"): "b",
        ("size<0.0001",): "c",
        ("size>1234567890123456788",): "e",
        ("size>1234567890123456789",): "",
        ("issued>=2020-01-01", "issued<=2020-03"): "a",
        ("issued>2020-03",): "b",
        ("host<web",): "ce",
        ("title=crude oil",): "e",
    }
    assert {filters: found(site, index, filters=filters) for filters in expected} == expected


def test_phrases_prefixes_and_words_in_one_field(site, index):
    expected = {
        '"crude oil"': "e",
        '"talk about anti" OR "talk of anti"': "a",
        '"and nuclear"': "d",
        '"the oil"': "",
        '"京都"': "c",
        "zur* -tok*": "b",
        "négocia*": "b",
        "anti-nuc*": "a",
        "anti-*": "ad",
        "東京*": "c",
        "10.0.*": "e",
        "u.s*": "c",
        "title:texaco": "b",
        "title:texaco's": "a",
        "title:tex*": "ab",
        "title:(u.s AND 3.5)": "c",
        "title:3": "",
        "body:the": "e",
        "body:user": "",
        "body:東京": "c",
        "body:ZÜRICH": "b",
        "texaco OR size>1e6": "abce",
        "oil AND the": "cde",
        "oil -the": "cde",
    }
    assert {text: found(site, index, text) for text in expected} == expected


def test_a_chosen_text_field_is_searched_as_it_is_written(site, index):
    def in_field(field, text):
        return found(site, index, text, text_fields=(field,))

    assert (in_field("title", "texaco"), in_field("body", "texaco")) == ("b", "c")
    assert (in_field("body", "talks"), in_field("body", "talk")) == ("a", "")
    in_a_column = {"night": "ab", "night*": "abc", '"late night"': "a", "night -note:long": "a"}
    assert {text: in_field("note", text) for text in in_a_column} == in_a_column


def test_what_only_narrows_changes_no_score(site, index):
    plain = scores(site, index, "texaco oil")
    narrowed = scores(site, index, "texaco oil -appeal host:* size<1e6")
    assert narrowed == {name: pytest.approx(plain[name]) for name in "bc"}


def test_a_prefix_weighs_as_a_word_that_is_as_rare(site, index):
    found = scores(site, index, "appeal zur* oil*")
    assert found["b"] / found["a"] == pytest.approx(1, rel=0.15)
    assert found["b"] > 2 * found["e"]


def test_the_deepest_query_runs(site, index):
    text = "zür*"
    for number in range(MAX_DEPTH - 1):
        text = f"({text} AND night)" if number % 2 else f"({text} OR note:x*)"
    query = Query(text, syntax=Syntax.SEARCH)
    assert depth_of(query.tree) == MAX_DEPTH
    with site.backend.open(Scope(index=index, text_fields=("body", "note"))) as snapshot:
        assert [hit.id for hit in snapshot.documents(query, list("abcd"))] == ["b"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hots:web-1", "no field 'hots'"),
        ("@timestamp >= 2024", "cannot be narrowed"),
        ("size > 1,000", "ambiguous"),
        ("size > 1e99", "over 40 digits"),
        ("the -oil", "only stop words"),
    ],
)
def test_a_test_that_cannot_work_is_refused(site, index, text, said):
    with pytest.raises(UsageError, match=said):
        found(site, index, text)


@pytest.mark.parametrize("text", ["a" * 5000 + "*", "job-" + "a" * 5000 + "*", "job-n*"], ids=len)
def test_a_pattern_past_the_embedded_engines_limits_is_refused(embedded, text):
    words = " ".join(f"job-n{number}" for number in range(17_000))
    index = index_rows(embedded, [{"time": "2024-03-01", "body": words}], language="english")
    with pytest.raises(UsageError, match="too long or too wide"):
        found(embedded, index, text)


def test_fields_of_another_programs_index(server):
    lines = [
        {"id": "a", "message": "Read timed out", "host": "web-1", "ip": "10.0.0.1", "status": 504},
        {"id": "b", "message": "Timeout in web", "host": "web-1-b", "ip": "10.1.0.1", "status": 99},
    ]
    mapping = {"@timestamp": {"type": "date"}, "ip": {"type": "ip"}}
    index = foreign(server, [line | {"@timestamp": "2024-03-01"} for line in lines], mapping)
    expected = {
        'message:"timed out"': "a",
        "message:*OUT": "ab",
        "host:web-1-*": "b",
        "ip:10.1.0.0/16": "b",
        "status >= 500 and not message:web": "a",
    }
    assert {text: "".join(sorted(found(server, index, text))) for text in expected} == expected
    assert found(server, index, filters=["host!=web-1"]) == "b"
    with pytest.raises(UsageError, match=r"is long, and a \* needs text"):
        found(server, index, filters=["status=5*"])
    with pytest.raises(UsageError, match="abc"):
        found(server, index, "status:abc")


def test_a_test_of_a_field_needs_no_text_field(server, burstline_cli):
    lines = [{"@timestamp": "2024-03-01", "status": status} for status in (200, 503)]
    index = foreign(server, lines, {"@timestamp": {"type": "date"}})
    answer = burstline_cli("detect", "status>=500", "--index", index, "--format=json", *server.args)
    assert answer.json()["hits"] == 1


def test_several_indices_score_as_one(site, index):
    name, every = site.new_name(), list(rows())
    for suffix, part in {"x": every[:1], "y": every[1:3], "z": every[3:]}.items():
        index_rows(site, part, f"{name}-{suffix}", **COLUMNS)
    whole = pytest.approx(scores(site, index, "texaco crude", ["size!=500"]))
    assert scores(site, f"{name}-*", "texaco crude", ["size!=500"]) == whole
    assert found(site, f"{name}-z,{name}-x") == found(site, f"{name}-*,-{name}-y") == "ade"
    assert found(site, f"{name}-y,{name}-none*", "title:tex*") == "b"
    with pytest.raises(MissingIndexError, match=f"{name}-none"):
        found(site, f"{name}-x,{name}-none")


def test_indices_of_two_languages_are_searched_unstemmed(site):
    name = site.new_name()
    for language, text in {"english": "long strikes", "german": "lange strikes"}.items():
        row = {"time": "2024-03-01", "id": language[0], "body": text}
        index_rows(site, [row], f"{name}-{language}", language=language, id_field="id")
    assert (sorted(found(site, f"{name}-*", "strikes")), found(site, f"{name}-*", "strike")) == (
        ["e", "g"],
        "",
    )


def test_a_hit_has_its_own_link_unless_that_holds_a_secret(site):
    columns = {
        "a": {"web_url": "https://example.com/a?id=1", "source": "https://example.com/"},
        "b": {"Quelle": " http://example.com/b"},
        "c": {"image_url": "https://example.com/c.png", "link": "javascript:alert(1)"},
        "d": {"url": "https://example.com/d?access_token=abc"},
        "e": {"url": "https://ann:pw@example.com/e"},
    }
    given = [{"time": "2024-03-01", "id": it, "body": "flood", **columns[it]} for it in columns]
    index = index_rows(site, given, id_field="id", text_fields=("body",))
    with site.backend.open(Scope(index=index)) as snapshot:
        links = {hit.id: hit.url for hit in snapshot.best_documents(Query("flood"), [ALL_TIME], 9)}
    assert links == dict.fromkeys(columns) | {
        "a": "https://example.com/a?id=1",
        "b": "http://example.com/b",
    }
