"""Figures for print: their size, their labels, and what they draw as missing."""

import re
import struct
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from burstline.domain.charting import FigureOptions, parse_size
from burstline.domain.times import Resolution
from burstline.report.charts import TOPIC_COLOURS, Band, Chart, Lane, LaneColumn, Panel, Series
from burstline.report.document import Picture, Report, Section
from burstline.report.drawing import html, svg
from burstline.report.drawing.files import file_bytes
from burstline.report.drawing.flags import placed_flags
from burstline.report.drawing.pens import PENS
from burstline.report.views.detect import detect_report
from burstline.report.wording import TimeFormat
from burstline_indexer.core.errors import UsageError
from tests.support import samples
from tests.support.charts import TRACKS, point, read_out, shares
from tests.support.samples import DAY, HOUR, START

BOXES = """selector => [...document.querySelectorAll(selector)].map(node => {
    const box = node.getBoundingClientRect(), slack = box.height > box.width ? 0 : box.height / 6;
    return [box.left, box.top + slack, box.right, box.bottom - slack, node.textContent];
})"""


def sized(size, **words):
    return FigureOptions(size=parse_size(size), **words)


def overlapping(boxes):
    return [
        (one[4], other[4])
        for one, other in combinations(boxes, 2)
        if one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
    ]


def with_documents(result, counts, **changes):
    """`counts` gives the documents of some buckets, which hold no more hits. The rest have 100."""
    points = [
        structs.replace(point, documents=count, hits=min(point.hits, count))
        for number, point in enumerate(result.activation)
        for count in [counts.get(number, 100)]
    ]
    return structs.replace(result, activation=tuple(points), **changes)


def fifty_lines():
    lanes = [
        Lane(
            f"term {n}" if n else "a very long phrase " * 9,
            [Band(START + n * DAY, START + (n + 5) * DAY, "")],
            [f"{1900 + n}", f"{n * 7.3:.1f}"],
        )
        for n in range(50)
    ]
    columns = [LaneColumn("Term"), LaneColumn("Begin"), LaneColumn("Strength", numeric=True)]
    chart = Chart(
        start=START, end=START + 60 * DAY, times=TimeFormat(), lanes=lanes, columns=columns
    )
    return Report(sections=[Section(chart=chart)], picture=Picture(chart, "Terms", "In the news"))


@pytest.mark.parametrize(
    ("size", "pixels"),
    [("1200x700", (1200, 700)), ("6x4in", (1800, 1200)), ("2400 x 900px", (2400, 900))],
)
def test_a_png_has_the_pixels_asked_for_or_300_an_inch(size, pixels):
    png = file_bytes(detect_report(samples.one()), ".png", sized(size))
    assert struct.unpack(">II", png[16:24]) == pixels


def test_a_pdf_is_one_page_of_the_size_asked_for():
    pdf = file_bytes(detect_report(samples.hostile()), ".pdf", sized("177.8x127mm"))
    [box] = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)
    assert list(map(float, box)) == pytest.approx([7 * 72, 5 * 72], abs=0.1)
    assert (b"/ToUnicode" in pdf, b"/Subtype /Image" in pdf) == (True, False)


@pytest.mark.parametrize("size", ["", "big", "7x4", "0in", "10x10x10", "5000", "900x20", "nan"])
def test_a_size_that_cannot_be_drawn_is_refused(size):
    with pytest.raises(UsageError, match=r"width|height"):
        parse_size(size)


def test_a_figure_that_is_too_low_names_a_height_that_works():
    report = detect_report(samples.fifty())
    with pytest.raises(UsageError, match="needs a height") as caught:
        svg.render(report, sized("120x30mm"))
    needed = re.search(r"\d+mm", str(caught.value))[0]
    assert "role-band" in svg.render(report, sized(f"120x{needed}"))


@pytest.mark.parametrize("command", ["detect", "sweep", "discover"])
def test_every_figure_takes_a_title_a_source_and_a_size(
    command, embedded, news, burstline_cli, tmp_path
):
    file, query = tmp_path / "figure.svg", ["strike"] * (command != "discover")
    words = ("--title", "Docks & more", "--source", "The Herald", "--size", "900", "--plot", file)
    assert (
        burstline_cli(command, *query, "--index", news(embedded), *words, *embedded.args).code == 0
    )
    for part in (">Docks &amp; more</text>", ">Source: The Herald</text>", ' width="900"'):
        assert part in file.read_text(encoding="utf-8")


