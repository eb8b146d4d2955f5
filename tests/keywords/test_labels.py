"""A query for each label."""

import csv
import io
import math
import random
from collections import Counter, defaultdict

import pytest
import Stemmer

from burstline.app.keywords import keywords
from burstline.backends.location import Location
from burstline.domain.commands import KeywordOptions
from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.progress import reporting_to
from tests.support.indices import DYNAMIC, foreign, index_rows
from tests.support.labelled import STORIES, labelled_news
from tests.support.nodes import PASSWORD, secured_node

ROWS = labelled_news()
STEM = Stemmer.Stemmer("english").stemWord


def paper_weights(rows):
    """By label, the tf-idf of each stem that has any."""
    joined = defaultdict(Counter)
    for row in rows:
        for label in row["labels"]:
            joined[label].update(map(STEM, f"{row['title']} {row['body']}".lower().split()))
    holders = Counter(stem for counts in joined.values() for stem in counts)
    return {
        label: {
            stem: count * math.log(len(joined) / holders[stem])
            for stem, count in counts.items()
            if holders[stem] < len(joined)
        }
        for label, counts in joined.items()
    }


def assert_as_in_the_paper(answer, rows):
    expected = paper_weights(rows)
    assert {topic["label"] for topic in answer["topics"]} == set(expected)
    for topic in answer["topics"]:
        weights = {STEM(keyword["word"]): keyword["weight"] for keyword in topic["keywords"]}
        assert weights == pytest.approx(expected[topic["label"]], abs=1e-3)
        assert list(weights.values()) == sorted(weights.values(), reverse=True)
        assert topic["documents"] == sum(topic["label"] in row["labels"] for row in rows)


def tiny(*pairs, field="labels"):
    return [
        {"id": str(n), "time": f"1921-03-{n + 1:02}T10:00:00Z", "body": body, field: label}
        for n, (label, body) in enumerate(pairs)
    ]


@pytest.fixture
def ask(burstline_cli):
    def run(site, index, *options, output="json", limits=None):
        return burstline_cli(
            "keywords", "--index", index, "--format", output, *options, *site.args, limits=limits
        )

    return run


def queries(outcome):
    return {topic["label"]: topic["query"] for topic in outcome.json()["topics"]}


def test_weights_are_tf_idf_across_the_labels(site, labelled_index, ask):
    answer = ask(site, labelled_index(site)).json()
    assert answer["label_field"] == "labels"
    assert_as_in_the_paper(answer, ROWS)


def test_filters_and_dates_choose_the_documents(site, labelled_index, ask):
    answer = ask(site, labelled_index(site), "--filter", "desk=west", "--from", "2024-03-12").json()
    kept = [row for row in ROWS if row["desk"] == "west" and row["time"] >= "2024-03-12"]
    assert_as_in_the_paper(answer, kept)


def test_the_words_are_readable_and_find_the_story(site, labelled_index, ask, burstline_cli):
    index = labelled_index(site)
    query = queries(ask(site, index, "--label", "flood", "--top", 5))["flood"]
    assert len(set(query.split()) & set(STORIES["flood"][0].split())) == 5
    result = burstline_cli("detect", query, "--index", index, "--format", "json", *site.args).json()
    assert result["bursts"][0]["peak"][:10] in ("2024-03-26", "2024-03-27")


def test_asking_for_some_labels_changes_no_query(embedded, labelled_index, ask):
    index = labelled_index(embedded)
    every, some = queries(ask(embedded, index)), ask(embedded, index, "--label=v*", "--label=flood")
    assert queries(some) == {"flood": every["flood"], "vote": every["vote"]}


def tagged_rows():
    """Labels of all sizes, often several to a document, whose words overlap."""
    chance = random.Random(0)
    words = [f"z{first}{second}k" for first in "aeiou" for second in "bdfglmnprt"]
    rows = []
    for number in range(900):
        topics = chance.choices(range(16), [40] * 12 + [2] * 4, k=chance.choice([1, 1, 2]))
        body = [words[(3 * topic + int(chance.expovariate(0.3))) % 50] for topic in topics * 4]
        labels = [f"t{topic}" + " " * (number % 7 == 0) for topic in topics]
        row = {"id": str(number), "time": f"2024-03-{number % 28 + 1:02}", "labels": labels}
        rows.append(row | {"body": " ".join(body), "desk": chance.choice("aaab")})
    rows[0]["labels"] = ["t0", "t0 "]
    return [*rows, rows[1] | {"id": "ja", "labels": ["t15"], "body": "地震 地震 地震 地震 地震"}]


