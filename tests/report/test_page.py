import struct
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from msgspec.structs import asdict, replace

from burstline.api import RichResult
from burstline.cli.output import Output, emit
from burstline.report.drawing.panels import round_top
from burstline.report.views.detect import detect_report
from burstline_indexer.core.text import printable
from tests.support import samples
from tests.support.samples import page_of, picture_of

BURST_FROM, BURST_TO = 250 / 720, 302 / 720  # Of samples.one(), as shares of its span.


def shares(page, selector):
    """Where a part of the chart begins and ends across the plot."""
    plot = page.locator(".plot").bounding_box()
    box = page.locator(selector).first.bounding_box()
    return [(x - plot["x"]) / plot["width"] for x in (box["x"], box["x"] + box["width"])]


def point(page, share):
    plot = page.locator(".plot").bounding_box()
    return plot["x"] + share * plot["width"], plot["y"] + 120


def boxes(page, selector):
    found = [item.bounding_box() for item in page.locator(selector).filter(visible=True).all()]
    return sorted(found, key=lambda box: box["x"])


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize(("name", "cards"), [("none", 1), ("one", 1), ("fifty", 50)])
def test_the_page_fits_and_no_labels_collide(open_page, name, cards, width, scripts):
    page = open_page(page_of(getattr(samples, name)()), width, java_script_enabled=scripts)
    assert page.locator(".card").count() == cards
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len(boxes(page, ".ticks text")) >= 2
    for selector in (".ticks text", ".mark"):
        assert all(a["x"] + a["width"] <= b["x"] for a, b in pairwise(boxes(page, selector)))
    tops = [
        page.locator(part).first.bounding_box()["y"] for part in ("h1", ".chart", ".card", ".facts")
    ]
    assert tops == sorted(tops)


@pytest.mark.parametrize("scripts", [True, False])
def test_the_band_lies_at_the_bursts_times(open_page, scripts):
    page = open_page(page_of(samples.one()), java_script_enabled=scripts)
    assert shares(page, ".band") == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


def test_hovering_names_the_bucket_and_its_values(open_page):
    result = samples.one()
    page = open_page(page_of(result))
    page.mouse.move(*point(page, 260.5 / 720))
    lines = page.locator(".tip > *").all_text_contents()
    assert lines[:3] == [
        "11 Mar 2024, 20:00 – 20:59",
        "Activation100",
        f"Hits{result.activation[260].hits}",
    ]
    assert samples.HEADLINES[0] in lines[-1]


def test_dragging_zooms_and_reset_goes_back(open_page):
    page = open_page(page_of(samples.one()))
    page.mouse.move(*point(page, 0.3))
    page.mouse.down()
    page.mouse.move(*point(page, 0.5))
    page.mouse.up()
    zoomed = [(share - 0.3) / 0.2 for share in (BURST_FROM, BURST_TO)]
    assert shares(page, ".band") == pytest.approx(zoomed, abs=0.01)
    view_box = page.locator(".curves").first.get_attribute("viewBox").split()
    assert [float(view_box[0]), float(view_box[2])] == pytest.approx([300, 200], abs=2)
    assert shares(page, ".ticks g:has-text('12 Mar') line")[0] == pytest.approx(
        (11 / 30 - 0.3) / 0.2, abs=0.01
    )
    page.get_by_text("Reset zoom").click()
    assert shares(page, ".band") == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


@pytest.mark.parametrize("how", ["click", "tap", "card"])
def test_choosing_a_burst_zooms_to_it(open_page, how):
    page = open_page(page_of(samples.one()), 390, has_touch=how == "tap")
    if how == "card":
        page.get_by_text("Show in the chart").click()
    else:
        (page.touchscreen.tap if how == "tap" else page.mouse.click)(*point(page, 0.38))
    assert shares(page, ".band") == pytest.approx([0.25, 0.75], abs=0.01)


def test_dark_mode_is_dark_on_screen_and_white_in_print_with_every_card_open(open_page):
    page = open_page(page_of(samples.fifty()), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(17, 21, 27)"
    last_evidence = "[...document.querySelectorAll('.evidence')].at(-1).checkVisibility()"
    assert not page.evaluate(last_evidence)
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.evaluate(last_evidence)


def test_outside_text_stays_text_in_the_page_and_its_chart(open_page):
    page = open_page(page_of(samples.hostile()), 360)
    written = printable(samples.HOSTILE)
    page.mouse.move(*point(page, 0.38))
    for part in (".documents span", ".terms li", ".note", ".tip p", ".facts dd"):
        assert written in page.locator(part).first.text_content()
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_dates_stay_on_their_day_in_a_browser_west_of_greenwich(open_page):
    page = open_page(page_of(samples.date_only()), timezone_id="America/Los_Angeles")
    assert page.locator(".when").text_content() == "11 Mar 2024 – 12 Mar 2024"
    page.get_by_text("Show in the chart").click()
    left, right = shares(page, ".band")
    days = page.locator(".ticks text").all_text_contents()
    inside = [
        day for day in days if left < shares(page, f".ticks g:has-text('{day}') line")[0] < right
    ]
    assert inside == ["11 Mar", "12 Mar"]
    page.mouse.move(*point(page, left + 0.01))
    assert page.locator(".tip > b").text_content() == "11 Mar 2024"


def test_too_little_data_gives_a_page_and_a_plot_that_say_so(open_page):
    page = open_page(page_of(samples.too_little()))
    assert page.locator("h1").text_content().startswith("Too little data")
    assert "Too little data" in picture_of(samples.too_little())


def test_a_page_with_fifty_bursts_is_small_enough_to_mail():
    assert len(page_of(samples.fifty()).encode()) < 300_000


def test_a_result_draws_itself_in_a_notebook_and_leaves_other_cells_alone(open_page):
    page = open_page(
        "<meta charset=utf-8>" + RichResult(**asdict(samples.hostile()))._repr_html_(), 600
    )
    assert page.locator(".band").first.is_visible()
    assert page.locator("td").last.text_content() == printable(samples.HOSTILE)
    assert page.locator("script, style, img").count() == 0
    assert page.evaluate("document.querySelector('svg').getBoundingClientRect().right") <= 600


def test_plots_are_written_as_svg_and_png(tmp_path):
    result = replace(samples.hostile(), index="\ud800\uffff")
    emit(detect_report(result), Output(plot=tmp_path / "chart.svg"))
    emit(detect_report(result), Output(plot=tmp_path / "chart.PNG"))
    root = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert "</script><img" in "".join(root.itertext())
    band = next(node for node in root.iter() if node.get("class", "").startswith("band"))
    assert float(band.get("x").rstrip("%")) == pytest.approx(100 * BURST_FROM, abs=0.01)
    png = (tmp_path / "chart.PNG").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (
        2 * int(root.get("width")),
        2 * int(root.get("height")),
    )


def test_a_value_axis_ends_on_a_round_number():
    assert [round_top(value) for value in (0, 1, 7, 10, 11, 2500)] == [1, 1, 8, 10, 12, 3000]
