import re
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

import pytest

from benchmarks.terms import with_shuffled_times
from burstline.demo.news import PLANTED, generate_rows
from burstline.domain.commands import TermOptions
from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline.term_bursts.pipeline import find_terms
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.text.analyzer import Analyzer
from tests.support.indices import foreign, index_rows
from tests.support.planted import DAY, routine_rows, with_ending
from tests.support.proxy import Proxy
from tests.support.terms import addresses, every_term, listed, years

STORY_WORDS = {"harbour-strike": "dockers", "comet": "comet", "river-flood": "flood"}
NAMES = ["".join(letters) for letters in product("bdfgkl", "aiou", "mnprz", "ao")]


def time_of(row):
    return datetime.fromisoformat(row["time"])


def check_stories(found):
    for story in (it for it in PLANTED if it.label in STORY_WORDS):
        word = STORY_WORDS[story.label]
        (burst,) = [it for it in found.bursts if word in (it.term, *it.related)]
        assert abs(burst.start - story.start) < DAY
        assert burst.end < story.end + DAY


def test_every_engine_lists_the_same_words_of_the_planted_stories(site, embedded, news):
    found = listed(site, news(site), top=12)
    check_stories(found)
    strengths = [burst.strength for burst in found.bursts]
    assert strengths == sorted(strengths, reverse=True)
    expected = listed(embedded, news(embedded), top=12).bursts[0]
    assert (found.bursts[0].term, found.bursts[0].hits) == (expected.term, expected.hits)


@pytest.mark.parametrize(
    ("engine", "analyzer"), [("elasticsearch", "standard"), ("opensearch", "english")]
)
def test_a_foreign_index_counts_its_own_words(request, burstline_cli, engine, analyzer):
    server = request.getfixturevalue(engine)
    text = {"type": "text", "analyzer": analyzer}
    documents = [{key: row[key] for key in ("time", "title", "body")} for row in generate_rows()]
    index = foreign(
        server, documents, {"time": {"type": "date"}, "title": text, "body": text}, shards=2
    )
    found = listed(server, index)
    check_stories(found)
    assert "cheese" in every_term(found)  # Its stem is "chees".
    with Proxy(server.url) as proxy:
        assert burstline_cli("terms", "--index", index, "--url", proxy.url).code == 0
    assert all(re.search(r"/_(resolve|field_caps|pit|search)\b", it.path) for it in proxy.requests)
    assert any(b"significant_text" in request.body for request in proxy.requests)


def test_the_figures_of_a_burst_are_those_of_its_period(embedded):
    rows = with_ending(routine_rows()[:2000], 600, 640, lambda row: "A volcano erupted.")
    rows = with_ending(rows, 1500, 1502, lambda row: "A volcano slept.")
    found = listed(embedded, index_rows(embedded, rows))
    (burst,) = found.bursts
    assert (burst.term, burst.related, burst.hits) == ("erupted", ("volcano",), 40)
    assert (burst.start, burst.end) == (time_of(rows[600]), time_of(rows[639]))
    assert burst.expected == pytest.approx(40 * 40 / 2000, rel=0.2)
    assert (burst.lift, found.more) == (pytest.approx(40 / burst.expected, rel=0.01), False)


def test_a_shorter_list_is_the_start_of_a_longer_one(embedded, news):
    short, long = (listed(embedded, news(embedded), top=top) for top in (3, 20))
    assert [it.term for it in short.bursts] == [it.term for it in long.bursts[:3]]
    assert short.more


def test_phrases_are_whole_and_stop_at_punctuation(site):
    def ending(row):
        random = Random(row["id"])
        before, after = random.sample(NAMES, 2)
        return f"{before} League of Nations, weapons of mass destruction {after}"

    index = index_rows(site, with_ending(routine_rows()[:1200], 600, 640, ending))
    found = listed(site, index, phrases=True)
    assert every_term(found) == {"league of nations", "weapons of mass destruction"}


def test_a_phrase_is_checked_in_its_own_documents_if_another_index_has_their_ids(site):
    rows = routine_rows()[:1200]
    planted = with_ending(rows[:800], 600, 640, lambda row: f"{row['id']}, League of Nations")
    later = [row | {"id": twin["id"]} for row, twin in zip(rows[800:], rows[400:800], strict=True)]
    found = listed(site, f"{index_rows(site, planted)},{index_rows(site, later)}", phrases=True)
    assert every_term(found) == {"league of nations"}
    assert found.bursts[0].headline in {row["title"] for row in rows[600:640]}


