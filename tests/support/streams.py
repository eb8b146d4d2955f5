"""Made-up documents, and ways to put them into an index."""

from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np

from burstline.app import detect as app
from burstline.domain.options import Match, ModelOptions, Search, Syntax
from burstline_indexer.core.json import to_json
from burstline_indexer.load import load_rows

START = datetime(2024, 1, 1, tzinfo=UTC)
HOUR, DAY = 3600, 86_400
_SYLLABLES = [first + second for first in "bdfgklmprtvz" for second in "aiou"]
_WORDS = [first + second + "k" for first in _SYLLABLES for second in _SYLLABLES]


def at(seconds):
    return START + timedelta(seconds=float(seconds))


def seconds(time):
    return (time - START).total_seconds()


def prose(random, *words, length=25):
    """A text that holds these words, and is unlike any other."""
    return " ".join([*words, *(_WORDS[i] for i in random.integers(len(_WORDS), size=length))])


def office_hours(random, count, days):
    """Whole seconds, ten times as dense from 8 to 18 as at night."""
    hours = np.arange(days * 24)
    busy = np.where((hours % 24 >= 8) & (hours % 24 < 18), 10.0, 1.0)
    return random.choice(hours, count, p=busy / busy.sum()) * HOUR + random.integers(
        HOUR, size=count
    )


def load(site, documents):
    """Index (time, text) or (time, text, columns) with burstline. Gives the index's name."""
    index = site.new_name()
    rows = (
        {
            "id": f"d{number}",
            "time": time if isinstance(time, str) else at(time).isoformat(),
            "body": text,
            **(columns[0] if columns else {}),
        }
        for number, (time, text, *columns) in enumerate(documents)
    )
    assert load_rows(site.target, index, rows).rejected == 0
    return index


def foreign(server, documents, properties=None, *, name=None, shards=1, settings=None, **mappings):
    """Index dicts as someone else's program would."""
    index = name or server.new_name()
    properties = properties or {"@timestamp": {"type": "date"}, "message": {"type": "text"}}
    server.connection.request(
        "PUT",
        f"/{index}?wait_for_active_shards=0" if settings else f"/{index}",
        {
            "settings": {"number_of_shards": shards, "number_of_replicas": 0, **(settings or {})},
            "mappings": {"properties": properties, **mappings},
        },
    )
    add(server, index, documents)
    return index


def add(server, index, documents):
    lines = b"".join(b'{"create":{}}\n' + to_json(item) + b"\n" for item in documents)
    if lines:
        answer = server.connection.request("POST", f"/{index}/_bulk", lines, {"refresh": "true"})
        assert not answer["errors"], answer["items"][0]


def logged(times, message="flood"):
    return [{"@timestamp": at(time).isoformat(), "message": message} for time in times]


def detect(site, index, query="flood", *, now=None, model=None, **search):
    kinds = {"match": Match, "syntax": Syntax}
    search = {key: kinds[key](value) if key in kinds else value for key, value in search.items()}
    search = Search(index=index, query=query, **search)
    model = msgspec.convert(model or {}, ModelOptions)
    return app.detect(site.backend, search, model, now=now)


def periods(result):
    return [(seconds(burst.start), seconds(burst.end)) for burst in result.bursts]
