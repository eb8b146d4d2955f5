"""`burstline compare` as a user meets it."""

import csv
import io
import re

import numpy as np
import pytest

from burstline.app.compare import compare
from burstline.domain.charting import CompareOptions
from burstline.domain.options import ModelOptions, Search
from tests.support.samples import HOSTILE
from tests.support.streams import DAY, load, prose

TOPICS = ("storm", "flood", "opera", "market", "unicorn")


def documents():
    """A storm, a flood three days later that names it, an opera meanwhile, and a hole."""
    random = np.random.default_rng(3)

    def between(first_day, last_day, count, *words):
        times = random.integers(first_day * DAY, last_day * DAY, count)
        return [(time, prose(random, *words)) for time in times if not 40 <= time / DAY < 45]

    return [
        *between(0, 60, 4000),
        *between(0, 60, 120, "market"),
        *(row for word in TOPICS[:3] for row in between(0, 60, 15, word)),
        *between(20, 26, 70, "storm"),
        *between(23, 28, 30, "flood"),
        *between(23, 26, 45, "flood", "storm"),
        *between(22, 27, 60, "opera"),
    ]


@pytest.fixture(scope="module")
def where(site):
    return ("--index", load(site, documents()), *site.args)


@pytest.fixture(scope="module")
def local(embedded):
    return ("--index", load(embedded, documents()), *embedded.args)


@pytest.mark.parametrize(
    "options",
    [(), ("--paper",), ("--fetch=buckets",), ("--from=2024-01-20", "--to=2024-01-30")],
    ids=str,
)
def test_each_topic_is_what_detect_finds(where, burstline_cli, options):
    asked = (*where, *options, "--format=json")
    topics = burstline_cli("compare", *TOPICS[:4], *asked).json()["topics"]
    assert topics[0]["bursts"]
    for query, topic in zip(TOPICS, topics, strict=False):
        assert topic == {"label": query, **burstline_cli("detect", query, *asked).json()}


def test_only_the_related_topic_is_said_to_have_been_led(where, burstline_cli):
    answer = burstline_cli("compare", *TOPICS, *where, "--format=json").json()
    verdicts = {(lead["first"], lead["second"]): lead["verdict"] for lead in answer["leads"]}
    assert verdicts == {
        ("storm", "flood"): "led",
        ("storm", "opera"): "unlinked",
        ("opera", "flood"): "unlinked",
    }
    [led] = [lead for lead in answer["leads"] if lead["verdict"] == "led"]
    assert (led["lead_s"] / DAY, led["shared_hits"]) == (pytest.approx(3, abs=0.7), 45)


def test_the_answer_claims_a_lead_only_where_there_is_one(local, burstline_cli):
    def answer(*arguments):
        return burstline_cli("compare", *arguments, *local).out.splitlines()[0]

    assert re.search("21 Jan 2024, “storm” led “flood” by [23] days.$", answer("flood", "storm"))
    assert answer("storm", "opera").endswith("Nothing shows that one led another.")
    assert answer("market", "unicorn") == "None of the 2 topics has a significant burst."
    assert answer("flood", "storm", "--alpha=1") == "2 of 2 topics have untested candidates."


@pytest.mark.parametrize("seed", range(3))
def test_topics_that_begin_together_have_no_leader(embedded, seed):
    random = np.random.default_rng(seed)
    parts = [(0, 60, 3000, ""), (20, 25, 60, "storm"), (20, 25, 15, "flood")]
    rows = [
        (time, prose(random, words))
        for first, last, count, words in [*parts, (20, 25, 30, "storm flood")]
        for time in random.integers(first * DAY, last * DAY, count)
    ]
    search, options = Search(index=load(embedded, rows)), CompareOptions(queries=TOPICS[:2])
    leads = compare(embedded.backend, search, options, ModelOptions()).leads
    assert [lead.verdict for lead in leads] == ["together"]


def test_one_view_of_the_index_serves_all_topics(embedded, local):
    class Counting:
        opened = 0

        def open(self, *arguments):
            self.opened += 1
            return embedded.backend.open(*arguments)

    engine = Counting()
    found = compare(engine, Search(index=local[1]), CompareOptions(queries=TOPICS), ModelOptions())
    assert (engine.opened, len(found.topics)) == (1, len(TOPICS))


