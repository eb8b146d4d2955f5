"""Four weeks of a made-up shop's logs, with six incidents: the same lines for the same seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from burstline_indexer.core.json import Json

LOGS_START = datetime(2025, 3, 3, tzinfo=UTC)  # A Monday.
LOGS_END = LOGS_START + timedelta(weeks=4)

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_LINES_IN_A_BUSY_HOUR = 390
_BY_HOUR = (3, 2, 2, 2, 2, 3, 4, 6, 8, 10, 10, 10, 9, 10, 10, 10, 9, 8, 8, 7, 6, 5, 4, 3)
_BY_WEEKDAY = (1.0, 1.0, 0.95, 1.0, 0.9, 0.55, 0.45)
_HOSTS_OF_A_SERVICE = 3
_ERROR_SHARE, _WARNING_SHARE = 0.02, 0.04
# Each service's share of the lines, and what it usually says.
_SERVICES = {
    "edge": (0.28, ("GET /shop/items/{n} answered in {ms} ms", "TLS session {id} resumed by {ip}")),
    "orders": (0.22, ("Basket {id} priced in {ms} ms", "Placed order {n} with {k} articles")),
    "catalog": (0.2, ("Listed {k} articles of shelf {n}", "Resized picture {id} in {ms} ms")),
    "login": (0.16, ("Accepted password for {name} from {ip}", "Renewed ticket {id}")),
    "billing": (0.09, ("Invoice {n} settled by card", "Sent receipt {id} to the printer")),
    "parcels": (0.05, ("Label {n} printed at dock {k}", "Courier took parcel {id}")),
}
_WARNINGS = ("Call {id} was slow: {ms}0 ms", "Queue depth is {k}, above the soft limit")
_ERRORS = ("Call {id} timed out after {ms}0 ms", "Bad answer from {ip}", "Handler crashed on {id}")
_NAMES = ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "rowan", "yew")


@dataclass(frozen=True)
class Incident:
    name: str
    start: datetime
    end: datetime
    service: str
    host: str | None = None  # None if it is on all hosts of the service.


class Logs(NamedTuple):
    rows: list[Json]  # Oldest first, with ECS field names.
    incidents: dict[str, Incident]


class _Line(NamedTuple):
    second: float
    service: str
    level: str
    text: str
    host: str | None = None


def generate_logs(seed: int = 0, *, clean: bool = False) -> Logs:
    """Clean logs have only the daily and weekly rhythm, and a backup that fails every night."""
    random = Random(seed)
    incidents = {} if clean else {each.name: each for each in _incidents(random)}
    lines = [*_usual_lines(random, incidents), *_backup_lines(random)]
    lines += [line for each in incidents.values() for line in _extra_lines(random, each)]
    lines.sort(key=lambda line: line.second)
    return Logs([_row(random, line) for line in lines], incidents)


def _incidents(random: Random) -> Iterator[Incident]:
    """On working days after the first week, in working hours. No two are at the same time."""
    days = random.sample([8, 9, 10, 11, 21, 22, 23, 24, 25], 5)

    def planted(name: str, minutes: int, service: str, host: str | None = None) -> Incident:
        day = 14 if name == "slow rise" else days.pop()
        start = LOGS_START + timedelta(days=day, hours=9, minutes=random.randrange(7 * 60))
        return Incident(name, start, start + timedelta(minutes=minutes), service, host)

    for name, minutes in (("full disk", 20), ("usual errors", 30), ("deadlock", 4)):
        service = random.choice(list(_SERVICES))
        yield planted(name, minutes, service, _any_host(random, service))
    yield planted("slow rise", 60 * 60, random.choice(["edge", "orders", "catalog"]))
    yield planted("silence", 120, random.choice(["edge", "orders", "catalog", "login"]))
    yield planted("outage", 45, "database", "database-1")


def _usual_lines(random: Random, incidents: dict[str, Incident]) -> Iterator[_Line]:
    services, shares = list(_SERVICES), [share for share, _ in _SERVICES.values()]
    periods = {name: _seconds(each) for name, each in incidents.items()}
    second = 0.0

    def since(name: str, service: str | None = None) -> float:
        """For how long an incident has been under way, or 0."""
        start, end = periods.get(name, (0, 0))
        is_struck = start <= second < end and service in (None, incidents[name].service)
        return second - start if is_struck else 0

    length = (LOGS_END - LOGS_START).total_seconds()
    while (second := second + random.expovariate(_LINES_IN_A_BUSY_HOUR / _HOUR)) < length:
        day, hour = divmod(int(second // _HOUR), 24)
        if random.random() * max(_BY_HOUR) > _BY_HOUR[hour] * _BY_WEEKDAY[day % 7]:
            continue
        [service], draw = random.choices(services, shares), random.random()
        errors = _ERROR_SHARE * (1 + 2 * min(since("slow rise", service) / (36 * _HOUR), 1))
        if since("silence", service):
            continue
        if since("outage"):
            yield _Line(second, service, "ERROR", "Call {id} failed: no route to database-1")
        elif draw < errors:
            yield _Line(second, service, "ERROR", random.choice(_ERRORS))
        elif draw < errors + _WARNING_SHARE:
            yield _Line(second, service, "WARN", random.choice(_WARNINGS))
        else:
            yield _Line(second, service, "INFO", random.choice(_SERVICES[service][1]))


def _backup_lines(random: Random) -> Iterator[_Line]:
    for day in range((LOGS_END - LOGS_START).days):
        start = day * _DAY + 3.5 * _HOUR + random.uniform(0, 2 * _MINUTE)
        for _ in range(random.randint(20, 40)):
            second = start + random.uniform(0, 6 * _MINUTE)
            yield _Line(second, "backup", "ERROR", "Skipped locked file {id}", "backup-1")


def _extra_lines(random: Random, incident: Incident) -> Iterator[_Line]:
    start, end = _seconds(incident)
    count, texts = {
        "full disk": (120, ["Could not append to journal {n}: No space left on device"]),
        "usual errors": (60, list(_ERRORS)),
        "deadlock": (8, ["Deadlock found on row {n}, so transaction {id} was undone"]),
    }.get(incident.name, (0, []))
    for _ in range(count):
        text = random.choice(texts)
        yield _Line(random.uniform(start, end), incident.service, "ERROR", text, incident.host)
    if incident.name == "outage":
        for step in range(12):
            text = "Write-ahead log {id} is corrupt, shutting down"
            yield _Line(start - 24 + 2 * step, incident.service, "FATAL", text, incident.host)
        for service in random.choices(list(_SERVICES), k=5000):
            yield _Line(random.uniform(start, end), service, "WARN", "Trying call {id} again")


def _seconds(incident: Incident) -> tuple[float, float]:
    start, end = ((time - LOGS_START).total_seconds() for time in (incident.start, incident.end))
    return start, end


def _any_host(random: Random, service: str) -> str:
    return f"{service}-{random.randint(1, _HOSTS_OF_A_SERVICE)}"


def _row(random: Random, line: _Line) -> Json:
    draw = random.getrandbits(64)
    values = {"n": draw % 900_000, "k": draw % 37, "ms": draw % 887, "id": f"{draw >> 24:010x}"}
    address = f"10.1.{draw % 31}.{draw % 251}"
    return {
        "@timestamp": (LOGS_START + timedelta(seconds=line.second)).isoformat("T", "milliseconds"),
        "message": line.text.format(**values, ip=address, name=_NAMES[draw % len(_NAMES)]),
        "log": {"level": line.level},
        "service": {"name": line.service},
        "host": {"name": line.host or _any_host(random, line.service)},
        "trace": {"id": f"{draw:016x}"},
    }
