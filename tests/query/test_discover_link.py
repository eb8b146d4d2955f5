"""Links to Discover: decoded as Kibana would, and their queries run on a real server."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from burstline.domain.links import absolute_link
from burstline.domain.options import Match, Syntax
from burstline.domain.results import Result
from burstline.kibana.views import source_view
from burstline.query.discover_link import data_view_of
from tests.support import samples
from tests.support.links import decoded, found_by_link

ARTICLES = [
    ("plain", "2024-03-11", "harbour strike", "port"),
    ("inflected", "2024-03-12", "harbours striking", "port"),
    ("one word", "2024-03-12", "a quiet harbour", "travel"),
    ("stop word", "2024-03-12", "the price of tea", "port"),
    ("syntax", "2024-03-12", "o'brien writes c++", "port"),
    ("japanese", "2024-03-12", "ロンドン五輪が開幕", "port"),
    ("its characters", "2024-03-12", "五つの車輪", "port"),
    ("before", "2024-03-10", "harbour strike", "port"),
    ("after", "2024-03-13", "harbour strike", "port"),
]


@pytest.fixture
def index(burstline_cli, elasticsearch, tmp_path):
    name, file = elasticsearch.new_name(), tmp_path / "articles.jsonl"
    rows = [dict(zip(("id", "time", "body", "desk"), row, strict=True)) for row in ARTICLES]
    file.write_text("\n".join(map(json.dumps, rows)))
    assert burstline_cli("index", file, "--index", name, *elasticsearch.args).code == 0
    return name


def test_a_link_holds_the_times_the_query_and_the_data_view():
    result = replace(samples.one(), timezone="Asia/Tokyo", text_fields=("message",), language=None)
    picker, state = decoded(result)
    assert picker == {
        "time": {"from": "2024-03-11T10:00:00.000Z", "to": "2024-03-13T14:00:00.000Z"}
    }
    assert state["query"] == {"language": "lucene", "query": "message:(harbour strike)"}
    assert state["index"] == data_view_of(result).view_id


def test_outside_text_survives_the_link():
    text = samples.HOSTILE + " 100% a&b #c +d !e"
    result = replace(samples.one(), query=text, syntax=Syntax.LUCENE, filters=(("desk", text),))
    state = decoded(result)[1]
    assert state["filters"][1]["query"]["query_string"]["query"] == text
    assert state["filters"][0]["query"] == {"terms": {"desk": [text]}}


def test_a_link_finds_the_bursts_documents(elasticsearch, index):
    def found(**changes):
        return found_by_link(elasticsearch, index, replace(samples.date_only(), **changes))

    both = {"plain", "inflected"}
    assert found() == found(query="strike of the harbour") == both | {"one word"}
    assert found(match=Match.ALL) == found(filters=(("desk", "port"), ("desk", "x"))) == both
    assert (
        found(query="NOT o'brien AND c++ (")
        == found(query=samples.HOSTILE, match=Match.ANY)
        == {"syntax"}
    )
    assert found(query="五輪") == {"japanese"}
    assert found(query="harbour AND NOT strike", syntax=Syntax.LUCENE) == {"one word"}
    assert found(query="harbour strike", syntax=Syntax.LUCENE, match=Match.ALL) == {"plain"}
    dsl = '{"bool": {"must": [{"match": {"body": {"query": "tea", "boost": 1.5}}}]}}'
    assert (
        found(query=dsl, syntax=Syntax.DSL)
        == found(query=f'{{"query": {dsl}}}', syntax=Syntax.DSL)
        == {"stop word"}
    )
    assert len(found(query="")) == len(ARTICLES) - 2


def test_a_saved_link_spells_a_field_as_the_index_does(elasticsearch, index, burstline_cli):
    asked = ("harbour -DESK:travel", "--filter", "ID!=plain", "--to", "2024-03-12")
    answer = burstline_cli("detect", *asked, "--index", index, "--format=json", *elasticsearch.args)
    result = msgspec.convert(answer.json(), Result, strict=False)
    linked = replace(result, bursts=samples.date_only().bursts)
    assert (result.hits, found_by_link(elasticsearch, index, linked)) == (2, {"inflected"})


def test_discover_shows_a_plain_date_as_it_is_stored():
    result = samples.date_only()
    assert decoded(result)[1]["columns"][0] == "@timestamp"
    view = source_view(data_view_of(result), opensearch=False)
    assert json.loads(view["fieldFormatMap"]) == {"@timestamp": {"id": "string"}}
    assert "timeFieldName" not in view


def test_an_absolute_link_keeps_the_space_and_drops_the_password():
    link = absolute_link("https://ann:pw@example.com:5601/kb/s/ops/app/home#/", "discover#/?x")
    assert link == "https://example.com:5601/kb/s/ops/app/discover#/?x"


@pytest.mark.parametrize(
    ("query", "syntax"),
    [
        ("harbour\nAND (strike)", Syntax.LUCENE),
        ("harbour\n", Syntax.LUCENE),
        ("a\nb", Syntax.PLAIN),
    ],
)
def test_a_line_break_leaves_a_link_whole(query, syntax):
    result = replace(samples.one(), query=query, syntax=syntax, filters=(("desk", "it's\nhere!"),))
    pills = json.dumps(decoded(result)[1]["filters"])
    assert json.dumps("it's\nhere!") in pills
    assert syntax is Syntax.PLAIN or json.dumps(query) in pills