def test_a_topic_with_no_burst_or_no_hits_keeps_its_curve(where, burstline_cli, tmp_path):
    file = tmp_path / "series.csv"
    outcome = burstline_cli("compare", *TOPICS, *where, "--interval=day", "--series", file)
    assert outcome.code == 0
    assert "market (no burst): hits per day" in outcome.out
    assert "unicorn (no hits): hits per day" in outcome.out
    assert "“unicorn”: No document has" in outcome.out
    rows = list(csv.DictReader(io.StringIO(file.read_text())))
    assert [row["topic"] for row in rows] == [topic for topic in TOPICS for _ in range(60)]
    hits = {it: sum(int(row["hits"]) for row in rows if row["topic"] == it) for it in TOPICS}
    assert hits == {it: sum(it in text.split() for _, text in documents()) for it in TOPICS}
    assert [row["share"] for row in rows[-60:]] == ["0.0"] * 40 + [""] * 5 + ["0.0"] * 15


def test_labels_name_the_topics_in_every_format(local, burstline_cli):
    def printed(kind):
        labels = ("--label", "=Gales", "--label", "")
        return burstline_cli("compare", *TOPICS[:3], *labels, *local, "--format", kind).out

    rows = csv.DictReader(io.StringIO(printed("csv")))
    assert [(row["topic"], row["query"], row["rank"]) for row in rows] == [
        ("'=Gales", "storm", "1"),
        ("flood", "flood", "1"),
        ("opera", "opera", "1"),
    ]
    assert "“=Gales” led “flood”" in printed("table")
    assert "## Who led whom" in printed("markdown")


@pytest.mark.parametrize("layout", [(), ("--overlay", "--share")], ids=str)
@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_has_every_topic_and_keeps_text_as_text(
    local, burstline_cli, open_page, tmp_path, layout, width
):
    file, words = tmp_path / "page.html", ("--label", HOSTILE, "--title", HOSTILE)
    options = (*local, *layout, *words, "--source", HOSTILE, "--html", file)
    assert burstline_cli("compare", *TOPICS, *options).code == 0
    page = open_page(file.read_text(encoding="utf-8"), width)
    assert page.locator(".role-band path").count() == page.locator(".card").count() == 3
    assert page.locator(".role-trend" if layout else ".role-line").count() == len(TOPICS)
    assert page.locator("img").count() == 0
    assert "<img" in page.locator("h1").text_content()
    assert page.locator(".source").text_content().startswith("Source: =1+1 </script>")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["storm"], "not 1"),
        (list("abcdefghi"), "from 2 to 8 queries, not 9"),
        (["storm", " storm"], "query 'storm'"),
        (["storm", "flood", "--label=flood"], "name 'flood'"),
        (["a", "b", "--label=1", "--label=2", "--label=3"], "3 labels"),
        (["a", "b\udcff"], "UTF-8"),
        (["a", "b", "-share"], "two dashes"),
        (["a", "b", "--size=big"], "--size"),
        (["a", "b", "--interval=soon"], "'soon'"),
        (["a", "b", "--series=rows.txt"], "rows.txt"),
    ],
)
def test_a_mistake_is_refused_before_any_search(burstline_cli, arguments, cause):
    outcome = burstline_cli("compare", *arguments, "--index", "absent")
    error, hint = outcome.err.splitlines()
    assert (outcome.code, outcome.out, hint[:6]) == (2, "", "Hint: ")
    assert cause in error


def test_a_query_may_begin_with_a_dash(local, burstline_cli):
    options = (*local, "--format", "json")
    topics = burstline_cli("compare", "-storm", "--label", "-x", "flood", *options).json()["topics"]
    assert [(it["label"], it["query"]) for it in topics] == [("-x", "-storm"), ("flood", "flood")]
    for arguments in (("-storm", *options), (*options, "--", "-storm")):
        assert burstline_cli("detect", *arguments).json()["query"] == "-storm"
    assert "requires an argument" in burstline_cli("detect", "-storm", "--index").err
