"""The `burstline` command. Each command's module imports its heavy parts only when it runs."""

import io
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from burstline.cli import (
    delete,
    demo,
    detect,
    discover,
    doctor,
    evaluate,
    health,
    index,
    keywords,
    kibana,
    report,
    sweep,
    watch,
)
from burstline.cli.groups import expand_groups
from burstline.cli.help import Command, CommandGroup
from burstline_indexer.core.errors import BurstlineError, Exit
from burstline_indexer.core.progress import warn

app = typer.Typer(cls=CommandGroup, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"burstline {version('burstline')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """When was this topic really active, and why?"""


_COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    index.index,
    detect.detect,
    report.report,
    watch.watch,
    discover.discover,
    keywords.keywords,
    sweep.sweep,
    evaluate.evaluate,
    doctor.doctor,
    health.health,
    delete.delete,
)
for command in _COMMANDS:
    app.command(cls=Command)(expand_groups(command))
app.add_typer(kibana.app, name="kibana")


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show every headline.
        sys.stdout.reconfigure(errors="replace")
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
    warn(f"Error: {message}")
    warn(f"Hint: {hint}")
    return code


def main() -> None:
    code = run(sys.argv[1:])
    if code and any(not thread.daemon for thread in threading.enumerate()[1:]):
        # The run has cleaned up. Python would still wait for its requests to a hung server.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(code)
    sys.exit(code)
