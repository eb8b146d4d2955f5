"""Least sizes, mute windows, the warm-up and reminders."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain
from zoneinfo import ZoneInfo

import pytest

from burstline.domain.spans import Span
from burstline.watch.alerting import advance
from burstline.watch.mute import muted_ms, parse_mutes
from burstline.watch.survey import Survey
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import to_ms
from tests.support.made_up import at, burst
from tests.support.watching import TOPIC, alerts_of, drop, going, run, told

NIGHT = parse_mutes("02:00-04:00")


@pytest.mark.parametrize(
    ("least", "under", "over"),
    [
        ({"min_lift": 5}, {"lift": 4.9}, {"lift": 5}),
        ({"min_hits": 50}, {"hits": 49}, {"hits": 50}),
        ({"min_lift": 5}, drop(21), drop(20)),
        ({"min_lift": 5}, drop(21), drop(0)),
        ({"min_hits": 50}, drop(10, 59), drop(10, 60)),
    ],
)
def test_what_is_too_small_alerts_once_it_passes_and_stays_open(least, under, over):
    runs = [run(n, going(1, n, **it)) for n, it in enumerate([under, over, under], start=2)]
    assert told([*runs, run(9, burst(1, 4, **under))], **least) == ["", "began", "", "ended"]


def test_a_flare_alerts_though_the_whole_is_too_weak():
    flare = going(4, 5, lift=900, parent="found-1-5")
    [[alert]] = alerts_of([run(5, going(1, 5, lift=2), flare)], min_lift=5)
    assert alert.burst.lift == 900


def test_what_began_and_ended_in_a_mute_window_never_alerts():
    runs = [run(1), run(3, going(2.5, 3)), run(4.1, going(2.5, 3.9)), run(5, burst(2.5, 3.9))]
    assert told(runs, mute=NIGHT) == [""] * 4
    # A silence reaches to the hits on either side of the window.
    assert told([run(1), run(5, burst(1.97, 4.03, **drop()))], mute=NIGHT) == ["", ""]


def test_what_outlasts_a_mute_window_alerts_after_it():
    runs = [run(1), run(3, going(2.5, 3, hits=300)), run(4.1, going(2.5, 4.1, hits=900))]
    assert told(runs, mute=NIGHT) == ["", "", "began"]
    early = [run(1), run(3, burst(1, 2.5)), run(4, burst(1, 2.5))]
    assert told(early, mute=NIGHT) == ["", "", "began-and-ended"]


def test_in_a_mute_window_an_open_story_ends_but_neither_escalates_nor_reminds():
    flare = going(2.2, 2.5, lift=900, parent="found-0-2.5")
    runs = [run(1, going(0, 1)), run(2.5, going(0, 2.5), flare), run(3, burst(0, 2.5))]
    assert told(runs, mute=NIGHT, remind=timedelta(hours=1)) == ["began", "", "ended"]


def test_after_the_warm_up_only_what_outlasts_it_alerts():
    runs = [run(1), run(3, going(2, 3)), run(9, burst(2, 3), going(8, 9))]
    runs += [run(11, burst(2, 3), going(8, 11))]
    alerts = alerts_of(Survey(each, warm_at=at(10)) for each in runs)
    assert [[it.burst.start for it in each] for each in alerts] == [[], [], [], [at(8)]]


def test_an_open_story_is_sent_again_as_the_same_incident():
    runs = [*(run(n / 2, going(0, n / 2)) for n in range(2, 7)), run(9, burst(0, 3)), run(12)]
    assert told(runs) == ["began", "", "", "", "", "ended", ""]
    began, one, two, ended = chain(*alerts_of(runs, remind=timedelta(hours=1)))
    assert [(it.event, it.repeats) for it in (one, two)] == [("reminder", began.id)] * 2
    assert (one.burst.end, two.burst.end, ended.closes) == (at(2), at(3), (began.id,))
    assert one.id != two.id


def test_lowering_the_least_size_brings_up_no_old_burst():
    survey = Survey(run(9, burst(1, 2)))
    ledger, _ = advance(None, replace(TOPIC, min_lift=50), Survey(run(0)), at(0))
    assert advance(ledger, TOPIC, survey, at(9))[1] == []


@pytest.mark.parametrize(
    ("windows", "start", "end", "minutes"),
    [
        ("02:00-02:30", "2025-03-03", "2025-03-05", 60),
        ("Sat,Sun", "2025-03-03", "2025-03-10", 2880),
        ("sunday , FRI - sat", "2025-03-03", "2025-03-10", 4320),
        ("Fri-Mon 9:00-10:00", "2025-03-04", "2025-03-07", 0),
        ("Mon-Fri 22:00-06:00", "2025-03-08", "2025-03-10T21:00", 360),  # Friday's night only.
        ("18:00-24:00", "2025-03-03", "2025-03-04", 360),
        (["Sat", "Fri 22:00-06:00"], "2025-03-07", "2025-03-09", 1560),
        ("Sun", "2025-03-29", "2025-03-31", 23 * 60),  # The clocks go from 02:00 to 03:00.
        ("02:00-02:30", "2025-03-30T03:00", "2025-03-31", 30),
        ("02:30-04:00", "2025-03-30", "2025-03-31", 60),
        ("01:00-04:00", "2025-10-26", "2025-10-27", 240),  # And back from 03:00 to 02:00.
        ("02:00-02:30", "2025-10-26", "2025-10-27", 90),
        ("2025-03-04", "2025-03-01", "2025-03-09", 1440),
        ("2025-03-04 to 2025-03-05", "2025-03-01", "2025-03-09", 2880),
        ("2025-03-04 22:00 to 2025-03-05T04:00", "2025-03-05", "2025-03-09", 240),
        ("2025-03-04T22:00Z/2025-03-05T04:00Z", "2025-03-05", "2025-03-09", 300),
    ],
)
def test_a_window_follows_the_clock_of_its_zone(windows, start, end, minutes):
    zone = ZoneInfo("Europe/Paris")
    span = Span(*(to_ms(datetime.fromisoformat(it).replace(tzinfo=zone)) for it in (start, end)))
    assert muted_ms(parse_mutes(windows), span, zone) == minutes * 60_000


@pytest.mark.parametrize(
    "text",
    [
        *("", "02:00", "02:00-02:00", "25:00-26:00", "02:60-03:00", "Sat,", "Mo-Fr", "Sat Sun"),
        *("2025-03-05 to 2025-03-04", "2025-03-04T10:00", "2025-03-04 to now", "2025-13-01"),
    ],
)
def test_a_bad_window_is_refused(text):
    with pytest.raises(UsageError, match="is not a mute window"):
        parse_mutes([text])