def test_long_documents_burst_by_how_much_they_say_and_never_alone(site, loaded_once):
    found = listed(site, loaded_once(site, addresses))
    assert (years(found), found.unit) == ({"drought": (1931, 1936)}, "passage")


def test_a_time_of_longer_documents_is_no_burst_of_every_word(embedded):
    random, rows = Random(3), routine_rows()[:2000]
    rows = [
        {"time": row["time"], "body": " ".join(random.sample(NAMES, 60 if 800 <= n < 1100 else 12))}
        for n, row in enumerate(rows)
    ]
    assert listed(embedded, index_rows(embedded, rows)).bursts == ()


def test_one_article_sent_many_times_is_no_burst(site):
    rows = routine_rows()[:1500]
    text = {"title": "Zeppelin lands", "body": "A zeppelin moored beside the velodrome at noon."}
    copies = [row | text | {"id": f"copy-{row['id']}"} for row in rows[700:730]]
    assert listed(site, index_rows(site, rows + copies)).bursts == ()


def test_a_much_repeated_post_does_not_hide_its_subject(embedded):
    rows = with_ending(routine_rows()[:1500], 600, 800, lambda row: "The volcano.")
    rows[600:800:8] = [row | {"title": "", "body": "Volcano!"} for row in rows[600:800:8]]
    assert "volcano" in every_term(listed(embedded, index_rows(embedded, rows)))


def test_in_a_log_every_repeated_line_counts(site):
    random, start = Random(4), datetime(2024, 5, 6, tzinfo=UTC)
    usual = ["INFO: request served", "INFO: cache refreshed", "WARN: slow query on replica"]
    lines = [random.choice(usual) for _ in range(3000)]
    lines[2000:2100:2] = ["ERROR: payment gateway refused"] * 50
    rows = [{"time": start + timedelta(seconds=7 * n), "body": it} for n, it in enumerate(lines)]
    (burst,) = listed(site, index_rows(site, rows)).bursts
    assert {burst.term, *burst.related} == {"error", "payment", "gateway", "refused"}
    assert (burst.start, burst.end) == (rows[2000]["time"], rows[2098]["time"])


def test_japanese_terms_are_whole_words_on_any_index(server, discover):
    random = Random(5)
    nouns = ["映画", "野球", "料理", "旅行", "音楽", "天気", "経済", "学校", "電車", "写真", "会社"]
    documents = [
        {
            "@timestamp": row["time"],
            "message": "東北地方太平洋沖地震の" * (300 <= n < 330)
            + "と".join(random.sample(nouns + NAMES, 8))
            + "と"
            + "と".join(random.sample(nouns, 3)),
        }
        for n, row in enumerate(routine_rows()[:900])
    ]
    index, words = foreign(server, documents), {"東北地方", "太平洋沖地震"}
    assert every_term(listed(server, index)) == words
    assert [set(story["terms"]) for story in discover(server, index)["bursts"]] == [words]


@pytest.mark.parametrize("phrases", [False, True])
def test_shuffled_times_give_nothing(embedded, phrases):
    streams = [
        with_shuffled_times(rows, seed)
        for seed in (0, 1)
        for rows in (generate_rows(), addresses())
    ]
    results = [listed(embedded, index_rows(embedded, rows), phrases=phrases) for rows in streams]
    assert [found.bursts for found in results] == [()] * 4
    assert results[0].terms_tried > 300


def test_a_clusters_sample_of_words_still_gives_exact_figures(server, news, burstline_cli):
    arguments = ("terms", "--index", news(server), "--format", "json", *server.args)
    sampled = burstline_cli(*arguments, limits=Limits(sample_documents=40)).json()
    assert "sample" in sampled["notes"][0]
    assert sampled["bursts"]
    # The sample differs from index to index, and so may the period that is chosen for a word.
    analyzer = Analyzer("english")
    documents = [
        (time_of(row), {key for key, _ in analyzer.words(f"{row['title']} {row['body']}")})
        for row in generate_rows()
    ]
    for burst in sampled["bursts"]:
        [(stem, _)] = analyzer.words(burst["term"])
        start, end = (datetime.fromisoformat(burst[edge]) for edge in ("start", "end"))
        assert burst["hits"] == sum(start <= at <= end and stem in its for at, its in documents)


def test_too_much_text_is_sampled_and_the_result_says_so(site, news):
    scope, settings = Scope(index=news(site)), TermSettings(most_documents=2500)
    found = find_terms(site.backend, scope, TermOptions(phrases=True), settings=settings)
    assert "sample" in found.notes[0]
    assert any(story.start - DAY < found.bursts[0].start < story.end for story in PLANTED)
