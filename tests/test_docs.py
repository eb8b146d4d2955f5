"""The manual is true: its commands and its Python run, and it names every command and option."""

import json
import re
import shlex

import pytest
import typer

from burstline.cli import app
from burstline.demo.news import generate_rows
from tests.support.sites import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if fences(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, elasticsearch, news, burstline_cli, tmp_path, monkeypatch):
    """Against a real server, with the pages' index names swapped for this test's own."""
    own = elasticsearch.new_name()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURSTLINE_URL", elasticsearch.url)
    (tmp_path / "news.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in generate_rows()))
    for language, text in fences(page):
        text = re.sub(r'(--index |index ?= ?")news\b', rf"\g<1>{news(elasticsearch)}", text)
        text = text.replace("--index articles", f"--index {own}-articles")
        if language == "toml":
            (tmp_path / text.split()[1]).write_text(text)
        elif language == "python":
            exec(text.replace("http://localhost:9200", elasticsearch.url), {})
        elif language == "sh":
            for words in (shlex.split(line, comments=True) for line in text.splitlines()):
                words = words[1:] if words[:1] == ["./run"] else words
                if words[:1] == ["burstline"]:
                    outcome = burstline_cli(*words[1:], *kept_apart(words[1:], own))
                    assert outcome.code == 0, f"{shlex.join(words)}\n{outcome.err}"


def kept_apart(words, own):
    """Options that keep a command's results from other tests'."""
    command = COMMANDS.get(words[0]) or COMMANDS[" ".join(words[:2])]
    if words[0] == "demo":
        return ["--index", f"{own}-demo"]
    return ["--prefix", own] if any("--prefix" in p.opts for p in command.params) else []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    flags = [flag for parameter in COMMANDS[name].params for flag in parameter.opts]
    assert f"burstline {name}" in MANUAL
    assert [f for f in flags if f.startswith("--") and not re.search(rf"{f}\b", MANUAL)] == []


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
