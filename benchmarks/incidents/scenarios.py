"""The logs that are replayed, and how an alert on them is judged."""

import runpy
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from burstline.demo.logs import Incident, generate_logs
from burstline_indexer.core.json import Json

OPS_LOGS = Path(__file__).parents[3] / "shared" / "cases" / "ops_logs.py"
NAMES = ("full disk", "usual errors", "deadlock", "outage", "silence", "slow rise")
# For each incident of ops_logs.py, its name there, and the service and host that it strikes.
_OF_OPS_LOGS = {
    "full disk": ("host-error", "payments", "payments-03"),
    "usual errors": ("host-usual", "gateway", "gateway-02"),
    "deadlock": ("tiny", "inventory", "inventory-02"),
    "outage": ("outage", "postgres", "db-01"),
    "silence": ("silence", "auth", None),
    "slow rise": ("slow-5xx", "checkout", None),
}
MINUTE = timedelta(minutes=1)


class Scenario(NamedTuple):
    rows: list[Json]  # Oldest first.
    incidents: dict[str, Incident]
    job: str  # The service that runs every night.


class Page(NamedTuple):
    """An alert that would wake somebody."""

    at: datetime
    names: tuple[str, ...]  # The hosts and services that it leads with.
    is_drop: bool = False
    text: str = ""


def scenario(generator: str, seed: int, *, clean: bool) -> Scenario:
    if generator == "demo":
        return Scenario(*generate_logs(seed, clean=clean), job="backup")
    timed, truth = runpy.run_path(str(OPS_LOGS))["generate"](seed, clean)
    periods = {
        each["name"]: tuple(datetime.fromisoformat(each[end]) for end in ("start", "end"))
        for each in truth
    }
    incidents = {
        name: Incident(name, *periods[theirs], service, host)
        for name, (theirs, service, host) in _OF_OPS_LOGS.items()
        if theirs in periods
    }
    return Scenario([row for _, row in timed], incidents, job="cron")


def time_of(row: Json) -> datetime:
    return datetime.fromisoformat(row["@timestamp"])


def last_chance(incident: Incident) -> datetime:
    """An alert after this is no longer about the incident."""
    return incident.end + max(incident.end - incident.start, 150 * MINUTE) / 5


def during(incident: Incident, pages: Iterable[Page]) -> list[Page]:
    return [page for page in pages if incident.start <= page.at <= last_chance(incident)]


def delay_min(incident: Incident, pages: Sequence[Page]) -> float | None:
    """Until the first alert that names its host or, where it has none, its service."""
    # The outage's host is the only one of its service.
    right = {incident.host or incident.service, *[incident.service] * (incident.name == "outage")}
    times = (
        page.at
        for page in during(incident, pages)
        if right & set(page.names) and page.is_drop == (incident.name == "silence")
    )
    return min(((at - incident.start) / MINUTE for at in times), default=None)
