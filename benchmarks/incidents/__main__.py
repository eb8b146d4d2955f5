"""python -m benchmarks.incidents demo|ops_logs [--seeds 20] [--elastalert PYTHON]"""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.incidents import elastalert, watched
from benchmarks.incidents.scenarios import NAMES, Page, Scenario, delay_min, during, scenario

_TARGET_MIN = {"silence": 30, "slow rise": None}  # The others are sudden.
_SUDDEN_MIN = 5


class Replayed(NamedTuple):
    delays_min: dict[str, float | None]
    alerts: dict[str, int]  # During each incident.
    false_alerts: int  # On the same seed's clean logs.


def replayed(
    generator: str, pages_of: Callable[[Scenario], list[Page]], details: bool, seed: int
) -> Replayed:
    logs = scenario(generator, seed, clean=False)
    pages, false = pages_of(logs), pages_of(scenario(generator, seed, clean=True))
    delays = {name: delay_min(incident, pages) for name, incident in logs.incidents.items()}
    if details:
        lines = [f"  {page.at:%d %H:%M} {page.text}" for page in pages]
        lines += [f"  on clean logs: {page.at:%d %H:%M} {page.text}" for page in false]
        print(f"seed {seed}: {delays}", *lines, sep="\n", file=sys.stderr, flush=True)
    alerts = {name: len(during(incident, pages)) for name, incident in logs.incidents.items()}
    return Replayed(delays, alerts, len(false))


def table(runs: Sequence[Replayed]) -> list[str]:
    lines = ["| Incident | Named | In time | Minutes: median, most | Alerts: median |"]
    lines.append("| --- " * 5 + "|")
    for name in NAMES:
        delays = [delay for run in runs if (delay := run.delays_min[name]) is not None]
        target = _TARGET_MIN.get(name, _SUDDEN_MIN)
        in_time = sum(delay <= target for delay in delays) if target else ""
        minutes = f"{median(delays):g}, {max(delays):g}" if delays else ""
        alerts = median(run.alerts[name] for run in runs)
        lines.append(
            f"| {name} | {len(delays)} of {len(runs)} | {in_time} | {minutes} | {alerts:g} |"
        )
    false = [run.false_alerts for run in runs]
    return [*lines, f"Alerts in four clean weeks: {sum(false)} in all, {max(false)} at most."]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("generator", choices=("demo", "ops_logs"))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--details", action="store_true", help="print every alert")
    parser.add_argument("--to-the-end", action="store_true", help="to count an incident's alerts")
    parser.add_argument("--elastalert", type=Path, metavar="PYTHON", help="one that has ElastAlert")
    parser.add_argument("--name-services", action="store_true", help="in ElastAlert's rules")
    given = parser.parse_args()
    pages_of = partial(watched.pages_of, to_the_end=given.to_the_end)
    if given.elastalert:
        rules = elastalert.tuned_rules(given.generator, names_services=given.name_services)
        print(*rules, sep="\n")
        pages_of = partial(elastalert.pages_of, given.elastalert, rules)
    one = partial(replayed, given.generator, pages_of, given.details)
    with ProcessPoolExecutor(given.processes) as pool:
        runs = list(pool.map(one, range(given.first_seed, given.first_seed + given.seeds)))
    print(*table(runs), sep="\n")


if __name__ == "__main__":
    main()
