"""Rules of the design that import-linter cannot check."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import Counter

import pytest

from tests.support.sites import ROOT

PLUGIN = ROOT / "plugin" / "burstline"
SOURCES = {
    path: ast.parse(path.read_text())
    for name in ("plugin", "indexer")
    for path in (ROOT / name).rglob("*.py")
}
PAGE = (ROOT / "docs" / "architecture.md").read_text()


def nodes(kind, outside=()):
    for path, tree in SOURCES.items():
        if not any(path.is_relative_to(PLUGIN / name) for name in outside):
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def test_no_class_name_is_used_twice():
    counts = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert counts["Result"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_errors_name_options_and_not_flags():
    errors = [
        (path, node)
        for path, node in nodes(ast.Call)
        if ast.unparse(node.func).endswith(("Error", "__init__"))
    ]
    assert len(errors) > 100
    assert [
        (path.name, node.lineno)
        for path, node in errors
        if re.search(r"--[a-z]", ast.unparse(node))
    ] == []


def test_library_code_prints_nothing():
    printing = {path for path, node in nodes(ast.Call) if ast.unparse(node.func) == "print"}
    assert {path.parent for path in printing} == {PLUGIN / "cli"}


def test_the_page_draws_the_layers_that_are_checked():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    layers = [layer.split(" | ") for layer in contracts["contracts"][0]["layers"]]
    drawn = PAGE.split("```")[1].split("---")[0].splitlines()[1:-1]
    assert [line[:35].split() for line in drawn] == layers


def test_the_page_names_files_that_exist():
    named = re.findall(r"`(\w+/[\w/.]*)`", PAGE)
    assert len(named) > 10
    packages = PLUGIN, ROOT / "indexer" / "burstline_indexer"
    assert [name for name in named if not any((it / name).exists() for it in packages)] == []


@pytest.mark.parametrize("command", ["--help", "report", "kibana export"])
def test_commands_that_do_not_search_start_without_numpy(command):
    script = "import sys; from burstline import cli; print(cli.run(sys.argv[1:]), *sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *command.split()], capture_output=True, text=True, check=True
    )
    code, *modules = done.stdout.splitlines()[-1].split()
    assert (code, {"numpy", "tantivy", "elasticsearch"} & set(modules)) == ("0", set())
