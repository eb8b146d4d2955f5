"""A part of the curve in finer buckets."""

import re
from datetime import datetime

import numpy as np
import pytest

from tests.support.streams import DAY, at, load, prose, seconds

ZOOM = f"{at(68 * DAY):%Y-%m-%d}..{at(73 * DAY):%Y-%m-%d}"


def documents():
    random = np.random.default_rng(5)
    times = random.integers(0, 100 * DAY, 7000)
    rows = [(t, prose(random, "flood" * (n % 20 == 0), length=6)) for n, t in enumerate(times)]
    return rows + [
        (t, prose(random, "flood", length=6)) for t in random.integers(70 * DAY, 72 * DAY, 90)
    ]


@pytest.fixture(scope="module")
def where(site):
    return ("--index", load(site, documents()), *site.args, "--format", "json")


@pytest.mark.parametrize("options", [(), ("--fetch", "buckets"), ("--interval", "6h")])
def test_a_zoom_counts_its_own_time_exactly_and_changes_no_burst(burstline_cli, where, options):
    asked = ("detect", "flood", *where, "--copies", "all", *options)
    whole, zoomed = burstline_cli(*asked).json(), burstline_cli(*asked, "--zoom", ZOOM).json()

    assert zoomed["bursts"] == whole["bursts"] != []
    assert (zoomed["hits"], zoomed["from"]) == (whole["hits"], whole["from"])
    assert zoomed["bucket_s"] < whole["bucket_s"] or "--interval" in options
    starts = [seconds(datetime.fromisoformat(point["time"])) for point in zoomed["activation"]]
    edges = [*starts, starts[-1] + zoomed["bucket_s"]]
    assert (edges[0], edges[-1]) == (68 * DAY, 74 * DAY)
    for field, word in {"documents": "", "hits": "flood"}.items():
        times = [time for time, text in documents() if word in text]
        counted = [point[field] for point in zoomed["activation"]]
        assert counted == np.histogram(times, edges)[0].tolist()


def test_the_report_of_a_zoom_draws_its_period_and_tells_of_the_whole_span(burstline_cli, embedded):
    where = ("--index", load(embedded, documents()), *embedded.args, "--zoom", "..2024-01-10")

    alone = burstline_cli("detect", "flood", *where).out
    compared = burstline_cli("compare", "flood", "nowhere", *where).out

    assert re.search(r"\n +2024-01-01 00:\d\d .* 2024-01-10 23:59\n", alone)
    assert alone.startswith("One burst")
    assert "━" not in alone
    assert "7,090 documents" in compared


def test_compared_topics_share_the_zooms_buckets(burstline_cli, where):
    found = burstline_cli("compare", "flood", "nowhere", *where, "--zoom", ZOOM).json()

    first, second = ([point["time"] for point in it["activation"]] for it in found["topics"])
    assert first == second
    assert (len(first), first[0][:10]) == (6 * 24, ZOOM[:10])


@pytest.mark.parametrize(
    ("zoom", "cause"),
    [
        ("2024-02-01", "two times with two dots"),
        ("..", "two times with two dots"),
        ("soon..2024-02-01", "'soon'"),
        ("2024-02-09..2024-02-01", "--zoom ends before it starts"),
        ("1990..1991", "--zoom lies outside the span"),
    ],
)
def test_a_wrong_zoom_is_named(burstline_cli, embedded, zoom, cause):
    index = load(embedded, documents()[:50])

    outcome = burstline_cli("detect", "flood", "--index", index, *embedded.args, "--zoom", zoom)

    assert outcome.code == 2
    assert cause in outcome.err
