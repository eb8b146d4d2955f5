import dataclasses
import struct
from itertools import pairwise, product
from xml.etree import ElementTree

import pytest
from msgspec.structs import asdict, replace
from playwright.sync_api import expect

from burstline.api import RichResult
from burstline.cli.output import Output, emit
from burstline.domain.options import Baseline, Method
from burstline.report.drawing import html
from burstline.report.drawing.panels import round_top
from burstline.report.views.detect import detect_report
from burstline.report.views.sweep import setting_names, sweep_report
from burstline_indexer.core.text import printable
from tests.support import samples
from tests.support.charts import (
    BANDS,
    TIME_LABELS,
    boxes,
    drag,
    point,
    read_out,
    shares,
    texts,
    ticks,
)
from tests.support.samples import DAY, HOUR, START, page_of, picture_of

BURST_FROM, BURST_TO = 250 / 720, 302 / 720  # Of samples.one(), as shares of its span.


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize(("name", "cards"), [("none", 1), ("one", 1), ("fifty", 50)])
def test_the_page_fits_and_no_labels_collide(open_page, name, cards, width, scripts):
    page = open_page(page_of(getattr(samples, name)()), width, java_script_enabled=scripts)
    assert page.locator(".card").count() == cards
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len(boxes(page, TIME_LABELS)) >= 2
    for selector in (TIME_LABELS, ".role-number text"):
        labels = sorted(boxes(page, selector), key=lambda box: box["left"])
        assert all(a["right"] <= b["left"] for a, b in pairwise(labels))
        assert min(box["bottom"] - box["top"] for box in labels) > 11
    tops = [boxes(page, part)[0]["top"] for part in ("h1", ".chart", ".card", ".facts")]
    assert tops == sorted(tops)


@pytest.mark.parametrize("scripts", [True, False])
def test_the_band_lies_at_the_bursts_times(open_page, scripts):
    page = open_page(page_of(samples.one()), java_script_enabled=scripts)
    assert shares(page) == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


def test_hovering_names_the_bucket_and_its_values(open_page):
    result = samples.one()
    page = open_page(page_of(result))
    page.mouse.move(*point(page, 260.5 / 720))
    lines = read_out(page)
    hits = f"Hits{result.activation[260].hits}"
    assert lines[:3] == ["11 Mar 2024, 20:00 – 20:59", "Activation100", hits]
    assert samples.HEADLINES[0] in lines[-1]


def test_the_first_and_the_last_bucket_name_only_the_time_that_was_searched(open_page):
    span = {"start": START + 2 * DAY, "end": START + 65 * DAY + 9 * HOUR}
    page = open_page(page_of(samples.result(bucket=7 * DAY, buckets=10, **span)))
    page.locator(".plot").press("Home")
    assert read_out(page)[0] == "3 Mar 2024, 00:00 – 7 Mar 2024, 23:59"
    page.locator(".plot").press("End")
    assert read_out(page)[0] == "3 May 2024, 00:00 – 5 May 2024, 09:00"


def test_dragging_zooms_and_reset_goes_back(open_page):
    page = open_page(page_of(samples.one()))
    drag(page, 0.3, 0.5)
    zoomed = [(share - 0.3) / 0.2 for share in (BURST_FROM, BURST_TO)]
    assert shares(page) == pytest.approx(zoomed, abs=0.01)
    assert shares(page, ".role-area path[stroke*=orange]") == pytest.approx(zoomed, abs=0.02)
    assert dict(ticks(page))["12 Mar"] == pytest.approx((11 / 30 - 0.3) / 0.2, abs=0.01)
    page.get_by_text("Reset zoom").click()
    assert shares(page) == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


@pytest.mark.parametrize("how", ["click", "tap", "card"])
def test_choosing_a_burst_zooms_to_it_and_leaves_no_box_of_another_bucket(open_page, how):
    page = open_page(page_of(samples.one()), 390, has_touch=how == "tap")
    if how == "card":
        page.get_by_text("Show in the chart").click()
    else:
        (page.touchscreen.tap if how == "tap" else page.mouse.click)(*point(page, 0.38))
    assert shares(page) == pytest.approx([0.25, 0.75], abs=0.01)
    assert texts(page, ".view") == ["Zoomed in: 10 Mar 2024, 08:00 – 14 Mar 2024, 15:59."]
    if how != "card":
        assert read_out(page) == []


