"""Causes, groups, drops and patterns in every output."""

import csv
import dataclasses
import io

import pytest
from msgspec.structs import replace

from burstline.api import RichResult
from burstline.domain.options import Direction
from burstline.domain.results import BurstKind, Cause, FieldValue, Groups, Pattern
from burstline.report.drawing.pens import PENS
from burstline.report.formats import csv as csv_format
from burstline.report.formats import markdown, table
from burstline.report.views.detect import detect_report
from burstline.report.views.sweep import sweep_report
from tests.support import samples
from tests.support.charts import BANDS, TRACKS
from tests.support.samples import DAY, HOSTILE, HOUR, START, page_of, picture_of

CAUSE = Cause(
    field="host",
    value="web-2",
    hits=36,
    share=0.973,
    usual_share=0.08,
    together=(FieldValue("status", "502"),),
)
FULL = Pattern(template="No space left for <*>", hits=30, new=True)
CAUSE_TEXT = "host=web-2 in service=web: 36 of 37 hits, usually 8% (with status=502)"


def burst(service="web", day=10, **changes):
    start = START + day * DAY
    named = {"id": f"{service}-{day}", "group": FieldValue("service", service)}
    return samples.burst(start, start + 5 * HOUR, **named | changes)


def drop(**changes):
    lacking = Pattern(template="Signed in <*>", hits=0, expected=41.0)
    none = {"hits": 0, "expected": 95.0, "lift": 0.0, "level": 0, "documents": (), "terms": ()}
    return burst("auth", 20, kind=BurstKind.DROP, patterns=(lacking,), **none | changes)


def result(*bursts, direction=Direction.BOTH, **changes):
    parameters = dataclasses.replace(samples.PARAMETERS, direction=direction)
    usual = {"parameters": parameters, "by": Groups(field="service", values=120), "query": "error"}
    return samples.result(bursts, **usual | changes)


def both():
    return result(burst(causes=(CAUSE,), patterns=(FULL,)), drop(score=9.0))


@pytest.mark.parametrize(
    ("shown", "answer"),
    [
        (
            both(),
            "1 burst and 1 drop of “error”, for 2 of 120 values of service. The strongest, a "
            "burst, ran from 11 Mar 2024, 00:00 to 05:00 in service=web, with 37 hits against 4.1 "
            "expected. It points to host=web-2.",
        ),
        (
            result(drop(group=None, causes=(CAUSE,)), direction=Direction.DOWN, by=None, hits=0),
            "One drop of “error”: it ran from 21 Mar 2024, 00:00 to 05:00, with 0 hits against "
            "95.0 expected. What is missing is host=web-2.",
        ),
        (result(direction=Direction.DOWN, by=None), "No drop of “error”: no period stands out."),
        (result(), "No burst or drop of “error” for any service: no period stands out."),
        (
            result(direction=Direction.DOWN, strongest=drop(p_value=0.3)),
            "No significant drop of “error” for any service. The strongest period, from 21 Mar "
            "2024, 00:00 to 05:00 in service=auth, could be chance (p = 0.3).",
        ),
    ],
)
def test_the_answer_says_what_was_looked_for_and_found(shown, answer):
    report = detect_report(shown)
    assert report.answer == answer
    assert ("by 120 values of service" in report.scope) == bool(shown.by)


def test_the_terminal_and_markdown_show_patterns_in_place_of_terms():
    report = detect_report(both())
    text = " ".join(table.render(report).split())
    assert "# Group Kind Start" in text
    assert f"Cause: {CAUSE_TEXT} Pattern: 30× (new) No space left for <*>" in text
    assert "2 auth drop 2024-03-21 00:00" in text
    assert "▼ drop" in text
    marked = markdown.render(report)
    assert f"| {CAUSE_TEXT} | 30× (new) No space left for \\<\\*\\> |" in marked
    assert "0× (usually 41.0) Signed in" in marked
    assert "dockers, pay" not in text + marked


