"""What is a burst, and what is only the usual traffic."""

import numpy as np
import pytest
from msgspec import structs

from tests.support.streams import DAY, HOUR, at, detect, load, office_hours, periods, prose, seconds

FETCHES = pytest.mark.parametrize("model", [{"fetch": "hits"}, {"fetch": "buckets"}])
NIGHT = 17 * DAY + 3 * HOUR + 420
ROUTINE = ["request {} served", "user {} signed in", "cache miss on key {}", "job {} finished well"]
ERRORS = ["error in request {}", "error while reading block {} from disk", "error {}"]


def lines(random, times, templates):
    return [(time, random.choice(templates).format(random.integers(9999))) for time in times]


@FETCHES
@pytest.mark.parametrize("others", [0, 15_000])
@pytest.mark.parametrize(
    "spike", [ERRORS, ["error the connection pool of the main store is empty"]]
)
def test_a_five_minute_spike_at_night_is_the_only_burst_of_a_month(embedded, others, spike, model):
    random = np.random.default_rng(1)
    documents = lines(random, office_hours(random, 4000, 30), ERRORS)
    documents += lines(random, office_hours(random, others, 30), ROUTINE)
    documents += lines(random, NIGHT + random.integers(300, size=50), spike)
    result = detect(embedded, load(embedded, documents), "error", model=model)
    assert periods(result) == [pytest.approx((NIGHT, NIGHT + 300), abs=90)]
    assert result.bursts[0].hits >= 48
    assert result.parameters.copies == "all"
    assert result.parameters.baseline == ("volume" if others else "rhythm")


