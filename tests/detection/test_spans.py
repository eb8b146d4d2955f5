"""The span that is analysed: its history, and the stray dates that it leaves out."""

import numpy as np
import pytest

from tests.support.streams import DAY, HOUR, at, detect, load, office_hours, periods, seconds

OUTAGE = 20 * DAY + 9 * HOUR + 1800
FETCHES = pytest.mark.parametrize("fetch", ["hits", "buckets"])


def log(random):
    """Three weeks of lines with a nightly job, and an outage of 45 minutes."""
    documents = [(time, "request served") for time in office_hours(random, 3000, 21)]
    documents += [(time, "request error") for time in office_hours(random, 600, 21)]
    nights = [day * DAY + 2 * HOUR + second for day in range(21) for second in range(0, 120, 6)]
    documents += [(time, "export error") for time in nights]
    return documents + [
        (time, "connection refused error") for time in range(OUTAGE, OUTAGE + 2700, 9)
    ]


@pytest.fixture(scope="module")
def index(site):
    return load(site, log(np.random.default_rng(1)))


@FETCHES
@pytest.mark.parametrize("query", ["", "error", "refused"])
@pytest.mark.parametrize("start", [OUTAGE - 900, OUTAGE + 907])
def test_a_narrow_span_is_judged_against_its_history(site, index, query, start, fetch):
    span = {"start": at(start), "end": at(OUTAGE + 2699), "model": {"fetch": fetch}}
    result = detect(site, index, query, **span)
    (burst,) = result.bursts
    assert periods(result) == [pytest.approx((max(start, OUTAGE), OUTAGE + 2700), abs=240)]
    assert (result.start, burst.lift > 10) == (at(start), True)
    assert result.start <= min(burst.start, *(document.time for document in burst.documents))
    assert sum(point.hits for point in result.activation) == result.hits < 350
    assert sum(point.burst_hits for point in result.activation) == burst.hits <= result.hits


@FETCHES
def test_the_history_knows_the_nightly_job_and_lists_no_burst_of_its_own(site, index, fetch):
    night = {"start": at(19 * DAY + HOUR), "end": at(19 * DAY + 3 * HOUR)}
    result = detect(site, index, "error", **night, model={"fetch": fetch})
    assert (result.hits >= 20, result.bursts) == (True, ())
    assert (
        detect(site, index, "error", start=at(OUTAGE + 2 * HOUR), model={"fetch": fetch}).bursts
        == ()
    )


def test_the_hits_file_and_the_papers_settings_leave_the_history_out(
    site, index, burstline_cli, tmp_path
):
    span = ("--from", at(OUTAGE + 900).isoformat(), "--to", at(OUTAGE + 1799).isoformat())
    command = ("detect", "refused", "--index", index, *span, "--format", "json", *site.args)
    for options in ((), ("--relevance", "cosine")):
        result = burstline_cli(*command, *options, "--hits-file", tmp_path / "hits").json()
        assert len((tmp_path / "hits").read_text().splitlines()) == result["hits"] == 100
    paper = burstline_cli(*command, "--paper", "--alpha", "0.05").json()
    assert paper["bursts"] == []


def test_discover_finds_a_story_that_fills_a_narrow_span(site, index, discover):
    span = ("--from", at(OUTAGE + 900).isoformat(), "--to", at(OUTAGE + 2699).isoformat())
    (story,) = discover(site, index, *span)["bursts"]
    assert {"connection", "refused"} <= set(story["terms"])


@pytest.mark.parametrize(
    "strays",
    [
        ["1970-01-01T00:00:00Z"],
        ["1970-01-01T00:00:00Z"] * 200,
        ["1900-01-01T00:00:00Z", "2001-03-04T05:06:07Z", "2023-12-01T10:00:00Z"],
        ["1970-01-01T00:00:00Z", "2025-06-01T12:00:00Z"],
    ],
    ids=["one", "pile", "several", "both ends"],
)
def test_stray_dates_change_no_result(site, index, strays):
    documents = log(np.random.default_rng(1)) + [(time, "request error") for time in strays]
    with_strays = load(site, documents)
    for query in ("", "error"):
        clean, found = detect(site, index, query), detect(site, with_strays, query)
        assert (found.hits, found.start, found.end) == (clean.hits, clean.start, clean.end)
        assert periods(found) == periods(clean) != []
        assert ["far from all the others" in note for note in found.notes] == [True]
    assert detect(site, with_strays, "", start="1800").hits == len(documents)


def test_a_small_collection_keeps_its_early_documents(embedded):
    index = load(embedded, [(day * DAY, "flood") for day in (0, 900, 901, 903, 910, 911)])
    result = detect(embedded, index)
    assert (result.hits, seconds(result.start), result.notes) == (6, 0, ())


@pytest.mark.parametrize("papers", [2, 11])
@pytest.mark.parametrize(("first", "is_kept"), [(2021, True), (2017, True), (1970, False)])
def test_where_only_years_are_known_the_first_is_no_stray(embedded, papers, first, is_kept):
    years = [first] * papers + [2022, 2023] * 30
    index = load(embedded, [(f"{year}-01-01T00:00:00Z", "flood") for year in years])
    assert detect(embedded, index).hits == 60 + papers * is_kept
