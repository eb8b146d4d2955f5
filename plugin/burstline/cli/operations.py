"""The commands for operators: `watch`, `health` and `doctor`."""

import sys
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from burstline.backends.location import Location
from burstline.cli.console import logging_to_stderr
from burstline.cli.flags import Subset, as_flags, picked
from burstline.domain.commands import metrics_host_option, metrics_port_option
from burstline.domain.options import DEFAULT_PREFIX, Scope, Search, prefix_option
from burstline.domain.times import parse_when
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import REQUIRED, option
from burstline_indexer.core.text import printable

_FILE = option(REQUIRED, "The TOML file that lists the topics.", positional=True)
_PREFIX = prefix_option(None)  # It wins over the file's.
_CHECKED = Subset(
    [each._replace(default=None) for each in picked(Scope, "index", "time_field", "text_fields")],
    "An index to check as well",
)


class LogFormat(StrEnum):
    AUTO = "auto"
    JSON = "json"
    TEXT = "text"


def watch(
    location: Location,
    file: Path = _FILE,
    once: bool = option(False, "Run each topic once, for cron."),
    dry_run: bool = option(False, "Run each topic once; write and send nothing."),
    now: str | None = option(
        None, "With --once or --dry-run: act as if it were this time.", "WHEN"
    ),
    log_format: LogFormat = option(
        LogFormat.AUTO, "How to write the log. auto is text on a terminal, and JSON elsewhere."
    ),
    metrics_port: int | None = metrics_port_option(None),
    metrics_host: str | None = metrics_host_option(None),
    prefix: str | None = _PREFIX,
) -> None:
    """Keep many topics current, and send alerts."""
    from burstline.watch.config import load_config
    from burstline.watch.log import JsonLines, TextLines
    from burstline.watch.scheduler import run_forever, run_once, start_service, stop_signals

    single = once or dry_run
    if now and not single:
        raise UsageError("`now` needs a single run.", hint="Add `once` or `dry_run`.")
    if single and (metrics_port or metrics_host):
        raise UsageError(
            "A single run is over before its metrics could be read.",
            hint="Leave out `metrics_port` and `metrics_host`, and use `burstline health`.",
        )
    config = load_config(
        file, location, prefix, metrics_port=metrics_port, metrics_host=metrics_host
    )
    if metrics_host and not config.metrics_port:
        raise UsageError("`metrics_host` needs a port.", hint="Give `metrics_port` too.")
    as_of = parse_when(now, UTC, datetime.now(UTC)) if now else None
    as_text = log_format is LogFormat.TEXT or (log_format is LogFormat.AUTO and sys.stderr.isatty())
    with logging_to_stderr(TextLines() if as_text else JsonLines()), stop_signals() as stopping:
        service = start_service(file, config, dry_run, stopping)
        if single:
            raise typer.Exit(run_once(service, as_of))
        run_forever(service)


def health(
    location: Location,
    file: Path = _FILE,
    strict: bool = option(False, "Fail on any failed topic or waiting alert."),
    prefix: str | None = _PREFIX,
) -> None:
    """Exit with 0 if a watch is keeping its topics current, and with 1 if not."""
    from burstline.watch.config import load_config
    from burstline.watch.health import check_health

    config = load_config(file, location, prefix)
    with config.location.open() as backend:
        found = check_health(backend.store(config.prefix), config, datetime.now(UTC))
    healthy = not found.problems if strict else found.healthy
    for line in ("healthy" if healthy else "unhealthy", *found.problems):
        print(printable(line))
    raise typer.Exit(Exit.DONE if healthy else Exit.FAILED)


def doctor(
    checked: Annotated[Json, _CHECKED],
    location: Location,
    file: Path | None = option(None, "A watch file to check as well.", positional=True),
    test_alerts: bool = option(False, "Send a test to each of the file's targets."),
    prefix: str | None = _PREFIX,
) -> None:
    """Check the connection, versions, privileges and mappings, and say how to mend them."""
    from burstline.doctor.checks import diagnose
    from burstline.doctor.findings import Verdict
    from burstline.watch.config import load_config
    from burstline.watch.settings import Config

    if test_alerts and not file:
        raise UsageError("`test_alerts` needs a watch file.", hint="Name the file too.")
    if file:
        config = load_config(file, location, prefix)
    else:
        config = Config(topics=(), location=location, prefix=prefix or DEFAULT_PREFIX)
    search = Search(**checked) if checked.get("index") else None
    code = Exit.DONE
    for finding in diagnose(config, search, test_alerts=test_alerts):
        lines = [f"{finding.verdict:8}{finding.check}: {finding.message}"]
        lines += [f"{'':8}Hint: {finding.hint}"] if finding.hint else []
        print(*(printable(as_flags(line)) for line in lines), sep="\n", flush=True)
        if finding.verdict is Verdict.FAILED:
            code = Exit.FAILED
    raise typer.Exit(code)