def test_the_example_line_fits_the_first_pattern():
    usual, *_ = burst().documents
    documents = usual, replace(usual, title="No space left for segment 7")
    text = table.render(detect_report(result(burst(patterns=(FULL,), documents=documents))))
    assert ("- No space left for segment 7" in text, usual.title in text) == (True, False)


def test_new_columns_go_last_in_csv():
    first, second = csv.DictReader(io.StringIO(csv_format.render(detect_report(both()))))
    assert list(first.items())[-5:] == [
        ("missing_words", ""),
        ("kind", "burst"),
        ("group", "service=web"),
        ("causes", CAUSE_TEXT),
        ("patterns", "30× (new) No space left for <*>"),
    ]
    assert (second["kind"], second["headline"]) == ("drop", "service=auth: 0 hits, usually 95")
    swept = sweep_report([result(drop(), direction=Direction.DOWN)])
    assert list(swept.fields[-6:]) == [*list(first)[-5:], "direction"]
    assert "the best drop of “error”" in swept.answer


def test_drops_alone_are_drawn_as_hits_against_expected_even_with_no_documents():
    shown = result(drop(), direction=Direction.DOWN)
    points = [replace(it, activation=0, hits=0, documents=0) for it in shown.activation[:-1]]
    points.append(replace(shown.activation[-1], activation=0, hits=5000))
    shown = replace(shown, activation=tuple(points))
    [panel] = detect_report(shown).picture.chart.panels
    assert [it.name for it in panel.series] == ["Hits", "Expected"]
    assert not any(panel.missing)
    assert panel.top < 10
    picture = picture_of(shown)
    assert all(text in picture for text in (">Drop<", ">Off the scale<", PENS["violet"].colour))


def test_frames_have_a_table_of_causes_and_one_of_patterns():
    rich = RichResult.of(both())
    assert rich.to_dataframe("causes")[["burst", "value", "hits"]].values.tolist() == [
        ["web-10", "web-2", 36]
    ]
    assert rich.to_polars("patterns")["new"].to_list() == [True, False]
    assert rich.to_polars()["group"].struct["value"].to_list() == ["web", "auth"]
    assert rich.to_dataframe()["kind"].tolist() == ["burst", "drop"]
    assert CAUSE_TEXT in rich._repr_html_()


@pytest.mark.parametrize("width", [390, 1200])
def test_a_hundred_groups_at_once_get_lanes_and_one_band(open_page, width):
    storm = [burst(f"web-{n}", score=200.0 - n, causes=(CAUSE,)) for n in range(100)]
    page = open_page(page_of(result(*storm, drop())), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (page.locator(".card").count(), page.locator(TRACKS).count()) == (101, 20)
    assert page.locator(f"{BANDS}[fill-opacity][fill*=orange]").count() == 2  # One in each panel.
    assert page.locator(f"{BANDS}:not([fill-opacity])").count() == 101
    assert page.locator(".role-legend-label text").all_text_contents()[-2:] == ["Burst", "Drop"]
    first = page.locator(".card").first
    assert first.locator(".shares span").all_text_contents() == ["36 of 37 hits", "usually 8%"]
    page.locator(".card.drop summary").click()
    page.locator(".card.drop [data-show]").click()
    assert page.locator(".view").text_content().startswith("Zoomed in: 20 Mar")


def test_values_and_templates_stay_text(open_page):
    cause = replace(CAUSE, field=HOSTILE, value=HOSTILE, together=(FieldValue("a", HOSTILE),))
    patterns = (replace(FULL, template=HOSTILE),)
    shown = result(burst(HOSTILE, causes=(cause,), patterns=patterns))
    page = open_page(page_of(shown))
    assert page.locator("img").count() == 0
    for part in (".causes b", ".together", ".patterns code", ".subject"):
        assert "<img src=x" in page.locator(part).text_content()
    report = detect_report(shown)
    texts = table.render(report), markdown.render(report), csv_format.render(report)
    assert not any("\x1b" in text or "\u202e" in text for text in texts)
    [record] = csv.DictReader(io.StringIO(texts[-1]))
    assert record["causes"].startswith("'=1+1")
