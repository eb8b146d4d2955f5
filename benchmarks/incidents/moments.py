"""When to run a watch on clean logs. A run for every minute would take hours for each seed."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.incidents.scenarios import MINUTE, Scenario, time_of
from burstline.model.arrays import Floats

_RISKIEST = 15  # Minutes of each direction.
_RUNS_OF_LINES = (3, 4, 6, 9, 14, 22, 35, 60, 120)
_APART = timedelta(hours=1)


def risky_moments(logs: Scenario) -> list[datetime]:
    """Each midday, a minute of each night's job, and those at which chance looks most like news.

    The last are found apart from the detector, by the Poisson deviance of each run of lines
    against the share that its host, service or message has of all lines.
    """
    rising, falling, nights = defaultdict(list), defaultdict(list), {}
    for row in logs.rows:
        time, service, level = time_of(row), row["service"]["name"], row["log"]["level"]
        if service == logs.job:
            nights.setdefault(time.date(), time)
            continue
        falling[service].append(time.timestamp())
        words = " ".join(filter(str.isalpha, row["message"].split()))
        series = [service, row["host"]["name"]] * (level == "ERROR") + [words] * (level != "INFO")
        for name in series:
            rising[name].append(time.timestamp())
    every = np.sort(np.concatenate(list(falling.values())))
    moments = [
        *(_minute(first) + (1 + day % 8) * MINUTE for day, first in enumerate(nights.values())),
        *(_minute(first).replace(hour=13) for first in nights.values()),
        *(time + MINUTE for time in _riskiest(list(rising.values()), every, is_rise=True)),
        *_riskiest(list(falling.values()), every, is_rise=False),
    ]
    return sorted(set(moments))


def _minute(time: datetime) -> datetime:
    return time.replace(second=0, microsecond=0)


def _riskiest(series: list[list[float]], every: Floats, *, is_rise: bool) -> list[datetime]:
    found = []
    for times in map(np.array, series):
        due = np.interp(times, every[::200], np.arange(len(every))[::200]) * len(times) / len(every)
        for size in (size for size in _RUNS_OF_LINES if size < len(times)):
            step, lines = (size - 1, size) if is_rise else (size - 2, size - 3)
            expected = (due[step:] - due[:-step]).clip(1e-9)
            deviance = lines * np.log(max(lines, 1) / expected) - lines + expected
            deviance *= (lines > expected) == is_rise
            found += [(deviance[i], times[step + i]) for i in deviance.argsort()[-_RISKIEST:]]
    chosen: list[datetime] = []
    for _, seconds in sorted(found, reverse=True):
        time = _minute(datetime.fromtimestamp(seconds, UTC))
        if len(chosen) < _RISKIEST and all(abs(time - other) > _APART for other in chosen):
            chosen.append(time)
    return chosen
