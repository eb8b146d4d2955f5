"""ElastAlert's spike and flatline rules, tuned on seeds that are not replayed.

Each threshold is the lowest at which the clean logs of those seeds raise no alert. For each
incident, the rule that then names it most often, and soonest, is taken.
"""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.incidents.scenarios import (
    MINUTE,
    NAMES,
    Page,
    Scenario,
    delay_min,
    scenario,
    time_of,
)
from burstline.demo.logs import Incident
from burstline.model.arrays import Floats, running_total
from burstline_indexer.core.json import Json

_TUNING_SEEDS = range(101, 109)
_ERRORS, _LEVELS = ["ERROR", "FATAL"], ["INFO", "WARN", "ERROR", "FATAL"]
_TIMEFRAMES_MIN = (1, 2, 3, 5, 10, 20, 60, 360, 1440, 2880, 10_080)
_THRESHOLDS = (3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 45, 60, 80, 110, 150, 200, 280)
_LEAST_HEIGHT, _MARGIN = 1.1, 1.05


class _Counted(NamedTuple):
    """Running totals of lines by the minute."""

    start: datetime
    errors: dict[str, dict[str, Floats]]  # By field and value.
    lines: dict[str, Floats]  # By service.
    incidents: dict[str, Incident]


def tuned_rules(generator: str, *, names_services: bool) -> list[Json]:
    """With `names_services`, the nightly job is left out, and each service has its own flatline."""
    clean, struck = (
        [_counted(scenario(generator, seed, clean=it), names_services) for seed in _TUNING_SEEDS]
        for it in (True, False)
    )
    services = sorted(struck[0].lines)
    candidates = [rule | {"services": services} for rule in _quiet_spike_rules(clean)]
    delays = [[_delays(rule, logs) for logs in struck] for rule in candidates]
    best = {
        min(range(len(candidates)), key=lambda i: _rank([each[name] for each in delays[i]]))
        for name in NAMES
        if any(each[name] is not None for own in delays for each in own)
    }
    watched = sorted(clean[0].lines)
    flatlines = [[service] for service in watched] if names_services else [watched]
    return [candidates[i] for i in sorted(best)] + [_flatline(it, clean) for it in flatlines]


def pages_of(python: Path, rules: list[Json], logs: Scenario) -> list[Page]:
    lines = [
        (time_of(row).timestamp(), row["host"]["name"], row["service"]["name"], row["log"]["level"])
        for row in logs.rows
    ]
    script = Path(__file__).with_name("elastalert_rules.py")
    given = json.dumps({"rules": rules, "lines": lines})
    # Isolated, or this file would pass for the package.
    done = subprocess.run(
        [python, "-I", script], input=given, stdout=subprocess.PIPE, text=True, check=True
    )
    return [
        Page(datetime.fromtimestamp(seconds, UTC), (key,), kind == "flatline", f"{kind}: {key}")
        for seconds, key, kind in json.loads(done.stdout)
    ]


def _counted(logs: Scenario, without_job: bool) -> _Counted:
    start = time_of(logs.rows[0]).replace(hour=0, minute=0, second=0, microsecond=0)
    minutes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row in logs.rows:
        service, minute = row["service"]["name"], (time_of(row) - start) // MINUTE
        if not (without_job and service == logs.job):
            errors = [("host", row["host"]["name"]), ("service", service)]
            for key in [("lines", service), *errors * (row["log"]["level"] in _ERRORS)]:
                minutes[key].append(minute)
    totals: dict[str, dict[str, Floats]] = defaultdict(dict)
    for (field, value), own in minutes.items():
        totals[field][value] = running_total(np.bincount(own, minlength=28 * 1440))
    return _Counted(start, totals, totals.pop("lines"), logs.incidents)


def _windows(totals: Floats, timeframe: int) -> tuple[Floats, Floats]:
    """The current window and the one before, at each minute from the second window's end."""
    sums = totals[timeframe:] - totals[:-timeframe]
    return sums[timeframe:], sums[:-timeframe]


def _quiet_spike_rules(clean: Sequence[_Counted]) -> Iterator[Json]:
    for field, timeframe in product(("host", "service"), _TIMEFRAMES_MIN):
        pairs = [_windows(it, timeframe) for logs in clean for it in logs.errors[field].values()]
        current, before = np.concatenate(pairs, axis=1)
        for threshold in _THRESHOLDS:
            reached = current >= threshold
            if before[reached].all():
                height = (current[reached] / before[reached]).max(initial=_LEAST_HEIGHT) * _MARGIN
                yield {
                    "type": "spike",
                    "levels": _ERRORS,
                    "query_key": field,
                    "timeframe": timeframe,
                    "spike_type": "up",
                    "spike_height": round(float(height), 2),
                    "threshold_cur": threshold,
                    "alert_on_new_data": True,
                }


def _delays(rule: Json, logs: _Counted) -> dict[str, float | None]:
    found = {}
    for name, incident in logs.incidents.items():
        key = incident.host if rule["query_key"] == "host" else incident.service
        pages = []
        if (totals := logs.errors[rule["query_key"]].get(key or "")) is not None:
            current, before = _windows(totals, rule["timeframe"])
            matches = (current >= rule["threshold_cur"]) & (
                current >= rule["spike_height"] * before
            )
            minutes = np.flatnonzero(matches) + 2 * rule["timeframe"]
            first = minutes[minutes >= (incident.start - logs.start) / MINUTE][:1].tolist()
            pages = [Page(logs.start + minute * MINUTE, (key or "",)) for minute in first]
        found[name] = delay_min(incident, pages)
    return found


def _rank(delays: list[float | None]) -> tuple[int, float]:
    return delays.count(None), sum(filter(None, delays))


def _flatline(services: list[str], clean: Sequence[_Counted]) -> Json:
    """A threshold of one line allows the shortest timeframe: just over the longest gap."""
    gaps = (np.diff(np.flatnonzero(np.diff(logs.lines[it]))) for logs in clean for it in services)
    longest = max(int(each.max()) for each in gaps)
    return {
        "type": "flatline",
        "services": services,
        "levels": _LEVELS,
        "query_key": "service",
        "timeframe": round(longest * _MARGIN) + 1,
        "threshold": 1,
    }