def test_a_source_keeps_its_own_opening_word():
    texts = ("Quelle: dpa", "出典：NHK", "https://example.org", " ")
    assert [FigureOptions(source=text).source_line for text in texts] == [
        *("Quelle: dpa", "出典：NHK", "Source: https://example.org", "")
    ]


def test_a_burst_is_labelled_with_its_dates_and_terms_and_the_axes_have_titles():
    text = samples.picture_of(samples.one())
    assert re.search(">#1</text><text[^>]*>11–13 Mar: dockers, pay, union<", text)
    for title in ("Activation, 0–100", "Hits", "Date, 2024 (UTC)", "Expected", "Burst"):
        assert f">{title}</" in text


@pytest.mark.parametrize("size", ["85mm", "180x120mm", "1600x700"])
@pytest.mark.parametrize("name", ["fifty", "with_flare", "hostile", "none"])
def test_no_text_of_a_figure_collides_or_leaves_it(open_page, name, size):
    figure = svg.render(detect_report(getattr(samples, name)()), sized(size, source="A " * 90))
    # The widths are Helvetica's. Any other font is brought to about as wide.
    page = open_page(f"<meta charset=utf-8>{figure}", 1700)
    page.evaluate(
        """() => {
        const probe = document.createElement("canvas").getContext("2d");
        probe.font = `100px ${document.querySelector("svg").getAttribute("font-family")}`;
        const scale = Math.min(1, 0.96 * 556 / probe.measureText("0123456789").width);
        const texts = [...document.querySelectorAll("text")];
        const sizes = texts.map(node => parseFloat(getComputedStyle(node).fontSize));
        texts.forEach((node, n) => {
            const isBold = getComputedStyle(node).fontWeight > 400;
            node.style.fontSize = `${sizes[n] * scale ** (isBold ? 1.5 : 1)}px`;
        });
    }"""
    )
    boxes, [frame] = page.evaluate(BOXES, "text"), page.evaluate(BOXES, "body > svg")
    assert page.locator(".role-flag text").count() >= 1
    assert overlapping(boxes) == []
    assert [box[4] for box in boxes if box[0] < frame[0] or box[2] > frame[2]] == []


@settings(derandomize=True, deadline=None, max_examples=40)
@given(stems=st.lists(st.floats(0, 600), min_size=1, max_size=14), heading=st.floats(0, 600))
def test_no_label_crosses_another_or_its_stem(stems, heading):
    bands = [
        Band(START, START, "", str(n), captions=("1–9 Mar: dockers, pay", "1–9 Mar"))
        for n in range(len(stems))
    ]
    flags = placed_flags(list(zip(bands, stems, strict=True)), 600, heading, 3)
    assert bands[0] in [flag.band for flag in flags]
    assert all((0 if it.row else heading) <= it.left_px < it.right_px < 600.01 for it in flags)
    for upper, lower in combinations(sorted(flags, key=lambda flag: flag.row), 2):
        is_beside = upper.row == lower.row
        left, right = (upper.left_px, upper.right_px) if is_beside else [upper.stem_px] * 2
        assert right < lower.left_px or lower.right_px < left


def test_time_with_no_documents_is_hatched_and_breaks_every_curve(open_page):
    result = with_documents(samples.one(), dict.fromkeys(range(72, 144), 0))
    assert ">No documents</text>" in samples.picture_of(result)
    page = open_page(samples.page_of(result))
    for curve in ("area", "bars", "line"):
        assert page.locator(f".role-{curve} path").first.get_attribute("d").count("M") == 2
    assert shares(page, ".role-gap path") == pytest.approx([0.1, 0.2], abs=0.003)
    fill = page.locator(".role-gap path").first.evaluate("node => getComputedStyle(node).fill")
    assert fill == f'url("#{page.locator("pattern").get_attribute("id")}")'
    page.mouse.move(*point(page, 0.15))
    assert read_out(page)[1:] == ["Activation–", "Hits–", "Expected–"]


