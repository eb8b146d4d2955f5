"""A generated news stream, and a watch over it whose alerts land at a local webhook."""

import json
import random
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace as evolve

from burstline.domain.limits import Limits
from burstline.domain.options import Search
from burstline.domain.results import BurstKind, FieldValue, Status
from burstline.watch.alerting import advance
from burstline.watch.ledger import Ledger
from burstline.watch.settings import Topic
from burstline.watch.survey import Survey
from burstline_indexer.core.retry import Backoff
from tests.support.made_up import at, burst, result
from tests.support.proxy import Proxy, reply
from tests.support.sites import COMMAND

HOURS = 240
PAST_FLOOD = (50, 54)
FLOOD = (200, 206)
NO_PAUSES = Limits(backoff=Backoff((0, 0, 0), (0, 0, 0)))
_WORDS = ["".join(random.Random(seed).choices("bcdfghklmnprtvz", k=6)) for seed in range(400)]


TOPIC = Topic(name="floods", search=Search(index="news", query="flood"))


def run(hour, *bursts, **changes):
    """A result over the hundred hours up to `hour`."""
    return result(hour - 100, hour, *bursts, width=50, **changes)


def going(start, end, **changes):
    return burst(start, end, status=Status.ONGOING, **changes)


def on(host):
    """The fields of a burst in one host's group."""
    return {"group": FieldValue("host", host), "id": host}


def drop(hits=0, expected=100.0):
    """The fields of a drop."""
    sizes = {"hits": hits, "expected": expected, "lift": hits / expected, "level": 0}
    return {"kind": BurstKind.DROP, "documents": (), "terms": (), **sizes}


def alerts_of(runs, **settings):
    """For each result or survey, the alerts that it raises. The ledger is stored in between."""
    ledger, raised, topic = None, [], replace(TOPIC, **settings)
    for each in runs:
        survey = each if isinstance(each, Survey) else Survey(each)
        ledger, alerts = advance(ledger, topic, survey, survey.result.end)
        ledger = msgspec.json.decode(msgspec.json.encode(evolve(ledger, outbox=())), type=Ledger)
        raised.append(alerts)
    return raised


def told(runs, **settings):
    """The same in words, such as "began:web-1 ended"."""
    return [
        " ".join(
            f"{it.event}:{it.burst.group.value}" if it.burst.group else it.event for it in each
        )
        for each in alerts_of(runs, **settings)
    ]


def articles(start, end, per_hour, words=""):
    """Evenly paced, so that the only bursts are the planted ones."""
    chance = random.Random(f"{start} {words}")
    for number in range(round((end - start) * per_hour)):
        time = at(start + (number + chance.random()) / per_hour).isoformat(timespec="seconds")
        title = " ".join([*words.split(), *chance.sample(_WORDS, 3)])
        yield {"time": time, "title": title, "body": " ".join(chance.sample(_WORDS, 12))}


def news():
    return [
        *articles(0, HOURS, 6),
        *articles(0, HOURS, 0.2, "flood"),
        *articles(0, HOURS, 0.3, "weather"),
        *articles(*PAST_FLOOD, 8, "flood dam"),
        *articles(*FLOOD, 8, "flood levee"),
    ]


@dataclass
class Watch:
    site: object
    index: str
    prefix: str
    file: Path
    hook: Proxy
    cli: object

    def configure(self, topics='[topics.floods]\nquery = "flood"', window="8d"):
        self.file.write_text(
            f'prefix = "{self.prefix}"\nkibana-url = "http://127.0.0.1:5601"\n'
            f'[defaults]\nindex = "{self.index}"\nwindow = "{window}"\nalert = "{self.alert_url}"\n'
            f"{topics}\n"
        )

    @property
    def alert_url(self):
        return self.hook.url.replace("http", "json") + "/hunter2"

    @property
    def store(self):
        return self.site.backend.store(self.prefix)

    def arguments(self, hour, url=None):
        where = ("--url", url) if url else self.site.args
        return ["watch", str(self.file), "--once", "--now", at(hour).isoformat(), *where]

    def once(self, hour, *more, url=None, code=0):
        """Run as at this hour, and give the log."""
        outcome = self.cli(*self.arguments(hour, url), *more, limits=NO_PAUSES)
        assert outcome.code == code, outcome.err
        assert "hunter2" not in outcome.err + outcome.out
        return [json.loads(line) for line in outcome.err.splitlines()]

    def start(self, *arguments):
        return subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)

    def alerts(self):
        return [json.loads(request.body) for request in self.hook.requests]

    def events(self):
        return [alert["event"] for alert in self.alerts()]


@pytest.fixture
def watch_on(loaded_once, tmp_path, burstline_cli):
    with Proxy() as hook:
        hook.on("POST", reply(200, {}))

        def watch(site):
            file = tmp_path / "watch.toml"
            made = Watch(site, loaded_once(site, news), site.new_name(), file, hook, burstline_cli)
            made.configure()
            return made

        yield watch


@pytest.fixture
def watch(watch_on, embedded):
    return watch_on(embedded)
