"""Evidence that can be quoted: the matching sentence, its marked words and the article's link."""

import re

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from burstline.domain.results import Document
from burstline.report.drawing import notebook
from burstline.report.formats import rendered
from burstline.report.views.detect import detect_report
from burstline.report.views.evidence import citation
from burstline_indexer.core.text import printable
from tests.support import samples
from tests.support.samples import HOSTILE, START

QUOTE = "The strike at the harbour began at dawn."
URL = "https://news.example/a_(b)?c=1&copy=2"
LINK = "https://news.example/a_%28b%29?c=1&copy=2"


def document(title="Dockers walk out", quote=QUOTE, words=("strike", "harbour"), url=URL):
    marks = tuple((quote.index(word), quote.index(word) + len(word)) for word in words)
    return Document(id="d", time=START, title=title, relevance=1, quote=quote, marks=marks, url=url)


def result_of(*documents):
    return samples.result([replace(samples.one().bursts[0], documents=documents)])


def report_of(*documents):
    return detect_report(result_of(*documents))


def marks_of(passage):
    return [piece.text for piece in passage.pieces if piece.is_marked]


def test_the_terminal_shows_the_quote_and_the_address_under_the_headline():
    lines = rendered(report_of(document()), "table").splitlines()
    assert lines[-3:] == ["   - Dockers walk out", f'     "{QUOTE}"', f"     {LINK}"]


def test_on_a_narrow_screen_a_quote_wraps_with_its_words_marked(monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "COLUMNS": "36", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    text = rendered(report_of(document()), "table")
    assert re.findall("\x1b\\[1;4m(\\w+)\x1b", text) == ["strike", "harbour"]
    lines = re.sub("\x1b.*?m", "", text).splitlines()
    assert lines[-3:] == ['     "The strike at the harbour', '     began at dawn."', f"     {LINK}"]


@pytest.mark.parametrize("kind", ["page", "notebook", "markdown"])
def test_words_are_marked_and_the_headline_is_a_link(open_page, kind):
    result = result_of(document(quote="Use c++ or 五輪だ now", words=("c++", "五輪")))
    markdown = MarkdownIt().enable("table").render(rendered(detect_report(result), "markdown"))
    views = {
        "page": samples.page_of(result),
        "notebook": notebook.render(detect_report(result)),
        "markdown": markdown,
    }
    page = open_page(f"<meta charset=utf-8>{views[kind]}" if kind != "page" else views[kind])
    assert page.locator("mark, td b, td strong").all_text_contents() == ["c++", "五輪"]
    link = page.get_by_role("link", name="Dockers walk out")
    assert link.get_attribute("href") == LINK
    assert kind == "markdown" or "noopener" in link.get_attribute("rel")


@pytest.mark.parametrize(
    ("title", "quote", "shown"),
    [
        (QUOTE, QUOTE, QUOTE),
        (f"Docks idle. {QUOTE} Ships wait", QUOTE, f"Docks idle. {QUOTE} Ships wait"),
        ("The strike at the har…", QUOTE, QUOTE),
        (QUOTE, "…strike at\n  the harbour…", QUOTE),
    ],
)
def test_a_headline_that_is_the_quote_is_shown_once_with_the_marks(title, quote, shown):
    _, headline, rest = citation(document(title, quote), "")
    assert (str(headline), marks_of(headline), headline.link) == (
        shown,
        ["strike", "harbour"],
        LINK,
    )
    assert not rest
    assert "Quote" not in rendered(report_of(document(title, quote)), "markdown")


def test_marks_that_overlap_or_stray_do_no_harm():
    odd = replace(document(), marks=((4, 8), (6, 10), (-5, 0), (39, 10**9), (20, 12)))
    quote = citation(odd, "").quote
    assert (str(quote), marks_of(quote)) == (QUOTE, ["strike", "."])


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "data:text/html,x", "//a.example", "http://", "http://a\x1b", None],
)
def test_only_a_web_address_becomes_a_link(url):
    result = result_of(document(url=url))
    assert "<a " not in samples.page_of(result)
    assert "](" not in rendered(detect_report(result), "markdown")


def test_a_quote_and_its_address_stay_text(open_page):
    nasty = document(
        HOSTILE[:40], HOSTILE, ("<img src", "**b**"), f"http://a.example/{HOSTILE[:60]}"
    )
    page = open_page(samples.page_of(result_of(nasty)), 360)
    assert page.locator("blockquote").text_content() == printable(HOSTILE)
    assert page.locator("mark").all_text_contents() == ["<img src", "**b**"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    markdown = MarkdownIt().enable("table").render(rendered(report_of(nasty), "markdown"))
    for text in (page.inner_html("main"), markdown):
        assert (text.count("<a "), text.count("<img")) == (1, 0)
    assert "\x1b" not in rendered(report_of(nasty), "table")


def test_a_saved_burst_keeps_its_quote_and_link(site, burstline_cli, tmp_path):
    prefix = site.new_name()
    site.backend.store(prefix).save("docks", result_of(document()))
    options = ("--prefix", prefix, "--html", tmp_path / "r.html", *site.args)
    assert f'"{QUOTE}"\n     {LINK}' in burstline_cli("report", *options).out
    assert "<mark>harbour</mark>" in (tmp_path / "r.html").read_text(encoding="utf-8")
