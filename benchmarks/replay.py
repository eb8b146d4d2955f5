"""A corpus replayed through the service: how late alerts come, and how many are false.

python -m benchmarks.replay events|neutral CORPUS.jsonl.gz EVENTS.json FROM TO [MINUTES [URL]]
"""

import argparse
import gzip
import json
import logging
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.soak import scratch_name
from burstline.app.detect import detect
from burstline.app.load import load
from burstline.backends.base import Backend
from burstline.backends.location import Location
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import result_of
from burstline.domain.options import ModelOptions, Search
from burstline.domain.results import Burst
from burstline.domain.spans import Span
from burstline.domain.times import parse_when
from burstline.evaluation.events import Event, is_found, read_events
from burstline.query.parse import Query
from burstline.watch.alerting import advance
from burstline.watch.ledger import Ledger
from burstline.watch.log import TextLines
from burstline.watch.run import Service
from burstline.watch.scheduler import run_once
from burstline.watch.settings import Config, Topic
from burstline.watch.window import Windows
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import Exit
from burstline_indexer.core.times import from_ms, to_ms
from burstline_indexer.readers.options import LoadOptions

Rows = Sequence[dict[str, Any]]  # Oldest first, each with a `time`.

_TOPICS = 10
_BEST_HITS = 12
_HOUR = timedelta(hours=1)
_STEPS = (timedelta(minutes=5), _HOUR, timedelta(hours=6), timedelta(days=1))


class AlertLog(logging.Handler):
    """Collects the service's alerts, and prints its failures."""

    def __init__(self) -> None:
        super().__init__()
        self.alerts: list[dict[str, Any]] = []

    def emit(self, record: Any) -> None:
        if record.event == "alert":
            self.alerts.append(record.fields["alert"])
        elif record.levelno > logging.INFO:
            print(TextLines().format(record), file=sys.stderr)

    @contextmanager
    def listening(self) -> Iterator[None]:
        logger = logging.getLogger("burstline.watch")
        logger.setLevel(logging.INFO)
        logger.addHandler(self)
        try:
            yield
        finally:
            logger.removeHandler(self)


@dataclass
class _Feed:
    """An index that holds only what had been published by the replay's time."""

    location: Location
    backend: Backend
    name: str
    rows: Rows
    file: Path
    loaded: int = 0

    def catch_up(self, now: datetime) -> bool:
        first = self.loaded
        while self.loaded < len(self.rows) and _time_of(self.rows[self.loaded]) <= now:
            self.loaded += 1
        if arrived := self.rows[first : self.loaded]:
            self.file.write_text("".join(json.dumps(row) + "\n" for row in arrived))
            load(self.backend, self.name, [str(self.file)], LoadOptions())
        return bool(arrived)

    def topic(self, query: str) -> Topic:
        return Topic(name=query, search=Search(index=self.name, query=query))

    def window(self, now: datetime) -> Search:
        return Search(
            index=self.name, start=max(now - Topic.window, _time_of(self.rows[0])), end=now
        )


def replay_events(
    rows: Rows, events: Sequence[Event], times: Sequence[datetime], url: str | None = None
) -> dict[str, Any]:
    """Run the whole service, with its defaults, on one topic per event."""
    log = AlertLog()
    with _feed(rows, url) as feed, log.listening():
        topics = tuple(feed.topic(event.query) for event in events)
        config = Config(topics=topics, location=feed.location, prefix=feed.name)
        service = Service(config, {topic.name: () for topic in topics})
        failed = 0
        for now in times:
            feed.catch_up(now)
            failed += run_once(service, now) is not Exit.DONE
            for alert in log.alerts:
                alert.setdefault("at", now)
        outcomes = {event.query: _outcome(feed, event, log.alerts, times[-1]) for event in events}
    delays = [item["delay_h"] for item in outcomes.values() if item["delay_h"] is not None]
    return {
        "runs": len(times) * len(events),
        "failed_rounds": failed,
        "equal_to_detect": sum(item["equal_to_detect"] for item in outcomes.values()),
        "alerted_twice": sum(item["alerted_twice"] for item in outcomes.values()),
        "alerted_again": sum(len(item["again"]) for item in outcomes.values()),
        "events_alerted": len(delays),
        "median_delay_h": median(delays) if delays else None,
        "topics": outcomes,
    }


