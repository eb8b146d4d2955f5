import json
import math
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import burstline
from burstline.model.kernels import LoopRunner
from burstline.model.viterbi import cheapest_states
from tests.support import field_reports, oracle

betas = st.sampled_from([1.1, 1.5, 2.0, 3.0])
gammas = st.sampled_from([0.0, 0.001, 0.01, 0.1, 1.0, 3.0])
seeds = st.integers(0, 2**32 - 1)


def clumpy_gaps(random, size):
    speeds = np.repeat(10 ** random.uniform(-4, 2, size // 7 + 1), 7)[:size]
    return random.exponential(1, size) * speeds + 1e-7


def assert_cheapest(path, widths, counts, beta, climb):
    best = oracle.textbook_viterbi(widths, counts, beta, climb)
    assert oracle.path_cost(path, widths, counts, beta, climb) == pytest.approx(
        oracle.path_cost(best, widths, counts, beta, climb), rel=1e-9, abs=1e-7
    )


@given(seeds, st.integers(2, 80), betas, gammas, st.sampled_from([0.05, 5.0, math.inf]))
def test_corrected_path_costs_the_same_as_the_textbook_one(seed, size, beta, gamma, delta):
    random = np.random.default_rng(seed)
    times = np.cumsum(clumpy_gaps(random, size))
    relevance = random.uniform(0.01, 1, size)
    path = burstline.decode(times, relevance, beta, gamma, delta)
    gaps = oracle.corrected_gaps(times, relevance, delta)
    assert_cheapest(path, gaps, np.ones(size - 1), beta, gamma * math.log(size - 1))


@given(seeds, st.integers(1, 60), betas, st.floats(0, 5))
def test_path_over_buckets_costs_the_same_as_the_textbook_one(seed, size, beta, climb):
    random = np.random.default_rng(seed)
    widths = clumpy_gaps(random, size)
    counts = random.choice([0, 0, 1, 2, 40, 0.3], size)
    counts[random.integers(size)] += 1
    assert_cheapest(cheapest_states(widths, counts, beta, climb), widths, counts, beta, climb)


def test_interpreted_and_compiled_loops_agree():
    widths = clumpy_gaps(np.random.default_rng(1), 3000)
    paths = [
        cheapest_states(widths, np.ones(3000), 1.1, 0.08, LoopRunner(steps)) for steps in (10**9, 0)
    ]
    assert paths[0].max() > 50
    assert (paths[0] == paths[1]).all()


def test_kleinberg_gives_every_row_of_the_r_package(shared):
    cases = json.loads(shared("cases/kleinberg-r-bursts.json").read_text())["cases"]
    assert cases
    for case in cases:
        rows = burstline.kleinberg(case["offsets"], case["s"], case["gamma"])
        assert rows == [tuple(row) for row in case["bursts"]], case["name"]


def levels(first, last, start, end):
    return [(level, start, end) for level in range(first, last + 1)]


@pytest.mark.parametrize(
    ("times", "bursts"),
    [
        (field_reports.TIED, levels(2, 6, 1000, 1010) + levels(7, 8, 1001, 1010)),
        (field_reports.LONG_SILENCE, levels(2, 15, 0, 799) + levels(2, 10, 10**7, 10**7 + 10)),
        (field_reports.WEAK_THEN_STRONG, levels(2, 2, 1000, 1150) + levels(2, 5, 2250, 2330)),
        (field_reports.PAST_TEN_THOUSAND, levels(2, 6, 600_000, 601_000)),
        (field_reports.OUT_OF_SILENCE, levels(2, 8, 7200, 7258)),
        ([5], []),
        ([5, 5, 5], []),
        ([5, 65], []),
        ([0, 1, 100], []),
    ],
)
def test_kleinberg_on_streams_that_break_other_tools(times, bursts):
    assert burstline.kleinberg(times) == [(1, min(times), max(times)), *bursts]


def test_no_times_give_no_rows_and_no_states():
    assert burstline.kleinberg([]) == []
    assert len(burstline.decode([])) == len(burstline.decode([3])) == 0


def test_dates_burst_on_their_own_days():
    days = [date.fromisoformat(text) for text in field_reports.MARCH_DATES]
    assert burstline.kleinberg(days)[1:] == levels(2, 3, date(2024, 3, 11), date(2024, 3, 12))


def test_there_is_no_limit_on_states():
    times = np.concatenate([np.arange(300) * 1e-9, 1e3 * np.arange(1, 50)])
    assert burstline.decode(times, beta=1.01).max() > 2000


@given(seeds)
def test_order_does_not_matter_even_among_ties(seed):
    random = np.random.default_rng(seed)
    times, relevance = random.integers(0, 30, 60) ** 2, random.uniform(0.1, 1, 60)
    order = random.permutation(60)
    states = burstline.decode(times, relevance, delta=0.5)
    assert len(states) == 59
    assert (states == burstline.decode(times[order], relevance[order], delta=0.5)).all()


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pd.Series,
        lambda times: [time.astimezone(timezone(timedelta(hours=9))) for time in times],
        lambda times: np.array([time.replace(tzinfo=None) for time in times], "datetime64[ns]"),
    ],
)
def test_delta_is_per_day_for_datetimes(convert):
    random = np.random.default_rng(2)
    seconds = np.cumsum(random.integers(1, 9000, 200))
    relevance = random.uniform(0.1, 1, 200)
    times = [datetime(1960, 1, 1, tzinfo=UTC) + timedelta(seconds=int(s)) for s in seconds]
    expected = burstline.decode(seconds / 86_400, relevance, delta=5)
    assert (burstline.decode(convert(times), relevance, delta=5) == expected).all()
    assert (expected != burstline.decode(seconds / 86_400)).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"times": [1, math.nan, 3]}, "missing"),
        ({"times": pd.to_datetime(pd.Series(["2024-01-01", None]), utc=True)}, "missing"),
        ({"times": ["2024-01-01"]}, "numbers or datetimes"),
        ({"times": [[1, 2], [3, 4]]}, "flat"),
        ({"times": [1, 2], "relevance": [1]}, "2 times and 1 relevance"),
        ({"times": [1, 2], "relevance": [0, 1]}, "outside"),
        ({"times": [1, 2], "relevance": [math.nan, 1]}, "outside"),
        ({"times": [1, 2], "beta": 1}, "beta"),
        ({"times": [1, 2], "gamma": -1}, "gamma"),
        ({"times": [1, 2], "delta": 0}, "delta"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        burstline.decode(**arguments)
