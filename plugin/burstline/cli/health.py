"""`burstline health`"""

from datetime import UTC, datetime
from typing import Annotated

import typer

from burstline.cli.shared import LocationOpts
from burstline.cli.watch import FilePrefixOpt, WatchFileArg
from burstline_indexer.core.errors import Exit
from burstline_indexer.core.progress import printable


def health(
    file: WatchFileArg,
    location: LocationOpts,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on any failed topic or waiting alert.")
    ] = False,
    prefix: FilePrefixOpt = None,
) -> None:
    """Exit with 0 if a watch is keeping its topics current, and with 1 if not."""
    from burstline.store import open_store
    from burstline.watch.config import load_config
    from burstline.watch.health import check_health

    config = load_config(file, location, prefix)
    with config.location.open() as backend:
        found = check_health(open_store(backend, config.prefix), config, datetime.now(UTC))
    healthy = not found.problems if strict else found.healthy
    for line in ("healthy" if healthy else "unhealthy", *found.problems):
        print(printable(line))
    raise typer.Exit(Exit.DONE if healthy else Exit.FAILED)
