"""A chart in a live page: its events, and what a pointer, a finger and the keyboard do."""

import sys
from dataclasses import replace
from datetime import timedelta

import pytest

from burstline.report.charts import Band, Chart, Lane, Panel, Series
from burstline.report.drawing import html
from burstline.report.drawing.templating import asset
from burstline.report.views.detect import detect_report
from burstline.report.wording import TimeFormat
from tests.support import samples
from tests.support.charts import BANDS, boxes, drag, point, read_out, shares, texts
from tests.support.samples import DAY, HOUR, START

POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:"
MOUNT = """async options => {
    window.sent = [];
    for (const type of ["select", "zoom"]) {
        document.addEventListener(`chart:${type}`, event => sent.push([type, event.detail]));
    }
    window.chart = await burstlineCharts.mount(document.querySelector(".chart"), options);
}"""
STORY, OTHER, FLARE = samples.with_flare().bursts
WHOLE = pytest.approx([10 / 30, 16 / 30], abs=0.004)  # Where the story lies before any zoom.


def ms(time):
    return time.timestamp() * 1000


def flaring():
    return detect_report(samples.with_flare()).picture.chart


@pytest.fixture
def mount(browser, tmp_path):
    """Mount a chart under a strict policy. The test fails on any console message or error."""
    pages, complaints = [], []
    (tmp_path / "chart.js").write_text(html.chart_script(), encoding="utf-8")
    (tmp_path / "chart.css").write_text(asset("page.css") + asset("chart.css"), encoding="utf-8")

    def mounted(chart=None, width=1200, *, has_touch=False, zoomed=False):
        (tmp_path / "live.html").write_text(
            f'<!doctype html><meta charset=utf-8><meta http-equiv="Content-Security-Policy" '
            f'content="{POLICY}"><link rel=stylesheet href=chart.css><h1>Above</h1>'
            f"{html.chart_html(chart or flaring(), label='Strikes')}<script src=chart.js></script>",
            encoding="utf-8",
        )
        page = browser.new_page(viewport={"width": width, "height": 900}, has_touch=has_touch)
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto((tmp_path / "live.html").as_uri())
        page.evaluate(MOUNT, {"remote": True, "zoomed": zoomed})
        return page

    yield mounted
    for page in pages:
        page.close()
    assert complaints == []


