"""The manual is true: its commands and its Python run, and it names every command and option."""

import json
import re
import shlex
from datetime import date
from itertools import pairwise
from pathlib import Path

import pytest
import typer

from burstline.backends.embedded import EmbeddedBackend
from burstline.cli import app
from burstline.demo.logs import generate_logs
from burstline.demo.news import generate_rows
from tests.support.indices import add
from tests.support.proxy import Proxy, reply
from tests.support.sites import ROOT

README = ROOT / "README.md"
LOGS = ROOT / "docs" / "logs.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def fences(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands_of(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands_of(typer.main.get_command(app)))


# The page that describes each command, and each group of options that commands share.
COMMAND_PAGES = {
    "demo": "discover.md",
    "index": "indexing.md",
    "detect": "detect.md",
    "compare": "compare.md",
    "discover": "discover.md",
    "terms": "terms.md",
    "keywords": "keywords-and-sweep.md",
    "sweep": "keywords-and-sweep.md",
    "evaluate": "evaluation.md",
    "report": "reports.md",
    "delete": "results.md",
    "serve": "http.md",
    "watch": "service.md",
    "health": "service.md",
    "doctor": "access.md",
    "kibana export": "kibana.md",
    "kibana install": "kibana.md",
}
GROUP_PAGES = {
    "Where": "access.md",
    "Documents": "detect.md",
    "Model": "model.md",
    "Output": "reports.md",
}
SAVING_PAGES = dict.fromkeys(("--save", "--prefix"), "results.md")

STRIKE = r"“[^”]*strike[^”]*”.* from 25 Mar to 28 Mar 2025"
# Patterns for what an example prints on the demo's stream. The first entry whose words are all in
# the command line applies.
PRINTED = {
    "demo": rf"5 stories planted.*One burst of {STRIKE}",
    "index --dry-run": r"nothing was written.*text +title, body",
    "index json": r'"indexed": 3856,.*"unchanged": 3856,',
    "index": r"Indexed 3,856 articles",
    "detect json": r'"hits": 41,.*"start": "2025-03-25T',
    "detect csv": r'\n"1","harbour strike","2025-03-25T',
    "detect --paper": rf"untested candidates of {STRIKE}",
    "detect": rf"One burst of {STRIKE}",
    "compare": r"\A2 of \d topics have a burst\.",
    "terms csv": r'\n1,"cup-final"',
    "terms": r"bursting (word|phrase)s in ",
    "discover json": r'"query": "[a-z ]*harbour',
    "discover": r"\A5 stories .*Query: [a-z ]*harbour",
    "keywords --id": r"examples +2 +dockers",
    "keywords json": r'"query": "dockers( \w+){4}"',
    "keywords": r"harbour-strike +41 +dockers",
    "sweep": rf"\AUnder \d of \d settings, the best .* of {STRIKE}",
    "evaluate": r"\ACorrected activation correlates with labelled counts at 0\.[89]",
    "report --since": r"0 bursts began and 0 ended",
    "report Asia/Tokyo": r"strike +2025-03-25 17:19",
    "report": r"\ANothing is bursting now\. \d bursts? ha(s|ve) ended.*2025-03-25",
    "delete --dry-run": r"\AWould delete 'first try'\. Bursts: 1\.",
    "delete": r"\ADeleted 'first try'\. Bursts: 1\.",
    "kibana export": r"Wrote dashboard\.ndjson",
    "doctor watch.toml": r"ok +Topic strikes: Matching documents: 1,684\.",
    "doctor": r"ok +Index \S+: Matching documents: 3,856\.",
    "watch": r'"event": "run".*"topic": "strikes".*"event": "run".*"topic": "All news"',
    "health": r"\Ahealthy\n",
}
PRINTED_BY_PYTHON = {
    "python.md": (
        r"\A2025-03-25 The dockers' strike .*Flood.*Comet"
        r"|\A1 english unknown\n1684\n210\n"
        r".*0 +0( [1-9]\d*){4} +0 +0\]\n\[\(1, 0, 400\), \(2, 200, 204\)"
    ),
}
WRITING_FLAGS = ("--html", "--plot", "--output", "--hits-file")
FILE_CONTENTS = {
    ".html": rb"(?si)\A<!doctype html>.*<svg.*</html>",
    ".png": rb"\A\x89PNG",
    ".pdf": rb"\A%PDF",
    ".ndjson": rb'"type": ?"dashboard"',
    ".jsonl": rb'\A\{"id": ?"demo-\d+".*"relevance"',
}


