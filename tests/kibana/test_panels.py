"""The Vega charts, drawn in Chromium from a real server's answers."""

import json
import re
from datetime import UTC, datetime

import pytest
import vl_convert
from msgspec.structs import replace

from burstline.domain.results import Cause, FieldValue
from burstline.kibana.objects import Dashboard, saved_objects
from burstline.kibana.panels import MOST_PLACES
from burstline.kibana.queries import MOST_CURVES
from tests.support import samples
from tests.support.kibana import Panel, answered, host_html, ms, specs
from tests.support.samples import DAY, START

CHARTS = ("activation", "hits", "timeline")
MONTH = (START, START + 30 * DAY)


def at(hour):
    return datetime(2024, 3, 11, hour, tzinfo=UTC)


@pytest.fixture
def draw(open_page):
    pages = {}

    def panel(site, prefix, chart, start, end, topic=None, zone="UTC"):
        if zone not in pages:
            pages[zone] = open_page(host_html(), timezone_id=zone)
        return Panel(pages[zone], answered(site, specs(prefix)[chart], start, end, topic))

    return panel


@pytest.fixture(scope="module")
def prefix(server):
    name = server.new_name()
    store = server.backend.store(name)
    store.save("four hours", samples.result([samples.burst(at(10), at(14))]))
    store.save("dated", samples.date_only())
    store.save(samples.HOSTILE, samples.hostile())
    return name


def assert_bands(panel, periods, start, end):
    """Each band covers its period's part of the picker, to within its least width."""

    def x(time):
        return panel.width * min(1, max(0, (time - start) / (end - start)))

    bands = sorted((band["topic"], band["x"], band["x2"]) for band in panel.items("bands"))
    assert len(bands) == len(periods)
    for band, (topic, first, last) in zip(bands, sorted(periods), strict=True):
        assert band[0] == topic
        assert band[1:] == pytest.approx((x(first), x(last)), abs=3.01)


@pytest.mark.parametrize(
    ("first", "last", "shown"), [(9, 11, 1), (11, 12, 1), (13, 15, 1), (15, 16, 0)]
)
def test_a_burst_shows_once_whenever_it_overlaps_the_picker(
    server, prefix, draw, first, last, shown
):
    for chart in CHARTS:
        panel = draw(server, prefix, chart, at(first), at(last), "four hours")
        assert_bands(panel, [("four hours", at(10), at(14))] * shown, at(first), at(last))
    # The table: Kibana puts this one range on the time field of its data view.
    view = saved_objects(Dashboard(prefix=prefix))[0]["attributes"]
    picked = {"gte": at(first), "lte": at(last), "format": "strict_date_optional_time"}
    filters = [
        {"range": {view["timeFieldName"]: picked}},
        {"match_phrase": {"topic": "four hours"}},
    ]
    body = {"query": {"bool": {"filter": filters}}, "sort": [{"score": "desc"}], "fields": ["*"]}
    rows = server.connection.request("POST", f"/{view['title']}/_search", body)["hits"]["hits"]
    assert [row["fields"]["discover_url"][0][:11] for row in rows] == ["discover#/?"] * shown


def test_the_curves_hold_the_stored_values(server, prefix, draw):
    points = samples.result([samples.burst(at(10), at(14))]).activation[240:264]
    for chart, mark in [("activation", "activation"), ("hits", "hits"), ("hits", "expected")]:
        panel = draw(server, prefix, chart, at(0), at(0) + DAY - samples.MILLISECOND, "four hours")
        [band] = panel.items("bands")
        top = 100 if chart == "activation" else max(point.hits for point in points)
        corners = panel.items(mark)[1::4]
        values = [top * (band["y2"] - corner["y"]) / (band["y2"] - band["y"]) for corner in corners]
        assert values == pytest.approx([getattr(point, mark) for point in points])
        assert [c["x"] for c in corners] == pytest.approx(
            [panel.width * n / 24 for n in range(24)], abs=0.01
        )


def test_the_curve_shows_when_zoomed_inside_one_bucket(server, prefix, draw):
    panel = draw(server, prefix, "activation", at(5), at(6), "dated")
    assert [corner["x"] for corner in panel.items("activation")] == [0, 0, panel.width, panel.width]


@pytest.mark.parametrize("chart", CHARTS)
def test_clicking_a_band_moves_the_picker_to_it(server, prefix, draw, chart):
    panel = draw(server, prefix, chart, at(0), at(23), "four hours")
    box = panel.page.locator(".bands path").bounding_box()
    panel.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.8)
    [(start, end)] = panel.page.evaluate("zooms")
    assert ms(at(9)) < start <= ms(at(10))
    assert ms(at(14)) <= end < ms(at(15))


