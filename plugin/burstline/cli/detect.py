"""`burstline detect`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from burstline.cli.output import OutputOpts, show_result, writable_file
from burstline.cli.shared import (
    LocationOpts,
    MatchOpt,
    ModelOpts,
    PrefixOpt,
    QueryArg,
    SaveOpt,
    SearchOpts,
    SyntaxOpt,
)
from burstline.options import Match, Syntax
from burstline_indexer.errors import Exit


def detect(
    *,
    query: QueryArg = "",
    search: SearchOpts,
    match: MatchOpt = Match.ANY,
    syntax: SyntaxOpt = Syntax.PLAIN,
    model: ModelOpts,
    output: OutputOpts,
    hits_file: Annotated[
        Path | None,
        typer.Option(
            help="Also write each hit's id, time, score, relevance and state, as JSON Lines.",
            metavar="FILE",
            rich_help_panel="Output",
        ),
    ] = None,
    save: SaveOpt = False,
    topic: Annotated[
        str | None, typer.Option(help="Save under this name. Default: the query.")
    ] = None,
    prefix: PrefixOpt = "burstline",
    location: LocationOpts,
) -> None:
    """Find the periods in which QUERY was really active."""
    from burstline.analysis import analyse
    from burstline.engines import open_engine

    search = replace(search, query=query, match=match, syntax=syntax)
    hits_file = hits_file and writable_file("--hits-file", hits_file, (hits_file.suffix.lower(),))
    started = time.monotonic()
    with location.open() as backend:
        result = analyse(open_engine(backend), search, model, hits_file=hits_file)
        if save:
            from burstline.store import open_store

            store = open_store(backend, prefix)
            result = store.save(topic or query or search.index, result, time.monotonic() - started)
    show_result(result, output)
    raise typer.Exit(Exit.DONE if result.complete else Exit.INCOMPLETE)
