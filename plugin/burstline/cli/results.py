"""The commands on saved results: `report`, `delete` and `kibana`."""

from pathlib import Path

import typer

from burstline.backends.location import Location
from burstline.cli.console import warn
from burstline.cli.output import Output, emit, file_option
from burstline.domain.commands import DashboardOptions, ReportOptions
from burstline.domain.links import kibana_url_option
from burstline.domain.options import DEFAULT_PREFIX, prefix_option
from burstline.store.tables import Kind
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.options import REQUIRED, option
from burstline_indexer.core.text import printable


def report(
    options: ReportOptions,
    output: Output,
    location: Location,
    fail_on_burst: bool = option(
        False,
        "Exit with 4 if a burst is listed, or else with 3 if a topic is stale, incomplete or "
        "failed.",
    ),
) -> None:
    """Report on saved results: what is bursting, what changed, and which topics need attention.

    The table, Markdown and the page list up to 100 bursts. CSV and JSON hold all. A burst that
    was still going on when its topic went stale is listed apart, as was-ongoing.
    """
    from burstline.app import saved
    from burstline.report.views.saved import saved_report

    with location.open() as backend:
        overview = saved.report(backend, options, with_activation=bool(output.html or output.plot))
    emit(saved_report(overview), output)
    # A check must not pass on a topic whose results are not current.
    if fail_on_burst and (overview.bursts or overview.troubled):
        raise typer.Exit(Exit.BURSTING if overview.bursts else Exit.INCOMPLETE)


def delete(
    location: Location,
    topic: str = option(REQUIRED, "The topic's exact name."),
    dry_run: bool = option(False, "Only say what would be deleted."),
    prefix: str = prefix_option(DEFAULT_PREFIX),
) -> None:
    """Delete a topic's saved results. Articles are never touched.

    Take the topic out of any watch file first, or the next run brings it back.
    """
    from burstline.app import saved

    with location.open() as backend:
        counts = saved.delete(backend, prefix, topic, dry_run=dry_run)
    print(
        printable(
            f"{'Would delete' if dry_run else 'Deleted'} {topic!r}. "
            f"Bursts: {counts[Kind.BURSTS]:,}. Activation buckets: {counts[Kind.ACTIVATION]:,}. "
            f"Runs: {counts[Kind.RUNS]:,}."
        )
    )


def export(
    options: DashboardOptions,
    location: Location,
    output: Path | None = file_option(
        None, "The .ndjson file to write. Default: standard output.", ".ndjson"
    ),
) -> None:
    """Write the dashboard as a file for Kibana's Saved Objects import."""
    from burstline.app.kibana import plan_dashboard
    from burstline.kibana.objects import ndjson, saved_objects

    with location.open() as backend:
        text = ndjson(saved_objects(plan_dashboard(backend, options)))
    if output:
        output.write_text(f"{text}\n", encoding="utf-8")
        warn(f"Wrote {output}")
    else:
        print(text)


def install(
    options: DashboardOptions,
    location: Location,
    kibana_url: str | None = kibana_url_option(None),
    space: str | None = option(None, "Install into this Kibana space.", "ID"),
) -> None:
    """Import the dashboard into Kibana, or bring it up to date, and print its address."""
    from burstline.app.kibana import install_dashboard

    if not kibana_url:
        raise UsageError(
            "Kibana's address is missing.",
            hint="Give `kibana_url`, such as http://localhost:5601. `url` names the cluster.",
        )
    with location.open() as backend:
        print(install_dashboard(backend, options, location.access, kibana_url, space))
