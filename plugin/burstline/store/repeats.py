"""Runs that left their topic's results as they were. Any number of them take two requests."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from burstline.store.records import Run, key_of, lease_key, whole_ms
from burstline.store.tables import Kind, Tables
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import iso_text


def repeat_runs(tables: Tables, last_runs: Sequence[Run], now: datetime) -> dict[str, Run]:
    """Record a run after each of these, and give the new ones by topic.

    A topic is left out if it is leased, or has had another run or been deleted since. No lease
    is needed, as the one write fails if its number is taken.
    """
    tables.check()
    leases = [lease_key(run.topic) for run in last_runs]
    keys = [key_of(run.topic, run.number) for run in last_runs]
    found, runs, wanted = tables.get_many(Kind.RUNS, leases + keys), {}, {}
    now = whole_ms(now)
    for last, lease, key in zip(last_runs, leases, keys, strict=True):
        stored = found.get(key, {})
        if lease not in found and stored.get("@timestamp") == iso_text(last.finished_at):
            changes: Json = {"number": last.number + 1, "duration_s": 0.0, "saved": False}
            new = key_of(last.topic, last.number + 1)
            runs[new] = replace(last, finished_at=now, **changes)
            wanted[new] = stored | changes | {"key": new, "@timestamp": iso_text(now)}
    created = tables.create(Kind.RUNS, wanted)
    return {run.topic: run for key, run in runs.items() if key in created}
