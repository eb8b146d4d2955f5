"""Runs the real service, with the guide's watch file, at chosen moments of a scenario."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from benchmarks.incidents.moments import risky_moments
from benchmarks.incidents.scenarios import MINUTE, Page, Scenario, delay_min, last_chance
from benchmarks.replay import AlertLog
from burstline.backends.location import Location
from burstline.demo.log_watch import log_watch_file
from burstline.model.kernels import LOOPS
from burstline.watch.config import load_config
from burstline.watch.run import Service
from burstline.watch.scheduler import run_once
from burstline_indexer.core.errors import Exit
from burstline_indexer.core.json import Json
from burstline_indexer.load import load_rows

# Runs the topics that look for drops, or the others, or with None all of them.
_Run = Callable[[datetime, bool | None], None]
_WAKING = ("began", "escalated", "began-and-ended")


def pages_of(logs: Scenario, *, to_the_end: bool = False) -> list[Page]:
    """Minute by minute from before each incident until it is named, or `to_the_end` of it."""
    pages: list[Page] = []
    with _watching(logs, pages) as run:
        for now in () if logs.incidents else risky_moments(logs):
            run(now, None)
        for incident in sorted(logs.incidents.values(), key=lambda each: each.start):
            step = 180 * MINUTE if incident.name == "slow rise" else MINUTE
            now, falls = incident.start - step, None if to_the_end else incident.name == "silence"
            while now < last_chance(incident) and (
                to_the_end or delay_min(incident, pages) is None
            ):
                run(now, falls)
                now += step
            run(last_chance(incident), None)
    return pages


@contextmanager
def _watching(logs: Scenario, pages: list[Page]) -> Iterator[_Run]:
    """The index holds all lines from the start. A run reads only those up to its own time."""
    LOOPS.compile_from_now_on()
    log = AlertLog()
    with tempfile.TemporaryDirectory() as name, log.listening():
        folder = Path(name)
        load_rows(folder, "logs", logs.rows)
        (folder / "watch.toml").write_text(log_watch_file("logs"))
        config = load_config(folder / "watch.toml", Location(data_dir=folder))

        def run(now: datetime, falls: bool | None) -> None:
            topics = tuple(it for it in config.topics if falls in (None, it.model.direction.falls))
            service = Service(replace(config, topics=topics), {it.name: () for it in topics})
            if run_once(service, now) is not Exit.DONE:
                raise RuntimeError(f"The run at {now} failed.")
            pages.extend(_page(it, now) for it in log.alerts if it["event"] in _WAKING)
            log.alerts.clear()

        yield run


def _page(alert: Json, now: datetime) -> Page:
    burst = alert["burst"]
    names = tuple(each["value"] for each in (burst["group"], *burst["causes"][:1]) if each)
    text = f"{alert['topic']}: {burst['headline']} (p = {burst['p_value']:.1g})"
    return Page(now, names, burst["kind"] == "drop", text)