def test_a_band_opens_its_card_and_escape_zooms_out_from_there(open_page):
    result = samples.fifty()
    page, last = open_page(page_of(result)), result.bursts[-1]
    card = page.locator(f".card[data-key='{last.id}']")
    assert card.get_attribute("open") is None
    page.mouse.click(*point(page, (last.start + 2 * HOUR - START) / (30 * DAY)))
    expect(card.locator(".evidence")).to_be_in_viewport()
    expect(card.locator("summary")).to_be_focused()
    page.keyboard.press("Escape")
    assert len(boxes(page, BANDS)) == 2 * 50


def test_a_double_click_on_a_band_zooms_out(open_page):
    page = open_page(page_of(samples.one()))
    drag(page, 0.3, 0.5)
    page.mouse.dblclick(*point(page, 0.4))
    assert shares(page) == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


@pytest.mark.parametrize("width", [390, 1200])
def test_a_sweep_numbers_every_panel_and_keeps_its_titles_and_its_box_whole(open_page, width):
    settings = product(Method, (1.1, 2), (0.01, 0.125), (Baseline.VOLUME, Baseline.UNIFORM))
    results = [
        replace(samples.one(), parameters=dataclasses.replace(samples.PARAMETERS, **varied))
        for values in settings
        for varied in [dict(zip(("method", "beta", "gamma", "baseline"), values, strict=True))]
    ]
    page = open_page(html.render(sweep_report(results)), width)
    assert texts(page, ".role-number text") == ["1"] * len(results)
    titles = boxes(page, ".role-heading text")[:-1]
    assert [it["text"].replace(" ", "") for it in titles] == [
        name.replace(" ", "") for name in setting_names(results)
    ]
    assert max(title["right"] for title in titles) < width
    page.mouse.move(*point(page, 0.38))
    assert read_out(page)[1] == f"{setting_names(results)[0]}100"
    [box] = boxes(page, ".tip")
    assert 0 <= box["left"] < box["right"] <= width
    assert box["bottom"] - box["top"] < 600
    assert min(value["right"] - value["left"] for value in boxes(page, ".tip div b")) > 20  # "100"
    page.locator(".plot").press("Home")
    for _ in results:
        page.keyboard.press("PageDown")
    assert read_out(page)[-3].startswith(setting_names(results)[-1])


@pytest.mark.parametrize("scripts", [True, False])
def test_the_chart_takes_the_colours_of_dark_mode_but_not_in_print(open_page, scripts):
    page = open_page(page_of(samples.one()), color_scheme="dark", java_script_enabled=scripts)
    title = page.locator(".role-heading text").first
    assert title.evaluate("node => getComputedStyle(node).fill") == "rgb(232, 236, 242)"
    page.emulate_media(media="print")
    assert title.evaluate("node => getComputedStyle(node).fill") == "rgb(28, 36, 48)"
    assert shares(page) == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)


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


def test_too_little_data_gives_a_page_and_a_plot_that_say_so(open_page):
    page = open_page(page_of(samples.too_little()))
    assert page.locator("h1").text_content().startswith("Too little data")
    assert "Too little data" in picture_of(samples.too_little())


def test_a_page_with_fifty_bursts_is_small_enough_to_mail():
    assert len(page_of(samples.fifty()).encode()) < 1_500_000


def test_a_result_draws_itself_in_a_notebook_and_leaves_other_cells_alone(open_page):
    page = open_page(
        "<meta charset=utf-8>" + RichResult(**asdict(samples.hostile()))._repr_html_(), 600
    )
    assert shares(page) == pytest.approx([BURST_FROM, BURST_TO], abs=0.003)
    assert page.locator("td").last.text_content() == printable(samples.HOSTILE)
    assert page.locator("script, style, img").count() == 0
    assert page.evaluate("document.querySelector('svg').getBoundingClientRect().right") <= 600


def test_plots_are_written_as_svg_and_png(tmp_path):
    result = replace(samples.hostile(), index="\ud800\uffff")
    emit(detect_report(result), Output(plot=tmp_path / "chart.svg"))
    emit(detect_report(result), Output(plot=tmp_path / "chart.PNG"))
    root = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert "</script><img" in "".join(root.itertext())
    assert [len(node) for node in root.iter() if "role-band" in node.get("class", "")] == [2]
    png = (tmp_path / "chart.PNG").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (
        2 * int(root.get("width")),
        2 * int(root.get("height")),
    )


def test_a_value_axis_ends_on_a_round_number():
    assert [round_top(value) for value in (0, 1, 7, 10, 11, 2500)] == [1, 1, 8, 10, 12, 3000]
