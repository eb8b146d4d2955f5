"""`burstline kibana export` and `install`."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from burstline.backends.location import Location
from burstline.cli.groups import Group, expand_groups
from burstline.cli.help import Command, CommandGroup
from burstline.cli.output import KibanaUrlOpt, writable_file
from burstline.cli.shared import LocationOpts, PrefixOpt
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import warn

if TYPE_CHECKING:
    from burstline.kibana.objects import Dashboard

app = typer.Typer(cls=CommandGroup, help="Write or import the Kibana dashboard.")


def _planner(
    indices: Annotated[
        list[str] | None,
        typer.Option(
            "--index", help="An article index with no saved topic yet. Repeatable.", metavar="NAME"
        ),
    ] = None,
    time_field: Annotated[
        str, typer.Option(help="Of the indices named by --index.", metavar="FIELD")
    ] = "@timestamp",
    opensearch: Annotated[
        bool, typer.Option("--opensearch", help="For OpenSearch Dashboards.")
    ] = False,
    prefix: PrefixOpt = "burstline",
) -> Callable[[Location], "Dashboard"]:
    def plan(location: Location) -> "Dashboard":
        from burstline.kibana.objects import Dashboard, opening_range
        from burstline.query.discover_link import Source, source_of
        from burstline.store import open_store

        with location.open() as backend:
            runs = open_store(backend, prefix).latest_runs(saved_only=True)
            on_opensearch = not isinstance(backend, Path) and backend.is_opensearch
        sources = [source_of(run.result) for run in runs if run.result]
        # Until a topic has run, nobody knows whether an index holds times or only dates.
        sources += [
            Source(name, time_field, kind) for name in indices or () for kind in (False, True)
        ]
        if not sources:
            warn(
                "Note: no saved topic was found, so links to documents will lack their data view. "
                "Give the cluster's --url once a topic is saved, or name the articles with --index."
            )
        return Dashboard(
            prefix=prefix,
            sources=sources,
            time_range=opening_range(runs, datetime.now(UTC)),
            opensearch=opensearch or on_opensearch,
        )

    return plan


PlanOpts = Annotated[Callable[[Location], "Dashboard"], Group(_planner)]


@app.command(cls=Command)
@expand_groups
def export(
    location: LocationOpts,
    plan: PlanOpts,
    output: Annotated[
        Path | None, typer.Option(help="Ends in .ndjson. Default: stdout.", metavar="FILE")
    ] = None,
) -> None:
    """Write the dashboard as a file for Kibana's Saved Objects import."""
    from burstline.kibana.objects import ndjson, saved_objects

    path = writable_file("--output", output, (".ndjson",)) if output else None
    text = ndjson(saved_objects(plan(location)))
    if path:
        path.write_text(f"{text}\n", encoding="utf-8")
        warn(f"Wrote {path}")
    else:
        print(text)


@app.command(cls=Command)
@expand_groups
def install(
    location: LocationOpts,
    plan: PlanOpts,
    kibana_url: KibanaUrlOpt = None,
    space: Annotated[str | None, typer.Option(help="The id of a space.", metavar="ID")] = None,
) -> None:
    """Import the dashboard into Kibana, or bring it up to date, and print its address."""
    from burstline.kibana.importing import import_objects, sign_in_headers, space_url
    from burstline.kibana.objects import saved_objects
    from burstline.query.discover_link import absolute_link

    if not kibana_url:
        raise UsageError(
            "Kibana's address is missing.",
            hint="Give --kibana-url, such as http://localhost:5601. --url names the cluster.",
        )
    base = space_url(kibana_url, space)
    headers = sign_in_headers(kibana_url, location.access)
    dashboard = plan(location)
    objects = saved_objects(dashboard)
    renamed = import_objects(base, objects, headers, location.access)
    product = "OpenSearch Dashboards" if dashboard.opensearch else "Kibana"
    warn(f"Imported {len(objects)} objects for {product}.")
    if any(source.view_id in renamed for source in dashboard.sources):
        warn(
            "Note: another space already holds the data views that links to documents name, so "
            "Kibana gave these copies other ids. Share the originals with this space."
        )
    print(absolute_link(base, f"dashboards#/view/{renamed.get(dashboard.id, dashboard.id)}"))
