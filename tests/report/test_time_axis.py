"""The time axis: round ticks on the reader's clocks, whatever the browser's own zone."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.domain.times import Resolution
from burstline.report.charts import Chart, Lane, Panel, Series
from burstline.report.document import Picture, Report, Section
from burstline.report.drawing import html, svg
from burstline.report.drawing.time_axis import clock_changes
from burstline.report.wording import TimeFormat
from tests.support import samples
from tests.support.charts import point, read_out, shares, texts, ticks
from tests.support.samples import DAY, HOUR

NEW_YORK = ZoneInfo("America/New_York")
FALL_BACK, SPRING_ON = datetime(2024, 11, 3, 6, tzinfo=UTC), datetime(2024, 3, 10, 7, tzinfo=UTC)


def axis(start, end, zone=UTC, resolution=Resolution.SECOND):
    """A figure's time axis: each label with the time at which its tick stands, and its title."""
    chart = Chart(start=start, end=end, times=TimeFormat(zone, resolution), lanes=[Lane("", ())])
    root = ElementTree.fromstring(svg.render(Report(picture=Picture(chart, "", ""))))

    def parts(role):
        return next(it for it in root.iter() if f"role-{role}" in it.get("class", "").split())

    width = max(map(float, re.findall(r"[\d.]+", parts("track")[0].get("d"))))
    places = [float(re.search(r"\((.*),", it.get("transform"))[1]) for it in parts("axis-tick")]
    times = [start + (end - start) * (x / width) for x in places]
    labels = [label.text for label in parts("axis-label")]
    return list(zip(labels, times, strict=True)), parts("axis-title")[0].text


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    start=st.datetimes(datetime(1700, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001 - hypothesis wants naive bounds
    exponent=st.floats(-1, 10),
    zone=st.sampled_from(["UTC", "America/Los_Angeles", "Asia/Kathmandu"]),
)
def test_any_span_gets_a_few_ordered_ticks_inside_it(start, exponent, zone):
    span = timedelta(seconds=10**exponent)
    times = [time for _, time in axis(start, start + span, ZoneInfo(zone))[0]]
    assert 1 <= len(times) <= 16
    assert times == sorted(set(times))
    assert start - span / 50 <= times[0] <= times[-1] <= start + span * 1.02


@pytest.mark.parametrize("zone", [NEW_YORK, ZoneInfo("Asia/Kolkata")], ids=str)
@pytest.mark.parametrize("change", [FALL_BACK, SPRING_ON], ids=["autumn", "spring"])
@pytest.mark.parametrize("hours", [1, 8, 20, 36, 100, 240])
def test_each_tick_says_what_the_readers_clock_said_there(zone, change, hours):
    labelled, title = axis(change - hours * HOUR / 2, change + hours * HOUR / 2, zone)
    assert len(labelled) > 4
    for label, time in labelled:
        clock = (time + timedelta(seconds=30)).astimezone(zone)
        assert clock.minute % 5 == 0
        assert label == (
            f"{clock:%H:%M}" if clock.hour or clock.minute else f"{clock.day} {clock:%b}"
        )
    assert title.endswith(f"2024 ({zone})")


def test_weeks_start_on_monday_and_years_need_no_zone():
    weeks, title = axis(samples.START, samples.START + 70 * DAY)
    assert ([label for label, _ in weeks[:2]], title) == (["4 Mar", "11 Mar"], "Date, 2024 (UTC)")
    start, end = (datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2023))
    years, title = axis(start, end, NEW_YORK, Resolution.YEAR)
    assert [(label, time.month) for label, time in years] == [(f"202{n}", 7) for n in range(3)]
    assert title == "Year"


def test_changes_of_the_clocks_are_found_to_the_millisecond():
    spring, autumn = (round(time.timestamp() * 1000) for time in (SPRING_ON, FALL_BACK))
    offsets = [hours * 3_600_000 for hours in (-5, -4, -5)]
    assert clock_changes(spring - 777, autumn + 999, NEW_YORK) == ([spring, autumn], offsets)


def test_an_hour_that_the_clocks_repeat_has_two_buckets_in_order(open_page):
    *buckets, end = ((FALL_BACK + n * HOUR).astimezone(NEW_YORK) for n in range(-4, 5))
    chart = Chart(
        start=buckets[0],
        end=end,
        times=TimeFormat(NEW_YORK),
        buckets=buckets,
        panels=[Panel("Hits", [Series("Hits", range(1, 9), "line")])],
    )
    page = open_page(html.render(Report(sections=[Section(chart=chart)])), timezone_id="Asia/Tokyo")
    assert [label for label, _ in ticks(page)][2:6] == ["3 Nov", "01:00", "01:00", "02:00"]
    corners = re.findall(r"[ML]([\d.]+),", page.locator(".role-line path").get_attribute("d"))
    edges = list(dict.fromkeys(map(float, corners)))
    assert [b - a for a, b in pairwise(edges)] == pytest.approx([edges[-1] / 8] * 8, abs=0.01)
    for bucket, name in ((3, "EDT"), (4, "EST")):
        page.mouse.move(*point(page, (bucket + 0.5) / 8))
        assert read_out(page) == [f"3 Nov 2024, 01:00 – 01:59 {name}", f"Hits{bucket + 1}"]


def test_dates_stay_on_their_day_in_a_browser_west_of_greenwich(open_page):
    page = open_page(samples.page_of(samples.date_only()), timezone_id="America/Los_Angeles")
    assert page.locator(".when").text_content() == "11 Mar 2024 – 12 Mar 2024"
    page.get_by_text("Show in the chart").click()
    left, right = shares(page)
    assert [day for day, at in ticks(page) if left + 0.1 < at < right - 0.1] == ["11 Mar", "12 Mar"]
    assert texts(page, ".view") == ["Zoomed in: 10 Mar 2024 – 13 Mar 2024."]
    page.mouse.move(*point(page, left + 0.01))
    assert read_out(page)[0] == "11 Mar 2024"
