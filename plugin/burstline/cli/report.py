"""`burstline report`."""

from datetime import UTC, datetime, tzinfo
from typing import TYPE_CHECKING, Annotated

import typer

from burstline.cli.output import KibanaUrlOpt, OutputOpts, print_as, write_files
from burstline.cli.shared import LocationOpts, PrefixOpt
from burstline.report.render.csv import Format, json_text
from burstline_indexer.core.errors import Exit, UsageError

if TYPE_CHECKING:
    from burstline.report.views.saved import Overview
    from burstline.store.store import Store


def report(
    location: LocationOpts,
    output: OutputOpts,
    topics: Annotated[
        list[str] | None, typer.Option("--topic", help="Repeatable. Default: all.", metavar="NAME")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(help="Leave out what ended before a date, a time or now-1d.", metavar="WHEN"),
    ] = None,
    ongoing: Annotated[bool, typer.Option("--ongoing", help="Only what is bursting now.")] = False,
    fail_on_burst: Annotated[
        bool, typer.Option("--fail-on-burst", help="Exit with 4 if any burst is listed.")
    ] = False,
    stale_after: Annotated[
        str | None,
        typer.Option(help="Such as 6h. Default: three missed runs, or 2d.", metavar="DURATION"),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Default: this computer's.", metavar="ZONE")
    ] = None,
    kibana_url: KibanaUrlOpt = None,
    prefix: PrefixOpt = "burstline",
) -> None:
    """Report on saved results: what is bursting, what changed, and which topics need attention."""
    from burstline.domain.times import parse_duration, parse_when
    from burstline.query.discover_link import kibana_base
    from burstline.report.views.saved import View, overview_of
    from burstline.store import open_store

    now, zone = datetime.now(UTC).replace(microsecond=0), _reader_zone(timezone)
    view = View(
        now=now,
        zone=zone,
        since=parse_when(since, zone, now) if since is not None else None,
        ongoing_only=ongoing,
        stale_after=parse_duration(stale_after) if stale_after is not None else None,
        kibana_url=kibana_base(kibana_url) if kibana_url else None,
    )
    with location.open() as backend:
        store = open_store(backend, prefix)
        bursts, runs = [], []
        for topic in sorted(set(topics)) if topics else [None]:
            found = store.bursts(topic), store.latest_runs(topic)
            bursts += found[0]
            runs += found[1]
            if topic is not None and not any(found):
                raise _no_such_topic(topic, store)
        overview = overview_of(sorted(bursts, key=lambda burst: -burst.score), runs, view)
        drawn_alone = len(runs) == 1 and (output.html or output.plot)
        points = store.activation(runs[0].topic) if drawn_alone else []
    try:
        _print(overview, output.format)
    finally:  # A reader such as `head` may close the pipe early.
        if output.html or output.plot:
            from burstline.report.overview_page import overview_html, overview_svg

            drawn = (overview, points)
            write_files(output, lambda: overview_html(*drawn), lambda: overview_svg(*drawn))
    # A check must not pass on a topic whose results are not current.
    if fail_on_burst and (overview.bursts or overview.troubled):
        raise typer.Exit(Exit.BURSTING if overview.bursts else Exit.INCOMPLETE)


def _reader_zone(name: str | None) -> tzinfo:
    from tzlocal import get_localzone

    from burstline.domain.times import zone_named

    if name is not None:
        return zone_named(name)
    try:
        return get_localzone()
    except (LookupError, ValueError) as error:
        raise UsageError(
            "This computer's time zone is not a known one.",
            hint="Give --timezone, such as Europe/Paris, or correct the TZ variable.",
        ) from error


def _no_such_topic(topic: str, store: "Store") -> UsageError:
    from difflib import get_close_matches

    saved = [run.topic for run in store.latest_runs()]
    nearest = ", ".join(map(repr, get_close_matches(topic, saved, n=5, cutoff=0)))
    hint = f"Saved topics include {nearest}." if saved else "Check --url and --prefix."
    return UsageError(f"No results are saved for the topic {topic!r}.", hint=hint)


def _print(overview: "Overview", output_format: Format) -> None:
    from burstline.report import overview_text

    print_as(
        output_format,
        table=lambda: overview_text.print_overview(overview),
        markdown=lambda: overview_text.overview_markdown(overview),
        json=lambda: json_text(overview_text.overview_dict(overview)),
        csv=lambda: overview_text.overview_csv(overview),
        notes=(f"the topic {s.run.topic!r} is {s.health}. {s.problem}" for s in overview.troubled),
    )
