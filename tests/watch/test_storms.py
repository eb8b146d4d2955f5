"""An outage of many hosts sends a handful of alerts, and leaves no incident open."""

import random
from datetime import timedelta
from itertools import chain
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.domain.results import Pattern
from burstline.watch.message import compose
from tests.support.made_up import burst, hour_of
from tests.support.watching import alerts_of, drop, going, on, run


class Trouble(NamedTuple):
    """In minutes."""

    host: str
    start: float
    found: float
    end: float
    template: str = "Connection refused"
    lift: float = 50


def replay(troubles, minutes, fields=(), **topic):
    def seen(it, minute):
        made = going if minute <= it.end else burst
        own = {"patterns": (Pattern(template=it.template, hits=30, new=True),), "lift": it.lift}
        own |= on(it.host) | dict(fields) | {"id": f"{it.host}-{it.start}"}
        return made(it.start / 60, min(it.end, minute) / 60, **own)

    runs = (run(at / 60, *(seen(it, at) for it in troubles if it.found <= at)) for at in minutes)
    return list(chain(*alerts_of(runs, **topic)))


def outage(hosts, spread=3):
    chance = random.Random(hosts)
    starts = (chance.uniform(0, spread) for _ in range(hosts))
    return [
        Trouble(f"web-{n}", start, start + chance.uniform(0.5, 6), 45 + chance.uniform(0, 8))
        for n, start in enumerate(starts)
    ]


def named(alerts):
    return sorted(it["value"] for alert in alerts for it in compose(alert, None).fields["groups"])


def left_open(alerts):
    """The incidents that a service such as PagerDuty would still show."""
    incidents = set()
    for alert in alerts:
        assert {*alert.closes, *filter(None, [alert.repeats])} <= incidents
        incidents -= set(alert.closes)
        incidents |= {alert.id} if alert.event in ("began", "escalated") else set()
    assert len({alert.id for alert in alerts}) == len(alerts)
    return incidents


@pytest.mark.parametrize(
    ("hosts", "spread", "fields"), [(24, 3, {}), (24, 30, {}), (24, 3, drop()), (1000, 3, {})]
)
def test_an_outage_sends_a_handful_of_alerts_that_name_every_host(hosts, spread, fields):
    troubles = outage(hosts, spread)
    minutes = range(75) if hosts < 100 else [0, 1, 2, 4, 7, 10, 22, 50, 58, 62, 66]
    alerts = replay(troubles, minutes, fields)
    rises = [alert for alert in alerts if not alert.event.closes]
    [end] = [alert for alert in alerts if alert.event.closes]
    assert len(rises) <= 6
    assert named([end]) == sorted(it.host for it in troubles)
    assert spread > 3 or named(rises) == named([end])
    assert left_open(alerts) == set()


def test_a_later_alert_says_how_many_more_and_which():
    troubles = [Trouble(host, 0, 1 + 2 * (host > "a"), 45) for host in "abcd"]
    first, more = (compose(alert, "http://kibana") for alert in replay(troubles, range(5)))
    assert (first.title, more.title) == (
        "Burst began: host=a (floods)",
        "Burst began: 3 more values of host (floods)",
    )
    assert more.body.startswith("b, c, d.\nAnnounced earlier in the same storm: 1.")
    assert ("host" in first.fields["link"], "host" in more.fields["link"]) == (True, False)


@pytest.mark.parametrize(
    "other",
    [
        Trouble("db", 2, 7, 20, "Log is corrupt"),
        Trouble("db", 25, 26, 30, "Disk is full"),
        Trouble("db", 25, 26, 30),
        Trouble("web-3", 200, 201, 205),
    ],
)
def test_another_incident_alerts_by_itself_and_at_once(other):
    alerts = replay([*outage(24), other], [*range(75), *range(199, 220)])
    began, ended = (
        it for it in alerts if hour_of(it.burst.start) * 60 == pytest.approx(other.start)
    )
    assert hour_of(began.raised_at) * 60 == pytest.approx(other.found)
    assert (began.folding, ended.closes) == (None, (began.id,))


def test_a_host_that_does_not_recover_holds_up_no_end_and_keeps_its_incident():
    alerts = replay([*outage(24), Trouble("stuck", 1, 5, 999)], range(0, 100, 2))
    assert "Not yet over: stuck." in compose(alerts[-1], None).body
    assert len(named(alerts[-1:])) == 24
    [incident] = left_open(alerts)
    assert "stuck" in named(alert for alert in alerts if alert.id == incident)


def test_what_comes_due_at_once_after_downtime_is_one_alert():
    troubles = [Trouble(f"web-{n}", 60 * n + 1, 60 * n + 1, 60 * n + 5, str(n)) for n in range(20)]
    alerts = replay(troubles, [0, 1300])
    assert (len(alerts), len(named(alerts))) == (4, 20)


def test_hosts_that_come_to_light_as_a_storm_ends_start_no_other():
    late = [Trouble(f"late-{found}", 1, found, 20) for found in (60, 90)]
    alerts = replay([*outage(24), *late], range(0, 200, 2))
    assert (alerts[-1].event, len(named(alerts[-1:]))) == ("ended", 25)


def test_a_storm_has_one_reminder():
    troubles = [it._replace(end=999) for it in outage(24)]
    alerts = replay(troubles, range(0, 150, 2), remind=timedelta(hours=1))
    assert [len(named([it])) for it in alerts if it.event == "reminder"] == [24, 24]
    assert left_open(alerts)


TROUBLES = st.tuples(
    st.sampled_from("abcdefgh"),
    st.integers(0, 40),  # Minutes since the host's last.
    st.integers(0, 15),  # Until it is found.
    st.integers(1, 60),
    st.sampled_from(["Connection refused", "Connection refused", "Disk is full"]),
    st.sampled_from([5, 50, 500]),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(TROUBLES, min_size=3, max_size=14), st.booleans())
def test_any_troubles_leave_no_incident_open_and_no_host_unnamed(drawn, are_drops):
    troubles, ends = [], {}
    for host, lull, wait, length, *rest in drawn:
        start = ends.get(host, 0) + lull + 1
        ends[host] = start + length
        troubles.append(Trouble(host, start, start + min(wait, length), start + length, *rest))
    minutes = range(0, max(ends.values()) + 150, 4)
    alerts = replay(troubles, minutes, drop() if are_drops else {}, remind=timedelta(minutes=30))
    assert left_open(alerts) == set()
    # Only what began in a storm, and came to light after its end, may go unnamed.
    storm_ends = [hour_of(it.raised_at) * 60 for it in alerts if it.folding and it.event.closes]
    for host in set(ends) - set(named(alerts)):
        for it in (it for it in troubles if it.host == host):
            assert any(it.start <= end + 1e-6 < it.found + 4 for end in storm_ends)