@pytest.fixture
def follow(burstline_cli, tmp_path, monkeypatch):
    """`follow(line, own)` runs a line of shell as a reader would, and checks what it gives."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURSTLINE_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "news.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in generate_rows()))

    def run(line, own):
        program, *words = shlex.split(line.removeprefix("./run "), comments=True)
        if program == "pytest" or words == ["serve"]:  # tests/server starts that.
            return
        if program == "export":
            monkeypatch.setenv(*words[0].split("=", 1))
            return
        assert program == "burstline", line
        outcome = burstline_cli(*words, *kept_apart(words, own))
        assert outcome.code == 0, f"{line}\n{outcome.err}"
        pattern = next(it for key, it in PRINTED.items() if set(key.split()) <= set(words))
        assert re.search(pattern, outcome.out + outcome.err, re.DOTALL), f"{line}\n{outcome.out}"
        if "json" in words:
            assert outcome.json()
        for file in (tmp_path / name for flag, name in pairwise(words) if flag in WRITING_FLAGS):
            assert re.search(FILE_CONTENTS[file.suffix], file.read_bytes()), line

    return run


def on_site(text, site, index):
    """With the page's address and index swapped for a test's own."""
    text = re.sub(r'(--index |index ?= ?")news\b', rf"\g<1>{index}", text)
    return text.replace("http://localhost:9200", site.url or "")


@pytest.mark.parametrize("engine", ["embedded", "elasticsearch"])
def test_the_readme_works_with_its_export_line_and_without(engine, request, follow, tmp_path):
    site = request.getfixturevalue(engine)
    own = site.new_name()
    for _, text in fences(README):
        for line in on_site(text, site, own).splitlines():
            if site.url or not line.startswith("export "):
                follow(line, own)
    backend = site.backend if site.url else EmbeddedBackend(tmp_path / "data")
    assert [burst.start.date() for burst in backend.store(own).bursts()] == [date(2025, 3, 25)]


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if page not in (README, LOGS) and {"sh", "python"} & dict(fences(page)).keys()
    ],
    ids=lambda page: page.name,
)
def test_the_examples_give_their_answers(page, elasticsearch, news, follow, monkeypatch, capsys):
    own = elasticsearch.new_name()
    monkeypatch.setenv("BURSTLINE_URL", elasticsearch.url)
    for language, text in fences(page):
        text = on_site(text, elasticsearch, news(elasticsearch))
        text = text.replace("--index articles", f"--index {own}-articles")
        if language == "toml":
            Path(text.split()[1]).write_text(text)
        elif language == "python":
            exec(text, {})
            assert re.search(PRINTED_BY_PYTHON[page.name], capsys.readouterr().out, re.DOTALL)
        elif language == "sh":
            for line in text.splitlines():
                follow(line, own)


def test_the_guide_for_logs_leads_from_a_data_stream_to_an_alert(
    opensearch, burstline_cli, tmp_path, monkeypatch
):
    name, request = opensearch.new_name(), opensearch.connection.request
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURSTLINE_URL", opensearch.url)
    request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    try:
        rows, printed = generate_logs().rows, ""
        for first in range(0, len(rows), 20_000):
            add(opensearch, name, rows[first : first + 20_000])
        with Proxy() as hook:
            hook.on("POST", reply(200, {}))
            monkeypatch.setenv("SLACK_URL", hook.url)
            for language, text in fences(LOGS):
                text = text.replace("logs-shop-default", name).replace("trial", f"{name}-trial")
                if language == "toml":
                    Path("logs.toml").write_text(text)
                for line in text.splitlines() if language == "sh" else ():
                    if line.startswith("burstline "):
                        outcome = burstline_cli(*shlex.split(line)[1:])
                        assert outcome.code == 0, f"{line}\n{outcome.out}{outcome.err}"
                        alerts = [json.loads(it.body) for it in hook.requests]
                        printed += outcome.out
                        printed += "".join(f"{it['title']}\n{it['message']}\n" for it in alerts)
                if language == "text":
                    lines = {" ".join(line.split()) for line in printed.splitlines()}
                    assert {" ".join(line.split()) for line in text.splitlines() if line} <= lines
    finally:
        request("DELETE", f"/_data_stream/{name}")


def test_output_that_the_manual_shows_is_what_is_printed(elasticsearch, news, burstline_cli):
    shown = [text for page in PAGES for kind, text in fences(page) if kind == "console"]
    shown = [text for text in shown if text.startswith("$ burstline ")]
    assert shown
    for text in shown:
        line, expected = on_site(text, elasticsearch, news(elasticsearch)).split("\n", 1)
        outcome = burstline_cli(*shlex.split(line)[2:], *elasticsearch.args)
        assert outcome.out.replace(news(elasticsearch), "news").split() == expected.split()


def kept_apart(words, own):
    """Options that keep a command's results from other tests'."""
    command = COMMANDS.get(words[0]) or COMMANDS[" ".join(words[:2])]
    if words[0] == "demo":
        return ["--index", f"{own}-demo"]
    return ["--prefix", own] if any("--prefix" in p.opts for p in command.params) else []


def flags_on(page, name):
    """The whole flags that a page names, outside its examples of other commands."""
    others = "|".join(other for other in COMMANDS if other != name)
    text = re.sub(rf"burstline ({others})\b[^`\n]*", "", (ROOT / "docs" / page).read_text())
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented_with_its_command_or_its_shared_group(name):
    assert f"burstline {name}" in (ROOT / "docs" / COMMAND_PAGES[name]).read_text()
    missing = []
    for parameter in COMMANDS[name].params:
        for flag in (flag for flag in parameter.opts if flag.startswith("--")):
            shared = GROUP_PAGES.get(parameter.rich_help_panel) or SAVING_PAGES.get(flag)
            pages = filter(None, (COMMAND_PAGES[name], shared))
            if not any(flag in flags_on(page, name) for page in pages):
                missing.append(flag)
    assert missing == []


def test_commands_shown_in_prose_exist_with_those_options():
    shown = re.findall(r"`burstline ((?:kibana )?[a-z]+)([^`]*)`", MANUAL)
    assert shown
    for name, rest in shown:
        known = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known, name + rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["", "kibana", *COMMANDS])
def test_help_shows_no_value_after_a_switch(name, burstline_cli):
    shown = burstline_cli(*name.split(), "--help").out
    assert ("--help" in shown, "<bool>" in shown) == (True, False)


def test_the_version_is_the_latest_in_the_changelog(burstline_cli):
    latest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert burstline_cli("--version").out == f"burstline {latest}\n"
