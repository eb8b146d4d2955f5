"""Which results raise which alerts."""

import dataclasses

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from burstline.domain.options import ModelOptions
from burstline.watch import alerting
from burstline.watch.ledger import Ledger
from burstline.watch.survey import NewWords, Survey
from tests.support.made_up import at, burst, hour_of
from tests.support.watching import TOPIC, going, run


def advance(ledger, topic, result, now, *searches):
    return alerting.advance(ledger, topic, Survey(result, *searches), now)


def events(*results):
    """For each result, the events that it raises."""
    ledger, raised = None, []
    for result in results:
        ledger, alerts = advance(ledger, TOPIC, result, result.end)
        raised.append(" ".join(alert.event for alert in alerts))
    return raised


def test_a_burst_alerts_when_it_begins_and_when_it_ends():
    runs = [run(0), run(2, going(1, 2)), run(3, going(0, 3))] + [run(9, burst(0, 4))] * 2
    assert events(*runs) == ["", "began", "", "ended", ""]


def test_the_first_run_is_silent_about_the_past_but_not_the_present():
    first = run(0, burst(-9, -8), going(-1, 0))
    assert events(first, first) == ["began", ""]


def test_history_that_grows_more_certain_stays_history():
    assert events(run(0, burst(-9, -8, p_value=0.04)), run(1, burst(-9, -8))) == ["", ""]


def test_a_changed_query_is_a_first_run_that_remembers_its_alerts():
    changed = run(3, burst(-9, -8), going(1, 3), query="flood storm")
    assert events(run(0), run(2, going(1, 2)), changed) == ["", "began", ""]


def test_a_burst_waits_until_it_is_certain_enough():
    runs = [run(0), run(2, going(1, 2, p_value=0.04)), run(3, going(1, 3, p_value=0.001))]
    assert events(*runs) == ["", "", "began"]
    assert events(*runs[:2], run(9, burst(1, 2, p_value=0.04))) == ["", "", ""]


def test_a_burst_between_two_runs_alerts_once_however_long_the_pause():
    assert events(run(0), run(90, burst(2, 3)), run(91, burst(2, 3))) == ["", "began-and-ended", ""]


def test_late_documents_alert_unless_they_are_old_news():
    assert events(run(0), run(1, burst(-80, -79), burst(-9, -8))) == ["", "began-and-ended"]


def test_a_burst_that_vanishes_and_returns_is_withdrawn_once():
    runs = [run(0), run(2, going(1, 2)), run(3), run(4, going(1, 2, id="new")), run(5)]
    assert events(*runs) == ["", "began", "withdrawn", "", ""]


def test_a_burst_that_left_the_window_ended_and_was_not_withdrawn():
    assert events(run(2, going(1, 2)), run(150)) == ["began", "ended"]


def test_a_run_as_of_an_earlier_time_withdraws_nothing():
    assert events(run(2, going(1, 2)), run(0), run(3, going(1, 3))) == ["began", "", ""]


def test_pieces_and_flares_of_a_story_do_not_alert():
    pieces = run(11, burst(1, 4), going(6, 11), going(10, 11, parent="found-6-11"))
    assert events(run(10, going(1, 10)), pieces, run(20, burst(1, 12))) == ["began", "", "ended"]


def test_a_story_that_resumes_after_a_short_lull_does_not_alert_again():
    first = [run(3, going(1, 3)), run(5, burst(1, 3))]
    assert events(*first, run(8, burst(1, 3), going(7, 8))) == ["began", "ended", ""]
    assert events(*first, run(10, burst(1, 3), going(9, 10))) == ["began", "ended", "began"]


def test_a_second_story_alerts_by_itself():
    assert events(run(2, going(1, 2)), run(31, burst(1, 2), going(30, 31))) == [
        "began",
        "ended began",
    ]


def test_a_new_event_alerts_though_its_first_hits_were_joined_to_an_old_story():
    runs = [run(2, going(1, 2)), run(9, burst(1, 2)), run(30, going(1, 30))]
    assert events(*runs, run(31, going(29, 31))) == ["began", "ended", "", "began"]


def test_the_ledger_does_not_grow_for_ever():
    ledger = None
    for hour in range(0, 3000, 50):
        result = run(hour, burst(hour - 2, hour - 1))
        ledger, _ = advance(ledger, TOPIC, result, result.end)
    assert len(ledger.stories) <= 5


def test_a_much_stronger_burst_alerts_after_any_lull():
    weak = [run(3, going(1, 3, lift=2.8)), run(5, burst(1, 3, lift=2.8))]
    outage = run(7, burst(1, 3, lift=2.8), going(6, 7, lift=1200))
    assert events(*weak, outage, outage) == ["began", "ended", "began", ""]
    assert events(*weak, run(9, burst(1, 3), burst(6, 7, lift=1200)))[-1] == "began-and-ended"


@pytest.mark.parametrize(
    "later",
    [
        [going(4, 5, lift=1200)],
        [going(1, 5, lift=4), going(4, 5, lift=1200, parent="found-1-5")],
        [going(1, 3, lift=1200, hits=5000)],  # Documents that came late.
    ],
)
def test_a_much_stronger_flare_escalates_once(later):
    runs = [run(3, going(1, 3, lift=2.8)), run(5, *later), run(5.1, *later), run(9, burst(1, 5))]
    assert events(*runs) == ["began", "escalated", "", "ended"]


