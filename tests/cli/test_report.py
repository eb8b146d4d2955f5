import csv
import io
import os
import re
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from burstline.domain.results import Status
from burstline_indexer.core.text import printable
from tests.support import charts, samples
from tests.support.samples import DAY, HOSTILE, HOUR, START, burst
from tests.support.sites import COMMAND

NOW = datetime.now(UTC).replace(microsecond=0)


def recent(*bursts, until=NOW):
    return samples.result(bursts, buckets=0, start=NOW - 30 * DAY, end=until)


@dataclass
class Saved:
    store: object
    args: tuple


def new_store(site):
    prefix = site.new_name()
    return Saved(site.backend.store(prefix), ("report", "--prefix", prefix, *site.args))


@pytest.fixture
def empty(embedded):
    return new_store(embedded)


@pytest.fixture(scope="module")
def desk(site):
    """One topic in each state."""
    saved = new_store(site)
    going = burst(NOW - 2 * HOUR, NOW, status=Status.ONGOING, score=10.0)
    saved.store.save("live", recent(going, burst(NOW - 9 * DAY, NOW - 8 * DAY, score=30.0)))
    saved.store.save("over", recent(burst(NOW - 3 * DAY, NOW - 5 * HOUR, score=20.0)))
    saved.store.save("quiet", recent())
    saved.store.save("stuck", recent(), interval_s=60, now=NOW - HOUR)
    saved.store.save("partial", replace(recent(), complete=False))
    saved.store.record_failure("broken", "There is no index 'gone'.")
    return saved


def listed(outcome):
    return [
        (burst["topic"], burst["status"], burst["change"]) for burst in outcome.json()["bursts"]
    ]


def test_json_lists_every_burst_best_first_and_every_topics_state(burstline_cli, desk):
    outcome = burstline_cli(*desk.args, "--format", "json")
    assert listed(outcome) == [
        ("live", "ended", None),
        ("over", "ended", None),
        ("live", "ongoing", None),
    ]
    assert {topic["topic"]: topic["state"] for topic in outcome.json()["topics"]} == {
        **dict.fromkeys(["live", "over", "quiet"], "ok"),
        "stuck": "stale",
        "partial": "incomplete",
        "broken": "failed",
    }


def test_since_ongoing_and_topic_narrow_the_report(burstline_cli, desk):
    def narrowed(*options):
        return listed(burstline_cli(*desk.args, "--format", "json", *options))

    assert narrowed("--since", "now-1d") == [
        ("over", "ended", "ended"),
        ("live", "ongoing", "began"),
    ]
    assert narrowed("--since", "now-1h") == [("live", "ongoing", None)]
    assert narrowed("--ongoing") == [("live", "ongoing", None)]
    assert narrowed("--topic", "over", "--topic", "quiet", "--since", "now-4d") == [
        ("over", "ended", "began and ended")
    ]


@pytest.mark.parametrize("output_format", ["table", "markdown"])
def test_people_read_what_is_bursting_what_changed_and_what_is_broken(
    burstline_cli, desk, output_format
):
    text = burstline_cli(*desk.args, "--since", "now-1d", "--format", output_format).out
    first = text.splitlines()[0]
    assert "Bursting now: “live”." in first
    assert "1 burst began and 1 ended. 3 topics need attention." in first
    assert re.search(
        r"\n(## )?Bursting now\n.*live.*Ended since.*over.*attention.*gone", text, re.DOTALL
    )


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--ongoing"], 4),
        (["--topic", "over"], 4),
        (["--topic", "over", "--ongoing"], 0),
        (["--topic", "quiet"], 0),
        (["--topic", "broken"], 3),
        (["--topic", "stuck"], 3),
    ],
)
def test_fail_on_burst_has_its_own_exit_code(burstline_cli, desk, options, code):
    assert burstline_cli(*desk.args, *options, "--fail-on-burst").code == code
    assert burstline_cli(*desk.args, *options).code == 0


def test_a_mistyped_topic_is_an_error_and_not_a_quiet_report(burstline_cli, desk):
    outcome = burstline_cli(*desk.args, "--topic", "quite", "--fail-on-burst")
    assert outcome.code == 2
    assert "include 'quiet'" in outcome.err


def test_nothing_saved_is_said(burstline_cli, site, tmp_path):
    args = new_store(site).args
    assert burstline_cli(*args, "--html", tmp_path / "r.html").out.startswith(
        "No results are saved."
    )
    assert burstline_cli(*args, "--format", "json").json()["bursts"] == []


