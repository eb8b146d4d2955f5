import csv
import io
import re

import pytest

from burstline.demo.news import HARBOUR_STRIKE, generate_rows
from tests.support import charts
from tests.support.indices import index_rows
from tests.support.planted import LABELS, labels_found, period, routine_rows
from tests.support.proxy import Proxy, lose_shard

HOSTILE = '=1+1 <img src=x onerror="alert(1)"> [/x] \x1b[31m|'


def test_it_lists_each_planted_story_once_and_nothing_else(discover, site, news):
    answer = discover(site, news(site))
    assert sorted(labels_found(answer), key=str) == sorted(LABELS)
    assert answer["complete"]
    assert not answer["more"]
    scores = [story["score"] for story in answer["bursts"]]
    assert scores == sorted(scores, reverse=True)
    for story in answer["bursts"]:
        assert story["lift"] > 3
        assert story["documents"]


def test_the_json_keeps_its_keys(discover, embedded, news):
    answer = discover(embedded, news(embedded), "--top", 1)
    assert answer.keys() == {
        *("index", "documents", "complete", "from", "to", "alpha", "terms_tried", "p_factor"),
        *("more", "bursts", "notes", "resolution", "timezone", "filters", "time_field"),
        *("text_fields", "is_log"),
    }
    [story] = answer["bursts"]
    assert story.keys() == {
        *("id", "start", "end", "peak", "status", "level", "score", "p_value", "hits", "expected"),
        *("lift", "min_relevance", "parent", "documents", "terms", "query", "topic"),
        *("headline", "missing_words", "everything_rose", "kind", "group", "causes", "patterns"),
    }
    assert story["documents"][0].keys() >= {"id", "time", "title", "relevance"}


def test_every_engine_gives_the_same_stories(discover, server, embedded, news):
    def stories(site):
        return [(story["query"], *period(story)) for story in discover(site, news(site))["bursts"]]

    assert stories(server) == stories(embedded)


def test_detect_finds_a_storys_query_at_a_p_value_that_discover_has_raised(
    burstline_cli, discover, embedded, news
):
    answer = discover(embedded, news(embedded))
    assert answer["p_factor"] > 2
    for story in answer["bursts"]:
        where = ("--index", news(embedded), "--format", "json", *embedded.args)
        burst = burstline_cli("detect", story["query"], *where).json()["bursts"][0]
        assert (period(burst), burst["hits"]) == (period(story), story["hits"])
        assert story["p_value"] >= 0.99 * answer["p_factor"] * burst["p_value"]


def test_top_keeps_the_best(discover, embedded, news):
    few, every = (discover(embedded, news(embedded), "--top", top) for top in (2, 20))
    assert few["bursts"] == every["bursts"][:2]
    assert few["more"]


def test_from_to_and_filter_narrow_the_stream(discover, site, news):
    spring = discover(site, news(site), "--from", "2025-03-18", "--to", "2025-04-14")
    assert sorted(labels_found(spring)) == ["cheese-recall", "harbour-strike"]
    labels = ("markets", "health", "farming", "courts", "comet")
    filtered = discover(site, news(site), *(f"--filter=labels={label}" for label in labels))
    assert labels_found(filtered) == ["comet"]


def test_what_sets_a_filter_apart_from_the_index_is_no_story(discover, site, news):
    assert discover(site, news(site), "--filter", "labels=markets")["bursts"] == []


