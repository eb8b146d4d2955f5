"""Made-up documents, timed in seconds from one midnight, and detection on them."""

from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np
from elasticsearch import Elasticsearch

import burstline
from burstline.app import detect as app
from burstline.domain.options import ModelOptions, Search
from tests.support.indices import index_rows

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
    rows = (
        {
            "id": f"d{number}",
            "time": time if isinstance(time, str) else at(time).isoformat(),
            "body": text,
            **(columns[0] if columns else {}),
        }
        for number, (time, text, *columns) in enumerate(documents)
    )
    return index_rows(site, rows)


def logged(times, message="flood"):
    return [{"@timestamp": at(time).isoformat(), "message": message} for time in times]


def detect(site, index, query="flood", *, now=None, model=None, **search):
    """Through `burstline.detect`, unless a `now` is given, which only the layer below it takes."""
    if now is not None:
        options = msgspec.convert(model or {}, ModelOptions)
        return app.detect(
            site.backend, Search(index=index, query=query, **search), options, now=now
        )
    with Elasticsearch(site.url) if site.url else nullcontext(site.target) as client:
        return burstline.detect(client, index, query, **search, **(model or {}))


def periods(result):
    return [(seconds(burst.start), seconds(burst.end)) for burst in result.bursts]
