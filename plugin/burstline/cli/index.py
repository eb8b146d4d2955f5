"""`burstline index`: load and stem articles."""

import json
from pathlib import Path
from typing import Annotated

import typer

from burstline.cli.shared import LocationOpts


def index(
    files: list[Path],
    name: Annotated[str, typer.Option("--index")],
    location: LocationOpts,
    language: str | None = None,
    output: Annotated[str, typer.Option("--format")] = "table",
) -> None:
    """Load and stem articles."""
    from burstline_indexer.load import LoadOptions, load_files

    with location.open() as backend:
        summary = load_files(backend, name, files, LoadOptions(language=language))
    print(json.dumps(vars(summary), default=lambda time: time.isoformat()))
