"""`burstline watch`"""

import sys
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from burstline.cli.shared import LocationOpts
from burstline_indexer.core.errors import UsageError

WatchFileArg = Annotated[Path, typer.Argument(help="The TOML file that lists the topics.")]
FilePrefixOpt = Annotated[
    str | None,
    typer.Option(help="Replaces 'burstline' in the result indices' names, whatever the file says."),
]


class LogFormat(StrEnum):
    AUTO = "auto"
    JSON = "json"
    TEXT = "text"


def watch(
    file: WatchFileArg,
    location: LocationOpts,
    once: Annotated[bool, typer.Option("--once", help="Run each topic once, for cron.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Run each topic once; write and send nothing.")
    ] = False,
    now: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="With --once or --dry-run: act as if it were this time."),
    ] = None,
    log_format: Annotated[
        LogFormat, typer.Option(help="auto is text on a terminal, and JSON elsewhere.")
    ] = LogFormat.AUTO,
    prefix: FilePrefixOpt = None,
) -> None:
    """Keep many topics current, and send alerts."""
    from burstline.domain.times import parse_when
    from burstline.store import open_store
    from burstline.watch.config import load_config
    from burstline.watch.keys import naming
    from burstline.watch.log import Log
    from burstline.watch.run import Service
    from burstline.watch.scheduler import run_forever, run_once, stop_signals
    from burstline.watch.targets import targets_by_topic

    single = once or dry_run
    if now and not single:
        raise UsageError("--now needs a single run.", hint="Add --once or --dry-run.")
    as_of = parse_when(now, UTC, datetime.now(UTC)) if now else None
    on_terminal = log_format is LogFormat.AUTO and sys.stderr.isatty()
    log = Log(as_json=not on_terminal and log_format is not LogFormat.TEXT)
    with stop_signals() as stopping:
        config = load_config(file, location, prefix)
        with naming(str(file)):
            targets = targets_by_topic(config.topics)
        with config.location.open() as backend:
            open_store(backend, config.prefix)  # Unusable settings stop the service here.
            where = str(backend) if isinstance(backend, Path) else backend.address
        count = len(config.topics)
        log.info("started", f"Topics: {count}, in {where}.", topics=count, dry_run=dry_run)
        service = Service(config, targets, log, dry_run, stopping)
        if single:
            raise typer.Exit(run_once(service, as_of))
        run_forever(service)
        log.info("stopped", "Stopped by a signal.")
