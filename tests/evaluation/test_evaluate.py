import csv
import io
import json
from collections import Counter
from statistics import correlation, fmean
from xml.etree import ElementTree

import pytest

from tests.support.browser import browser, open_page
from tests.support.indices import DYNAMIC, foreign, index_rows
from tests.support.labelled import labelled_news

__all__ = ["browser", "open_page"]

EVENTS = {
    "events": [
        {"query": "harbour strike dockers", "start": "2024-03-11", "end": "2024-03-12"},
        {"query": "flood levee", "start": "2024-03-26", "end": "2024-03-27"},
        {"query": "ballot election", "start": "2024-03-03", "end": "2024-03-04"},  # Misdated.
        {"query": "zebra", "start": "2024-03-03", "end": "2024-03-04"},
    ],
    "neutral_words": ["museum", "kitchen", "sandbags"],  # The last does burst.
}


@pytest.fixture
def events(tmp_path):
    (tmp_path / "events.json").write_text(json.dumps(EVENTS))
    return tmp_path / "events.json"


@pytest.fixture
def run(burstline_cli, labelled_index, embedded):
    def command(*options, name="evaluate", site=embedded, index=None):
        return burstline_cli(name, "--index", index or labelled_index(site), *options, *site.args)

    return command


def test_correlations_are_those_of_detects_curves(site, run):
    answer = run("--format=json", site=site).json()["labels"]
    assert len(answer["labels"]) == 3
    for method, options in {
        "corrected": (),
        "kleinberg": ("--method=kleinberg",),
        "corrected, bm25": ("--relevance=bm25",),
        "histogram": (),
    }.items():
        expected = []
        for score in answer["labels"]:
            asked = (score["query"], "--paper", *options, "--format=json")
            points = run(*asked, name="detect", site=site).json()["activation"]
            days = Counter(r["time"][:10] for r in labelled_news() if score["label"] in r["labels"])
            curve = [point["hits" if method == "histogram" else "activation"] for point in points]
            expected.append(correlation(curve, [days[point["time"][:10]] for point in points]))
        found = [score["correlation"][method] for score in answer["labels"]]
        assert found == pytest.approx(expected, abs=1e-4)
        assert answer["correlation"][method] == pytest.approx(fmean(expected), abs=2e-4)


def test_quiet_days_are_not_busy(embedded, run):
    rows = [row for row in labelled_news() if not "2024-03-04" <= row["time"] < "2024-03-09"]
    answer = run("--label=vote", "--format=json", index=index_rows(embedded, rows)).json()
    assert (answer["labels"]["buckets"], answer["labels"]["busy_buckets"]) == (40, 35)


def test_a_foreign_index_can_be_evaluated(server, run):
    index = foreign(server, labelled_news(), DYNAMIC, shards=3)
    means = run("--format=json", site=server, index=index).json()["labels"]["correlation"]
    assert means["corrected"] > max(0.8, means["kleinberg"])


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
def test_events_are_found_and_false_alarms_counted(site, run, events, fetch):
    answer = run("--events", events, "--fetch", fetch, "--format=json", site=site).json()
    assert answer["labels"] is None
    methods = {each["method"]: each for each in answer["events"][0]["methods"]}
    for name in ("corrected", "histogram", "spike rule"):
        assert [each["found"] for each in methods[name]["outcomes"]] == [True, True, False, False]
        assert methods[name]["found"] == 2
    assert methods["corrected"]["alarming_words"] == ["sandbags"]
    assert methods["spike rule"]["alarming_words"] == ["sandbags"]
    assert methods["histogram"]["false_alarms"] == 3


def test_labels_may_end_before_the_events_do(run, events):
    answer = run("--events", events, "--labels-to=2024-03-30", "--format=json").json()
    assert [score["label"] for score in answer["labels"]["labels"]] == ["flood", "strike"]
    assert answer["labels"]["buckets"] == 30
    assert answer["events"][0]["methods"][0]["outcomes"][2]["start"] > "2024-04"


def test_every_output_gives_the_same_figures(run, events, tmp_path, open_page):
    first, second, html = tmp_path / "1.svg", tmp_path / "2.svg", tmp_path / "e.html"
    options = ("--events", events, "--figure-label=vote", "--label=vote")
    files = ("--plot", first, "--parameters-plot", second, "--html", html)
    rows = list(csv.DictReader(io.StringIO(run(*options, *files, "--format=csv").out)))
    assert [row["method"] for row in rows if row["against"] == "events.json"] == [
        *("corrected", "kleinberg", "weighted", "classic kleinberg", "histogram", "spike rule")
    ]
    r = f"{float(rows[0]['correlation']):.2f}"
    page = open_page(html.read_text())
    assert page.locator("figure").count() == 2
    for text in (run(*options).out, run(*options, "--format=markdown").out, page.inner_text("h1")):
        assert f"labelled counts at {r}" in text
        assert "finds 2 of 4 events, with 1 false alarm in 3 neutral words" in text
    one, two = (" ".join(ElementTree.parse(file).getroot().itertext()) for file in (first, second))
    assert f"Corrected activation (r = {r})" in one
    assert f"beta 1.1, gamma 0.01, delta 5 (r = {r})" in two
    assert two.count("(r = ") == 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--min-documents=500"], "15 to 31 documents"),
        (["--figure-label=rain"], "flood, strike, vote"),
        (["--events=missing.json"], "no file 'missing.json'"),
        (["--parameters-plot=a.jpg"], ".png or .svg or .pdf"),
        (["--plot=a.svg", "--parameters-plot=a.svg"], "one file"),
        (["--label-field=desk"], "sets it apart"),
    ],
)
def test_a_wrong_option_is_named(run, options, cause):
    outcome = run(*options)
    assert outcome.code == 2
    assert cause in outcome.err


def test_the_paper_is_reproduced_on_reuters(embedded, corpus, run):
    options = ("--to=1987-04-09", "--min-documents=30", "--max-documents=400")
    answer = run(*options, "--format=json", index=corpus(embedded, "reuters21578")).json()["labels"]
    assert (len(answer["labels"]), answer["buckets"]) == (86, 43)
    means = answer["correlation"]
    assert means["corrected"] >= 0.65
    assert means["corrected"] >= means["kleinberg"] + 0.1
