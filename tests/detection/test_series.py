"""The curve on buckets that were asked for, and as a share of all documents."""

import csv
import io
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.app.counts import detect_counts
from burstline.detection.opening import open_stream
from burstline.domain.options import ModelOptions, Scope
from burstline.domain.spans import Span
from burstline.domain.times import Resolution, interval_text, parse_interval
from burstline.model.grid import Granularity, interval_buckets
from burstline.query.parse import EVERYTHING
from burstline.store.documents import record_from
from burstline.store.records import SavedPoint
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import from_ms, to_ms
from tests.support.streams import DAY, at, load, prose

FINE = Granularity(Resolution.MILLISECOND, 1)
STARTS = {
    "1h": lambda time: time.strftime("%F %H%z"),
    "6h": lambda time: f"{time:%F} {time.hour // 6}",
    "day": lambda time: time.date(),
    "week": lambda time: time.isocalendar()[:2],
    "month": lambda time: time.month,
}


def documents():
    """More than a histogram has buckets, over a change of clocks, with a hole in February."""
    random = np.random.default_rng(5)
    times = random.integers(0, 100 * DAY, 7000)
    times = [*times[(times < 40 * DAY) | (times >= 50 * DAY)]]
    rows = [(t, prose(random, "flood" * (n % 20 == 0), length=6)) for n, t in enumerate(times)]
    rows += [(t, prose(random, "flood", length=6)) for t in random.integers(70 * DAY, 72 * DAY, 90)]
    return [(time, text, {"desk": "ab"[n % 3 == 0]}) for n, (time, text) in enumerate(rows)]


@pytest.fixture(scope="module")
def where(site):
    return ("--index", load(site, documents()), *site.args)


@pytest.fixture(scope="module")
def local(embedded):
    return ("--index", load(embedded, documents()), *embedded.args)


@pytest.mark.parametrize(
    ("interval", "zone", "fetch"),
    [
        ("1h", "Asia/Kathmandu", "hits"),
        ("6h", "America/New_York", "hits"),
        ("day", "Europe/Berlin", "buckets"),
        ("week", "Asia/Kathmandu", "buckets"),
        ("month", "UTC", "buckets"),
    ],
)
def test_buckets_hold_what_a_naive_count_gives(where, burstline_cli, interval, zone, fetch):
    options = (*where, "--timezone", zone, "--fetch", fetch, "--filter=desk=a", "--format=json")
    usual = burstline_cli("detect", "flood", *options).json()
    result = burstline_cli("detect", "flood", *options, "--interval", interval).json()
    assert result["bursts"] == usual["bursts"] != []
    bucket = STARTS[interval]
    kept = [
        (bucket(at(time).astimezone(ZoneInfo(zone))), text)
        for time, text, columns in documents()
        if columns["desk"] == "a"
    ]
    every, hits = Counter(key for key, _ in kept), Counter(k for k, it in kept if "flood" in it)
    found = {bucket(datetime.fromisoformat(it["time"])): it for it in result["activation"]}
    assert found.keys() >= every.keys()
    assert [(it["hits"], it["documents"], it["share"]) for it in found.values()] == [
        (hits[key], every[key], hits[key] / every[key] if every[key] else None) for key in found
    ]


def test_the_stored_curve_does_not_depend_on_the_interval(site, where, burstline_cli):
    prefix = site.new_name()
    for topic, options in {"usual": (), "weekly": ("--interval=week", "--share")}.items():
        saving = ("--save", "--prefix", prefix, "--topic", topic, "--format=json")
        shown = burstline_cli("detect", "flood", *where, *saving, *options).json()
    store = site.backend.store(prefix)
    usual, weekly = (
        [(it.time, it.hits, it.documents, it.activation) for it in store.activation(topic)]
        for topic in ("usual", "weekly")
    )
    assert usual == weekly
    assert (len(usual), len(shown["activation"]), shown["shows_share"]) == (400, 15, True)


def test_a_bucket_that_was_stored_without_documents_is_not_missing():
    times = dict.fromkeys(("@timestamp", "end", "analysed_from", "analysed_to"), at(0).isoformat())
    figures = {"activation": 1, "hits": 2, "expected": 3, "bucket_s": 1}
    names = {"topic": "t", "stream": "s", "resolution": "second"}
    point = record_from(times | figures | names, SavedPoint)
    assert (point.documents, point.share) == (None, None)


def test_a_hole_is_missing_in_the_terminal_and_in_the_series(local, burstline_cli, tmp_path):
    options = ("--share", "--interval=1d", "--series", tmp_path / "s.csv")
    out = burstline_cli("detect", "flood", *local, *options).out
    assert "Share of all documents per day" in out
    assert 8 <= max(line.count("░") for line in out.splitlines()) <= 10
    assert "░ no documents" in out
    rows = list(csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text())))
    assert [n for n, row in enumerate(rows) if not row["share"]] == list(range(40, 50))
    assert {70, 71} <= {n for n, row in enumerate(rows) if row["burst"] == "1"} <= {*range(69, 73)}
    assert (rows[0]["time"], rows[0]["topic"]) == ("2024-01-01T00:00:00+00:00", "flood")