def test_a_flare_that_is_over_by_the_next_run_escalates_before_the_end():
    assert events(run(3, going(1, 3)), run(9, burst(4, 5, lift=1200)))[1] == "escalated ended"


@pytest.mark.parametrize("first", ["rise", "outage"])
def test_a_slow_rise_does_not_join_two_outages(first):
    rise, outage = burst(11, 40, lift=2.8), burst(9, 10, lift=1200)
    opening = run(8, going(0, 8, lift=2.8)) if first == "rise" else run(8)
    runs = [opening, run(10, going(9, 10, lift=1200)), run(12, outage, going(11, 12, lift=2.8))]
    runs += [run(40, outage, going(11, 40, lift=2.8))]
    again = run(42, outage, rise, going(41, 42, lift=1100))
    assert events(*runs, again, again)[2:] == ["", "", "escalated", ""]


def test_the_same_hits_counted_another_way_are_not_stronger():
    began = run(3, going(1, 3))
    assert events(began, run(4, going(2, 3, lift=90, hits=20))) == ["began", ""]
    assert events(began, run(4, going(1, 4, lift=900, min_relevance=0.8))) == ["began", ""]


def test_a_flood_of_hits_is_stronger_than_a_few_choice_ones():
    few = run(3, going(1, 3, lift=900, hits=5, min_relevance=0.8))
    assert events(few, run(4, going(1, 4, lift=300, hits=1000))) == ["began", "escalated"]


@pytest.mark.parametrize(
    ("resumed", "event"), [(going(-9, 3), "began"), (burst(-9, 2), "began-and-ended")]
)
def test_history_that_resumes_alerts(resumed, event):
    assert events(run(0, burst(-9, -8, p_value=0.04)), run(3, resumed)) == ["", event]


@pytest.mark.parametrize(
    "change",
    [
        {"model": ModelOptions(gamma=0)},
        {"search": dataclasses.replace(TOPIC.search, text_fields=("title",))},
        {"search": dataclasses.replace(TOPIC.search, timezone="Asia/Tokyo")},
    ],
)
def test_any_change_to_what_is_found_makes_a_first_run(change):
    ledger, _ = advance(None, TOPIC, run(0), at(0))
    found = run(1, burst(-9, -8))
    assert len(advance(ledger, TOPIC, found, at(1))[1]) == 1
    assert advance(ledger, dataclasses.replace(TOPIC, **change), found, at(1))[1] == []


def test_a_ledger_with_no_levels_carries_on():
    """As commit 11e1f81 stored it."""
    announced = {"start": at(1), "end": at(3), "announced": True}
    story = {"id": "s1", "ongoing": msgspec.to_builtins(going(1, 3)), **announced}
    stored = {"settings": "2cf2de6c43e493c0796d", "analysed_to": at(3), "stories": [story]}
    ledger, alerts = advance(msgspec.convert(stored, Ledger), TOPIC, run(4, going(1, 4)), at(4))
    assert (ledger.settings, alerts) == (stored["settings"], [])
    [ended] = advance(ledger, TOPIC, run(9, burst(1, 4)), at(9))[1]
    assert (ended.id, ended.closes) == ("s1-ended", ("s1-began",))


EPISODES = st.tuples(
    st.sampled_from([1, 2, 4, 15]),  # Hours since the last. A lull lasts from 5 to 10 here.
    st.integers(2, 5),  # Its own hours.
    st.sampled_from([2, 2.8, 5, 9, 40, 1200]),
    st.sampled_from("AAB"),
)


@given(
    st.lists(EPISODES, min_size=1, max_size=12),
    st.sets(st.sampled_from(range(0, 120, 2)), max_size=10),
)
def test_any_history_alerts_as_the_rule_says(episodes, blind_hours):
    """In a blind hour, the detector loses sight of the burst in hand for that one run."""
    history, expected, end = [], [], 0
    announced_lift, causes, peak = 0, set(), (0, 0)
    for lull, hours, lift, cause in episodes:
        start, end = end + lull, end + lull + hours
        history.append((start, end, lift, cause))
        causes = set() if lull > 10 else causes
        is_as_strong = 3 * lift > announced_lift
        relapses = is_as_strong and start - peak[1] > min(2.5 * (peak[1] - peak[0]), 10)
        if cause not in causes or lift >= 3 * announced_lift or relapses:
            expected.append(start)
            announced_lift, causes, peak = lift, causes | {cause}, (start, end)
        elif is_as_strong:
            peak = peak[0], end

    def cause_at(period):
        return next(each[3] for each in history if each[0] < hour_of(period[1]) <= each[1])

    def find_cause(_, fresh, known):
        return None if cause_at(fresh) in map(cause_at, known) else NewWords(fresh, (), ())

    ledger, alerts = None, []
    for hour in range(end + 3):
        bursts = [
            (going if hour <= last else burst)(first, min(last, hour), lift=lift)
            for first, last, lift, _ in history
            if hour - 100 < first < hour and not (hour in blind_hours and first + 1 < hour < last)
        ]
        ledger, raised = advance(ledger, TOPIC, run(hour, *bursts), at(hour), find_cause)
        alerts += raised
    rises = [alert for alert in alerts if not alert.event.closes]
    assert [hour_of(alert.burst.start) for alert in rises] == expected
    assert sorted(each for alert in alerts for each in alert.closes) == sorted(a.id for a in rises)
    assert len({alert.id for alert in alerts}) == len(alerts)
