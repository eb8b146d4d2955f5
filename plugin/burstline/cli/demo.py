"""`burstline demo`."""

from pathlib import Path
from typing import Annotated

import typer

from burstline.cli.output import Output, show_result, writable_file
from burstline.cli.shared import LocationOpts
from burstline.domain.options import Search
from burstline_indexer.core.progress import printable


def demo(
    *,
    index: Annotated[
        str, typer.Option(help="Where the generated articles go.", metavar="NAME")
    ] = "burstline-demo",
    html: Annotated[Path, typer.Option(help="The page to write.", metavar="FILE")] = Path(
        "burstline-demo.html"
    ),
    location: LocationOpts,
) -> None:
    """Generate a news stream with planted stories, and find them. Needs no server."""
    from burstline.demo import tour
    from burstline.demo.loading import load_demo
    from burstline.demo.news import HARBOUR_STRIKE, generate_rows
    from burstline.detection.pipeline import analyse
    from burstline.discovery.pipeline import discover_stories
    from burstline.engines import open_engine
    from burstline.report.render.table import open_console, print_text
    from burstline.report.views.discover import print_stories

    page = writable_file("--html", html, (".html", ".htm"))
    console = open_console()
    rows = generate_rows()
    with location.open() as backend:
        load_demo(backend, index, rows)
        print_text(console, tour.introduction(len(rows), index), "cyan")
        console.print()
        engine = open_engine(backend)
        result = analyse(engine, Search(index=index, query=HARBOUR_STRIKE.query))
        show_result(result, Output(html=page))
        console.print()
        print_text(console, tour.comparison(result), "cyan")
        console.print()
        print_text(console, tour.DISCOVERY, "cyan")
        console.print()
        print_stories(discover_stories(engine, Search(index=index))[0])
    console.print()
    for line in tour.next_steps(index, location, page):
        print(printable(line))
