"""Short versions of the benchmarks that replay a corpus and soak the service."""

from datetime import timedelta

from benchmarks import replay, soak
from burstline.evaluation.events import Event
from tests.support.made_up import at
from tests.support.watching import FLOOD, news

ROWS = sorted(news(), key=lambda row: row["time"])


def test_an_hourly_replay_ends_as_detect_does_and_alerts_once():
    event = Event("flood levee", at(FLOOD[0]).date(), at(FLOOD[1]).date())
    figures = replay.replay_events(
        ROWS, [event], replay.every(timedelta(hours=1), at(196), at(220))
    )
    assert (figures["failed_rounds"], figures["equal_to_detect"]) == (0, 1)
    assert figures["topics"]["flood levee"]["alerts"] == {"began": 1, "ended": 1}
    assert figures["median_delay_h"] <= 3


def test_frequent_runs_raise_no_more_alerts_than_rare_ones():
    times = replay.every(timedelta(minutes=30), at(192), at(216))
    figures = replay.replay_neutral(ROWS, ["weather", "flood"], times)
    assert [row["words"] for row in figures["false_alerts"]] == [["flood"]] * 6


def test_many_runs_leave_nothing_open(server):
    figures = soak.run(server.url, topics=5, cycles=4)
    assert (figures["runs"], figures["failed_cycles"], figures["open_contexts"]) == (20, 0, 0)
    for resource in ("threads", "open_files"):
        assert figures["at_end"][resource] <= figures["after_a_tenth"][resource]