@pytest.mark.parametrize("options", [("--from", "2031-01-01"), ("--to", "2025-03-03T01:15")])
def test_no_documents_or_one_give_no_story(burstline_cli, site, news, options, tmp_path):
    files = ("--html", tmp_path / "page.html", "--plot", tmp_path / "plot.svg")
    outcome = burstline_cli("discover", "--index", news(site), *options, *files, *site.args)
    assert outcome.code == 0, outcome.err
    assert outcome.out.startswith("No story")
    assert "No story" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_stream_without_stories_has_none_unless_the_test_is_off(discover, embedded):
    index = index_rows(embedded, routine_rows())
    answer = discover(embedded, index)
    assert answer["bursts"] == []
    assert answer["p_factor"] == answer["terms_tried"]
    untested = discover(embedded, index, "--alpha", 1, "--top", 2)["bursts"]
    assert len(untested) == 2
    assert all(story["p_value"] > 0.05 for story in untested)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--top", "0"), "--top"),
        (("--alpha", "2"), "alpha"),
        (("--filter", "lables=x"), "labels"),
        (("--save", "--prefix", "Not A Name"), "prefix"),
        (("--index", "missing"), "no index"),
    ],
)
def test_wrong_options_are_named(burstline_cli, embedded, news, options, cause):
    outcome = burstline_cli("discover", "--index", news(embedded), *options, *embedded.args)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_shard_lost_while_counting_terms_is_a_failure(burstline_cli, server, news):
    with Proxy(server.url) as proxy:
        proxy.on("/_search", lose_shard, body=b"significant_text", skip=5)
        outcome = burstline_cli("discover", "--index", news(server), "--url", proxy.url)
    assert (outcome.code, outcome.out) == (1, "")
    assert "did not answer" in outcome.err


@pytest.fixture(scope="module")
def hostile(embedded):
    def changed(row):
        is_strike = HARBOUR_STRIKE.label in row["labels"]
        return row | {"title": f"{HOSTILE} {row['title']}"} if is_strike else row

    return ("--index", index_rows(embedded, map(changed, generate_rows())), *embedded.args)


def test_the_table_markdown_and_csv_hold_every_story_as_text(burstline_cli, hostile):
    table, markdown, sheet = (
        burstline_cli("discover", *hostile, "--format", name).out
        for name in ("table", "markdown", "csv")
    )
    assert "\x1b" not in table + markdown + sheet
    assert table.count("Query: ") == len(LABELS)
    assert "[/x]" in table
    rows = [re.split(r"(?<!\\)\|", line) for line in markdown.splitlines() if line.startswith("|")]
    assert len(rows) == len(LABELS) + 2
    assert len(set(map(len, rows))) == 1
    assert r"\<img" in markdown
    records = list(csv.DictReader(io.StringIO(sheet)))
    assert [record["rank"] for record in records] == ["1", "2", "3", "4", "5"]
    assert sum("=1+1" in record["headline"] for record in records) == 1
    assert not any(record["headline"].startswith("=") for record in records)


@pytest.mark.parametrize("width", [390, 1200])
def test_the_page_has_a_lane_and_a_card_for_each_story(
    burstline_cli, hostile, open_page, tmp_path, width
):
    files = ("--html", tmp_path / "stories.html", "--plot", tmp_path / "stories.svg")
    assert burstline_cli("discover", *hostile, *files).code == 0
    page = open_page(files[1].read_text(encoding="utf-8"), width)
    lefts = [band.bounding_box()["x"] for band in page.locator(charts.BANDS).all()]
    assert len(lefts) == page.locator(".card").count() == len(LABELS)
    assert lefts == sorted(set(lefts))
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    figure = open_page(files[3].read_text(encoding="utf-8"))
    assert figure.locator(charts.TRACKS).count() == len(LABELS)


def test_a_story_leads_to_its_evidence_and_keeps_its_dates_when_zoomed_on_a_phone(
    burstline_cli, hostile, open_page, tmp_path
):
    assert burstline_cli("discover", *hostile, "--html", tmp_path / "stories.html").code == 0
    page = open_page((tmp_path / "stories.html").read_text(encoding="utf-8"), 390, has_touch=True)
    page.locator(".plot").scroll_into_view_if_needed()
    band, title = (charts.boxes(page, it)[-1] for it in (charts.BANDS, ".role-heading text"))
    page.touchscreen.tap(band["left"] + 1, band["top"] + 5)
    badge = page.locator(".card[open] summary:focus .badge")
    assert badge.text_content() == title["text"].partition(".")[0]
    assert page.get_by_text("Reset zoom").is_visible()
    dates = charts.texts(page, ".role-note text")
    assert [text[-4:] for text in dates] == ["2025"] * len(LABELS)
    assert "2025" in charts.texts(page, ".role-axis-title text")[0]