def replay_neutral(
    rows: Rows, words: Sequence[str], times: Sequence[datetime], url: str | None = None
) -> dict[str, Any]:
    """Count alerts for words that never burst, at several intervals and levels at once.

    Only the analysis and the alert rules run, and only when a document has arrived. Between
    the hours a word is tested only when it has a new hit, which is when its p-value drops.
    """
    steps = [step for step in _STEPS if step >= times[1] - times[0]]
    ledgers: dict[tuple[str, timedelta, float], Ledger] = {}
    alerts: dict[tuple[timedelta, float], list[str]] = {
        (step, level): [] for step in steps for level in (0.05, Topic.alert_alpha)
    }
    with _feed(rows, url) as feed:
        due: set[timedelta] = set()
        for now in times:
            due |= set(steps) if feed.catch_up(now) else set()
            running = {step for step in due if not (now - times[0]) % step}
            if not running:
                continue
            due -= running
            with open_stream(feed.backend, feed.window(now), now) as stream:
                queries = [Query(word) for word in words]
                if max(running) < _HOUR:
                    fresh = Span(to_ms(now - max(running)), stream.span.end_ms)
                    queries = [query for query in queries if stream.snapshot.count(query, fresh)]
                results = [result_of(read_hits(stream, query, ModelOptions())) for query in queries]
            for step, level in (key for key in alerts if key[0] <= max(running)):
                for result in results:
                    topic = replace(feed.topic(result.query), alert_alpha=level)
                    key = (result.query, step, level)
                    with Windows(feed.backend).surveying(topic, result, now) as survey:
                        ledgers[key], raised = advance(ledgers.get(key), topic, survey, now)
                    alerts[step, level] += [result.query for a in raised if not a.event.closes]
    topic_weeks = len(words) * (times[-1] - times[0]) / timedelta(weeks=1)
    return {
        "topic_weeks": round(topic_weeks, 1),
        "false_alerts": [
            {
                "interval": str(step),
                "alert_alpha": level,
                "per_topic_and_week": round(len(found) / topic_weeks, 4),
                "words": found,
            }
            for (step, level), found in alerts.items()
        ],
    }


def every(step: timedelta, start: datetime, end: datetime) -> list[datetime]:
    return [start + step * number for number in range((end - start) // step + 1)]


@contextmanager
def _feed(rows: Rows, url: str | None) -> Iterator[_Feed]:
    with tempfile.TemporaryDirectory() as folder:
        location = Location(ClusterAccess(url=url), Path(folder))
        with location.open() as backend, scratch_name(backend) as name:
            yield _Feed(location, backend, name, rows, Path(folder, "arrived.jsonl"))


def _outcome(
    feed: _Feed, event: Event, alerts: list[dict[str, Any]], end: datetime
) -> dict[str, Any]:
    engine, search = feed.backend, replace(feed.window(end), query=event.query)
    detected = detect(engine, search, ModelOptions(), now=end)
    saved = feed.backend.store(feed.name).bursts(event.query)
    own = [alert for alert in alerts if alert["topic"] == event.query]
    first_alerts = [alert for alert in own if "began" in alert["event"] and not alert["reason"]]
    openings = [(alert["at"], *_period(alert)) for alert in first_alerts]
    # The event's first story: the earliest of the query's best hits on the event's days.
    first, last = (datetime.combine(day, time(), UTC) for day in (event.start, event.end))
    with engine.open(search) as snapshot:
        days = Span(to_ms(first), to_ms(min(last + timedelta(days=1), end)))
        broke = from_ms(snapshot.best_hits(Query(event.query), [days], _BEST_HITS).times_ms.min())
    timely = [at for at, start, stop in openings if is_found(event, start, stop)]
    stories = [burst for burst in saved if burst.parent is None]
    return {
        "equal_to_detect": _figures(detected.bursts)
        == _figures([burst for burst in saved if burst.start >= detected.start]),
        "alerted_twice": sum(
            sum(start <= story.end and story.start <= stop for _, start, stop in openings) > 1
            for story in stories
        ),
        "delay_h": round((timely[0] - broke) / _HOUR, 1) if timely else None,
        "again": [
            f"{alert['at']:%m-%d %H:%M} {alert['reason']}: {' '.join(alert['burst']['terms'])}"
            for alert in own
            if alert["reason"]
        ],
        "alerts": dict(Counter(alert["event"] for alert in own)),
    }


def _figures(bursts: Sequence[Burst]) -> list[tuple[Any, ...]]:
    return sorted((item.start, item.end, item.status, item.score, item.hits) for item in bursts)


def _period(alert: dict[str, Any]) -> tuple[datetime, datetime]:
    burst = alert["burst"]
    return datetime.fromisoformat(burst["start"]), datetime.fromisoformat(burst["end"])


def _time_of(row: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(row["time"])


def main(
    kind: str, corpus: str, events: str, start: str, end: str, minutes: int, url: str | None
) -> None:
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    listed = read_events(Path(events))
    first, last = (parse_when(text, UTC, datetime.now(UTC)) for text in (start, end))
    times = every(timedelta(minutes=minutes), first, last)
    if kind == "events":
        inside = [event for event in listed.events if first.date() <= event.start < last.date()]
        figures = replay_events(rows, inside[:_TOPICS], times, url)
    else:
        figures = replay_neutral(rows, listed.neutral_words, times, url)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.replay", description=__doc__)
    parser.add_argument("kind", choices=("events", "neutral"))
    for name in ("corpus", "events", "start", "end"):
        parser.add_argument(name)
    parser.add_argument("minutes", nargs="?", type=int, default=60, help="Between two cycles.")
    parser.add_argument("url", nargs="?", help="Default: the embedded engine.")
    main(**vars(parser.parse_args()))