def test_one_label_gets_the_query_that_it_has_among_all(site, ask):
    index = index_rows(site, tagged_rows(), language="english")
    for options in (["--top=3"], ["--filter=desk=a", "--from=2024-03-02", "--min-documents=4"]):
        every = ask(site, index, *options).json()["topics"]
        for topic in (it for it in every if it["label"] in ("t0", "t7", "t13", "t15")):
            assert topic["keywords"]
            alone = ask(site, index, *options, "--label", topic["label"]).json()["topics"]
            assert alone == [topic]


def test_a_japanese_word_inside_a_longer_one_is_no_use_of_it(site, ask):
    """Even the best matches of another label may hold only the longer word."""
    bodies = {"a": "スターとサッカーと地震", "b": "ポスターと地震", "c": "ポスターとサッカー"}
    pairs = [*bodies.items()] * 320 + [("c", "昨日の東京の映画のスターの記者会見")]
    rows = [row | {"time": "2024-03-01"} for row in tiny(*pairs)]
    [topic] = ask(site, index_rows(site, rows, language="japanese"), "--label=a").json()["topics"]
    weights = {keyword["word"]: keyword["weight"] for keyword in topic["keywords"]}
    assert weights == dict.fromkeys(["スター", "サッカー", "地震"], round(320 * math.log(3 / 2), 3))


def test_only_the_documents_of_the_label_asked_for_are_read(site, labelled_index):
    index, seen = labelled_index(site), []
    with reporting_to(seen.append):
        keywords(site.backend, Scope(index=index), KeywordOptions(labels=("flood",)))
    read = [it.done for it in seen if it.is_finished and it.label == "Reading labelled documents"]
    assert read == [sum("flood" in row["labels"] for row in ROWS)]


def test_labels_outside_the_limits_are_no_topics(embedded, labelled_index, ask):
    answer = ask(embedded, labelled_index(embedded), "--min-documents=20").json()
    assert_as_in_the_paper(answer, [row for row in ROWS if row["labels"] != ["vote"]])


def test_many_tiny_labels_do_not_make_an_ordinary_word_look_rare(embedded, ask):
    crops = ["wheat", "corn", "rice", "cocoa", "coffee", "sugar", "tea", "cotton", "barley", "rye"]
    pairs = [(crop, f"{crop} million million") for crop in crops * 30]
    pairs += [(f"tiny {n}", "rye note") for n in range(40)]
    rows = [row | {"time": "2024-03-01"} for row in tiny(*pairs)]
    topics = {it["label"]: it for it in ask(embedded, index_rows(embedded, rows)).json()["topics"]}
    assert topics["wheat"]["keywords"] == [{"word": "wheat", "weight": round(30 * math.log(10), 3)}]
    assert topics["tiny 7"]["keywords"] == [
        {"word": "note", "weight": round(math.log(11), 3)},
        {"word": "rye", "weight": round(math.log(11 / 2), 3)},
    ]


def test_a_foreign_index_gives_the_same_over_several_pages(server, ask):
    rows = [
        {"id": r["id"], "published": r["time"], "headline": r["title"], "content": [r["body"]]}
        | {"meta": {"Category": r["labels"]}}
        for r in ROWS
    ]
    index = foreign(server, rows, DYNAMIC, shards=3)
    answer = ask(server, index, limits=Limits(documents_page_size=16)).json()
    assert answer["label_field"] == "meta.Category"
    assert_as_in_the_paper(answer, ROWS)
    assert_as_in_the_paper(ask(server, index, "--label-field=meta.Category.keyword").json(), ROWS)


def test_a_foreign_index_with_small_pages_and_early_dates(server, ask):
    rows = tiny(("a", "apples"), ("b", "pears"))
    index = foreign(server, rows, DYNAMIC, shards=3, settings={"max_result_window": 100})
    assert queries(ask(server, index)) == {"a": "apples", "b": "pears"}


def test_an_index_with_no_source_is_refused(server, ask):
    rows = tiny(("a", "apples"), ("b", "pears"))
    outcome = ask(server, foreign(server, rows, DYNAMIC, shards=3, _source={"enabled": False}))
    assert outcome.code == 2
    assert "does not keep the source" in outcome.err


