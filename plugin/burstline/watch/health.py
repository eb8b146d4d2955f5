"""Whether a watch is doing its work, judged from what it has stored."""

from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from burstline.store.records import Outcome
from burstline.store.store import Store
from burstline.watch.outbox import read_ledger
from burstline.watch.settings import Config


@dataclass(frozen=True)
class ServiceHealth:
    """One broken topic does not make the service unhealthy: a restart would not mend it."""

    healthy: bool
    problems: list[str]


def check_health(store: Store, config: Config, now: datetime) -> ServiceHealth:
    runs = {run.topic: run for run in store.latest_runs()}
    late, failed, lesser = [], [], []
    for topic in config.topics:
        run = runs.get(topic.name)
        if run is None:
            late.append(f"{topic.name}: It has never run.")
            continue
        if replace(run, interval_s=topic.interval.total_seconds()).is_stale(now):
            late.append(f"{topic.name}: It last ran at {run.finished_at:%Y-%m-%d %H:%M} UTC.")
        elif run.outcome is Outcome.FAILED:
            failed.append(f"{topic.name}: Its last run failed. {run.error}")
        elif run.outcome is Outcome.INCOMPLETE:
            lesser.append(f"{topic.name}: Its last run was incomplete.")
        if topic.alert_sources and (ledger := read_ledger(store, topic.name)) and ledger.outbox:
            lesser.append(f"{topic.name}: Alerts not yet delivered: {len(ledger.outbox)}.")
    return ServiceHealth(not late and len(failed) < len(config.topics), late + failed + lesser)
