"""`burstline.detect_counts`: the core on a series with no text."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import burstline

TIMES = pd.date_range("2024-01-01", periods=28 * 24, freq="h", tz="UTC")
RAISED = slice(400, 406)


def counts(seed=0):
    rates = np.where((TIMES.hour >= 9) & (TIMES.hour < 17), 60.0, 20.0)
    rates[RAISED] *= 4
    return np.random.default_rng(seed).poisson(rates)


def outline(result):
    return [(burst.start, burst.end, burst.hits) for burst in result.bursts]


@pytest.mark.parametrize("seed", range(3))
def test_it_gives_the_usual_result(seed):
    series = counts(seed)
    result = burstline.detect_counts(TIMES, series)
    assert outline(result) == [(TIMES[400], TIMES[405], series[RAISED].sum())]
    assert result.bursts[0].lift == pytest.approx(4, rel=0.2)
    assert result.hits == series.sum() == sum(point.hits for point in result.activation)
    assert json.loads(json.dumps(result.to_dict()))["parameters"]["baseline"] == "rhythm"
    assert len(result.to_dataframe()) == 1
    assert "One burst of the counts" in result._repr_html_()


@pytest.mark.parametrize(
    "times",
    [
        pd.Series(TIMES),
        TIMES.tz_convert("Asia/Tokyo"),
        list(TIMES.to_pydatetime()),
        TIMES.tz_localize(None).to_numpy(),
        [time.isoformat() for time in TIMES],
        [time.timestamp() for time in TIMES],
    ],
    ids=["series", "zoned", "datetimes", "numpy", "texts", "seconds"],
)
def test_any_kind_of_time_in_any_order_gives_the_same(times):
    expected = outline(burstline.detect_counts(TIMES, counts()))
    assert outline(burstline.detect_counts(times, list(counts()))) == expected
    assert outline(burstline.detect_counts(times[::-1], counts()[::-1])) == expected


def test_rows_that_are_left_out_are_zeros():
    series = np.random.default_rng(0).poisson(0.4, len(TIMES))
    series[RAISED] += 10
    whole = burstline.detect_counts(TIMES, series)
    assert len(whole.bursts) == 1
    assert outline(burstline.detect_counts(TIMES[series > 0], series[series > 0])) == outline(whole)


@pytest.mark.parametrize("step", ["D", "W", "MS", "QS", "YS", "jittered"])
def test_a_count_lasts_until_the_next_time(step):
    times = pd.date_range("1950-01-01", periods=60, freq=step.replace("jittered", "min"), tz="UTC")
    if step == "jittered":
        times += pd.to_timedelta(np.random.default_rng(0).integers(900, size=60), "ms")
    series = np.full(60, 100)
    assert burstline.detect_counts(times, series).bursts == ()
    series[30:33] = 400
    (burst,) = burstline.detect_counts(times, series).bursts
    assert (burst.start, burst.hits) == (times[30], 1200)
    assert times[32] <= burst.end < times[33]


def test_a_burst_at_the_end_is_ongoing():
    assert burstline.detect_counts(TIMES[:404], counts()[:404]).bursts[0].status == "ongoing"
    assert burstline.detect_counts(TIMES, counts()).bursts[0].status == "ended"


def test_counts_of_billions_take_no_more_memory():
    result = burstline.detect_counts(TIMES, counts() * 10**8)
    assert (result.bursts[0].start, result.bursts[0].end) == (TIMES[400], TIMES[405])


@pytest.mark.parametrize("series", [[0, 0, 0], [7], [0, 1], [3, 0, 2]])
def test_a_handful_is_no_failure_and_no_burst(series):
    result = burstline.detect_counts(TIMES[: len(series)], series)
    assert (result.hits, result.bursts) == (sum(series), ())


NOW = datetime(2024, 1, 1, tzinfo=UTC)
TWO = [NOW, NOW + timedelta(hours=1)]


@pytest.mark.parametrize(
    ("times", "series", "options", "cause"),
    [
        ([], [], {}, "0 times and 0 counts"),
        (TWO, [1], {}, "2 times and 1 counts"),
        (TWO, [1, -1], {}, "position 1 is -1"),
        (TWO, [1.5, 1], {}, "position 0 is 1.5"),
        (TWO, [1, np.nan], {}, "position 1 is nan"),
        (TWO, [1, np.inf], {}, "too large"),
        (TWO, ["a", "b"], {}, "not a list of numbers"),
        (TWO, [[1], [2]], {}, "not a flat list"),
        ([NOW, pd.NaT], [1, 1], {}, "missing"),
        (["2024-01-01", "soon"], [1, 1], {}, "not ISO 8601"),
        ([1.7e12, 1.8e12], [1, 1], {}, "outside the years"),
        (TWO, [1, 1], {"baseline": "volume"}, "no other documents"),
        (TWO, [1, 1], {"timezone": "Mars"}, "Mars"),
    ],
)
def test_bad_input_names_its_cause(times, series, options, cause):
    with pytest.raises(burstline.BurstlineError, match=cause):
        burstline.detect_counts(times, series, **options)