@pytest.mark.parametrize(("days", "hour"), [(30, 3), (30, 14), (3, 14)])
def test_an_hour_in_which_every_line_multiplies_is_a_burst(embedded, days, hour):
    random = np.random.default_rng(hour)
    usual = office_hours(random, 30_000, days)
    start = (days // 2) * DAY + hour * HOUR
    extra = 9 * ((usual >= start) & (usual < start + HOUR)).sum()
    times = np.concatenate([usual, start + random.integers(HOUR, size=extra)])
    index = load(embedded, lines(random, times, ROUTINE * 2 + ERRORS))
    for query in ("error", ""):
        found = periods(detect(embedded, index, query))
        assert found == [pytest.approx((start, start + HOUR), abs=600)]


@FETCHES
@pytest.mark.parametrize("others", [0, 6000])
@pytest.mark.parametrize("rise", [2, 5])
def test_a_surge_over_a_third_of_the_span_is_one_burst(embedded, others, rise, model):
    random = np.random.default_rng(rise)
    times = [
        *office_hours(random, 1500, 60),
        *20 * DAY + office_hours(random, 500 * (rise - 1), 20),
    ]
    documents = [(time, prose(random, "flood", length=random.integers(9, 40))) for time in times]
    documents += [(time, prose(random)) for time in office_hours(random, others, 60)]
    result = detect(embedded, load(embedded, documents), model=model)
    assert periods(result) == [pytest.approx((20 * DAY, 40 * DAY), abs=1.5 * DAY)]
    # On the volume clock a lift compares shares of all documents, and the hits are among those.
    growth = (2500 + 500 * (rise - 1)) / 2500 if others else 1
    assert result.bursts[0].lift == pytest.approx(rise / growth, rel=0.3)


def test_a_sharp_flare_inside_a_long_surge_is_its_child(embedded):
    random = np.random.default_rng(3)
    times = [
        *random.integers(90 * DAY, size=900),
        *random.integers(30 * DAY, 50 * DAY, size=800),
        *random.integers(41 * DAY, 41 * DAY + 2 * HOUR, size=120),
    ]
    surge, flare = detect(embedded, load(embedded, [(time, "flood") for time in times])).bursts
    assert (surge.parent, flare.parent) == (None, surge.id)
    assert (seconds(surge.start), seconds(surge.end)) == pytest.approx(
        (30 * DAY, 50 * DAY), abs=DAY
    )
    assert seconds(flare.start) == pytest.approx(41 * DAY, abs=HOUR)
    assert flare.start <= surge.peak <= flare.end + (surge.end - surge.start) / 5


def test_a_story_that_fades_is_one_row(embedded):
    random = np.random.default_rng(4)
    times = [*random.integers(90 * DAY, size=300), *30 * DAY + random.exponential(2 * DAY, 900)]
    (story,) = detect(embedded, load(embedded, [(time, "flood") for time in times])).bursts
    assert seconds(story.start) == pytest.approx(30 * DAY, abs=2 * HOUR)
    assert story.hits > 700


@pytest.mark.parametrize(("count", "length"), [(10, DAY), (50, HOUR)])
def test_many_bursts_do_not_hide_each_other(embedded, count, length):
    random = np.random.default_rng(count)
    starts = (np.arange(count) + random.uniform(0.1, 0.6, count)) * 100 * DAY / count
    planted = [start + random.uniform(0, length) for start in starts for _ in range(60)]
    times = [*random.integers(100 * DAY, size=1000), *planted]
    result = detect(embedded, load(embedded, [(time, "flood") for time in times]))
    assert sorted(start for start, _ in periods(result)) == pytest.approx(starts, abs=6 * HOUR)


def test_a_slight_rise_is_no_burst_however_many_hits_prove_it(embedded):
    random = np.random.default_rng(5)
    times = [*random.integers(DAY, size=60_000), *random.integers(HOUR, 7 * HOUR, size=1500)]
    assert detect(embedded, load(embedded, [(time, "flood") for time in times])).bursts == ()


@pytest.mark.parametrize("others", [0, 3000])
def test_streams_with_no_burst_rarely_report_one(embedded, others):
    random = np.random.default_rng(others)
    sizes = [50, 200, 600] * 20
    documents = [
        (time // 60 * 60, prose(random, f"topic{n}", length=random.integers(3, 12)), {"n": n})
        for n, size in enumerate(sizes)
        for time in office_hours(random, size, 28)
    ]
    index = load(embedded, documents)
    results = [
        detect(embedded, index, f"topic{n}", filters={} if others else {"n": n})
        for n in range(len(sizes))
    ]
    assert {result.parameters.baseline for result in results} == {"volume" if others else "rhythm"}
    assert sum(bool(result.bursts) for result in results) <= 3


def test_with_no_burst_the_strongest_is_the_rise_that_a_looser_alpha_lists(embedded):
    rise = [10 * DAY + hour * HOUR for hour in (1, 3, 5, 7)]
    index = load(embedded, [(time, "flood") for time in [*range(0, 30 * DAY, 12 * HOUR), *rise]])
    strict, loose = (
        detect(embedded, index, model={"alpha": alpha, "baseline": "uniform", "copies": "all"})
        for alpha in (0.05, 1)
    )
    assert (strict.bursts, loose.strongest) == ((), None)
    assert strict.strongest == structs.replace(loose.bursts[0], patterns=(), headline="")
    assert at(10 * DAY - 12 * HOUR) <= strict.strongest.start <= at(rise[0])
    assert at(rise[-1]) <= strict.strongest.end <= at(11 * DAY)


def test_the_silence_in_the_span_asked_for_is_evidence(embedded):
    index = load(embedded, [(time, "flood") for time in range(100 * DAY, 107 * DAY, HOUR)])
    assert detect(embedded, index).bursts == ()
    assert periods(detect(embedded, index, start="2024", end="2024")) == [
        (100 * DAY, 107 * DAY - HOUR)
    ]


def test_a_filter_does_not_shorten_the_span(site):
    week = [(time, "flood", {"desk": "a"}) for time in range(100 * DAY, 107 * DAY, HOUR)]
    index = load(site, week + [(day * DAY, "calm", {"desk": "b"}) for day in range(0, 366, 5)])
    result = detect(site, index, "", filters={"desk": "a"})
    assert periods(result) == [(100 * DAY, 107 * DAY - HOUR)]
    assert detect(site, index, "", filters={"desk": "none"}).hits == 0


def test_the_rest_of_today_is_no_silence(embedded):
    index = load(embedded, [(time, "flood") for time in range(1, 6 * HOUR, 60)])
    result = detect(embedded, index, start="2024-01-01", end="2024-01-01", now=at(6 * HOUR))
    assert (result.bursts, result.end) == ((), at(6 * HOUR))


def test_the_rhythm_follows_local_time_across_a_change_of_clocks(embedded):
    # A job at 09:00 in New York runs at 14:00 UTC until 10 March, and at 13:00 after it.
    jobs = [
        day * DAY + (14 if day < 69 else 13) * HOUR + s
        for day in range(80)
        for s in range(0, 1800, 30)
    ]
    index = load(embedded, [(time, "flood") for time in [*range(0, 80 * DAY, 1800), *jobs]])
    assert detect(embedded, index, timezone="America/New_York").bursts == ()


def test_a_burst_ends_when_the_stream_falls_quiet(embedded):
    times = [*range(0, DAY, 600), *range(DAY, DAY + 600, 10)]
    index = load(embedded, [(t, "flood") for t in times] + [(t, "calm") for t in range(0, DAY, 60)])
    for end in (None, "now"):
        statuses = [
            detect(embedded, index, end=end, now=at(DAY + after)).bursts[0].status
            for after in (610, 2400)
        ]
        assert statuses == ["ongoing", "ended"]