def test_a_line_that_is_named_like_an_expression_is_drawn_under_that_name(open_page):
    names = ["'+warn(1)+'", "datum.x", '"}]', "a\\", "__proto__", "日本語"]
    lines = [Series(name, [1], "trend", it) for name, it in zip(names, TOPIC_COLOURS, strict=False)]
    chart = Chart(
        start=START,
        end=START + DAY,
        times=TimeFormat(),
        buckets=[START],
        panels=[Panel(names[0], lines)],
        lanes=[Lane(it, [Band(START, START, it, it, key=it)], note=it) for it in names],
    )
    report = Report(sections=[Section(chart=chart)], picture=Picture(chart, "", ""))
    figure = svg.render(report)
    assert "Noto Sans CJK JP" in figure
    for drawn in (html.render(report), f"<meta charset=utf-8>{figure}"):
        page = open_page(drawn)
        assert page.locator(".role-legend-label text").all_text_contents() == names
        assert page.locator(".role-heading text").all_text_contents() == [names[0], *names]


def test_the_share_of_a_few_documents_does_not_set_the_scale():
    result = with_documents(samples.one(), {260: 2}, shows_share=True)
    text = samples.picture_of(result)
    assert re.findall(r">([\d.]+%)</text>", text) == ["0%", "8%", "16%"]
    assert re.search(r'role-point"[^>]*><path[^>]*fill="#fff"[^>]*/></g>', text)
    assert ">Off the scale</text>" in text


def test_topics_differ_without_their_colours():
    pens = [PENS[colour] for colour in TOPIC_COLOURS]
    assert len({pen.marker for pen in pens}) == len(pens) == len({pen.dash for pen in pens}) + 1

    def lightness(pen):
        red, green, blue = bytes.fromhex(pen.colour[1:])
        return 0.3 * red + 0.59 * green + 0.11 * blue

    assert lightness(pens[1]) - lightness(pens[0]) > 100  # The two solid ones.
    assert lightness(PENS["grey"]) - lightness(PENS["orange"]) > 50


@pytest.mark.parametrize(("width", "columns"), [(360, 1), (1200, 3)])
def test_lanes_with_columns_are_one_line_each_left_of_their_bars(open_page, width, columns):
    page = open_page(html.render(fifty_lines()), width)
    cells, tracks = page.evaluate(BOXES, ".role-cell text"), page.evaluate(BOXES, TRACKS)
    assert (len(cells), len(tracks), overlapping(cells)) == (columns * 51, 50, [])
    assert cells[columns][4].endswith("…")
    assert tracks[0][2] - tracks[0][0] > 130
    assert min(cell[0] for cell in cells) > 0
    assert max(cell[2] for cell in cells) < tracks[0][0]
    assert len({round(cell[2]) for cell in cells if "." in cell[4]}) == (columns == 3)
    assert tracks[-1][3] - tracks[0][1] < 900
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_fifty_lanes_with_columns_fit_a_sheet_of_paper():
    free = svg.render(fifty_lines(), sized("170mm"))
    assert float(re.search(r'height="([\d.]+)"', free)[1]) < 240 / 25.4 * 96
    assert "…</text>" in free
    assert svg.render(fifty_lines(), sized("170x180mm")).count(">term ") == 49


@pytest.mark.parametrize(
    ("length", "axis", "expected"),
    [
        (2 * DAY, None, "1–3 Mar 2024"),
        (40 * DAY, None, "1 Mar – 10 Apr 2024"),
        (320 * DAY, None, "1 Mar 2024 – 15 Jan 2025"),
        (1000 * DAY, None, "2024–2026"),
        (3 * HOUR, None, "1 Mar 2024, 00:00 – 03:00"),
        (3 * HOUR, 7 * DAY, "1 Mar, 00:00 – 03:00"),
        (3 * HOUR, 200 * DAY, "1 Mar"),
        (timedelta(0), 900 * DAY, "1 Mar 2024"),
    ],
)
def test_a_label_says_no_more_of_its_dates_than_it_must(length, axis, expected):
    times = replace(TimeFormat(), resolution=Resolution.MINUTE)
    assert times.dates(START, START + length, axis and (START, START + axis)) == expected
