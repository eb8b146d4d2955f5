"""`burstline detect`."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from burstline.domain.options import Match, Search, Syntax
from burstline_indexer.core.errors import BurstlineError, Exit, UsageError
from burstline_indexer.core.progress import warn

if TYPE_CHECKING:
    from burstline.domain.results import Result
    from burstline.store.store import Store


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
        str | None,
        typer.Option(help="Save under this name. Default: the query, if that name is free."),
    ] = None,
    prefix: PrefixOpt = "burstline",
    location: LocationOpts,
) -> None:
    """Find the periods in which QUERY was really active."""
    from burstline.detection.pipeline import analyse
    from burstline.engines import open_engine

    search = replace(search, query=query, match=match, syntax=syntax)
    hits_file = hits_file and writable_file("--hits-file", hits_file, (hits_file.suffix.lower(),))
    with location.open() as backend:
        run = partial(analyse, open_engine(backend), search, model, hits_file=hits_file)
        if save:
            from burstline.store import open_store

            result = _saved(run, open_store(backend, prefix), search, topic)
        else:
            result = run()
    show_result(result, output)
    raise typer.Exit(Exit.DONE if result.complete else Exit.INCOMPLETE)


def _saved(
    run: Callable[[], "Result"], store: "Store", search: Search, topic: str | None
) -> "Result":
    """A failure is recorded too, so that `report` can tell of it. A typing mistake is not."""
    from burstline.store.naming import default_topic

    def named(search: Search) -> AbstractContextManager[str]:
        return default_topic(store, search) if topic is None else nullcontext(topic)

    started = time.monotonic()
    try:
        result = run()
    except BurstlineError as error:
        if not isinstance(error, UsageError):
            with suppress(BurstlineError), named(search) as name:
                store.record_failure(name, str(error), time.monotonic() - started)
        raise
    duration_s = time.monotonic() - started
    settled = replace(search, time_field=result.time_field, text_fields=result.text_fields)
    with named(settled) as name:
        if topic is None and name != (search.query.strip() or search.index):
            warn(f"Saved as the topic {name!r}, since another search has the plain name.")
        return store.save(name, result, duration_s)
