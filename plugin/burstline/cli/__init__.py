"""The `burstline` command. Each command's module imports its heavy parts only when it runs."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

import typer

from burstline.cli.groups import expand_groups
from burstline_indexer.console import say
from burstline_indexer.errors import BurstlineError, Exit

app = typer.Typer(
    help="When was this topic really active, and why?",
    add_completion=False,
    pretty_exceptions_enable=False,
)

for name in "demo index detect report watch discover keywords sweep evaluate kibana doctor health delete".split():
    if find_spec(f"burstline.cli.{name}"):
        module = import_module(f"burstline.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command()(expand_groups(getattr(module, name)))


@app.callback()
def _root() -> None:
    pass


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        return int(app(arguments or ["--help"], prog_name="burstline", standalone_mode=False) or 0)
    except BurstlineError as error:
        return _fail(str(error), error.hint, error.exit_code)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "burstline"
        return _fail(error.format_message(), f"See `{command} --help`.", Exit.USAGE)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return _fail(cause, "Check the path, its permissions and the free space.", Exit.FAILED)


def _fail(message: str, hint: str, code: Exit) -> int:
    say(f"Error: {message}")
    say(f"Hint: {hint}")
    return code


def main() -> None:
    sys.exit(run(sys.argv[1:]))
