"""The curve and the figures agree with the answer."""

import numpy as np
import pytest

from burstline.domain.results import CHANCE_CEILING
from burstline.report.views.detect import detect_report
from tests.support.streams import DAY, HOUR, detect, load, office_hours, prose, seconds

STORY, SURGE = 20 * DAY + 9 * HOUR, 40 * DAY + 10 * HOUR


@pytest.fixture(scope="module")
def index(embedded):
    """Ten good hits among weak ones, a mild rise, and an hour in which everything multiplies."""
    random = np.random.default_rng(1)
    words = [(), (), ("although",), ("harbour",), ("strike",)]
    times = [*office_hours(random, 12_000, 60), *SURGE + random.integers(HOUR, size=400)]
    documents = [(time, prose(random, *words[random.integers(5)], length=12)) for time in times]
    documents += [(STORY + n * 2400, prose(random, "harbour strike", length=4)) for n in range(10)]
    rain = [*office_hours(random, 600, 60), *10 * DAY + office_hours(random, 150, 5)]
    return load(embedded, documents + [(time, prose(random, "rain")) for time in rain])


@pytest.mark.parametrize("query", ["harbour strike", "rain", "although", ""])
@pytest.mark.parametrize("method", ["corrected", "weighted", "kleinberg"])
def test_only_bursts_lift_the_curve_and_their_buckets_add_up(embedded, index, query, method):
    result = detect(embedded, index, query, model={"method": method})
    bursts = [burst for burst in result.bursts if burst.parent is None]
    assert bursts
    for point in result.activation:
        if not point.burst_hits or point.hits <= point.expected:
            assert 0 <= point.activation <= CHANCE_CEILING
    peak = max(result.activation, key=lambda point: point.activation)
    assert peak.burst_hits
    assert CHANCE_CEILING < peak.activation <= 100
    assert sum(point.burst_hits for point in result.activation) == sum(it.hits for it in bursts)
    expected = sum(point.burst_expected for point in result.activation)
    assert expected == pytest.approx(sum(it.expected for it in bursts), rel=0.002)


def test_the_scale_is_shared_so_a_mild_rise_stays_below_a_sharp_one(embedded, index):
    def highest(query, **search):
        result = detect(embedded, index, query, end="2024-02-05", **search)
        return max(point.activation for point in result.activation)

    assert highest("although") < CHANCE_CEILING < highest("rain") < highest("harbour strike")
    assert highest("rain", model={"paper": True}) == 100


def test_the_chart_shows_the_strong_hits_that_a_burst_counts(embedded, index):
    result = detect(embedded, index, "harbour strike", end="2024-02-05")
    (burst,) = result.bursts
    assert (burst.min_relevance > 0, burst.hits) == (True, 10)
    hits, expected = detect_report(result).sections[0].chart.panels[-1].series
    sums = [sum(filter(None, series.values)) for series in (hits, expected)]
    assert sums == pytest.approx([10, burst.expected], rel=0.002)


@pytest.mark.parametrize("query", ["although", ""])
def test_a_surge_of_every_document_says_that_everything_rose(embedded, index, query):
    result = detect(embedded, index, query)
    (burst,) = result.bursts
    assert seconds(burst.start) == pytest.approx(SURGE, abs=HOUR / 2)
    assert burst.headline.startswith("Everything rose: ")
    assert "Everything rose at that time." in detect_report(result).answer


def test_a_rise_of_one_kind_of_document_does_not(embedded, index):
    assert not detect(embedded, index, "rain").bursts[0].everything_rose
    random = np.random.default_rng(2)
    lines = [(time, "request served") for time in office_hours(random, 3000, 30)]
    lines += [(STORY + number, "disk full") for number in range(300)]
    assert [it.headline for it in detect(embedded, load(embedded, lines), "").bursts] == [
        "disk full"
    ]


def test_the_answer_never_reads_a_part_as_the_whole_query(embedded, index):
    answer = detect_report(detect(embedded, index, "chicago rain")).answer
    assert answer.startswith("No burst of “chicago rain” as a whole. One without “chicago” ran")