@pytest.mark.parametrize(
    "option", ["--since", "--timezone", "--stale-after", "--kibana-url", "--prefix"]
)
def test_a_bad_value_gets_an_error_and_a_hint(burstline_cli, empty, option):
    outcome = burstline_cli(*empty.args, option, "Not One")
    assert (outcome.code, outcome.out) == (2, "")
    assert [line.split(":")[0] for line in outcome.err.splitlines()] == ["Error", "Hint"]


def test_an_end_noticed_in_the_last_hour_is_reported_though_it_lies_earlier(burstline_cli, empty):
    story = burst(NOW - 9 * HOUR, NOW - 3 * HOUR)
    earlier = NOW - 2 * HOUR
    empty.store.save("t", recent(replace(story, status=Status.ONGOING), until=earlier), now=earlier)
    empty.store.save("t", recent(story))
    outcome = burstline_cli(*empty.args, "--since", "now-1h", "--format", "json")
    assert listed(outcome) == [("t", "ended", "ended")]


def test_a_topic_that_cron_has_stopped_saving_goes_stale(burstline_cli, empty):
    empty.store.save("daily", recent(), now=NOW - 25 * HOUR)
    empty.store.save("forgotten", recent(), now=NOW - 3 * DAY)

    def states(*options):
        topics = burstline_cli(*empty.args, "--format", "json", *options).json()["topics"]
        return [topic["state"] for topic in topics]

    assert states() == ["ok", "stale"]
    assert states("--stale-after", "6h") == ["stale", "stale"]
    assert "'forgotten' is stale" in burstline_cli(*empty.args, "--format", "csv").err


def test_times_follow_the_readers_zone_and_dates_do_not(burstline_cli, empty):
    empty.store.save("timed", samples.one())
    empty.store.save("dated", samples.date_only())
    # In a process of its own, since a process reads its zone only once.
    in_los_angeles = os.environ | {"TZ": "America/Los_Angeles"}
    command = [*COMMAND, *empty.args, "--format", "csv"]
    rows = csv.DictReader(
        io.StringIO(subprocess.check_output(command, env=in_los_angeles, text=True))
    )
    assert {row["topic"]: (row["start"], row["end"]) for row in rows} == {
        "timed": ("2024-03-11T03:00:00-07:00", "2024-03-13T07:00:00-07:00"),
        "dated": ("2024-03-11", "2024-03-12"),
    }
    bursts = burstline_cli(*empty.args, "--format", "json", "--timezone", "Asia/Tokyo").json()[
        "bursts"
    ]
    assert {burst["start"] for burst in bursts} == {
        "2024-03-11T19:00:00+09:00",
        "2024-03-11T00:00:00+00:00",
    }


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo"])
def test_since_compares_dates_with_dates(burstline_cli, empty, zone):
    empty.store.save("dated", samples.date_only())
    args = (*empty.args, "--format", "json", "--timezone", zone, "--since")
    changes = [
        [row[2] for row in listed(burstline_cli(*args, f"2024-03-{day}"))] for day in (11, 12, 13)
    ]
    assert changes == [["began and ended"], ["ended"], []]


def test_the_timeline_puts_a_date_on_the_readers_day(burstline_cli, empty, open_page, tmp_path):
    empty.store.save("timed", samples.one())
    empty.store.save("dated", samples.date_only())
    burstline_cli(*empty.args, "--timezone", "America/Los_Angeles", "--html", tmp_path / "r.html")
    page = open_page((tmp_path / "r.html").read_text())
    lane = charts.texts(page, ".role-heading text").index("dated")
    band = charts.boxes(page, charts.BANDS)[lane]
    midnight = dict(charts.ticks(page))["11 Mar"]
    assert charts.share(page, band["left"]) == pytest.approx(midnight, abs=0.003)


def test_every_topic_has_a_lane_and_the_quiet_ones_their_state(
    burstline_cli, desk, open_page, tmp_path
):
    burstline_cli(*desk.args, "--html", tmp_path / "r.html")
    page = open_page((tmp_path / "r.html").read_text(), 390)
    parts = (page.locator(f".role-{it} text").all_text_contents() for it in ("heading", "note"))
    assert dict(zip(*parts, strict=True)) == {
        **{"live": "", "over": "", "quiet": "no burst · ok", "broken": "failed"},
        **{"stuck": "no burst · stale", "partial": "no burst · incomplete"},
    }


def test_topics_with_no_burst_at_all_have_lanes_and_long_names_an_ellipsis(
    burstline_cli, empty, open_page, tmp_path
):
    for name in ("a long name " * 9, "short"):
        empty.store.save(name.strip(), recent())
    burstline_cli(*empty.args, "--html", tmp_path / "r.html")
    page = open_page((tmp_path / "r.html").read_text(), 390)
    long, short = charts.boxes(page, ".role-heading text")
    assert (long["text"][-1], short["text"]) == ("…", "short")
    assert long["right"] < charts.boxes(page, ".role-note text")[0]["left"]


