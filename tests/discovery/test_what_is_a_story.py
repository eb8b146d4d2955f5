from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

import pytest

from burstline.demo.news import generate_rows
from burstline.discovery.words import can_name_a_story
from burstline.domain.options import Scope
from burstline.domain.spans import ALL_TIME
from burstline.engines.base import Slice
from tests.support.indices import index_rows
from tests.support.planted import DAY, LABELS, labels_found, period, routine_rows, with_ending

START = datetime(2024, 5, 6, tzinfo=UTC)
FOOTER = (
    "Distributed under licence by Quillfeather Syndication, which reserves worldwide rights and "
    "forbids unauthorised reproduction, retransmission or archiving."
)


@pytest.mark.parametrize(
    "ending",
    [
        lambda row: "On Tuesday 18 March, one of the Tuesdays in March.",
        lambda row: "Dienstag März martes marzo 火曜日.",
        lambda row: "20250318 A7731 4.75 twelve thousand.",
        lambda row: FOOTER,
    ],
    ids=["dates", "foreign dates", "numbers", "footer"],
)
def test_dates_numbers_and_boilerplate_are_no_stories(discover, embedded, ending):
    rows = with_ending(routine_rows()[:1500], 600, 800, ending)
    assert discover(embedded, index_rows(embedded, rows))["bursts"] == []


def test_a_few_words_added_in_the_same_place_are_a_story(discover, embedded):
    rows = with_ending(routine_rows()[:1500], 600, 640, lambda row: "Volcano eruption ash.")
    (story,) = discover(embedded, index_rows(embedded, rows))["bursts"]
    assert set(story["query"].split()) == {"volcano", "eruption", "ash"}


def test_one_article_sent_thirty_times_is_no_story(discover, embedded):
    rows = routine_rows()[:1500]
    text = {"title": "Zeppelin lands", "body": "A zeppelin moored beside the velodrome at noon."}
    copies = [row | text | {"id": f"copy-{row['id']}"} for row in rows[700:730]]
    assert discover(embedded, index_rows(embedded, rows + copies))["bursts"] == []


def test_two_stories_at_one_time_stay_two(discover, embedded):
    endings = ("Volcano eruption ash.", "Chess grandmaster checkmate.", "", "")
    rows = with_ending(routine_rows()[:1500], 600, 800, lambda row: endings[int(row["id"][5:]) % 4])
    stories = discover(embedded, index_rows(embedded, rows))["bursts"]
    assert sorted(min(story["terms"][:3]) for story in stories) == ["ash", "checkmate"]


def test_date_only_articles_keep_their_dates(discover, embedded):
    index = index_rows(embedded, [row | {"time": row["time"][:10]} for row in generate_rows()])
    answer = discover(embedded, index, "--timezone", "America/Los_Angeles")
    assert sorted(labels_found(answer), key=str) == sorted(LABELS)
    assert all(story["start"].endswith("T00:00:00+00:00") for story in answer["bursts"])


def at_random_times(random, count, start, length, text):
    return [{"time": start + length * random.random(), "body": text()} for _ in range(count)]


def test_a_storm_of_identical_log_lines_is_a_story(discover, site):
    random, storm = Random(1), START + timedelta(days=4, hours=3)
    usual = ("request {} served", "cache miss for key {}", "user {} signed in", "job {} finished")
    rows = at_random_times(
        random,
        4000,
        START,
        timedelta(days=7),
        lambda: random.choice(usual).format(random.randrange(9999)),
    )
    rows += at_random_times(
        random, 60, storm, timedelta(minutes=5), lambda: "replica checksum mismatch"
    )
    (story,) = discover(site, index_rows(site, rows))["bursts"]
    assert story["query"] == '"replica checksum mismatch"'
    assert storm <= period(story)[0] < period(story)[1] <= storm + timedelta(minutes=5)
    assert story["hits"] == 60


def test_a_japanese_story_has_whole_words(discover, site):
    random = Random(2)
    nouns = [first + second for first in "経市学農医交文政" for second in "業場校村療通化策"]

    def sentence(*words):
        return "の".join([*random.sample(nouns, 9), *words]) + "について発表した。"

    rows = at_random_times(random, 1000, START, timedelta(days=60), sentence)
    rows += at_random_times(
        random,
        30,
        START + timedelta(days=20),
        timedelta(days=2),
        lambda: sentence("台風", "フェリー", "欠航"),
    )
    (story,) = discover(site, index_rows(site, rows, language="japanese"))["bursts"]
    assert set(story["query"].split()) == {"台風", "フェリー", "欠航"}


def test_the_stems_of_japanese_that_go_uncounted_could_name_no_story(site):
    text = "𠮷田の新型フェリー便は、見たところiPhoneより速い。"
    index = index_rows(site, [{"time": START, "body": text}], language="japanese")
    with site.backend.open(Scope(index=index)) as snapshot:
        ((_, counts),) = snapshot.terms.count_terms([Slice(ALL_TIME, 1)])
        layout = snapshot.layout
    assert set(counts) == {"𠮷田", "新型", "フェ", "ェリ", "リー", "iphon"}
    left_out = set(layout.analyzer.stems(text)) - set(counts)
    assert not any(can_name_a_story(stem, layout) for stem in left_out)


def posts(random, count, first_day, days, ending=lambda: "", length=8):
    words = ["".join(letters) for letters in product("bdgkp", "aiou", "lmnr", "ao", "ktz")]

    def text():
        return " ".join([*random.sample(words, length), ending()])

    return at_random_times(random, count, START + first_day * DAY, days * DAY, text)


def queries(answer):
    return [set(story["query"].split()) for story in answer["bursts"]]


def test_a_large_story_in_posts_takes_in_its_hashtags(discover, embedded):
    random = Random(3)
    rows = posts(random, 3000, 0, 60)
    rows += posts(random, 200, 20, 2, lambda: "typhoon")
    rows += posts(random, 100, 20, 2, lambda: "staysafe" + " typhoon" * (random.random() < 0.15))
    (query,) = queries(discover(embedded, index_rows(embedded, rows)))
    assert "typhoon" in query


def test_a_long_story_does_not_take_in_another_that_mentions_it(discover, embedded):
    random = Random(4)
    rows = posts(random, 3000, 0, 60)
    rows += posts(random, 500, 20, 8, lambda: "pandemic")
    rows += posts(random, 24, 25, 1, lambda: "eclipse" + " pandemic" * (random.random() < 0.2))
    assert queries(discover(embedded, index_rows(embedded, rows))) == [{"pandemic"}, {"eclipse"}]


def test_figures_make_no_table_where_every_document_has_them(discover, embedded):
    random = Random(5)

    def readings():
        return " ".join(str(random.randrange(9999)) for _ in range(6))

    rows = posts(random, 2000, 0, 60, readings)
    rows += posts(random, 40, 20, 1, lambda: f"turbine overheated {readings()}")
    assert queries(discover(embedded, index_rows(embedded, rows))) == [{"turbine", "overheated"}]


def test_a_stop_word_of_another_language_can_name_a_story(discover, embedded):
    random = Random(6)
    rows = posts(random, 2000, 0, 60) + posts(random, 40, 20, 1, lambda: "war", length=6)
    assert queries(discover(embedded, index_rows(embedded, rows))) == [{"war"}]