def sent(page):
    return page.evaluate("sent.splice(0)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def has_focus(page):
    return page.evaluate("document.activeElement.matches('.plot')")


def test_a_live_chart_has_no_styles_and_needs_no_renderer(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    figure = html.chart_html(flaring(), label="Strikes", caption="A <b> caption")
    assert not any(part in figure for part in ("style=", "<style", "<path", "<b>"))
    assert "A &lt;b&gt; caption" in figure


@pytest.mark.parametrize("how", ["click", "tap"])
def test_choosing_a_band_selects_the_narrowest_there_and_does_not_zoom(mount, how):
    page = mount(width=390, has_touch=how == "tap")
    for day in (11, 14.5, 25):
        (page.touchscreen.tap if how == "tap" else page.mouse.click)(*point(page, day / 30))
    assert sent(page) == [["select", {"key": STORY.id}], ["select", {"key": FLARE.id}]]
    assert shares(page) == WHOLE
    assert shares(page, ".role-selection path") == pytest.approx([14 / 30, 15 / 30], abs=0.012)
    page.evaluate("chart.select(null)")
    assert boxes(page, ".role-selection path") == []


def test_a_drag_zooms_at_once_and_reset_keeps_the_focus(mount):
    page = mount()
    drag(page, 18 / 30, 8 / 30)
    period = {"start": ms(START + 8 * DAY), "end": ms(START + 18 * DAY)}
    assert sent(page) == [["zoom", pytest.approx(period, abs=3_600_000)]]
    assert shares(page) == pytest.approx([0.2, 0.8], abs=0.01)
    page.get_by_text("Reset zoom").press("Enter")
    assert (sent(page), shares(page), has_focus(page)) == ([["zoom", None]], WHOLE, True)
    assert not page.get_by_text("Reset zoom").is_visible()


def test_a_finger_zooms_and_a_tap_outside_closes_the_box(mount):
    page = mount(width=390, has_touch=True)
    page.touchscreen.tap(*point(page, 0.8))
    assert "Mar 2024" in read_out(page)[0]
    page.locator("h1").tap()
    assert read_out(page) == []
    device = page.context.new_cdp_session(page)
    for kind, days in (("Start", [8]), ("Move", [12]), ("Move", [18]), ("End", [])):
        fingers = [dict(zip("xy", point(page, day / 30), strict=True)) for day in days]
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert [kind for kind, _ in sent(page)] == ["zoom"]
    assert shares(page) == pytest.approx([0.2, 0.8], abs=0.02)


def test_the_keyboard_reads_buckets_chooses_bands_and_zooms(mount):
    page = mount()
    press(page, "Tab", "ArrowRight", "ArrowRight")
    hits = samples.with_flare().activation[1].hits
    assert read_out(page)[:3] == ["1 Mar 2024, 01:00 – 01:59", "Activation1", f"Hits{hits}"]
    press(page, "End", "Shift+ArrowLeft")
    assert read_out(page)[0] == "30 Mar 2024, 13:00 – 13:59"
    press(page, *["ArrowDown", "Enter"] * 4)
    assert [detail["key"] for _, detail in sent(page)] == [OTHER.id, STORY.id, FLARE.id, FLARE.id]
    press(page, "+")
    assert sent(page) == [["zoom", {"start": ms(START + 7 * DAY), "end": ms(START + 22 * DAY)}]]
    press(page, "Escape", "Escape")
    assert (sent(page), shares(page), has_focus(page)) == ([["zoom", None]], WHOLE, True)


def test_a_chart_that_is_a_zoom_can_be_reset_and_left_for_a_band_outside_it(mount):
    bands = [
        Band(START - 9 * DAY, START - 7 * DAY, "Before", "1", key="before"),
        Band(START - DAY, START + 2 * HOUR, "Across", "2", key="across"),
    ]
    chart = Chart(
        start=START,
        end=START + 8 * HOUR,
        times=TimeFormat(),
        buckets=[START + n * HOUR for n in range(8)],
        panels=[Panel("Hits", [Series("Hits", range(8), "bars")], bands)],
    )
    page = mount(chart, zoomed=True)
    assert texts(page, ".view") == ["Zoomed in: 1 Mar 2024, 00:00 – 1 Mar 2024, 07:59."]
    assert (len(boxes(page, BANDS)), texts(page, ".role-number text")) == (1, ["2"])
    assert shares(page) == pytest.approx([0, 0.25], abs=0.003)
    page.evaluate("chart.zoomTo('before'); chart.focus()")
    press(page, "Escape")
    before = {"start": ms(START - 10 * DAY), "end": ms(START - 6 * DAY)}
    assert sent(page) == [["zoom", before], ["zoom", None]]


def test_a_chart_follows_the_width_until_it_is_destroyed(mount):
    page = mount()
    page.set_viewport_size({"width": 390, "height": 900})
    page.locator(".drawing svg[width='364']").wait_for()
    assert shares(page) == WHOLE
    page.evaluate("chart.destroy()")
    page.mouse.click(*point(page, 0.4))
    assert (sent(page), read_out(page)) == ([], [])


def test_ten_thousand_buckets_are_a_few_paths_and_each_can_be_read(mount):
    minutes = samples.result(bucket=timedelta(minutes=1), buckets=10_000)
    page = mount(detect_report(minutes).picture.chart)
    assert page.locator(".drawing path").count() < 100
    press(page, "Tab", "End", "ArrowLeft")
    assert read_out(page)[0] == "7 Mar 2024, 22:38:00 – 22:38:59"


def test_the_last_of_a_thousand_lanes_can_be_reached(mount):
    bands = [Band(START + n * HOUR, START + n * HOUR + DAY, "", key=f"k{n}") for n in range(1000)]
    lanes = [Lane(f"Term {n}", [band]) for n, band in enumerate(bands)]
    page = mount(replace(flaring(), end=bands[-1].end, buckets=(), panels=(), lanes=lanes))
    press(page, "Tab", "End", "Enter")
    assert (read_out(page)[0], sent(page)) == ("Term 999", [["select", {"key": "k999"}]])
    assert 0 < boxes(page, ".tip")[0]["top"] < 900