def test_the_read_privilege_is_enough(burstline_cli, monkeypatch):
    monkeypatch.setenv("BURSTLINE_PASSWORD", PASSWORD)
    with secured_node(
        {"reader": {"indices": [{"names": ["news"], "privileges": ["read"]}]}}
    ) as node:
        access = ClusterAccess(url=node.url, user="superuser", ca_certs=node.ca_certs)
        with Location(access).open() as backend:
            foreign(backend, ROWS, DYNAMIC, name="news", shards=3)
        where = ("--index=news", "--url", node.url, "--ca-certs", node.ca_certs, "--user=reader")
        assert_as_in_the_paper(burstline_cli("keywords", *where, "--format=json").json(), ROWS)
        examples = burstline_cli("keywords", *where, "--id=n1200", "--format=json")
        assert set(queries(examples)["examples"].split()[:3]) <= set(STORIES["strike"][0].split())
        scores = burstline_cli("evaluate", *where, "--label=vote", "--format=json").json()
        assert scores["labels"]["correlation"]["corrected"] > 0.7


def test_numbers_and_flags_are_labels_and_blanks_are_not(site, ask):
    rows = tiny((7, "apples"), (True, "pears"), ("", "plums"), (None, "figs"), ([7, " "], "apple"))
    answer = ask(site, index_rows(site, rows)).json()
    found = [(topic["label"], topic["documents"], topic["query"]) for topic in answer["topics"]]
    assert found == [("7", 2, "apple"), ("true", 1, "pears")]


def test_a_lone_label_is_set_against_the_whole_index(site, ask):
    rows = tiny(("bad", "disk failure although 404"), (None, "disk ready"), (None, "disk idle"))
    assert queries(ask(site, index_rows(site, rows))) == {"bad": "failure"}


def test_japanese_words_can_be_searched(embedded, ask, burstline_cli):
    rows = tiny(("a", "東京で地震がありました"), ("b", "東京でサッカーをしました"))
    index = index_rows(embedded, rows, language="japanese")
    assert queries(ask(embedded, index)) == {"a": "地震", "b": "サッカー"}
    found = burstline_cli("detect", "地震", "--index", index, "--format=json", *embedded.args)
    assert found.json()["hits"] == 1


def test_a_label_with_no_word_of_its_own_is_pointed_out(embedded, ask):
    outcome = ask(embedded, index_rows(embedded, tiny(("a", "rain"), ("b", "rain snow"))))
    assert queries(outcome) == {"a": "", "b": "snow"}
    assert "empty query: 1" in outcome.err


def test_a_label_stays_text_in_every_format(embedded, ask):
    index = index_rows(embedded, tiny(("=1|[b]\x1b[2J", "rain"), ("plain", "snow")))
    table, markdown, sheet = (
        ask(embedded, index, output=f).out for f in ("table", "markdown", "csv")
    )
    assert r"=1|[b]\x1b[2J" in table
    assert r"| \=1\|\[b\]" in markdown
    assert list(csv.reader(io.StringIO(sheet)))[1] == [r"'=1|[b]\x1b[2J", "1", "rain"]


@pytest.mark.parametrize(
    ("options", "cause", "hint"),
    [
        (["--label-field", "lables"], "no field 'lables'", "labels"),
        (["--label", "Flood"], "no label 'Flood'", "one of: flood."),
        (["--to", "2024-03-02"], "No document has a label", "--to"),
        (["--label", "flood", "--id", "n1"], "Both labels and examples", "--id"),
        (["--top", "0"], "--top", "from 1 to 200"),
    ],
)
def test_a_wrong_option_is_named(site, labelled_index, ask, options, cause, hint):
    outcome = ask(site, labelled_index(site), *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err.partition("Hint:")[0]
    assert hint in outcome.err.partition("Hint:")[2]


def test_an_unclear_label_field_lists_the_choices(site, ask):
    rows = tiny(("a", "rain"), ("b", "snow"), field="kind")
    index = index_rows(site, rows)
    assert "kind" in ask(site, index).err.partition("Hint:")[2]
    assert queries(ask(site, index, "--label-field", "kind")) == {"a": "rain", "b": "snow"}
    both = index_rows(site, [row | {"tags": "x", "topic": "y"} for row in rows])
    assert "one of: tags, topic." in ask(site, both).err


def test_a_field_of_too_many_values_is_refused(embedded, labelled_index, ask):
    outcome = ask(
        embedded, labelled_index(embedded), "--label-field", "id", limits=Limits(most_labels=100)
    )
    assert outcome.code == 2
    assert "over 100 different values" in outcome.err
