"""The `burstline` command. Each command imports its heavy parts only when it runs."""

import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from burstline.cli import analysis, articles, demo, operations, results, serving, topics
from burstline.cli.console import ProgressBars, logging_to_stderr, warn
from burstline.cli.flags import typer_command
from burstline.cli.help import Command, CommandGroup
from burstline.domain.limits import Limits
from burstline.model.kernels import LOOPS
from burstline_indexer.core.errors import BurstlineError, Exit
from burstline_indexer.core.progress import Progress, reporting_to

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # With the usual 700, imports alone cause a hundred.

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


_kibana = typer.Typer(cls=CommandGroup, help="Write or import the Kibana dashboard.")
_COMMANDS: dict[typer.Typer, Sequence[Callable[..., None]]] = {
    app: (
        *(demo.demo, articles.index, *topics.COMMANDS, *analysis.COMMANDS, serving.serve),
        *(results.report, operations.watch, operations.doctor, operations.health, results.delete),
    ),
    _kibana: (results.export, results.install),
}
for group, commands in _COMMANDS.items():
    for command in commands:
        group.command(cls=Command)(typer_command(command))
app.add_typer(_kibana, name="kibana")


def run(arguments: Sequence[str], limits: Limits | None = None) -> int:
    """Run one command line and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show every headline.
        sys.stdout.reconfigure(errors="replace")
    bars = ProgressBars()

    def report(task: Progress) -> None:
        bars(task)
        LOOPS.follow(task)

    try:
        with logging_to_stderr(), reporting_to(report):
            code = app(
                arguments or ["--help"], "burstline", standalone_mode=False, obj=limits or Limits()
            )
        return int(code or 0)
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
    # The matrices are small, so more threads would only take time to start and to wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    LOOPS.expect_one_command()
    code = run(sys.argv[1:])
    gc.freeze()  # Spares Python a last search for garbage, which takes a tenth of a small command.
    if any(not thread.daemon for thread in threading.enumerate()[1:]):
        # The run has cleaned up. Python would still wait for a hung server, or for numba.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(code)
    sys.exit(code)