def test_one_topics_page_shows_its_activation_and_no_invented_history(
    burstline_cli, empty, open_page, tmp_path
):
    first = samples.result([burst(START + 4 * DAY, START + 5 * DAY)], buckets=120)
    later = samples.result()
    empty.store.save("t", first)
    empty.store.save("t", replace(later, start=START + 20 * DAY, activation=later.activation[480:]))
    burstline_cli(*empty.args, "--html", tmp_path / "r.html", "--timezone", "UTC")
    page = open_page((tmp_path / "r.html").read_text())
    page.locator(".plot").hover()
    assert page.locator(".tip > *").all_text_contents()[:2] == [
        "6 Mar 2024, 00:00 – 20 Mar 2024, 23:59",
        "Activation–",
    ]


def test_a_hostile_topic_stays_text_everywhere(burstline_cli, empty, open_page, tmp_path):
    empty.store.save(HOSTILE, samples.hostile())
    empty.store.record_failure("[/x]\x1b[2J", HOSTILE)
    for output_format in ("table", "markdown", "csv", "json"):
        outcome = burstline_cli(*empty.args, "--format", output_format)
        assert "1+1" in outcome.out
        assert not re.search('[\x1b\x07\x9b\u202e]|^"?=', outcome.out + outcome.err, re.MULTILINE)
    files = ("--html", tmp_path / "r.html", "--plot", tmp_path / "r.png")
    assert (
        burstline_cli(*empty.args, *files, "--kibana-url", "https://u:secret@kibana.example/").code
        == 0
    )
    page = open_page((tmp_path / "r.html").read_text(), 360)
    assert page.locator("td").last.text_content() == printable(HOSTILE)
    assert page.locator("img").count() == 0
    assert (
        page.locator("a").get_attribute("href").startswith("https://kibana.example/app/discover#/?")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_long_history_is_cut_for_people_and_whole_for_programs(burstline_cli, empty):
    many = [burst(START + n * 5 * HOUR, START + (n * 5 + 1) * HOUR) for n in range(120)]
    empty.store.save("t", samples.result(many))
    assert "Only the first 100 of 120 bursts" in burstline_cli(*empty.args).out
    assert len(burstline_cli(*empty.args, "--format", "csv").out.splitlines()) == 121


def test_a_date_only_burst_keeps_its_days_from_the_file_to_the_report(
    burstline_cli, site, tmp_path
):
    days = [day for day in range(1, 23) for _ in range(12 if day in (11, 12) else 1)]
    rows = [f"{number},2024-03-{day:02},flood case{number}" for number, day in enumerate(days)]
    file, index, prefix = tmp_path / "floods.csv", site.new_name(), site.new_name()
    file.write_text("\n".join(["id,time,body", *rows]))
    assert burstline_cli("index", file, "--index", index, *site.args).code == 0
    where = ("--prefix", prefix, "--timezone", "America/Los_Angeles", *site.args)
    for command in (("detect", "flood", "--index", index, "--save"), ("report",)):
        text = burstline_cli(*command, *where, "--html", tmp_path / "r.html").out
        assert re.search(r"^1 .*2024-03-11 +2024-03-12 ", text, re.MULTILINE)
        assert r'"description":"11 Mar 2024 \u2013 12 Mar 2024' in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("run", "status"),
    [
        ({"now": NOW - 21 * DAY}, "was-ongoing"),  # Last run three weeks ago.
        ({}, "was-ongoing"),  # Run just now, with --to.
        ({"interval_s": 300, "now": NOW - HOUR}, "was-ongoing"),  # A watch that has stopped.
        ({"interval_s": 300}, "ongoing"),  # A watch with a long delay.
    ],
)
def test_a_burst_last_seen_long_ago_is_not_bursting_now(burstline_cli, empty, run, status):
    seen = NOW - 21 * DAY
    going = burst(seen - HOUR, seen, status=Status.ONGOING)
    empty.store.save("old", recent(going, until=seen), **run)
    assert listed(burstline_cli(*empty.args, "--format", "json")) == [("old", status, None)]
    is_current = status == "ongoing"
    assert burstline_cli(*empty.args, "--ongoing", "--fail-on-burst").code in (
        (4,) if is_current else (0, 3)
    )
    text = " ".join(burstline_cli(*empty.args, "--timezone", "UTC").out.split())
    assert ("Bursting now" in text) == is_current
    assert (f"was still going on {seen.day} {seen:%b %Y}" in text) != is_current
