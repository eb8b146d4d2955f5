"""`burstline discover`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from burstline.cli.output import Output, OutputOpts, print_as, write_files
from burstline.cli.shared import LocationOpts, PrefixOpt, SearchOpts
from burstline_indexer.core.errors import Exit
from burstline_indexer.core.progress import warn

if TYPE_CHECKING:
    from burstline.discovery.records import Discovery


def discover(
    *,
    search: SearchOpts,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many stories to list.")] = 20,
    alpha: Annotated[
        float, typer.Option(help="Largest p-value reported, allowing for the terms tried.")
    ] = 0.05,
    output: OutputOpts,
    save: Annotated[bool, typer.Option("--save", help="Save each story as a topic.")] = False,
    prefix: PrefixOpt = "burstline",
    location: LocationOpts,
) -> None:
    """Find what burst here, with no query."""
    from burstline.app.saved_stories import save_stories
    from burstline.discovery.pipeline import discover_stories
    from burstline.engines import open_engine
    from burstline.store import open_store

    started = time.monotonic()
    with location.open() as backend:
        store = open_store(backend, prefix) if save else None
        discovery, results = discover_stories(open_engine(backend), search, top, alpha)
        if store:
            discovery = save_stories(store, discovery, results, time.monotonic() - started)
            warn(f"Saved as topics for `burstline report`: {len(discovery.bursts):,}.")
    _show(discovery, output)
    raise typer.Exit(Exit.DONE if discovery.complete else Exit.INCOMPLETE)


def _show(discovery: "Discovery", output: Output) -> None:
    from burstline.report.views import discover as stories

    try:
        print_as(
            output.format,
            table=lambda: stories.print_stories(discovery),
            markdown=lambda: stories.stories_markdown(discovery),
            json=lambda: stories.stories_json(discovery),
            csv=lambda: stories.stories_csv(discovery),
            answer=None if discovery.bursts else stories.answer(discovery),
            notes=stories.cautions(discovery),
        )
    finally:  # A reader such as `head` may close the pipe early.
        if output.html or output.plot:
            from burstline.report.stories_page import stories_html, stories_svg

            write_files(output, lambda: stories_html(discovery), lambda: stories_svg(discovery))