@pytest.mark.parametrize("chart", CHARTS)
def test_an_empty_range_says_so_and_logs_nothing(server, prefix, draw, chart):
    panel = draw(server, prefix, chart, START - 9 * DAY, START - DAY)
    assert panel.items("notice")[0]["text"] == "No saved results in this time range."


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo"])
def test_dates_stay_on_their_day_and_times_follow_the_browser(server, prefix, draw, zone):
    week = (at(0) + DAY / 2 - DAY, at(0) + 6 * DAY)
    panel = draw(server, prefix, "activation", *week, "dated", zone)
    [band] = panel.items("bands")
    assert (band["tooltip"]["From"], band["tooltip"]["To"]) == ("2024-03-11", "2024-03-12")
    assert band["x"] == pytest.approx(panel.axis_labels()["11 Mar"], abs=1)
    assert band["x2"] == pytest.approx(panel.axis_labels()["13 Mar"], abs=1)

    panel = draw(server, prefix, "activation", at(8), at(16), "four hours", zone)
    [band] = panel.items("bands")
    local = "19:00" if zone == "Asia/Tokyo" else "03:00"
    assert band["tooltip"]["From"] == f"2024-03-11 {local}:00"
    assert band["x"] == pytest.approx(panel.axis_labels()[local], abs=1)


def test_each_topic_has_a_lane_and_its_name_stays_text(server, prefix, draw):
    for chart in ("activation", "timeline"):
        panel = draw(server, prefix, chart, *MONTH)
        assert {name["text"] for name in panel.items("names")} == {
            "four hours",
            "dated",
            re.sub("[\x1b\x07\x9b\u202e]", "?", samples.HOSTILE),
        }
        lanes = sorted((band["y"], band["y2"]) for band in panel.items("bands"))
        assert lanes[0][1] < lanes[1][0] < lanes[1][1] < lanes[2][0]
        assert panel.page.locator("img").count() == 0


def test_with_many_topics_the_timeline_has_all_and_the_curves_say_what_they_omit(
    elasticsearch, draw
):
    name = elasticsearch.new_name()
    store = elasticsearch.backend.store(name)
    for number in range(MOST_CURVES + 2):
        store.save(f"topic {number}", replace(samples.date_only(), timezone="UTC"))
    assert len(draw(elasticsearch, name, "timeline", *MONTH).items("bands")) == MOST_CURVES + 2
    panel = draw(elasticsearch, name, "activation", *MONTH)
    assert len(panel.items("bands")) == len(panel.items("names")) == MOST_CURVES
    assert "selector" in panel.items("notice")[0]["text"]


def test_a_spec_also_renders_with_no_browser(server, prefix):
    spec = answered(server, specs(prefix)["hits"], *MONTH)
    spec["signals"] = [signal for signal in spec["signals"] if "kibana" not in json.dumps(signal)]
    assert "four hours  (top: " in vl_convert.vega_to_svg(spec)


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("reuters21578", ["texaco pennzoil bankruptcy", "volcker greenspan", "ecuador earthquake"]),
        ("sotu", ["depression", "atomic"]),  # Dates only, and before 1970.
    ],
)
def test_real_bursts_are_drawn_where_they_were_found(
    burstline_cli, elasticsearch, corpus, draw, name, queries
):
    index, saved = corpus(elasticsearch, name), elasticsearch.new_name()
    periods = []
    for query in queries:
        args = ("detect", query, "--index", index, "--save", "--prefix", saved, "--format", "json")
        result = burstline_cli(*args, *elasticsearch.args).json()
        assert result["bursts"]
        periods += [
            (query, *(datetime.fromisoformat(b[end]) for end in ("start", "end")))
            for b in result["bursts"]
        ]
    span = [datetime.fromisoformat(result[end]) for end in ("from", "to")]
    for chart in CHARTS:
        assert_bands(draw(elasticsearch, saved, chart, *span), periods, *span)


@pytest.mark.parametrize("chart", ["activation", "hits"])
def test_curves_that_a_filter_on_bursts_hides_say_why(server, prefix, open_page, chart):
    spec = answered(server, specs(prefix)[chart], *MONTH, "ended", field="status")
    panel = Panel(open_page(host_html()), spec)
    assert panel.items("bands")
    assert panel.items("notice")[0]["text"].startswith("A filter hides the curves.")


def test_groups_and_causes_get_lanes_and_drops_a_colour(server, draw):
    name = server.new_name()
    cause = Cause(field="host", value=samples.HOSTILE, hits=9, share=0.9, usual_share=0.1)
    crowd = [
        samples.burst(at(1), at(2), id=f"c{n}", score=n + 1.0, group=FieldValue("pod", str(n)))
        for n in range(MOST_PLACES)
    ]
    quiet = samples.burst(at(4), at(5), score=90.0, group=FieldValue("app", "auth"), kind="drop")
    others = [
        samples.burst(at(7), at(8), score=80.0, causes=(cause,)),
        samples.burst(at(9), at(10)),
    ]
    server.backend.store(name).save("logs", samples.result([quiet, *others, *crowd]))
    panel = draw(server, name, "places", at(0), at(12))
    lanes = [
        item["tooltip"]["Where"] for item in sorted(panel.items("names"), key=lambda it: it["y"])
    ]
    pods = [f"pod={n}" for n in range(MOST_PLACES - 1, 1, -1)]
    assert lanes == ["app=auth", f"host={samples.HOSTILE}", *pods]
    assert panel.items("notice")[0]["text"] == f"The {MOST_PLACES} strongest."
    for chart in ("places", *CHARTS):
        bands = draw(server, name, chart, at(3), at(12)).items("bands")
        [drop] = [band for band in bands if band["tooltip"]["Kind"] == "drop"]
        assert [band["fill"] for band in bands].count(drop["fill"]) == 1 < len(bands)
