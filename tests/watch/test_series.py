"""Groups, drops, causes and discovered stories each have alerts of their own."""

import pytest

from burstline.domain.results import Cause, FieldValue, Groups, Pattern
from burstline.watch.ledger import StoryMark
from burstline.watch.survey import Survey
from tests.support.made_up import burst, result
from tests.support.watching import alerts_of, drop, going, on, run, told


def test_one_hosts_story_neither_hides_nor_closes_anothers():
    runs = [run(2, going(1, 2, **on("a"))), run(4, going(1, 4, **on("a")), going(3, 4, **on("b")))]
    runs += [run(6, burst(1, 4, **on("a")), going(3, 6, **on("b")))]
    assert told(runs) == ["began:a", "began:b", "ended:a"]


def test_a_drop_right_after_a_burst_is_another_story():
    runs = [run(2, going(1, 2)), run(3, burst(1, 2), going(2, 3, **drop()))]
    assert told(runs) == ["began", "ended began"]


def test_a_gap_between_a_hosts_few_hits_is_no_end():
    runs = [run(2, going(1, 2, **on("a"))), run(2.1, burst(1, 2, **on("a")))]
    assert told([*runs, run(2.2, burst(1, 2, **on("a")))]) == ["began:a", "", "ended:a"]
    assert told([run(0), runs[1], run(3, going(1, 3, **on("a")))]) == ["", "began:a", ""]


@pytest.mark.parametrize(
    ("first", "later", "event"),
    [
        ({"lift": 20, "hits": 5}, {"lift": 90, "hits": 8}, ""),
        ({"lift": 20, "hits": 50}, {"lift": 200, "hits": 500}, "escalated:a"),
        ({"lift": 5000, "hits": 50}, {"lift": 90_000, "hits": 100}, ""),  # At the same pace.
        ({"lift": 5000, "hits": 50}, {"lift": 5000, "hits": 5000}, "escalated:a"),
    ],
)
def test_a_host_escalates_only_past_the_noise_of_its_counts(first, later, event):
    runs = [run(2, going(1, 2, **on("a"), **first)), run(3, going(1, 3, **on("a"), **later))]
    assert told(runs) == ["began:a", event]


def test_a_drop_escalates_when_it_is_deeper_and_not_when_it_is_longer():
    def never(*_):
        raise AssertionError("A drop has no words to search.")

    sizes = [drop(40), drop(60, 200), drop(10, 300), drop(10, 3000)]
    runs = [Survey(run(2 + n, going(1, 2 + n, **it)), never) for n, it in enumerate(sizes)]
    assert told(runs) == ["began", "", "escalated", ""]
    silence = [run(2, going(1, 2, **drop(1, 12))), run(9, going(1, 9, **drop(1, 900)))]
    assert told(silence) == ["began", ""]


def test_a_service_that_was_back_alerts_when_it_falls_silent_again_but_ever_less_eagerly():
    runs = []
    for start in (0, 1, 2, 3):
        runs += [run(start + 0.5, going(start, start + 0.5, **drop()))]
        runs += [run(start + 0.9, burst(start, start + 0.5, **drop()))]
    runs += [run(6, going(4, 6, **drop()))]
    assert told(runs) == ["began", "ended"] * 3 + ["", "", "began"]


@pytest.mark.parametrize("window", [1, 100])
def test_a_host_that_is_gone_alerts_once_and_is_closed_once(window):
    """The detector sees it only now and then, and no hit ever comes."""
    runs = [
        result(
            hour - window,
            hour,
            *[going(max(1, hour - window), hour, **drop(), **on("a"))][:seen],
            width=50,
        )
        for hour, seen in zip(range(2, 900, 10), [1, 1, 0] * 30, strict=True)
    ]
    began, ended = (alert for alerts in alerts_of(runs) for alert in alerts)
    assert (began.event, ended.event, ended.reason) == ("began", "ended", "lasting")
    assert ended.closes == (began.id,)


def test_a_host_that_went_long_before_the_watch_began_is_no_news():
    assert told([result(0, hour, going(100, hour, **drop())) for hour in (400, 401)]) == ["", ""]


@pytest.mark.parametrize(("inside", "event"), [(0, "ended"), (90, "withdrawn")])
def test_a_silence_that_vanishes_is_back_unless_late_lines_filled_it(inside, event):
    first = going(1, 2, **drop())
    later = Survey(run(3), count_hits=lambda _, period: inside + 50 * (period[1] > first.end))
    assert told([run(2, first), later]) == ["began", event]


def test_a_group_past_the_limit_is_not_disproved():
    by = Groups(field="host", values=500, left_out=("a",))
    runs = [run(2, going(1, 2, **on("a"))), run(5, going(4, 5, **on("b")), by=by)]
    runs += [run(9, burst(4, 5, **on("b")), by=by)]
    assert told(runs) == ["began:a", "began:b", "ended:a ended:b"]
    assert told([runs[0], run(5)]) == ["began:a", "withdrawn:a"]


def because(*values):
    """Causes from "field=value", with those that come together joined by "+"."""
    parts = ([FieldValue(*it.split("=")) for it in each.split("+")] for each in values)
    sizes = {"hits": 20, "share": 0.6, "usual_share": 0.1}
    return tuple(
        Cause(field=first.field, value=first.value, together=tuple(others), **sizes)
        for first, *others in parts
    )


@pytest.mark.parametrize(
    ("causes", "events"),
    [
        ([["host=a"], ["host=b", "host=a"], ["host=a", "host=b"]], ["escalated", ""]),
        ([["host=a+app=x"], ["app=x+host=a"], ["app=y+host=c"]], ["", "escalated"]),
        ([[], ["host=a"], ["host=b"]], ["", "escalated"]),
        ([["app=x"], ["host=a"], []], ["", ""]),
    ],
)
def test_the_same_message_from_another_host_is_a_new_cause(causes, events):
    runs = [run(n, going(1, n, causes=because(*it))) for n, it in enumerate(causes, start=2)]
    assert told(runs) == ["began", *events]
    assert {it.reason for each in alerts_of(runs)[1:] for it in each} <= {"new-cause"}


def stories(hour, *names):
    """Each name is a template, or a tuple of terms."""
    bursts, marks = [], {}
    for number, name in enumerate(names):
        template, terms = (name, ()) if isinstance(name, str) else (None, name)
        patterns = (Pattern(template=template, hits=30),) if template else ()
        bursts.append(going(1, hour, id=f"{hour}-{number}", patterns=patterns, terms=terms))
        marks[bursts[-1].id] = StoryMark(
            key=str(name), template=template, terms=terms, query=str(name), discover_url="link"
        )
    return Survey(run(hour, *bursts), stories=marks)


@pytest.mark.parametrize(
    ("first", "changed", "other"),
    [
        ("Disk sda is full", "Disk <*> is full", "Pool <*> is empty"),
        (("dam", "flood"), ("flood", "levee"), ("strike", "port")),
    ],
)
def test_a_story_is_followed_as_its_words_change(first, changed, other):
    runs = [stories(2, first), stories(3, changed), stories(4, other, changed), stories(4.1, other)]
    alerts = alerts_of([*runs, stories(20, other)], discover=True)
    assert [[(it.event, it.burst.query) for it in each] for each in alerts] == [
        [("began", str(first))],
        [],
        [("began", str(other))],
        [],
        [("ended", str(changed))],
    ]
