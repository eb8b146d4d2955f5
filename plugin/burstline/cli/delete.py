"""`burstline delete`"""

import difflib
from typing import Annotated

import typer

from burstline.cli.shared import LocationOpts, PrefixOpt
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import printable


def delete(
    topic: Annotated[str, typer.Option(help="The topic's exact name.")],
    location: LocationOpts,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    prefix: PrefixOpt = "burstline",
) -> None:
    """Delete a topic's saved results. Articles are never touched."""
    from burstline.store import open_store
    from burstline.store.store import check_topic
    from burstline.store.tables import Kind

    check_topic(topic)
    with location.open() as backend:
        store = open_store(backend, prefix)
        counts = store.count(topic)
        if not any(counts.values()):
            close = difflib.get_close_matches(topic, [run.topic for run in store.latest_runs()], 1)
            raise UsageError(
                f"Nothing is saved under the topic {topic!r}.",
                hint=f"Did you mean {close[0]!r}?" if close else "Check --prefix and --url.",
            )
        if not dry_run:
            store.delete(topic)
    print(
        printable(
            f"{'Would delete' if dry_run else 'Deleted'} {topic!r}. "
            f"Bursts: {counts[Kind.BURSTS]:,}. Activation buckets: {counts[Kind.ACTIVATION]:,}. "
            f"Runs: {counts[Kind.RUNS]:,}."
        )
    )
