"""The manual is true: its examples print what it shows, and its references are the code's.

After a change that is meant to alter them, bring the pages up to date and read the diff:

    ./run python -m tools.references
    BURSTLINE_TEST_RECORD=1 ./run pytest tests/test_docs.py
"""

import re
import shutil
from itertools import pairwise

import pytest

from burstline.backends.embedded import EmbeddedBackend
from burstline.demo.loading import load_demo
from burstline.demo.logs import generate_logs
from burstline.demo.news import generate_rows
from tests.support.indices import add
from tests.support.manual import CLUSTER, PAGES, Reader, blocks, check, command_in, fits, tokens
from tests.support.sites import ROOT
from tools import references
from tools.references.commands import COMMANDS

README, FIGURES = ROOT / "README.md", ROOT / "docs" / "figures.md"
LOGS = ROOT / "docs" / "guides" / "logs.md"
# That page's one block is a drawing, which test_architecture.py checks.
WITH_BLOCKS = [page for page in PAGES if blocks(page) and page.name != "architecture.md"]
FILE_CONTENTS = {
    ".html": rb"(?si)\A<!doctype html>.*<svg.*</html>",
    ".png": rb"\A\x89PNG",
    ".svg": rb"<svg",
    ".pdf": rb"\A%PDF",
    ".ndjson": rb'"type": ?"dashboard"',
}


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    load_demo(EmbeddedBackend(folder), "burstline-demo", generate_rows())
    return folder


@pytest.fixture(autouse=True)
def _as_a_reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURSTLINE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("BURSTLINE_COMMAND", "burstline")


@pytest.mark.parametrize("page", WITH_BLOCKS, ids=name_of)
def test_the_examples_print_what_the_page_shows(page, demo_folder, request, tmp_path, monkeypatch):
    examples = "".join(block.text for block in blocks(page) if "not-run" not in block.info)
    if CLUSTER in examples:
        site = request.getfixturevalue("elasticsearch")
        own = site.new_name()
        load_demo(site.backend, f"{own}-news", generate_rows())
        reader = Reader(monkeypatch, {CLUSTER: site.url, "newsroom": f"{own}-news"}, own)
    else:
        if "burstline demo" not in examples:
            shutil.copytree(demo_folder, tmp_path / "data")
        reader = Reader(monkeypatch)
    check(page, reader)
    for file in tmp_path.iterdir():
        if file.suffix in FILE_CONTENTS:
            assert re.search(FILE_CONTENTS[file.suffix], file.read_bytes()), file.name


def test_the_guide_for_logs_gives_the_same_on_a_data_stream(opensearch, monkeypatch):
    name, request = opensearch.new_name(), opensearch.connection.request
    monkeypatch.setenv("BURSTLINE_URL", opensearch.url)
    request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    try:
        rows = generate_logs().rows
        for first in range(0, len(rows), 20_000):
            add(opensearch, name, rows[first : first + 20_000])
        reader = Reader(monkeypatch, {"burstline-demo-logs": name}, f"{name}-results")
        check(LOGS, reader, skipped=("$ burstline demo", "$ burstline index"))
    finally:
        request("DELETE", f"/_data_stream/{name}")


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("one two\n3 hits\nend\n", True),
        ("one\ntwo\n[...] hits\nend\n", True),
        ("[...]\nend\n", True),
        ("one two\n4 hits\nend\n", False),
        ("one two\n3 hits\n", False),
        ("one [...]\nend\n", False),
        ("", False),
    ],
)
def test_only_marked_parts_of_an_output_may_be_left_out(shown, is_true):
    assert fits(shown, "one two\n3 hits\nend\n") == is_true


def test_a_wrong_output_fails_and_can_be_recorded(tmp_path, monkeypatch):
    page, text = tmp_path / "page.md", "```console\n$ echo 1001; echo end\n{}\n[...]\n```\n"
    page.write_text(text.format(1000))
    monkeypatch.delenv("BURSTLINE_TEST_RECORD", raising=False)
    with pytest.raises(AssertionError, match=r"-1000\s+\+1001"):
        check(page, Reader(monkeypatch))
    monkeypatch.setenv("BURSTLINE_TEST_RECORD", "1")
    check(page, Reader(monkeypatch))
    assert page.read_text() == text.format(1001)


@pytest.mark.parametrize("page", references.PAGES, ids=name_of)
def test_the_reference_is_what_the_code_gives(page):
    advice = "Run `./run python -m tools.references`."
    assert page.read_text(encoding="utf-8") == references.regenerated(page), advice


def test_every_field_of_a_result_is_described():
    text = references.regenerated(references.FOLDER / "results.md")
    assert re.findall(r"(?m)^\| `(\w+)`.*\|  \|$", text) == [], "Give each a comment."


def parts_of(page):
    return [part for token in tokens(page) for part in token.children or ()]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_and_options_that_are_only_named_exist(page):
    texts = [part.content for part in parts_of(page) if part.type == "code_inline"]
    texts += [block.text for block in blocks(page) if "not-run" in block.info]
    for line in re.findall(r"(?m)^(?:\./run )?burstline ([a-z].*)", "\n".join(texts)):
        known = {flag for it in command_in(line.split()).params for flag in it.opts}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", line)) <= known | {"--help"}, line
    if page != FIGURES:  # It names the benchmarks' options too.
        known = {flag for command in COMMANDS.values() for it in command.params for flag in it.opts}
        named = {flag for text in texts for flag in re.findall(r"\A--[a-z-]+", text)}
        assert named - known - {"--help", "--version"} == set()


def anchors_of(page):
    """As GitHub makes them."""
    headings = [it.content for at, it in pairwise(tokens(page)) if at.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def links_of(page):
    """Each file that it links to, with the anchor."""
    targets = [part.attrs.get("href") or part.attrs.get("src") for part in parts_of(page)]
    places = [it.partition("#") for it in targets if it and not it.startswith("http")]
    return {((page.parent / path).resolve() if path else page, at) for path, _, at in places}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_a_page_to_every_picture():
    assert set(PAGES) - {README} - {file for file, _ in links_of(README)} == set()
    linked = {file for page in PAGES for file, _ in links_of(page)}
    assert set((ROOT / "docs" / "images").iterdir()) - linked == set()


def test_the_readmes_figures_are_on_the_page_of_figures():
    def numbers(text):
        return set(re.findall(r"\d+(?:[,.]\d+)*", text))

    headline = README.read_text(encoding="utf-8").split("\n## How well")[1].split("\n## ")[0]
    assert numbers(headline) - numbers(FIGURES.read_text(encoding="utf-8")) == set()


@pytest.mark.parametrize("name", ["", "kibana", *COMMANDS])
def test_help_shows_no_value_after_a_switch(name, burstline_cli):
    shown = burstline_cli(*name.split(), "--help").out
    assert ("--help" in shown, "<bool>" in shown) == (True, False)


def test_the_version_is_the_latest_in_the_changelog(burstline_cli):
    latest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert burstline_cli("--version").out == f"burstline {latest}\n"