def test_where_a_filter_is_the_topic_no_documents_is_a_true_zero(local, burstline_cli):
    assert "░" not in burstline_cli("detect", *local, "--filter=desk=b").out
    assert "░" in burstline_cli("detect", *local).out


def test_too_many_buckets_are_refused_with_an_interval_that_fits(local, burstline_cli):
    outcome = burstline_cli("detect", "flood", *local, "--interval=1m")
    assert outcome.code == 2
    assert "buckets, and the most is 10,000" in outcome.err
    assert "--interval 15 minutes or more" in outcome.err
    assert burstline_cli("detect", "flood", *local, "--interval", "15 minutes").code == 0


def test_an_interval_finer_than_the_engines_buckets_is_refused(local, burstline_cli):
    outcome = burstline_cli("detect", *local, "--fetch=buckets", "--interval=15m")
    assert (outcome.code, "steps of 30 minutes" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("dates", "interval", "step"),
    [
        ("2024-03-{:02}", "6h", "1 day"),
        ("2024-03-{:02}", "36h", "1 day"),
        ("19{:02}", "18M", "1 year"),
    ],
)
def test_an_interval_must_hold_whole_dates(embedded, burstline_cli, dates, interval, step):
    index = load(embedded, [(dates.format(n), "flood") for n in range(1, 20)])
    outcome = burstline_cli("detect", "--index", index, "--interval", interval, *embedded.args)
    assert (outcome.code, f"a multiple of {step}." in outcome.err) == (2, True)


def test_a_series_of_counts_takes_an_interval():
    days = [at(day * DAY) for day in range(60)]
    result = detect_counts(days, [2] * 60, ModelOptions(), interval=parse_interval("month"))
    assert [point.hits for point in result.activation] == [62, 58]


@pytest.mark.parametrize(
    ("given", "text"),
    [
        *(("90m", "90 minutes"), ("24h", "1 day"), ("Week", "1 week"), ("30d", "30 days")),
        *(("1M", "1 month"), ("3M", "1 quarter"), ("12 months", "1 year"), ("10y", "10 years")),
    ],
)
def test_intervals_are_read_and_named(given, text):
    assert interval_text(parse_interval(given)) == text
    assert parse_interval(text) == parse_interval(given)


@pytest.mark.parametrize("given", ["", "0d", "-1d", "1.5h", "7", "1ms", "5000y", "1d2h", None])
def test_anything_else_is_no_interval(given):
    with pytest.raises(UsageError, match="not an interval"):
        parse_interval(given)


@settings(derandomize=True, deadline=None)
@given(
    day=st.sampled_from(["2024-03-10", "2024-11-03", "2018-11-04", "2024-10-06", "1883-11-18"]),
    minutes=st.integers(-600, 900),
    buckets=st.floats(0.001, 40),
    interval=st.sampled_from(["15m", "1h", "90m", "6h", "7h", "1d", "3d", "1w", "1M", "1y"]),
    zone=st.sampled_from(["America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe", "UTC"]),
)
def test_buckets_cover_any_span_once(day, minutes, buckets, interval, zone):
    start_ms = to_ms(datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(minutes=minutes))
    width_ms = parse_interval(interval)
    span = Span(start_ms, start_ms + int(buckets * width_ms))
    edges = interval_buckets(span, width_ms, FINE, ZoneInfo(zone)).edges_ms
    assert edges[0] <= span.start_ms < edges[1]
    assert edges[-2] < span.end_ms <= edges[-1]
    assert all(0 < b - a <= 1.02 * width_ms + 3_600_000 for a, b in pairwise(edges))


def test_an_hour_that_the_clocks_repeat_comes_twice():
    start, zone = datetime(2024, 10, 26, 22, tzinfo=UTC), ZoneInfo("Europe/Berlin")
    span = Span.between(start, start + timedelta(hours=4))
    edges = interval_buckets(span, parse_interval("1h"), FINE, zone).edges_ms
    assert [from_ms(edge).astimezone(zone).hour for edge in edges] == [0, 1, 2, 2, 3, 4]


def test_edges_that_share_no_round_width_are_still_counted_exactly(site):
    times = np.random.default_rng(8).integers(0, 30 * DAY, 21_000)
    index = load(site, [(time, "flood") for time in times])
    with open_stream(site.backend, Scope(index=index)) as stream:
        edges_ms = np.linspace(*stream.span, 7).astype(np.int64)
        counts = stream.counts_between(EVERYTHING, edges_ms)
    assert counts.tolist() == np.histogram(to_ms(at(0)) + 1000 * times, edges_ms)[0].tolist()
