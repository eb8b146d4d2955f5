"""The commands, from what Typer knows of them."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from burstline.cli import app
from burstline_indexer.core.options import REQUIRED
from tools.references.markdown import docstring, link, prose, table
from tools.references.options import OptionTables, Row, choices_of, group_of, meaning


def commands_of(group: Any, *path: str) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, *path, name)
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands_of(typer.main.get_command(app)))


def _row(parameter: Any) -> Row:
    kind = parameter.type_descriptor.annotation
    words = meaning(
        parameter.help, choices_of(kind), REQUIRED if parameter.required else parameter.default
    )
    if parameter.param_type_name == "argument":
        return Row(parameter.name.upper(), words)
    variable = f" Variable: `{parameter.envvar}`." if parameter.envvar else ""
    is_output = parameter.rich_help_panel == "Output"
    group = "Output" if is_output else group_of(parameter.help)
    usual = {Path: "PATH", int: "N", float: "NUMBER"}.get(kind, "VALUE")
    value = "" if parameter.is_flag else parameter.metavar or usual
    return Row(parameter.opts[0], words + variable, group, value)


def _rows(command: Any) -> list[Row]:
    """Arguments come first, and then the options that are the command's own."""
    rank = {"argument": 0, "option": 1}
    ranked = sorted(
        command.params, key=lambda it: (rank[it.param_type_name], bool(it.rich_help_panel))
    )
    return [_row(each) for each in ranked]


def blocks() -> Iterator[str]:
    helps = {name: inspect.cleandoc(command.help) for name, command in COMMANDS.items()}
    summaries = ((link(name), prose(text.split("\n\n")[0])) for name, text in helps.items())
    yield table(("Command", "What it does"), summaries)
    options = OptionTables({name: _rows(command) for name, command in COMMANDS.items()})
    for name, text in helps.items():
        yield f"## {name}"
        yield docstring(text)
        yield from options.of(name)
    yield from options.shared()
