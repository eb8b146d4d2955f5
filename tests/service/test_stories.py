"""Which results raise which alerts."""

from burstline.config import Topic
from burstline.options import Search
from burstline.result import Status
from burstline.service.stories import advance
from tests.store import made_up
from tests.store.made_up import burst

TOPIC = Topic(name="floods", search=Search(index="news", query="flood"))


def run(hour, *bursts, **changes):
    """A result over the hundred hours up to `hour`."""
    return made_up.result(hour - 100, hour, *bursts, width=50, **changes)


def going(start, end, **changes):
    return burst(start, end, status=Status.ONGOING, **changes)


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
