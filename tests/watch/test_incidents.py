"""Incidents in logs, one after or inside another, from the engine to the webhook."""

import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.support.indices import index_rows
from tests.support.made_up import at, hour_of

CHECKOUT_ERRORS = """
[topics.checkout]
query = "http.response.status_code:>=500"
syntax = "lucene"
filter = "service.name=checkout"
"""
USUAL = ("request failed: upstream timeout", "request failed: server error", "connection reset")


@pytest.mark.parametrize(
    ("second", "runs"),
    [
        (
            19,
            {
                (16, 18, 0): "began",
                (18, 6, 0): "ended",
                (19, 10, 20): "began",
                (19, 18, 0): "ended",
            },
        ),
        (17, {(16, 18, 0): "began", (17, 10, 20): "escalated", (18, 6, 0): "ended"}),
    ],
)
def test_an_outage_beside_a_slow_rise_alerts(
    watch_on, elasticsearch, shared, tmp_path, second, runs
):
    watch = watch_on(elasticsearch)
    watch.index = elasticsearch.new_name()
    generate = [sys.executable, shared("cases/ops_logs.py"), tmp_path / "logs.jsonl"]
    loading = ["--second", str(second), "--load", elasticsearch.url, watch.index]
    subprocess.run([*generate, *loading], check=True)
    watch.configure(CHECKOUT_ERRORS, window="30d")
    for count, time in enumerate(runs, start=1):
        watch.once(hour_of(datetime(2026, 12, *time, tzinfo=UTC)))
        assert watch.events() == list(runs.values())[:count]
    outage = watch.alerts()[-2]
    assert (outage["reason"], "certificate" in outage["message"]) == ("stronger", True)
    assert "Filter: service.name=checkout" in outage["message"]


def lines(random, start, end, per_hour, texts, level="ERROR"):
    times = np.sort(random.uniform(start, end, round((end - start) * per_hour)))
    return [
        {"time": at(time).isoformat(), "message": f"{level} {random.choice(texts)}"}
        for time in times
    ]


def run_through(watch, *incidents):
    """Each incident is a start, an end and its messages, all at one rate."""
    random = np.random.default_rng(3)
    rows = lines(random, 0, 130, 40, ["request served"], "INFO") + lines(random, 0, 130, 2, USUAL)
    rows += [row for start, end, texts in incidents for row in lines(random, start, end, 40, texts)]
    watch.index = watch.site.new_name()
    index_rows(watch.site, rows, watch.index)
    watch.configure('[topics.errors]\nquery = "error"', window="5d")
    for hour in [99, *np.arange(100.5, 116, 0.75), 130]:
        watch.once(hour)
    return [(alert["event"], alert["reason"]) for alert in watch.alerts()]


DISK, CERTIFICATE = ["no space left on device"], ["certificate has expired"]


@pytest.mark.parametrize(("lull", "event"), [(0, "escalated"), (3, "began")])
def test_another_cause_alerts_at_the_same_strength(watch_on, site, lull, event):
    watch = watch_on(site)
    events = run_through(watch, (100, 104, DISK), (104 + lull, 108 + lull, CERTIFICATE))
    assert [pair for pair in events if pair[0] != "ended"] == [
        ("began", None),
        (event, "new-cause"),
    ]
    again = next(alert for alert in watch.alerts() if alert["reason"])
    assert sorted(again["burst"]["terms"]) == ["certificate", "expired"]
    assert "× ERROR certificate has expired" in again["message"]
    assert "space" not in again["message"]


@pytest.mark.parametrize("texts", [DISK, USUAL])
def test_a_flapping_incident_alerts_once(watch, texts):
    flaps = [(start, start + 1.5, texts) for start in (100, 103, 106, 109, 112)]
    assert run_through(watch, *flaps) == [("began", None), ("ended", None)]


def test_a_burst_of_part_of_the_query_alerts_and_says_what_it_lacks(watch):
    random = np.random.default_rng(3)
    rows = lines(random, 0, 102, 40, ["request served"], "INFO") + lines(random, 100, 102, 40, DISK)
    watch.index = watch.site.new_name()
    index_rows(watch.site, rows, watch.index)
    watch.configure('[topics.errors]\nquery = "device deadlock"', window="5d")
    watch.once(102)
    [alert] = watch.alerts()
    assert (alert["event"], alert["burst"]["missing_words"]) == ("began", ["deadlock"])
    assert "Without “deadlock”." in alert["message"]
